"""Reads one sheet of an Excel or OpenDocument workbook."""

import zipfile
from collections.abc import Iterator
from contextlib import closing
from itertools import chain, islice
from pathlib import Path

import msgspec
import numpy as np
import pyarrow as pa

from core import words
from core.arrays import Ints
from core.data.cells.rules import Rules
from core.data.readers.base import Reading, Request, chosen_sheet, sheet_notes, table_of
from core.data.readers.cell_range import CellRange
from core.data.readers.grid import table_from_grid
from core.data.readers.header import TOP_ROWS, WRITTEN_ROWS, header_in, rows_above
from core.data.readers.limits import MOST_COLUMNS, check_archive
from core.data.readers.records import block_of
from core.data.readers.text_numbers import with_text_numbers_settled
from core.errors import Damaged, Undecided, Unreadable
from core.isolated import Crashed, isolated
from core.isolated.sheet_marks import Merge
from core.isolated.sheets import STRAY_WAY_OUT, Sheet

# A sheet that spans more cells must have a file large enough to fill about one in a hundred of them.
MOST_SPARSE_CELLS, _CELLS_A_BYTE = 10_000_000, 7
# What calamine needs for itself, and for each cell that a sheet spans.
_BYTES_TO_START, _BYTES_A_CELL = 2**28, 64


def read(path: Path, request: Request) -> Reading:
    choices, size, names = request.choices, path.stat().st_size, tuple[str, ...]()
    request.task.progress(0)
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            size = check_archive(archive)
    else:
        with path.open("rb") as file:
            if file.read(2) == b"PK":
                raise Damaged
    top_rows = rows_above(choices) + TOP_ROWS
    most_rows = None if request.most_rows is None else max(WRITTEN_ROWS, top_rows + 2 * request.most_rows + 1)
    most_cells = max(MOST_SPARSE_CELLS, _CELLS_A_BYTE * size)
    arguments = path.absolute(), choices.sheet, request.can_ask, most_cells, most_rows
    most_bytes = _BYTES_TO_START + _BYTES_A_CELL * most_cells
    try:
        with closing(isolated("sheets:rows_of", arguments, request.task, most_bytes)) as sent:
            names = next(sent)
            if choices.sheet is not None:
                chosen_sheet(choices.sheet, names, "sheet")
            return _reading(next(sent), chain.from_iterable(sent), top_rows, request)
    except Crashed:
        fault = f"has a sheet that reaches so far that it does not fit in memory. {STRAY_WAY_OUT}"
        raise (Undecided if len(names) > 1 else Unreadable)(fault) from None


def _reading(sheet: Sheet, rows: Iterator[list[str]], top_rows: int, request: Request) -> Reading:
    choices, names, marks, shift = request.choices, sheet.names, sheet.marks, sheet.first_column
    first = list(islice(rows, WRITTEN_ROWS))
    margin, rows = [""] * shift, chain(first, rows)
    written = [margin + row for row in first] if request.most_rows else []
    block = CellRange.parse(choices.range) if choices.range else CellRange(0, shift, None, MOST_COLUMNS)
    if choices.range:
        rows = block.of(margin + row for row in rows)
    merges, top = block.merges_in(marks.merges or ()), list(islice(rows, top_rows))
    header = header_in(top, choices, [merge for merge in merges if merge[0][0] < len(top)])
    cells = block_of(chain(top[header.first_data_row - 1 :], rows), request.task.part(0.3, 0.9), sheet.rows).columns
    said = sheet_notes(sheet.name, names, "sheet", choices)
    titles = [*header.names, *(f"Column {place + 1}" for place in range(len(header.names), len(cells)))]
    if filled := _fill_merged(cells, merges, header.first_data_row - 1):
        merged = words.quoted_listing(titles[place] for place in filled)
        said.append(f"In {merged}, a cell that is merged down over several rows counts in each of them.")
    for place, column in enumerate(cells):
        request.task.check()
        cells[place], remark = with_text_numbers_settled(titles[place], column, choices.decimal_mark)
        said += [remark] * bool(remark)
    # A sheet's own numbers have no decimal mark, so they say nothing about those that it holds as text.
    rules = Rules(point_is_usual=False)
    columns, notes = table_from_grid(header, cells, rules, request.part(0.9, 1), share_marks=False)
    worked_out = {"sheet": sheet.name, "header_row": header.row, "first_data_row": header.first_data_row}
    data = table_of(columns, said + notes + marks.notes(header.first_data_row, block.bottom or sheet.rows))
    return Reading(data, msgspec.structs.replace(choices, **worked_out), names, written)


def _fill_merged(cells: list[pa.ChunkedArray], merges: list[Merge], first_row: int) -> list[int]:
    """Gives the columns that it changed. A remark merged across several columns is no value for any of them."""
    sources: dict[int, Ints] = {}
    for (top, left), (bottom, right) in merges:
        if first_row <= top < bottom and left == right < len(cells) and top - first_row < len(cells[left]):
            if left not in sources:
                sources[left] = np.arange(len(cells[left]))
            sources[left][top - first_row : bottom - first_row + 1] = top - first_row
    for place, rows in sources.items():
        cells[place] = cells[place].take(rows)
    return sorted(sources)
