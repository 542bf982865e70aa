"""Writes an Excel workbook. Text is always stored as text, so nothing in it becomes a formula."""

import math
from collections.abc import Callable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import xlsxwriter
from xlsxwriter.exceptions import FileCreateError

from core import words
from core.data.cells.dates import SPREADSHEET_EPOCH
from core.data.column import SECONDS_A_DAY, Column, Kind, date_text
from core.data.export.parts import parts_of
from core.errors import UserError
from core.task import Task

_MOST_ROWS, _MOST_COLUMNS, _LONGEST_TEXT = 1_048_575, 16_384, 32_767
# Excel's count of days is wrong before 1 March 1900, and has no earlier years.
_FIRST_SOUND_DAY = 61
_WAY_OUT = "Export as CSV or Parquet instead."


def write(columns: Sequence[Column], path: Path, task: Task) -> list[str]:
    for size, most, noun in ((len(columns[0]), _MOST_ROWS, "rows"), (len(columns), _MOST_COLUMNS, "columns")):
        if size > most:
            raise UserError(
                f"The table has {words.whole(size)} {noun}, and an Excel sheet holds {words.whole(most)}. {_WAY_OUT}"
            )
    with TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        book = xlsxwriter.Workbook(path, {"constant_memory": True, "tmpdir": scratch, "use_zip64": True})
        sheet, bold = book.add_worksheet("Data"), book.add_format({"bold": True})
        sheet.freeze_panes(1, 0)
        for i, column in enumerate(columns):
            sheet.set_column(i, i, min(40, max(len(column.name) + 2, 20 if column.kind is Kind.DATE else 10)))
            _write_text(sheet, 0, i, column.name, bold)
        writers, row = [_cell_writer(book, sheet, column) for column in columns], 1
        for part in parts_of(columns, task.part(0, 0.9)):
            arrays = [column.values if column.is_measured else column.as_text() for column in part]
            for cells in zip(*(array.tolist() for array in arrays), strict=True):
                for i, cell in enumerate(cells):
                    if cell is not None and (isinstance(cell, str) or math.isfinite(cell)):
                        writers[i](row, i, cell)
                row += 1
        try:
            book.close()
        except FileCreateError as error:
            raise error.args[0] from None
    return []


def _cell_writer(book: Any, sheet: Any, column: Column) -> Callable[[int, int, Any], object]:
    if column.clock:
        form = "hh:mm:ss" if column.clock == "time_of_day" else "[h]:mm:ss"
        style = book.add_format({"num_format": form + ".000" * bool(np.any(column.values[~column.blank] % 1))})
        # Excel cannot show a negative time.
        return lambda row, place, seconds: (
            sheet.write_number(row, place, seconds / SECONDS_A_DAY, style)
            if seconds >= 0
            else sheet.write_string(row, place, column.time_text(seconds))
        )
    if column.kind is Kind.NUMBER:
        return sheet.write_number
    if column.kind is not Kind.DATE:
        return lambda row, place, text: _write_text(sheet, row, place, text)
    timed = np.any(column.values[~column.blank] % 1)
    style = book.add_format({"num_format": "yyyy-mm-dd hh:mm:ss" if timed else "yyyy-mm-dd"})

    def write_date(row: int, place: int, days: float) -> None:
        if days - SPREADSHEET_EPOCH < _FIRST_SOUND_DAY:
            sheet.write_string(row, place, date_text(days))
        else:
            sheet.write_number(row, place, days - SPREADSHEET_EPOCH, style)

    return write_date


def _write_text(sheet: Any, row: int, place: int, text: str, *style: Any) -> None:
    # Excel counts an emoji as two characters, and XlsxWriter would cut off what is over.
    if 2 * len(text) > _LONGEST_TEXT and len(text.encode("utf-16-le")) > 2 * _LONGEST_TEXT:
        raise UserError(f"The cell that starts {words.quoted(text[:30])} is too long for Excel. {_WAY_OUT}")
    if text.startswith("<r>") and text.endswith("</r>"):
        # XlsxWriter would take this for markup of its own, and write it unescaped.
        sheet.write_rich_string(row, place, text[0], text[1], text[2:], *style)
    else:
        sheet.write_string(row, place, text, *style)
