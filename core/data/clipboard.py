"""A block of cells as spreadsheets exchange it: a tab between cells, and a line for each row."""

import csv
import io
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from core import words
from core.arrays import Ints
from core.data.cells.text import guarded, in_quotes
from core.data.column import Column
from core.data.stray_quotes import with_strays_quoted
from core.errors import UserError
from core.task import Task

MOST_COPIED, MOST_EDITED = 5_000_000, 200_000


def copied(columns: Sequence[Column], rows: Ints, with_names: bool, decimal_mark: str, task: Task) -> str:
    """`decimal_mark` is the one that the user's spreadsheet reads."""
    if len(rows) * len(columns) > MOST_COPIED:
        raise UserError(
            f"At most {words.whole(MOST_COPIED)} cells can be copied at once. Select fewer, or export the data."
        )
    texts = []
    for column in task.each(columns):
        cells = column.take(rows).as_text()
        cells = pc.replace_substring(cells, ".", decimal_mark) if column.is_measured else _quoted(cells)
        texts.append(pa.concat_arrays([_quoted(pa.array([column.name])), cells]) if with_names else cells)
    lines = pc.binary_join_element_wise(*texts, "\t", null_handling="replace")
    ends = pa.array(np.array([0, len(lines)], np.int32))
    return pc.binary_join(pa.ListArray.from_arrays(ends, lines), "\n")[0].as_py() + "\n"


def _quoted(cells: pa.Array) -> pa.Array:
    return pc.if_else(pc.match_substring_regex(cells, '[\t\r\n"]'), in_quotes(cells), guarded(cells))


def pasted(text: str) -> list[list[str]]:
    """The rows of cells, all of one length."""
    check_edited(text.count("\t") + text.count("\n"))
    quoted = bytes(with_strays_quoted(memoryview(text.encode(errors="replace")))).decode()
    try:
        rows = list(csv.reader(io.StringIO(quoted, newline=""), delimiter="\t", strict=True))
    except csv.Error:  # Its quotation marks are part of the cells.
        rows = [line.split("\t") for line in text.splitlines()]
    width = max([1, *map(len, rows)])
    check_edited(len(rows) * width)
    return [row + [""] * (width - len(row)) for row in rows]


def check_edited(cells: int) -> None:
    if cells > MOST_EDITED:
        raise UserError(
            f"That would change about {words.count(cells, 'cell')}, and the most at once is "
            f"{words.whole(MOST_EDITED)}. "
            "Open so much as a table of its own, or delete or compute whole columns."
        )
