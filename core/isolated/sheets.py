"""A workbook's sheet as rows of text. Calamine makes room for every cell up to the last, or else aborts."""

import datetime
import io
import re
import shutil
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain, islice, repeat
from pathlib import Path
from typing import Any

import python_calamine as calamine

from core.errors import Undecided, Unreadable
from core.isolated.sheet_marks import Marks, marks_of
from core.isolated.sheet_xml import ODS_TYPE, is_flat, pieces_of, unflattened

MOST_SHEET_CELLS = 100_000_000
STRAY_WAY_OUT = "Delete any stray cells far from the table, or copy the table to a new workbook."
_CELLS_A_BATCH = 50_000
_LIKE_THOUSANDS = re.compile(r"-?[1-9]\d{0,2}\.\d{3}")


@dataclass(frozen=True)
class Sheet:
    name: str
    # Of all the workbook's sheets.
    names: tuple[str, ...]
    # Its rows start at the sheet's first, but at the first column that has anything in it.
    rows: int
    first_column: int
    marks: Marks


def rows_of(path: Path, wanted: str | None, can_ask: bool, most_cells: int, most_rows: int | None) -> Iterator[Any]:
    """The names of the sheets; the `Sheet` that is wanted, or else the first with a table; and lists of its rows."""
    flat = unflattened(path) if is_flat(path) else None
    try:
        with calamine.CalamineWorkbook.from_filelike(io.BytesIO(flat.getvalue())) if flat else _opened(path) as book:
            facts = [sheet for sheet in book.sheets_metadata if sheet.typ == calamine.SheetTypeEnum.WorkSheet]
            yield (names := tuple(sheet.name for sheet in facts))
            visible = [sheet.name for sheet in facts if sheet.visible == calamine.SheetVisibleEnum.Visible] or names
            passed_over, found = [], None
            for name in visible if wanted is None else [wanted]:
                marks = marks_of(flat or path, name, names.index(name))
                pieces = _pieces(path, name) if marks.last_row else iter(())
                is_whole = (sheet := next(pieces, None)) is None
                sheet = sheet or book.get_sheet_by_name(name, load_merged_cells=marks.merges is None)
                start = sheet.start[1] if is_whole and sheet.start else 0
                _check_span(sheet, start, most_cells, len(names) > 1)
                if is_whole:
                    marks.last_row = sheet.end[0] + 1 if sheet.end else 0
                if not _holds_a_table(sheet):
                    passed_over.append((sheet, pieces, start, marks))
                elif found:
                    raise Undecided("has several sheets with data. Choose one.")
                else:
                    found = sheet, pieces, start, marks
                    if not can_ask:
                        break
            sheet, pieces, start, marks = found or max(passed_over, key=lambda each: each[0].height * each[0].width)
        marks = replace(marks, merges=sheet.merged_cell_ranges) if marks.merges is None else marks
        yield Sheet(sheet.name, names, marks.last_row, start, marks)
        rest = (_check_span(piece, start, most_cells, len(names) > 1) for piece in pieces)
        rows = islice(_rows_of(chain([sheet], rest), start), most_rows)
        while batch := list(islice(rows, max(100, _CELLS_A_BATCH // max(1, sheet.width)))):
            yield batch
    except calamine.PasswordError:
        raise Unreadable("is protected by a password. Save a copy without one, and open that.") from None
    except calamine.CalamineError as error:
        if "limit exceeded" not in str(error):
            raise ValueError(str(error)) from None
        raise Unreadable(
            f"has a sheet that spans more than {MOST_SHEET_CELLS:,} cells, which is the limit. {STRAY_WAY_OUT}"
        ) from None


def _pieces(path: Path, name: str) -> Iterator[calamine.CalamineSheet]:
    for packed in pieces_of(path, name):
        with calamine.CalamineWorkbook.from_filelike(packed) as book:
            piece = book.get_sheet_by_name(name, load_merged_cells=False)
        if piece.height:
            yield piece


def _check_span(sheet: calamine.CalamineSheet, start: int, most_cells: int, has_others: bool) -> calamine.CalamineSheet:
    rows, columns = (each + 1 for each in sheet.end or (0, 0))
    if (cells := rows * (columns - start)) > min(most_cells, MOST_SHEET_CELLS):
        reach = f"has a sheet that reaches row {rows:,} and column {columns:,}"
        fault = f"{reach}, but is nearly all blank. {STRAY_WAY_OUT}"
        if cells <= most_cells:
            fault = f"{reach}, and the limit is {MOST_SHEET_CELLS:,} cells. Save the sheet as CSV."
        raise (Undecided if has_others else Unreadable)(fault)
    return sheet


def _opened(path: Path) -> calamine.CalamineWorkbook:
    """
    By its contents, since the suffix may be another format's. Only opening by the suffix says why that fails, and
    leaves the file on the disk.
    """
    with suppress(calamine.CalamineError):
        if path.suffix == ".xlsx" and (book := calamine.CalamineWorkbook.from_path(path)).sheet_names:
            return book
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
            new.writestr("mimetype", ODS_TYPE, zipfile.ZIP_STORED)
        for name in dict.fromkeys(old.namelist()).keys() - {"mimetype"}:
            with old.open(name) as source, new.open(name, "w", force_zip64=old.getinfo(name).file_size > 2**30) as copy:
                shutil.copyfileobj(source, copy)
    packed.seek(0)
    return packed


def _holds_a_table(sheet: calamine.CalamineSheet) -> bool:
    """A cover sheet or a page of notes has few rows with more than one cell, and hardly any numbers."""
    rows = [row for row in sheet.to_python(nrows=30) if sum(cell != "" for cell in row) > 1]
    return len(rows) >= 10 or sum(any(not isinstance(cell, str) for cell in row) for row in rows) >= 2


def _rows_of(pieces: Iterable[calamine.CalamineSheet], start: int) -> Iterator[list[str]]:
    """From the column `start` and the sheet's first row, so that row numbers are the ones that the user sees there."""
    done = 0
    for piece in pieces:
        if piece.start and piece.height:
            top, margin = piece.start[0], [""] * (piece.start[1] - start)
            yield from repeat(margin + [""] * piece.width, top - done)
            # A whole sheet is too large for one list, and `iter_rows` would pad each piece from the sheet's top.
            for row in piece.to_python() if done else islice(piece.iter_rows(), top, None):
                yield margin + [cell if type(cell) is str else _as_text(cell) for cell in row]
            done = max(done, top) + piece.height


def _as_text(cell: Any) -> str:
    """In a spelling that can be read only one way."""
    if isinstance(cell, float):
        if cell.is_integer() and abs(cell) < 1e15:
            return str(int(cell))
        text = repr(cell)
        return text + "0" if _LIKE_THOUSANDS.fullmatch(text) else text
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, datetime.datetime):
        return cell.isoformat(" ", "milliseconds").removesuffix(".000")
    if isinstance(cell, datetime.timedelta):
        minutes, seconds = divmod(round(abs(cell.total_seconds()), 3), 60)
        return f"{'-' * (cell.days < 0)}{minutes // 60:.0f}:{minutes % 60:02.0f}:{seconds:06.3f}".removesuffix(".000")
    return str(cell)
