"""Finds the column names among the first rows of a text file or a sheet."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise, zip_longest

from core import words
from core.data.cells.decide import looks_measured
from core.data.cells.rules import is_filled
from core.data.readers.base import ReadChoices
from core.data.readers.cell_range import CellRange
from core.data.readers.stacked_names import Rows, stacked_names
from core.errors import Unreadable
from core.isolated.sheet_marks import Merge

# How many rows are judged, and how many a preview shows as they are written.
TOP_ROWS, WRITTEN_ROWS = 200, 2000
_COLUMNS_JUDGED = 60
_BRACKETED = re.compile(r"[(\[]([^()\[\]]{1,16})[)\]]")
_REMARK = re.compile(r"```|# [^:]+: ")
_NO_UNIT = {
    "unit",
    "units",
    "count",
    "n",
    "no.",
    "#",
    "-",
    "---",
    "date",
    "text",
    "id",
    "score",
    "points",
    "yyyy-mm-dd",
}


@dataclass(frozen=True)
class Header:
    # Counted from 1; 0 if there is none.
    row: int
    first_data_row: int
    names: Sequence[str] = ()
    units: Sequence[str] = ()
    labels: Sequence[str] = ()
    notes: list[str] = field(default_factory=list)
    # The row in which the names come again, as they do over each of a plate reader's blocks.
    again: int = 0


def header_in(top: Rows, choices: ReadChoices, merges: Sequence[Merge] = ()) -> Header:
    rows = [[cell.strip() for cell in row] for row in top]
    if not any(map(any, rows)):
        raise Unreadable("is empty. Check that it was saved or exported completely.")
    notes, row = [], choices.header_row
    start = _table_start(rows) if row is None else row - 1
    stack = stacked_names(rows, start, merges) if 0 <= start < len(rows) else None
    if stack and (
        (choices.first_data_row or len(rows)) <= stack.last + 1 or _units(rows[stack.last], rows[stack.last + 1 :])
    ):
        stack = None
    if row is None:
        above = [next(filter(None, cells)) for cells in rows[: stack.first if stack else start] if any(cells)]
        if above:
            notes.append(
                f"{words.count(len(above), 'row')} above the table, from {words.quoted(above[0][:60])}, "
                f"{'was' if len(above) == 1 else 'were'} left out."
            )
    if stack:
        notes.append(f"Rows {stack.first + 1} to {stack.last + 1} together were taken as the header.")
        return Header(start + 1, choices.first_data_row or stack.last + 2, stack.names, [], stack.labels, notes)
    if row is None:
        verdict = _is_header(rows[start], rows[start + 1 :])
        if verdict is False:
            notes.append("The first row looks like data, so the columns were given names of their own.")
            return Header(0, choices.first_data_row or start + 1, notes=notes)
        if verdict is None:
            notes.append("The first row was taken as the column names, though it has numbers or dates in it.")
        row = start + 1
    if row > len(rows):
        raise Unreadable(
            f"has only {words.count(len(rows), 'row')}, so row {row} cannot be the header. Choose another."
        )
    if choices.first_data_row and choices.first_data_row <= row:
        raise Unreadable(f"cannot have data from row {choices.first_data_row} under a header in row {row}. Change one.")
    if not row:
        return Header(0, choices.first_data_row or 1)
    names, below = rows[row - 1], rows[row:]
    first, units, labels = row + 1, [], []
    if len(below) > 1 and any(cell.startswith('{"ImportId"') for cell in below[1]):
        first, labels = row + 3, below[0]  # A Qualtrics survey.
    elif below and (units := _units(below[0], below[1:])):
        first = row + 2
    elif below and _names_measures(below[0], below[1:]):
        if _is_second_header(below[0], below[1:]) and choices.first_data_row != first:
            chosen, others = _names_and_labels(names, below[0])
            notes.append(f"Rows {row} and {row + 1} were both taken as the header, not as data.")
            return Header(row, choices.first_data_row or row + 2, chosen, [], others, notes)
        if not choices.first_data_row:
            notes.append(
                f"Row {row + 1} has words where the rows under it have numbers or dates. "
                f"If it is part of the header, start the data at row {row + 2}."
            )
    if choices.first_data_row and choices.first_data_row < first:
        units, labels = [], []
    elif first > row + 1:
        notes.append(f"Row {row + 1} was taken as the columns' {'units' if units else 'labels'}, not as data.")
    again = next((i for i, cells in enumerate(below, row + 1) if cells == names and sum(map(bool, names)) > 2), 0)
    for (top_row, left), (_, right) in merges:
        if top_row == row - 1 and left < len(names):
            names = [names[left] if left < place <= right else name for place, name in enumerate(names)]
    return Header(row, choices.first_data_row or first, names, units, labels, notes, again)


def _table_start(rows: Rows) -> int:
    """The first row that is about as full as the table, passing over titles, export details and group names."""
    filled = [sum(map(bool, row)) for row in rows]
    used = [i for i, count in enumerate(filled) if count]
    later = sorted(filled[i] for i in used[len(used) // 2 :])
    usual = later[len(later) // 2]
    for i, below in zip(used, [*used[1:], None], strict=True):
        if below is None:
            break
        if _REMARK.match(rows[i][0]) or (rows[i][0].startswith("#") and filled[i] < usual):
            continue
        fuller_names_follow = filled[below] > filled[i] and _names_measures(rows[below], rows[below + 1 :])
        set_apart = below > i + 1 and filled[i] < usual
        corner_blank = filled[i] == usual - 1 and not rows[i][0]
        if usual == 1 and below > i + 1 and _names_measures(rows[below], rows[below + 1 :]):
            continue
        if (2 * filled[i] > usual or corner_blank) and not fuller_names_follow and not set_apart:
            return i
        # A header with most of its names missing, straight above the data.
        if filled[i] > 1 and below == i + 1 and _is_header(rows[below], rows[below + 1 :]) is False:
            return i
    return used[-1] if filled[used[-1]] > filled[used[0]] and len(used) <= 2 else used[0]


def _over_measures(row: Sequence[str], below: Rows) -> list[str]:
    """The row's cells in those columns that hold mostly numbers or dates further down."""
    cells = []
    for i, cell in enumerate(row[:_COLUMNS_JUDGED]):
        values = [other[i] for other in below[:20] if i < len(other) and is_filled(other[i])]
        if 2 * sum(map(looks_measured, values)) > len(values):
            cells.append(cell)
    return cells


def _names_measures(row: Sequence[str], below: Rows) -> bool:
    cells = [cell for cell in _over_measures(row, below) if cell]
    return bool(cells) and all(is_filled(cell) and not looks_measured(cell) for cell in cells)


def _is_header(row: Sequence[str], below: Rows) -> bool | None:
    """None if it is hard to say."""
    if not any(map(any, below)):
        return not all(map(looks_measured, filter(None, row)))
    cells = [cell for cell in _over_measures(row, below) if is_filled(cell)]
    if not cells or not all(map(looks_measured, cells)):
        return True
    if len(cells) > 1 and all(cell.isascii() and cell.isdigit() for cell in cells):
        steps = {int(after) - int(before) for before, after in pairwise(cells)}
        years = all(1800 <= int(cell) <= 2100 for cell in cells)
        if min(steps) > 0 and (years or (len(steps) == 1 and len(cells) >= 5)):
            return True if years else None
    wordy = [(i, cell) for i, cell in enumerate(row[:_COLUMNS_JUDGED]) if is_filled(cell) and not looks_measured(cell)]
    recurs = any(cell == other[i] for i, cell in wordy for other in below if i < len(other))
    return False if recurs or (not wordy and row[0]) else None


def _is_second_header(row: Sequence[str], below: Rows) -> bool:
    """Unlike a row of data that says "absent" or "<5" throughout, it has different words, seen nowhere under it."""
    measures = [cell for cell in _over_measures(row, below) if cell]
    recurs = any(cell and cell == under for other in below for cell, under in zip(row, other, strict=False))
    return len(set(measures)) > 1 and all(map(_could_name, measures)) and not recurs


def _could_name(cell: str) -> bool:
    return cell[0].isalnum() and any(map(str.isalpha, cell)) and not looks_measured(cell, with_units=True)


def _names_and_labels(upper: Sequence[str], lower: Sequence[str]) -> tuple[Sequence[str], Sequence[str]]:
    """The names are the first row that tells the columns apart, or else both together."""
    for names, labels in ((upper, lower), (lower, upper)):
        if len(set(filled := [name for name in names if name])) == len(filled):
            return names, labels
    return [" ".join(pair) for pair in zip_longest(upper, lower, fillvalue="")], []


def _units(row: Sequence[str], below: Rows) -> list[str]:
    """The row as units, or nothing if any cell of it could be data."""
    measures = [cell for cell in _over_measures(row, below) if cell]
    if not measures or any(map(looks_measured, measures)):
        return []
    units = []
    for cell in row:
        if bracketed := _BRACKETED.fullmatch(cell):
            units.append(bracketed[1])
        elif not cell or cell.lower() in _NO_UNIT:
            units.append("")
        # Over words, "m" is more likely a man than a metre.
        elif cell in measures and cell[0] not in "-+.0123456789" and looks_measured(f"1 {cell}", with_units=True):
            units.append(cell)
        else:
            return []
    return units


def rows_above(choices: ReadChoices) -> int:
    """How far down the table may start, going by what the user has said."""
    top = CellRange.parse(choices.range).top if choices.range else 0
    return max(choices.header_row or 0, choices.first_data_row or 0, top)
