"""What calamine does not tell of a sheet: its hidden rows, its formulas with no saved result, and its merges."""

import re
import struct
import zipfile
from collections.abc import Iterable
from dataclasses import dataclass, field
from io import BytesIO
from pathlib import Path

from core import words
from core.isolated.sheet_xml import blocks_of, member_of, open_document_rows

# The first and the last cell of a merged range, as rows and columns from 0.
Merge = tuple[tuple[int, int], tuple[int, int]]
_HIDDEN = re.compile(rb'<(?:\w+:)?row (?=[^>]*\bhidden="(?:1|true)")(?![^>]*/>)[^>]*?\br="(\d+)"')
# A formula that is followed by no value, or by an empty one that is not text.
_UNSAVED = re.compile(
    rb'<(?:\w+:)?c (?![^>]*t="(?:str|inlineStr)")[^>]*?\br="([A-Z]+\d+)"[^>]*>\s*'
    rb"<(?:\w+:)?f\b(?:[^>]*/>|[^>]*>[^<]*</(?:\w+:)?f>)\s*(?:<(?:\w+:)?v\s*/>|<v></v>)?\s*</(?:\w+:)?c>"
)
_ROW = re.compile(rb'<row r="(\d+)"')
_MERGE = re.compile(rb"mergeCell\s+ref=.([A-Z]{1,3})(\d{1,7}):([A-Z]{1,3})(\d{1,7})")
_FORMULA_WITHOUT_VALUE = re.compile(rb"f>\s*(?:</|<(?:\w+:)?v\s*/>|<v></v>)|<f [^>]*/>\s*(?:</|<v\s*/>|<v></v>)")
# The records of rows in xlsb and xls files that have the bit for a height of zero, and the start of an xls sheet.
_BINARY_HIDDEN = re.compile(rb"\0\x19(...\0).{7}[\x10-\x1f\x30-\x3f\x50-\x5f\x70-\x7f][\0\1]\x01\0\0\0", re.DOTALL)
_OLD_ROW, _OLD_SHEET = re.compile(rb"\x08\x02\x10\0(..).{10}(.)", re.DOTALL), b"\x09\x08\x10\0\0\x06\x10\0"
_OLD_HIDDEN, _OLD_CELLS_END, _BINARY_ROW_END = 0x20, b"\x3e\x02\x12\0", b"\1\0\0\0"
_ODS_CELL = re.compile(rb"<table:(?:covered-)?table-cell\b([^>]*)>")
_ODS_COUNT = re.compile(rb'number-(columns-repeated|rows-spanned|columns-spanned)="(\d+)"')
_ODS_HIDDEN = re.compile(rb'[^>]*table:visibility="(?:collapse|filter)"')


@dataclass
class Marks:
    # Counted from 1.
    hidden_rows: list[int] = field(default_factory=list)
    # Such as "C4".
    unsaved_formulas: list[str] = field(default_factory=list)
    # None if there may be some, which calamine can tell.
    merges: list[Merge] | None = field(default_factory=list)
    # Of an xlsx sheet, which calamine may be given a piece at a time.
    last_row: int = 0

    def notes(self, first_row: int, last_row: int) -> list[str]:
        notes = []
        if rows := [row for row in self.hidden_rows if first_row <= row <= last_row]:
            listed = words.listing([f"{row:,}" for row in rows[:6]], total=len(rows))
            notes.append(
                f"{words.count(len(rows), 'row is', 'rows are')} hidden in the sheet, but read with the rest: "
                f"the sheet's row{'s' * (len(rows) > 1)} {listed}. Exclude any that you meant to leave out."
            )
        if cells := self.unsaved_formulas:
            notes.append(
                f"{words.count(len(cells), 'formula has', 'formulas have')} no saved result, which leaves a blank in "
                f"{words.listing(cells[:6], total=len(cells))}. Open the file in a spreadsheet, save it, and reload."
            )
        return notes


def marks_of(path: Path | BytesIO, name: str, place: int) -> Marks:
    """Of the worksheet with that name, and that place from 0."""
    if isinstance(path, Path) and not zipfile.is_zipfile(path):
        sheet = b"".join(path.read_bytes().split(_OLD_SHEET)[place + 1 : place + 2]).partition(_OLD_CELLS_END)[0]
        rows = (struct.unpack("<HB", found[1] + found[2]) for found in _OLD_ROW.finditer(sheet))
        return Marks([row + 1 for row, flags in rows if flags & _OLD_HIDDEN], merges=None)
    with zipfile.ZipFile(path) as archive:
        if "content.xml" in archive.namelist():
            return _in_open_document(row[1:] for row in open_document_rows(archive) if row[0] == place)
        if (member := member_of(archive, name)) is None:
            return Marks(merges=None)
        if member.filename.endswith(".bin"):
            found = (
                row for block in blocks_of(archive, member, _BINARY_ROW_END) for row in _BINARY_HIDDEN.findall(block)
            )
            return Marks([int.from_bytes(row, "little") + 1 for row in found], merges=None)
        return _in_xml(blocks_of(archive, member, b"row>"))


def _in_xml(blocks: Iterable[bytes]) -> Marks:
    marks, merges = Marks(), list[Merge]()
    for block in blocks:
        if b"hidden=" in block:
            marks.hidden_rows += map(int, _HIDDEN.findall(block))
        if (b"f>" in block or b"<f " in block) and _FORMULA_WITHOUT_VALUE.search(block):
            marks.unsaved_formulas += (cell.decode() for cell in _UNSAVED.findall(block))
        if b"mergeCell" in block:
            merges += ((_place(*ref[:2]), _place(*ref[2:])) for ref in _MERGE.findall(block))
        if row := _ROW.match(block, max(0, block.rfind(b"<row "))):
            marks.last_row = int(row[1])
    marks.merges = merges
    return marks


def _place(column: bytes, row: bytes) -> tuple[int, int]:
    return int(row) - 1, sum((letter - ord("A") + 1) * 26**power for power, letter in enumerate(column[::-1])) - 1


def _in_open_document(rows: Iterable[tuple[int, int, bytes]]) -> Marks:
    marks, merges = Marks(), list[Merge]()
    for row, repeats, xml in rows:
        if _ODS_HIDDEN.match(xml) and b"office:value-type" in xml:
            marks.hidden_rows += range(row + 1, row + 1 + repeats)
        column = 0
        for cell in _ODS_CELL.findall(xml) if b"-spanned" in xml or b"table:formula" in xml else ():
            counts = {key: int(count) for key, count in _ODS_COUNT.findall(cell)}
            height, width = counts.get(b"rows-spanned", 1), counts.get(b"columns-spanned", 1)
            if height * width > 1:
                merges.append(((row, column), (row + height - 1, column + width - 1)))
            if b"table:formula" in cell and b"value-type" not in cell and cell.endswith(b"/"):
                marks.unsaved_formulas.append(f"{letters(column)}{row + 1}")
            column += counts.get(b"columns-repeated", 1)
    marks.merges = merges
    return marks


def letters(column: int) -> str:
    """As a spreadsheet calls it, counted from 0."""
    return (letters(column // 26 - 1) if column >= 26 else "") + chr(ord("A") + column % 26)
