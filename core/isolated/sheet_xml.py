"""A sheet's own part of a workbook's archive, a block of rows at a time."""

import io
import re
import zipfile
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

from core.errors import Damaged, Unreadable

ENTITIES = "declares XML entities, which no data file needs and which can fill the memory. Save it again, or as CSV."
ODS_TYPE = "application/vnd.oasis.opendocument.spreadsheet"
_BLOCK_BYTES, PIECE_BYTES = 2**20, 2**21
_SHARED_PART = re.compile(r"(xl/)?_rels/.*|xl/[^/]+\.xml")
# What comes before the rows, if they are numbered.
_HEAD = re.compile(rb'.*?<sheetData>(?=\s*<row r=")', re.DOTALL)
# The kind of record that names a sheet in an xlsb file.
_SHEET = 156
_ODS_ROW = b"<table:table-row"
_ROW_REPEATS = re.compile(rb'[^>]*number-rows-repeated="(\d+)"')


def _records(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> Iterator[tuple[int, bytes]]:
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
            yield number(first), file.read(number(file.read(1)))


def open_document_rows(archive: zipfile.ZipFile) -> Iterator[tuple[int, int, int, bytes]]:
    """For each run of equal rows: its sheet and its first row, both from 0, how many rows it is, and its XML."""
    sheet, row = -1, 0
    for block in blocks_of(archive, archive.getinfo("content.xml"), b"</table:table-row>"):
        for xml in block.replace(b"<table:table ", _ODS_ROW + b"!").split(_ODS_ROW)[1:]:
            if xml.startswith(b"!"):
                sheet, row = sheet + 1, 0
            elif not xml.startswith((b"s", b"-")):  # Groups of rows.
                repeats = int(match[1]) if (match := _ROW_REPEATS.match(xml)) else 1
                yield sheet, row, repeats, xml
                row += repeats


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
    for kind, body in _records(archive, book):
        if kind == _SHEET:
            # After eight bytes come the link and the name, each as a count of characters and then UTF-16.
            end = 12 + 2 * int.from_bytes(body[8:12], "little")
            links[body[end + 4 :].decode("utf-16-le", "replace")] = body[12:end].decode("utf-16-le", "replace")
    return links


def blocks_of(
    archive: zipfile.ZipFile, member: zipfile.ZipInfo, row_end: bytes, size: int = _BLOCK_BYTES
) -> Iterator[bytes]:
    """Of whole rows."""
    with archive.open(member) as xml:
        held: list[bytes] = []
        while block := xml.read(size):
            whole, end, rest = block.rpartition(row_end)
            if end:
                yield b"".join([*held, whole, end])
                held.clear()
            held.append(rest)
        yield b"".join(held)


def is_flat(path: Path) -> bool:
    """Whether it is an OpenDocument file of plain XML."""
    with path.open("rb") as file:
        return bool(re.match(rb"\W*<(?:(?:\?xml|!DOCTYPE).*?)?office:document\b", file.read(4096), re.DOTALL))


def unflattened(path: Path) -> io.BytesIO:
    """As an ods, which has no space between its tags, and keeps the tables behind its charts elsewhere."""
    head, *charts = path.read_bytes().split(b"<draw:object")
    if b"<!DOCTYPE" in head:
        raise Unreadable(ENTITIES)
    content = b"".join([head, *(b"<draw:object" + _after_chart(each) for each in charts)])
    if not content.rstrip().endswith(b"</office:document>"):
        raise Damaged
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        archive.writestr("mimetype", ODS_TYPE)
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr("content.xml", re.sub(rb">\s+<(?=/?table:|text:p\b|office:annotation)", b"><", content))
    return packed


def _after_chart(xml: bytes) -> bytes:
    _, end, rest = xml.partition(b"</draw:object>")
    return b"/>" + rest if end else xml


def pieces_of(path: Path, name: str) -> Iterator[io.BytesIO]:
    """
    Small workbooks that each hold the next rows of a long xlsx sheet, at their own places; none for any other sheet.
    Calamine has no way to stream, and takes nine times the size of the numbers that it holds.
    """
    with zipfile.ZipFile(path) as archive:
        if (member := member_of(archive, name)) is None:
            return
        shared = [each for each in archive.infolist() if _SHARED_PART.fullmatch(each.filename)]
        # Each piece's shared strings are read anew, which must stay a small part of the work.
        size = max(PIECE_BYTES, 4 * sum(each.file_size for each in shared))
        if member.file_size < 2 * size:
            return
        with archive.open(member) as xml:
            head = _HEAD.match(xml.read(_BLOCK_BYTES))
        if not head:
            return
        parts = {each.filename: archive.read(each) for each in shared}
        for block in blocks_of(archive, member, b"</row>", size):
            with zipfile.ZipFile(packed := io.BytesIO(), "w") as piece:
                for filename, content in parts.items():
                    piece.writestr(filename, content)
                rows, end, _ = block.removeprefix(head[0]).partition(b"</sheetData>")
                piece.writestr(member.filename, b"".join([head[0], rows, b"</sheetData></worksheet>"]))
            packed.seek(0)
            yield packed
            if end:
                return
        raise Damaged
