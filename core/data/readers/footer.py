"""Finds what stands under a table without being data: notes, and a row of totals."""

import re
from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from core import words
from core.arrays import Ints
from core.data.cells.decide import looks_measured
from core.data.cells.rules import Rules
from core.data.column import Kind
from core.data.kinds import column_from_text, conversion

_MOST_NOTES = 12
_COLUMNS_JUDGED = 30
_NOTE = re.compile(r"(?i)(?:sources?|notes?|quelle|fuente)\s*:|[*©]\s*\w+ \w")
_TOTAL = re.compile(r"(?i)(?:grand )?(?:totals?|totale|totaal|sum|summe|gesamt|insgesamt|итого|всего|合計|合计):?")
_SUMMARY = re.compile(r"(?i)(?:mean|average|median|mittelwert|moyenne|sd|std\.? ?dev\.?):?")


def without_footer(columns: Sequence[pa.ChunkedArray], rows: Ints) -> tuple[Ints, list[str]]:
    """`rows` are those that are not blank. Returns the ones that are data, and notes on the others."""
    columns, notes = columns[:_COLUMNS_JUDGED], []

    def cells_in(row: int) -> list[str]:
        return [cell for column in columns if column[row].is_valid and (cell := str(column[row].as_py()).strip())]

    end = len(rows)
    for i in range(len(rows) - 1, max(0, len(rows) - 1 - _MOST_NOTES), -1):
        cells = cells_in(rows[i])
        if len(cells) > 1 or not cells or looks_measured(cells[0]):
            break
        after_gap = rows[i] > rows[i - 1] + 1 and len(cells_in(rows[i - 1])) > 1 and " " in cells[0]
        if after_gap or cells[0] == "```" or (_NOTE.match(cells[0]) and len(columns) > 1):
            end = i
    if end < len(rows):
        notes.append(f"The notes under the table, from {words.quoted(cells_in(rows[end])[0][:60])}, were left out.")
        rows = rows[:end]
    label = next(iter(cells_in(rows[-1])), "") if len(rows) > 2 else ""
    if _TOTAL.fullmatch(label) and any(_adds_up(column.take(rows)) for column in columns):
        return rows[:-1], [*notes, f"The last row, {words.quoted(label)}, adds up the others and was left out."]
    if _TOTAL.fullmatch(label) or _SUMMARY.fullmatch(label):
        notes.append(f"The last row is called {words.quoted(label)}. If it sums up the others, exclude it.")
    return rows, notes


def _adds_up(cells: pa.ChunkedArray) -> bool:
    column = column_from_text("", cells)
    if column.suspicion and column.suspicion.kind == Kind.NUMBER.value:  # Such as "lost" among the counts.
        column = conversion(column, Kind.NUMBER, Rules(), blank_misfits=True)[0]
    if column.kind is not Kind.NUMBER or not column.values[-1]:
        return False
    return bool(np.isclose(np.nansum(column.values[:-1]), column.values[-1], rtol=1e-3, atol=0))
