"""Finds text among a table's names and cells."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from core.arrays import Bools, Ints
from core.data.cells.text import flags
from core.data.column import Column, Kind
from core.task import Task

# A line and a column's place. Line -1 is the heading.
Cell = tuple[int, int]
_NUMBER = re.compile(r"[-+]?(\d+\.?(?P<decimals>\d*)|\.\d+)(e[-+]?\d+)?", re.IGNORECASE | re.ASCII)
_PART_OF_A_DATE = re.compile(r"[-\d: ]{4,}")


@dataclass(frozen=True)
class Match:
    cell: Cell
    # Which of how many, counted from 1.
    number: int
    count: int


def find(
    columns: Sequence[tuple[int, Column]], order: Ints | None, wanted: str, start: Cell, way: int, task: Task
) -> Match | None:
    """The match after `start` in reading order, or with a `way` of -1 the one before. It wraps round at the ends."""
    width, spots = max((place for place, _ in columns), default=0) + 1, [np.empty(0, np.int64)]
    for place, column in task.each(columns):
        if wanted.casefold() in column.name.casefold():
            spots.append(np.array([place - width]))
        if (matching := _matching(column, wanted)) is not None:
            spots.append(np.flatnonzero(matching if order is None else matching[order]) * width + place)
    found, here = np.sort(np.concatenate(spots)), start[0] * width + min(start[1], width - 1)
    if not len(found):
        return None
    index = int(np.searchsorted(found, here, "right") if way > 0 else np.searchsorted(found, here) - 1) % len(found)
    return Match(divmod(int(found[index]), width), index + 1, len(found))


def _matching(column: Column, wanted: str) -> Bools | None:
    """Words match in part, ignoring case. A number matches whole, to as many decimals as were asked for."""
    if column.kind is Kind.NUMBER:
        if not (number := _NUMBER.fullmatch(wanted)):
            return None
        slack = 0.5 * 10.0 ** -len(number["decimals"]) if number["decimals"] and "e" not in wanted.lower() else 0
        return (column.values >= float(wanted) - slack) & (column.values <= float(wanted) + slack)
    if column.kind is Kind.CATEGORY:
        return np.append(_containing(pa.array(column.levels, pa.string()), wanted), False)[column.values]
    if column.kind is Kind.DATE and not _PART_OF_A_DATE.fullmatch(wanted):
        return None
    return _containing(column.as_text(), wanted)


def _containing(cells: pa.Array, wanted: str) -> Bools:
    return flags(pc.match_substring(cells, wanted, ignore_case=True))
