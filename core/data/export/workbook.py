"""
Writes an Excel workbook. Text is always stored as text, so nothing in it becomes a formula.

XlsxWriter makes all but the rows, which it would write a cell at a time, several times more slowly.
"""

import io
import re
import zipfile
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import xlsxwriter
from xlsxwriter.utility import xl_col_to_name

from core import words
from core.data.cells.dates import SPREADSHEET_EPOCH
from core.data.cells.text import offsets_and_bytes, rewritten
from core.data.column import Column, Kind, date_text, numbers_as_text
from core.data.export.parts import parts_of
from core.errors import UserError
from core.task import Task

_MOST_ROWS, _MOST_COLUMNS, _LONGEST_TEXT = 1_048_575, 16_384, 32_767
# Excel's count of days is wrong before 1 March 1900, and has no earlier years.
_FIRST_SOUND_DAY = 61
_WAY_OUT = "Export as CSV or Parquet instead."
_SHEET = "xl/worksheets/sheet1.xml"
_STYLES = {"name": {"bold": True}, "day": {"num_format": "yyyy-mm-dd"}, "moment": {"num_format": "yyyy-mm-dd hh:mm:ss"}}
# What XML cannot hold is written as _x001B_, and so text that already looks like that is escaped too.
_UNWRITABLE, _LIKE_AN_ESCAPE = "[\0-\x08\x0b-\x1f\ufffe\uffff]", "x[0-9a-fA-F]{4}_"
_ESCAPED = re.compile(f"{_UNWRITABLE}|_(?={_LIKE_AN_ESCAPE})")
_MOST_BYTES_A_CELL, _MOST_BYTES_A_LETTER = 100, 7


def write(columns: Sequence[Column], path: Path, task: Task) -> list[str]:
    for size, most, noun in ((len(columns[0]), _MOST_ROWS, "rows"), (len(columns), _MOST_COLUMNS, "columns")):
        if size > most:
            raise UserError(f"The table has {size:,} {noun}, and an Excel sheet holds {most:,}. {_WAY_OUT}")
    with _empty_book(columns) as empty, zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as book:
        for name in (name for name in empty.namelist() if name != _SHEET):
            book.writestr(name, empty.read(name))
        before, samples, after = re.split("</?sheetData>", empty.read(_SHEET).decode())
        styles = dict(zip(_STYLES, re.findall(r' s="\d+"', samples), strict=True))
        extent = f'<dimension ref="A1:{xl_col_to_name(len(columns) - 1)}{len(columns[0]) + 1}"'
        # Some programs cannot open the large form of zip, so it is used only if it could be needed.
        with book.open(_SHEET, "w", force_zip64=sum(map(_most_bytes, columns)) > zipfile.ZIP64_LIMIT) as sheet:
            sheet.write(f"{re.sub(r'<dimension[^/]*', extent, before)}<sheetData>".encode())
            for lines in _lines(columns, styles, task):
                sheet.write(offsets_and_bytes(lines)[1].data)
            sheet.write(f"</sheetData>{after}".encode())
    return []


def _empty_book(columns: Sequence[Column]) -> zipfile.ZipFile:
    """It has one blank cell in each style."""
    with xlsxwriter.Workbook(content := io.BytesIO(), {"in_memory": True}) as book:
        sheet = book.add_worksheet("Data")
        sheet.freeze_panes(1, 0)
        for i, column in enumerate(columns):
            sheet.set_column(i, i, min(40, max(len(column.name) + 2, 20 if column.kind is Kind.DATE else 10)))
        for i, style in enumerate(_STYLES.values()):
            sheet.write_blank(0, i, None, book.add_format(style))
    return zipfile.ZipFile(content)


def _most_bytes(column: Column) -> int:
    letters = column.text.nbytes if column.kind is Kind.TEXT and column.text is not None else 0
    letters += max(map(len, column.levels), default=0) * len(column)
    return _MOST_BYTES_A_CELL * len(column) + _MOST_BYTES_A_LETTER * letters


def _lines(columns: Sequence[Column], styles: dict[str, str], task: Task) -> Iterator[pa.Array]:
    letters = [xl_col_to_name(i) for i in range(len(columns))]
    names = _as_words(pa.array([column.name for column in columns], pa.string()))
    heading = _joined('<c r="', pa.array(letters), f'1"{styles["name"]}', names)
    yield pa.array(['<row r="1">', *heading.to_pylist(), "</row>"])
    timed, done = [column.kind is Kind.DATE and np.any(column.values[~column.blank] % 1) for column in columns], 1
    for part in parts_of(columns, task, _as_words):
        rows = _joined(pa.array(np.arange(len(part[0])) + done + 1).cast(pa.string()), '"')
        cells = [
            _joined(f'<c r="{letter}', rows, *_contents(column, styles["moment" if has_times else "day"]))
            for column, letter, has_times in zip(part, letters, timed, strict=True)
        ]
        yield pc.binary_join_element_wise('<row r="', rows, ">", *cells, "</row>", "", null_handling="skip")
        done += len(rows)


def _contents(column: Column, date_style: str) -> tuple[pa.Array | str, ...]:
    """The pieces that follow a cell's place. One of them is null where it is blank."""
    if column.kind is Kind.TEXT:
        return (column.text,)
    if column.kind is Kind.NUMBER:
        return "><v>", column.as_text(), "</v></c>"
    days = column.values - SPREADSHEET_EPOCH
    dates, early = _joined(f"{date_style}><v>", numbers_as_text(days), "</v></c>"), days < _FIRST_SOUND_DAY
    early &= ~column.blank
    spelt = _as_words(pa.array(map(date_text, column.values[early]), pa.string()))
    return (pc.replace_with_mask(dates, early, spelt),)


def _as_words(cells: pa.Array) -> pa.Array:
    if len(long := cells.filter(pc.greater(pc.utf8_length(cells), _LONGEST_TEXT))):
        raise UserError(f"The cell that starts {words.quoted(long[0].as_py()[:30])} is too long for Excel. {_WAY_OUT}")
    odd = pc.match_substring_regex(cells, f"{_UNWRITABLE}|_{_LIKE_AN_ESCAPE}")
    cells = rewritten(cells, odd, lambda cell: _ESCAPED.sub(lambda found: f"_x{ord(found[0]):04X}_", cell))
    for sign, name in (("&", "amp"), ("<", "lt"), (">", "gt")):
        cells = pc.replace_substring(cells, sign, f"&{name};")
    return _joined(' t="inlineStr"><is><t xml:space="preserve">', cells, "</t></is></c>")


def _joined(*pieces: pa.Array | str) -> pa.Array:
    return pc.binary_join_element_wise(*pieces, "")
