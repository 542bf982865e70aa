"""Notes on columns that were read as written, but may not be what was meant."""

import re

import numpy as np

from core import words
from core.data.column import Column, Kind
from core.data.dataset import Dataset
from core.data.readers.capitals import word_of

_NOTE_ID = "suspects"
_MOST_LEVELS_COMPARED = 200
_LIKE_BLANKS = {"na", "n/a", "#n/a", "nan", "null"}
_DATE_NAME = re.compile(r"(?i)(?<![a-z])(?:date|datum|fecha|dob|birthday)(?![a-z])")
# 1927 to 2091, as a spreadsheet counts days.
_LIKELY_DAY_COUNTS = (10_000, 70_000)


def with_suspects(data: Dataset) -> Dataset:
    columns, notes = data.columns, []
    if alike := [(column.name, pair) for column in columns if (pair := _near_twins(column))]:
        notes.append(
            f"Some levels of {words.quoted_listing(name for name, _ in alike)} are nearly the same, such as "
            f"{words.quoted_listing(alike[0][1])}. To merge them, right-click the heading."
        )
    if unknown := [(column.name, level) for column in columns if (level := _like_a_blank(column))]:
        notes.append(
            f"In {words.quoted_listing(name for name, _ in unknown)}, {words.quoted(unknown[0][1])} is a level. If it "
            "means no value, right-click the heading and choose “Treat a Code as Blank”."
        )
    if counts := [column.name for column in columns if _counts_days(column)]:
        notes.append(
            f"The numbers in {words.quoted_listing(counts)} may be a spreadsheet's dates. If so, change their kind."
        )
    return data.noting(_NOTE_ID, *notes)


def with_suspects_left(data: Dataset) -> Dataset:
    """So that the notes go once the user has acted on them."""
    return with_suspects(data) if any(note.step_id == _NOTE_ID for note in data.notes) else data


def _near_twins(column: Column) -> tuple[str, str] | None:
    seen: dict[str, str] = {}
    for level in column.levels if len(column.levels) <= _MOST_LEVELS_COMPARED else ():
        # Looser than what reading merges, since this only asks.
        key = " ".join(word_of(level).casefold().replace("’", "'").rstrip(".").split())
        if seen.setdefault(key, level) != level:
            return seen[key], level
    return None


def _like_a_blank(column: Column) -> str | None:
    levels = column.levels if len(column.levels) <= _MOST_LEVELS_COMPARED else ()
    return next((level for level in levels if level.lower() in _LIKE_BLANKS), None)


def _counts_days(column: Column) -> bool:
    if column.kind is not Kind.NUMBER or not _DATE_NAME.search(column.name) or column.blank.all():
        return False
    low, high = _LIKELY_DAY_COUNTS
    return bool(low <= np.nanmin(column.values) and np.nanmax(column.values) <= high)
