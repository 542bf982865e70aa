"""How large a file may be."""

import zipfile

import numpy as np

from core import words
from core.errors import Unreadable

MOST_BYTES = 4 * 2**30
MOST_ROWS = 50_000_000
MOST_COLUMNS = 100_000
MOST_CELLS = 500_000_000
_BYTES_A_CELL = 8
_WAY_OUT = "Save only the rows and columns that you need, and open that."


def check_bytes(size: int, verb: str = "is") -> None:
    if size > MOST_BYTES:
        raise Unreadable(f"{verb} more than {MOST_BYTES >> 30} GB, which is the limit. {_WAY_OUT}")


def check_memory(size: int) -> None:
    """Asks for the memory without using it, so that a lack shows at once and as a MemoryError, not as a crash."""
    np.empty(size, np.uint8)


def check_archive(archive: zipfile.ZipFile) -> int:
    """Gives the bytes that it unpacks to."""
    check_bytes(size := sum(member.file_size for member in archive.infolist()), "unpacks to")
    return size


def check_shape(rows: int, columns: int) -> None:
    sizes = ((columns, MOST_COLUMNS, "columns"), (rows, MOST_ROWS, "rows"), (rows * columns, MOST_CELLS, "cells"))
    for size, most, noun in sizes:
        if size > most:
            raise Unreadable(f"has {words.whole(size)} {noun}, and the limit is {words.whole(most)}. {_WAY_OUT}")
    check_memory(rows * columns * _BYTES_A_CELL)
