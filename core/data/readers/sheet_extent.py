"""
How far a sheet reaches, found before it is read. Calamine makes room for every cell up to the last, blank or not, and
ends the whole program if there is none.
"""

import re
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from xml.etree import ElementTree

from core.data.readers.base import Unreadable
from core.data.readers.limits import check_memory
from core.task import Task

MOST_SHEET_CELLS = 100_000_000
# A sheet that spans more must have something in at least one cell in `_SPARSEST`.
MOST_SPARSE_CELLS, _SPARSEST = 10_000_000, 100
STRAY_WAY_OUT = "Delete any stray cells far from the table, or copy the table to a new workbook."
_BYTES_A_CELL, _LEAST_XML_A_CELL, _BLOCK_BYTES = 64, 15, 2**20
_STATED_END = re.compile(rb'<(?:\w+:)?dimension ref="(?:\w+:)?([A-Z]+)(\d+)"')
_FILLED_CELL = re.compile(rb' r="([A-Z]+)(\d+)"[^>/]*>\s*<(?:\w+:)?(?:v|is|f)\b')
_ODS_ROW, _ODS_FILLED = b"<table:table-row", b"office:value-type"
_ROW_REPEATS = re.compile(rb'[^>]*number-rows-repeated="(\d+)"')
_CELL_REPEATS = re.compile(rb'<table:([^>]*number-columns-repeated="(\d+)"[^>]*)')


@dataclass
class _Extent:
    rows: int = 0
    columns: int = 0
    filled: int = 0

    def add(self, row: int, column: int, filled: int) -> None:
        self.rows, self.columns, self.filled = max(self.rows, row), max(self.columns, column), self.filled + filled

    def check(self) -> int:
        """Gives the cells that it spans."""
        span = self.rows * self.columns
        reach = f"has a sheet that reaches row {self.rows:,} and column {self.columns:,}"
        if span > max(MOST_SPARSE_CELLS, self.filled * _SPARSEST):
            raise Unreadable(f"{reach}, but has something in only {self.filled:,} cells. {STRAY_WAY_OUT}")
        if span > MOST_SHEET_CELLS:
            raise Unreadable(f"{reach}, and the limit is {MOST_SHEET_CELLS:,} cells. Save the sheet as CSV.")
        return span


def check_excel_sheet(archive: zipfile.ZipFile, name: str, task: Task) -> None:
    if (member := _member_of(archive, name)) is None:
        return
    with archive.open(member) as xml:
        stated = _STATED_END.search(xml.read(4096))
    most_filled = member.file_size // _LEAST_XML_A_CELL
    span = int(stated[2]) * _column_number(stated[1]) if stated else most_filled
    # The stated end also counts cells that only have a format, so it can raise a suspicion but not settle one.
    if span > max(MOST_SPARSE_CELLS, most_filled) or ((span <= 1 or not stated) and member.file_size < _BLOCK_BYTES):
        extent = _Extent()
        for block in _blocks(archive, member, b"row>", task):
            if cells := _FILLED_CELL.findall(block):
                extent.add(int(cells[-1][1]), max(map(_column_number, {letters for letters, _ in cells})), len(cells))
        span = extent.check()
    check_memory(span * _BYTES_A_CELL)


def check_open_document(archive: zipfile.ZipFile, task: Task) -> None:
    """Every sheet, since all are read at once. A run of equal rows or cells is written once, with a count."""
    extents, row = [_Extent()], 0
    for block in _blocks(archive, archive.getinfo("content.xml"), b"</table:table-row>", task):
        for xml in block.replace(b"<table:table ", _ODS_ROW + b"!").split(_ODS_ROW)[1:]:
            if xml.startswith(b"!"):
                extents.append(_Extent())
                row = 0
            elif not xml.startswith((b"s", b"-")):  # Groups of rows.
                repeats = int(match[1]) if (match := _ROW_REPEATS.match(xml)) else 1
                row += repeats
                if (last := xml.rfind(_ODS_FILLED)) >= 0:
                    width, filled = _width_and_filled(xml[: xml.find(b">", last)])
                    extents[-1].add(row, width, filled * repeats)
    check_memory(sum(extent.check() for extent in extents) * _BYTES_A_CELL)


def _width_and_filled(cells: bytes) -> tuple[int, int]:
    width = cells.count(b"<table:table-cell") + cells.count(b"<table:covered-table-cell")
    filled = cells.count(_ODS_FILLED)
    for tag, repeats in _CELL_REPEATS.findall(cells):
        width += int(repeats) - 1
        filled += (int(repeats) - 1) * (_ODS_FILLED in tag)
    return width, filled


def _member_of(archive: zipfile.ZipFile, name: str) -> zipfile.ZipInfo | None:
    """None for the binary format, or a workbook laid out as Excel never does it."""
    try:
        sheets = ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet")
        facts = next(sheet.attrib for sheet in sheets if sheet.get("name") == name)
        link = next(value for key, value in facts.items() if key.endswith("}id"))
        links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
        target = next(each.attrib["Target"] for each in links if each.get("Id") == link)
        return archive.getinfo(target[1:] if target.startswith("/") else f"xl/{target}")
    except (KeyError, StopIteration, ElementTree.ParseError):
        return None


def _blocks(archive: zipfile.ZipFile, member: zipfile.ZipInfo, row_end: bytes, task: Task) -> Iterator[bytes]:
    """Of whole rows."""
    with archive.open(member) as xml:
        held: list[bytes] = []
        while block := xml.read(_BLOCK_BYTES):
            task.progress(xml.tell() / member.file_size)
            whole, end, rest = block.rpartition(row_end)
            if end:
                yield b"".join([*held, whole, end])
                held.clear()
            held.append(rest)
        yield b"".join(held)


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters)))
