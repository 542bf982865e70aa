"""Splits delimited text into cells."""

import csv
import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.csv

from core.arrays import Ints
from core.data.readers.grid import columns_of, stacked
from core.data.readers.limits import check_shape
from core.parallel import mapped
from core.task import Task

_LINE = re.compile(rb"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
_LINE_END = re.compile(rb"\r\n?|\n")
_QUOTE = ord('"')
_PIECE_BYTES = 2**22
_LEAST_PIECE_BYTES_A_COLUMN = 1000
_MOST_LINES_IN_A_CELL, _LONG_CELL_BYTES = 200, 2**16
_CELLS_A_BATCH = 100_000
# Stands in where each line is one cell.
_NO_SEPARATOR = "\x1f"

csv.field_size_limit(2**31 - 1)


class UnclosedQuote(Exception):
    """Its argument is where the row starts, in bytes."""


class _NotAllNumbers(Exception):
    pass


def records(content: memoryview, separator: str, start: int, end: int) -> Iterator[tuple[list[str], int]]:
    """Each row's cells, and where in the content it ends."""
    position, row_start, ran_out = start, start, False

    def lines() -> Iterator[str]:
        nonlocal position, ran_out
        for line in _LINE.finditer(content, start, end):
            position, text = line.end(), line[0].decode(errors="replace")
            yield text.replace("\t", " ").strip() + "\n" if separator == " " else text
        ran_out = True

    for cells in csv.reader(lines(), delimiter=separator or _NO_SEPARATOR, skipinitialspace=True):
        if ran_out:
            raise UnclosedQuote(row_start)
        yield cells, position
        row_start = position


@dataclass(frozen=True)
class Block:
    columns: list[pa.ChunkedArray]
    # How many cells each row had.
    widths: Ints


def split(
    content: memoryview, separator: str, start: int, width: int, task: Task, decimals: Collection[int] = ()
) -> Block:
    """
    Everything from `start` on, in pieces that are split side by side. `width` is what most rows have.

    `decimals` are columns expected to hold only plain numbers. If they all do, they come back as floats, which is
    quicker than by way of text.
    """
    bounds = _piece_bounds(content, start, max(_PIECE_BYTES, width * _LEAST_PIECE_BYTES_A_COLUMN))

    def split_piece(piece: tuple[int, int]) -> Block:
        block = _regular(content, separator, *piece, width, decimals)
        if block is None and decimals:
            raise _NotAllNumbers
        return block or block_of((cells for cells, _ in records(content, separator, *piece)), task)

    try:
        # The last piece first, since a footer is the likeliest reason to start again.
        blocks = mapped(split_piece, bounds[::-1], task, len(bounds) > 1)[::-1]
    except _NotAllNumbers:
        return split(content, separator, start, width, task)
    except UnclosedQuote:
        # Stray quotation marks can put the end of a piece inside a cell.
        blocks = [block_of((cells for cells, _ in records(content, separator, start, len(content))), task)]
    widths = np.concatenate([np.empty(0, np.int32), *(block.widths for block in blocks)])
    return Block(stacked([block.columns for block in blocks]), widths)


def line_end(content: memoryview, position: int) -> int:
    """Where the next line starts."""
    return found.end() if (found := _LINE_END.search(content, position)) else len(content)


def _piece_bounds(content: memoryview, start: int, size: int) -> list[tuple[int, int]]:
    """Each piece ends at a line's end, and if at all possible outside quotation marks."""
    bounds, data = [], np.frombuffer(content, np.uint8)
    while start < len(content):
        end, counted, quotes = line_end(content, start + size), start, 0
        near_a_quote = (data[max(start, end - _LONG_CELL_BYTES) : end] == _QUOTE).any()
        for _ in range(_MOST_LINES_IN_A_CELL if near_a_quote else 0):
            quotes, counted = quotes + int(np.count_nonzero(data[counted:end] == _QUOTE)), end
            if quotes % 2 == 0:
                break
            end = line_end(content, end)
        bounds.append((start, end))
        start = end
    return bounds


def _regular(
    content: memoryview, separator: str, start: int, end: int, width: int, decimals: Collection[int]
) -> Block | None:
    """Arrow is many times quicker, but takes only rows of equal length, with no space before a quotation mark."""
    data = np.frombuffer(content[start:end], np.uint8)
    quotes = np.flatnonzero(data == _QUOTE)
    after_space = quotes[data.take(quotes - 1, mode="clip") == ord(" ")]
    if separator == " " or (data.take(after_space - 2, mode="clip") == ord(separator or _NO_SEPARATOR)).any():
        return None
    quoted = len(quotes) > 0
    names = [str(i) for i in range(width)]
    try:
        table = pyarrow.csv.read_csv(
            pa.BufferReader(pa.py_buffer(content).slice(start, end - start)),
            pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=min(end - start + 1, 2**30)),
            pyarrow.csv.ParseOptions(
                delimiter=separator or _NO_SEPARATOR, newlines_in_values=quoted, ignore_empty_lines=False
            ),
            pyarrow.csv.ConvertOptions(
                check_utf8=False,
                column_types={name: pa.float64() if i in decimals else pa.string() for i, name in enumerate(names)},
                null_values=[""],
                strings_can_be_null=True,
            ),
        )
    except pa.ArrowInvalid:
        return None
    # Arrow lets a quotation mark that is never closed swallow the rest.
    if not len(table) or "\n" in (last := str(table.column(width - 1)[-1].as_py())) or "\r" in last:
        return None
    return Block([table.column(i) for i in range(width)], np.full(len(table), width, np.int32))


def block_of(rows: Iterable[list[str]], task: Task, expected: int = 0) -> Block:
    batches, batch, widths, widest = [], [], [], 1
    for cells in rows:
        batch.append(cells)
        widths.append(len(cells))
        widest = max(widest, len(cells))
        if len(batch) >= max(_CELLS_A_BATCH // widest, 100):
            task.progress(min(1, len(widths) / expected)) if expected else task.check()
            check_shape(len(widths), widest)
            batches.append(columns_of(batch))
            batch = []
    return Block(stacked([*batches, columns_of(batch)]), np.array(widths, np.int32))
