"""
How far a sheet reaches, found before it is read. Calamine makes room for every cell up to the last, blank or not, and
ends the whole program if there is none.
"""

import io
import re
import struct
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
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

# The kinds of record in an xlsb file.
_ROW, _FILLED_CELLS, _REACH, _SHEET = 0, range(2, 12), 148, 156
_LEAST_BINARY_A_CELL = 11
# The record in which a sheet of an xls file states its first and last rows and columns.
_OLD_REACH = re.compile(rb"\0\x02\x0e\0(..\0\0..[\0\1]\0.\0.[\0\1])\0\0", re.DOTALL)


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
    if member := member_of(archive, name):
        span_of = _span_of_binary if member.filename.endswith(".bin") else _span_of_xml
        check_memory(span_of(archive, member, task) * _BYTES_A_CELL)


def _span_of_xml(archive: zipfile.ZipFile, member: zipfile.ZipInfo, task: Task) -> int:
    with archive.open(member) as xml:
        stated = _STATED_END.search(xml.read(4096))
    most_filled = member.file_size // _LEAST_XML_A_CELL
    span = int(stated[2]) * _column_number(stated[1]) if stated else most_filled
    # The stated end also counts cells that only have a format, so it can raise a suspicion but not settle one.
    if span > max(MOST_SPARSE_CELLS, most_filled) or ((span <= 1 or not stated) and member.file_size < _BLOCK_BYTES):
        extent = _Extent()
        for block in blocks_of(archive, member, b"row>", task):
            if cells := _FILLED_CELL.findall(block):
                extent.add(int(cells[-1][1]), max(map(_column_number, {letters for letters, _ in cells})), len(cells))
        return extent.check()
    return span


def _span_of_binary(archive: zipfile.ZipFile, member: zipfile.ZipInfo, task: Task) -> int:
    stated = next((body for kind, body in _records(archive, member, task) if kind == _REACH), bytes(16))
    _, last_row, _, last_column = struct.unpack_from("<4I", stated)
    span = (last_row + 1) * (last_column + 1)
    if 1 < span <= max(MOST_SPARSE_CELLS, member.file_size // _LEAST_BINARY_A_CELL):
        return span
    extent, row = _Extent(), 0
    for kind, body in _records(archive, member, task):
        if kind == _ROW:
            row = int.from_bytes(body[:4], "little")
        elif kind in _FILLED_CELLS:
            extent.add(row + 1, int.from_bytes(body[:4], "little") + 1, 1)
    return extent.check()


def _records(archive: zipfile.ZipFile, member: zipfile.ZipInfo, task: Task) -> Iterator[tuple[int, bytes]]:
    """The kind and the body of each. The kind and the body's length come first, seven bits to a byte."""

    def number(first: bytes) -> int:
        found = byte = ord(first)
        for shift in (7, 14, 21):
            if byte < 128:
                break
            found += ((byte := ord(file.read(1))) - 1) << shift
        return found

    with io.BufferedReader(archive.open(member), _BLOCK_BYTES) as file:  # type: ignore[type-var]
        while first := file.read(1):
            task.check()
            yield number(first), file.read(number(file.read(1)))


def check_old_workbook(path: Path) -> None:
    """Every sheet of an xls file, since all are read at once. One spans at most 65,536 rows and 256 columns."""
    spans = []
    with path.open("rb") as file:
        while block := file.read(_BLOCK_BYTES):
            reaches = (struct.unpack("<2I2H", reach) for reach in _OLD_REACH.findall(block))
            spans += [max(0, bottom - top) * max(0, right - left) for top, bottom, left, right in reaches]
    check_memory(min(sum(spans), MOST_SHEET_CELLS) * _BYTES_A_CELL)


def check_open_document(archive: zipfile.ZipFile, task: Task) -> None:
    """Every sheet, since all are read at once. A run of equal rows or cells is written once, with a count."""
    extents = defaultdict[int, _Extent](_Extent)
    for sheet, row, repeats, xml in open_document_rows(archive, task):
        if (last := xml.rfind(_ODS_FILLED)) >= 0:
            width, filled = _width_and_filled(xml[: xml.find(b">", last)])
            extents[sheet].add(row + repeats, width, filled * repeats)
    check_memory(sum(extent.check() for extent in extents.values()) * _BYTES_A_CELL)


def open_document_rows(archive: zipfile.ZipFile, task: Task) -> Iterator[tuple[int, int, int, bytes]]:
    """For each run of equal rows: its sheet and its first row, both from 0, how many rows it is, and its XML."""
    sheet, row = -1, 0
    for block in blocks_of(archive, archive.getinfo("content.xml"), b"</table:table-row>", task):
        for xml in block.replace(b"<table:table ", _ODS_ROW + b"!").split(_ODS_ROW)[1:]:
            if xml.startswith(b"!"):
                sheet, row = sheet + 1, 0
            elif not xml.startswith((b"s", b"-")):  # Groups of rows.
                repeats = int(match[1]) if (match := _ROW_REPEATS.match(xml)) else 1
                yield sheet, row, repeats, xml
                row += repeats


def _width_and_filled(cells: bytes) -> tuple[int, int]:
    width = cells.count(b"<table:table-cell") + cells.count(b"<table:covered-table-cell")
    filled = cells.count(_ODS_FILLED)
    for tag, repeats in _CELL_REPEATS.findall(cells):
        width += int(repeats) - 1
        filled += (int(repeats) - 1) * (_ODS_FILLED in tag)
    return width, filled


def member_of(archive: zipfile.ZipFile, name: str) -> zipfile.ZipInfo | None:
    """None for a workbook laid out as Excel never does it."""
    book = "workbook.bin" if "xl/workbook.bin" in archive.namelist() else "workbook.xml"
    try:
        link = _links_to_sheets(archive, archive.getinfo(f"xl/{book}"))[name]
        links = ElementTree.fromstring(archive.read(f"xl/_rels/{book}.rels"))
        target = next(each.attrib["Target"] for each in links if each.get("Id") == link)
        return archive.getinfo(target[1:] if target.startswith("/") else f"xl/{target}")
    except (KeyError, StopIteration, ElementTree.ParseError):
        return None


def _links_to_sheets(archive: zipfile.ZipFile, book: zipfile.ZipInfo) -> dict[str, str]:
    """By the sheet's name."""
    if book.filename.endswith(".xml"):
        sheets = ElementTree.fromstring(archive.read(book)).iterfind(".//{*}sheet")
        return {s.get("name", ""): link for s in sheets for key, link in s.attrib.items() if key.endswith("}id")}
    links = {}
    for kind, body in _records(archive, book, Task()):
        if kind == _SHEET:
            # After eight bytes come the link and the name, each as a count of characters and then UTF-16.
            end = 12 + 2 * int.from_bytes(body[8:12], "little")
            links[body[end + 4 :].decode("utf-16-le", "replace")] = body[12:end].decode("utf-16-le", "replace")
    return links


def blocks_of(archive: zipfile.ZipFile, member: zipfile.ZipInfo, row_end: bytes, task: Task) -> Iterator[bytes]:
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
