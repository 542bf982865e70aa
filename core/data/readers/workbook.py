"""Reads one sheet of an Excel or OpenDocument workbook."""

import datetime
import io
import re
import shutil
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import pyarrow as pa
import python_calamine as calamine

from core import words
from core.arrays import Ints
from core.data.cells.rules import Rules
from core.data.column import EXACT_DIGITS
from core.data.readers.base import Damaged, Reading, Request, Undecided, Unreadable, chosen_sheet, sheet_notes, table_of
from core.data.readers.grid import columns_of, stacked, table_from_grid
from core.data.readers.header import TOP_ROWS, header_in
from core.data.readers.limits import check_archive
from core.data.readers.sheet_extent import (
    MOST_SHEET_CELLS,
    STRAY_WAY_OUT,
    check_excel_sheet,
    check_old_workbook,
    check_open_document,
)
from core.data.readers.sheet_marks import Marks, marks_of
from core.data.readers.stacked_names import Merge
from core.data.readers.text_numbers import with_text_numbers_settled

_CELLS_A_BATCH = 50_000
_LIKE_THOUSANDS = re.compile(r"-?[1-9]\d{0,2}\.\d{3}")


def read(path: Path, request: Request) -> Reading:
    choices = request.choices
    request.task.progress(0)
    names, sheet, marks = _chosen(path, request)
    # Calamine's rows start at the sheet's first, but at its first column that has anything in it.
    shift = sheet.start[1] if sheet.start else 0
    merges = [((top, left - shift), (bottom, right - shift)) for (top, left), (bottom, right) in marks.merges or ()]
    merges = [merge for merge in merges if merge[0][1] >= 0]
    rows = _rows_of(sheet)
    top = list(islice(rows, max(choices.header_row or 0, choices.first_data_row or 0) + TOP_ROWS))
    header = header_in(top, choices, [merge for merge in merges if merge[0][0] < len(top)])
    body = chain(top[header.first_data_row - 1 :], rows)
    if request.most_rows is not None:
        body = chain(islice(body, 2 * request.most_rows + 1))
    blocks, step = [], max(100, _CELLS_A_BATCH // max(1, sheet.width))
    while batch := list(islice(body, step)):
        blocks.append(columns_of(batch))
        request.task.progress(0.3 + 0.6 * min(1, len(blocks) * step / sheet.height))
    cells, said = stacked(blocks), sheet_notes(sheet.name, names, "sheet", choices)
    del blocks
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
    data = table_of(columns, said + notes + marks.notes(header.first_data_row, sheet.end[0] + 1 if sheet.end else 0))
    return Reading(data, msgspec.structs.replace(choices, **worked_out), names, top)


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


def _chosen(path: Path, request: Request) -> tuple[tuple[str, ...], calamine.CalamineSheet, Marks]:
    """The names of the sheets, and the one asked for or else the first that holds a table."""
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            check_archive(archive)
            if "content.xml" in archive.namelist():
                check_open_document(archive, request.task.part(0, 0.1))
    else:
        with path.open("rb") as file:
            if file.read(2) == b"PK":
                raise Damaged
        check_old_workbook(path)

    def read_sheet(name: str) -> tuple[calamine.CalamineSheet, Marks]:
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                try:
                    check_excel_sheet(archive, name, request.task.part(0.1, 0.1))
                except Unreadable as fault:  # Another sheet may do.
                    raise (Undecided if len(names) > 1 else Unreadable)(str(fault)) from None
        marks = marks_of(path, name, names.index(name), request.task.part(0.1, 0.1))
        sheet = book.get_sheet_by_name(name, load_merged_cells=marks.merges is None)
        return sheet, replace(marks, merges=sheet.merged_cell_ranges) if marks.merges is None else marks

    try:
        with _opened(path) as book:
            facts = [sheet for sheet in book.sheets_metadata if sheet.typ == calamine.SheetTypeEnum.WorkSheet]
            names = tuple(sheet.name for sheet in facts)
            if request.choices.sheet is not None:
                return names, *read_sheet(chosen_sheet(request.choices.sheet, names, "sheet"))
            passed_over, found = [], None
            for name in [s.name for s in facts if s.visible == calamine.SheetVisibleEnum.Visible] or names:
                request.task.progress(0.1)
                if not _holds_a_table((sheet := read_sheet(name))[0]):
                    passed_over.append(sheet)
                elif not request.can_ask:
                    return names, *sheet
                elif found is None:
                    found = sheet
                else:
                    raise Undecided("has several sheets with data. Choose one.")
            return names, *(found or max(passed_over, key=lambda sheet: sheet[0].height * sheet[0].width))
    except calamine.PasswordError:
        raise Unreadable("is protected by a password. Save a copy without one, and open that.") from None
    except calamine.CalamineError as error:
        if "limit exceeded" not in str(error):
            raise
        raise Unreadable(
            f"has a sheet that spans more than {MOST_SHEET_CELLS:,} cells, which is the limit. {STRAY_WAY_OUT}"
        ) from None


def _opened(path: Path) -> calamine.CalamineWorkbook:
    """By its contents, since the suffix may be another format's. Only opening by the suffix says why that fails."""
    with path.open("rb") as file, suppress(calamine.CalamineError):
        return calamine.CalamineWorkbook.from_filelike(file)
    if zipfile.is_zipfile(path):
        with suppress(calamine.CalamineError):
            return calamine.CalamineWorkbook.from_filelike(_repacked(path))
    return calamine.CalamineWorkbook.from_path(path)


def _repacked(path: Path) -> io.BytesIO:
    """Calamine is stricter than spreadsheets are: it wants a zip's two lists to agree, and an ods to name its type."""
    packed = io.BytesIO()
    with zipfile.ZipFile(path) as old, zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as new:
        if "content.xml" in old.namelist():
            new.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet", zipfile.ZIP_STORED)
        for name in dict.fromkeys(old.namelist()).keys() - {"mimetype"}:
            with old.open(name) as source, new.open(name, "w", force_zip64=old.getinfo(name).file_size > 2**30) as copy:
                shutil.copyfileobj(source, copy)
    packed.seek(0)
    return packed


def _holds_a_table(sheet: calamine.CalamineSheet) -> bool:
    """A cover sheet or a page of notes has few rows with more than one cell, and hardly any numbers."""
    rows = [row for row in sheet.to_python(nrows=30) if sum(cell != "" for cell in row) > 1]
    return len(rows) >= 10 or sum(any(not isinstance(cell, str) for cell in row) for row in rows) >= 2


def _rows_of(sheet: calamine.CalamineSheet) -> Iterator[list[str]]:
    """From the sheet's first row, so that row numbers are the ones that the user sees there."""
    for row in sheet.iter_rows() if sheet.height else ():
        yield [cell if type(cell) is str else _as_text(cell) for cell in row]


def _as_text(cell: Any) -> str:
    """In a spelling that can be read only one way."""
    if isinstance(cell, float):
        if cell.is_integer() and abs(cell) < 10.0**EXACT_DIGITS:
            return str(int(cell))
        text = repr(cell)
        return text + "0" if _LIKE_THOUSANDS.fullmatch(text) else text
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, datetime.datetime):
        return cell.isoformat(" ", "milliseconds").removesuffix(".000")
    if isinstance(cell, datetime.timedelta):
        minutes, seconds = divmod(round(abs(cell.total_seconds())), 60)
        return f"{'-' * (cell.days < 0)}{minutes // 60:02}:{minutes % 60:02}:{seconds:02}"
    return str(cell)
