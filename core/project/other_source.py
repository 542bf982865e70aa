"""Puts new data under a project. A row that is recognised keeps its id, so all that names it follows."""

import secrets
from dataclasses import replace
from itertools import takewhile
from pathlib import Path

import msgspec
import numpy as np

from core import words
from core.arrays import Ints, among
from core.data.column import Column
from core.data.dataset import Dataset
from core.data.keys import cell_hashes, groups_of, row_hashes, sorted_codes
from core.data.readers import ReadChoices, preview_file, read_file
from core.data.stacking import stacked
from core.errors import UserError
from core.fingerprint import new_id
from core.project.engine import Engine
from core.project.project import Project
from core.project.renaming import renaming_between
from core.project.stage import LOST_EXCLUSIONS
from core.project.table import Source, Table
from core.steps.base import Step
from core.task import Task

# Beyond any file's row numbers, and below the ids of typed-in rows.
_FIRST_ID = 2**60
_NOTE_ID = "other source"


def swapped_source(
    project: Project, table_id: str, source: Source, engine: Engine, task: Task, first: tuple[Step, ...] = ()
) -> tuple[Project, list[str]]:
    """With the table on the new data and `first` before its steps; and sentences on what did and did not carry over."""
    table, before = project.table(table_id), engine.prepare(project, task.part(0, 0.1), table_id)
    old, new = table.source.data, source.data
    label = _source_label(project, table, engine, task)
    twins = _twins(old, new, label, task.part(0.1, 0.6))
    # From a random start, so that no id is one that a row of any earlier file had.
    ids = np.arange(len(new)) + _FIRST_ID + secrets.randbelow(_FIRST_ID // 2)
    ids[twins >= 0] = old.row_ids[twins[twins >= 0]]
    columns = tuple(column.coded_for(np.arange(len(new)), ids) for column in new.columns)
    new, excluded = replace(new, row_ids=ids, columns=columns), table.excluded
    swapped = project.with_table(table_id, source=replace(source, data=new), steps=first + table.steps)
    after = engine.prepare(swapped, task.part(0.6, 1), table_id)
    how = f"by {words.quoted(label)} or as identical" if label in new and label else "as identical"
    report = [
        f"The file has {words.count(len(new), 'row')}, with {words.whole(np.count_nonzero(twins >= 0))} recognised "
        f"{how}."
    ]
    if gone := [name for name in old.names if name not in new]:
        report.append(f"It lacks {words.quoted_listing(gone)}.")
    unapplied = []
    # The source's own rows, and then those that steps make. After a failed step, the latter are unknown.
    for then, now in [(old, new), *([] if after.failure else [(before, after)])]:
        rows = np.flatnonzero(among(then.row_ids, excluded))
        if len(lost := rows[now.rows_of(then.row_ids[rows]) < 0]):
            unapplied.append(f"Not applied, for want of a match: the exclusion of what was {then.name_rows(lost)}.")
            excluded = np.setdiff1d(excluded, then.row_ids[lost])
    if unapplied:
        # Under a new version, or the steps' cached data would lack the note.
        noted = new.noting(_NOTE_ID, *unapplied).stamped(new_id())
        swapped = swapped.with_table(table_id, source=replace(source, data=noted), excluded=excluded)
    news = [note.text for note in after.notes if note not in before.notes and note.step_id != LOST_EXCLUSIONS]
    return swapped, report + unapplied + news


def source_like(old: Source, path: Path, task: Task) -> Source:
    """Another file, read under as many of the old one's choices as can hold for it."""
    was = old.choices
    choices = ReadChoices(
        missing=was.missing, decimal_mark=was.decimal_mark, date_order=was.date_order, time_form=was.time_form
    )
    if path.suffix.lower() == Path(old.path).suffix.lower():
        choices = msgspec.structs.replace(was, sheet=None)
        if was.sheet is not None and was.sheet in preview_file(path, ReadChoices(), task.part(0, 0), rows=1).sheets:
            choices = was
    return Source(read_file(path, choices, task), str(path.resolve()), choices)


def _source_label(project: Project, table: Table, engine: Engine, task: Task) -> str | None:
    """What the source calls the column that labels its rows."""
    steps = tuple(takewhile(lambda step: not step.reshapes, table.steps))
    label = engine.prepare(project.with_table(table.id, steps=steps), task.part(0.1, 0.1), table.id).label_column
    for step in reversed(steps):
        label = label and renaming_between(step, None).column(label)
    return label if label in table.source.data else None


def _twins(old: Dataset, new: Dataset, label: str | None, task: Task) -> Ints:
    """For each new row, the old row that it is, or −1."""
    twins = np.full(len(new), -1)
    if label and label in new and (both := _both(old[label], new[label])):
        groups = groups_of([both], len(both))[0]
        groups[both.blank] = -1
        twins = _paired(groups, len(old), most=1)
    # Without all the old columns, rows that differ could look identical.
    if (twins >= 0).all() or not len(old) or any(name not in new for name in old.names):
        return twins
    hashes = np.zeros(len(old) + len(new), np.uint64)
    for name in task.each(old.names):
        if (both := _both(old[name], new[name])) is None:
            return twins
        cells = cell_hashes(both) if both.is_measured else sorted_codes(both)[0]
        hashes = row_hashes([hashes, cells], len(both))
    groups = np.unique(hashes, return_inverse=True)[1]
    groups[twins[twins >= 0]] = groups[len(old) + np.flatnonzero(twins >= 0)] = -1
    return np.maximum(twins, _paired(groups, len(old), most=len(old)))


def _both(old: Column, new: Column) -> Column | None:
    """One mistyped cell can make a column text, and its other cells are still the same."""
    for parts in ([old, new], [new, old]):
        try:
            both = stacked(parts)
        except UserError:
            continue
        return both if parts[0] is old else both.take(np.roll(np.arange(len(both)), -len(new)))
    return None


def _paired(groups: Ints, old_rows: int, most: int) -> Ints:
    """
    `groups` has the old rows and then the new, with −1 for those not to be paired. Alike rows are paired in order, if
    there are as many in both and no more than `most`; otherwise there is no telling which is which.
    """
    sides = groups[:old_rows] + 1, groups[old_rows:] + 1
    counts = [np.bincount(side, minlength=groups.max(initial=0) + 2) for side in sides]
    sound = (counts[0] == counts[1]) & (counts[0] <= most)
    sound[0] = False
    old, new = ((rows := np.flatnonzero(sound[side]))[np.argsort(side[rows], kind="stable")] for side in sides)
    twins = np.full(len(sides[1]), -1)
    twins[new] = old
    return twins
