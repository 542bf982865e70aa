"""The least that passes for a workbook in Excel's two binary formats. `cells` are numbers by row and column, from 0."""

import struct
import zipfile

_SECTOR = 512
_END, _FREE, _IS_TABLE = -2, -1, -3


def xlsb(path, cells, formatted=(0, 0), hidden=()):
    """`formatted` is a blank cell that counts towards the sheet's stated end."""

    def record(kind, body=b""):
        return (bytes([kind]) if kind < 128 else bytes([kind & 127 | 128, kind >> 7])) + bytes([len(body)]) + body

    def text(words):
        return struct.pack("<I", len(words)) + words.encode("utf-16-le")

    rows, columns = zip(*cells, formatted, strict=True)
    reach = record(148, struct.pack("<4I", min(rows), max(rows), min(columns), max(columns)))
    body = b"".join(
        record(0, struct.pack("<I7xBxI8x", row, 0x10 * (row in hidden), 1))
        + record(5, struct.pack("<I4xd", column, value))
        for (row, column), value in cells.items()
    )
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr(
            "_rels/.rels",
            '<Relationships><Relationship Id="r" Target="xl/workbook.bin" Type="http://schemas.openxmlformats.org'
            '/officeDocument/2006/relationships/officeDocument"/></Relationships>',
        )
        archive.writestr(
            "xl/_rels/workbook.bin.rels",
            '<Relationships><Relationship Id="r1" Target="worksheets/sheet1.bin" Type="http://schemas.openxmlformats'
            '.org/officeDocument/2006/relationships/worksheet"/></Relationships>',
        )
        sheets = record(143) + record(156, bytes(8) + text("r1") + text("Data")) + record(144)
        archive.writestr("xl/workbook.bin", record(131) + sheets + record(157) + record(132))
        archive.writestr(
            "xl/worksheets/sheet1.bin", record(129) + reach + record(145) + body + record(146) + record(130)
        )
    return path


def xls(path, cells, sheets=1):
    def record(kind, body=b""):
        return struct.pack("<HH", kind, len(body)) + body

    def part(sort, body):
        return record(0x809, struct.pack("<HH12x", 0x600, sort)) + body + record(10)

    def book(start):
        names = [struct.pack("<I2xBB", start + i * len(sheet), 3, 0) + b"S%02d" % i for i in range(sheets)]
        return part(5, b"".join(record(0x85, name) for name in names))

    rows, columns = zip(*cells, strict=True)
    reach = record(0x200, struct.pack("<2I2H2x", min(rows), max(rows) + 1, min(columns), max(columns) + 1))
    numbers = [record(0x203, struct.pack("<HH2xd", *at, value)) for at, value in cells.items()]
    sheet = part(16, reach + b"".join(numbers))
    path.write_bytes(_compound_file(book(len(book(0))) + sheet * sheets))
    return path


def _compound_file(stream):
    """One sector for the table of sectors, one for the directory, and then the stream."""

    def entry(name, sort, child, start, size):
        name = f"{name}\0".encode("utf-16-le")
        return struct.pack("<64sHBx3i36xiQ", name, len(name), sort, _FREE, _FREE, child, start, size)

    count = max(8, -(-len(stream) // _SECTOR))
    header = bytes.fromhex("d0cf11e0a1b11ae1") + struct.pack("<16x5H10x2i4x", 62, 3, 0xFFFE, 9, 6, 1, 1)
    header += struct.pack("<6i", 4096, _END, 0, _END, 0, 0)
    table = struct.pack(f"<{count + 2}i", _IS_TABLE, _END, *range(3, count + 2), _END)
    directory = entry("Root Entry", 5, 1, _END, 0) + entry("Workbook", 2, _FREE, 2, count * _SECTOR)
    start = header.ljust(_SECTOR, b"\xff") + table.ljust(_SECTOR, b"\xff") + directory.ljust(_SECTOR, b"\0")
    return start + stream.ljust(count * _SECTOR, b"\0")
