"""Reads CSV and other delimited text."""

import codecs
import re
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain, islice
from pathlib import Path

import msgspec
import numpy as np

from core import words
from core.data.cells.plain import plain_numbers
from core.data.cells.rules import Rules
from core.data.readers.base import Reading, Request, loaded, table_of
from core.data.readers.cell_range import CellRange
from core.data.readers.decoding import ENCODINGS, as_utf8, encoding_of, to_a_character
from core.data.readers.grid import columns_of, filled_rows, table_from_grid
from core.data.readers.header import TOP_ROWS, WRITTEN_ROWS, Header, header_in, rows_above
from core.data.readers.limits import check_shape
from core.data.readers.records import Block, UnclosedQuote, block_of, line_end, records, split
from core.data.readers.separator import SEPARATORS, separator_of
from core.data.stray_quotes import with_strays_quoted
from core.errors import Undecided, Unreadable

_PREVIEW_BYTES = 2**24
_TOP_BYTES, _FEWEST_TOP_ROWS = 2**19, 8
_SEPARATOR_LINE = re.compile(rb'"?sep=([\t -~])"?[,;\t]*(?:\r\n?|\n)')
_MARKUP = re.compile(rb"\s*(?:<(?:!doctype|html|\?xml|table|head|meta)|\[\s*[{\[]|\{\s*\"|%PDF|\{\\rtf)", re.IGNORECASE)


@dataclass(frozen=True)
class _Grid:
    """All that is still needed of the text, so that its memory is free before the columns take theirs."""

    header: Header
    block: Block
    # What most rows have.
    width: int
    separator: str
    top_rows: list[list[str]]


def read(path: Path, request: Request) -> Reading:
    content, encoding = _text_of(path, request)
    grid = _grid_in(content, request.part(0.1, 0.55), pasted=False)
    del content
    reading = _table_of(grid, request.part(0.55, 1))
    if encoding and not request.choices.encoding and not encoding.startswith("utf"):
        reading = reading.assuming(ENCODINGS.get(encoding, encoding))
    return replace(reading, choices=msgspec.structs.replace(reading.choices, encoding=encoding))


def read_pasted(text: str, request: Request) -> Reading:
    grid = _grid_in(memoryview(text.encode(errors="replace")), request.part(0, 0.5), pasted=True)
    return _table_of(grid, request.part(0.5, 1))


def _text_of(path: Path, request: Request) -> tuple[memoryview, str | None]:
    """As UTF-8, with the encoding that it had."""
    size = path.stat().st_size
    is_whole = request.most_rows is None or size <= _PREVIEW_BYTES
    with path.open("rb") as file:
        content = loaded(file, size if is_whole else _PREVIEW_BYTES, request.task.part(0, 0.05))
    if not is_whole:
        content = to_a_character(content)
    encoding = request.choices.encoding or encoding_of(content)
    content = as_utf8(content, encoding, request.task.part(0.05, 0.1))
    opening = bytes(content[:4096]).removeprefix(codecs.BOM_UTF8)
    if opening.count(0) > len(opening) / 10:
        raise Undecided(
            "is not plain text, or is UTF-16 with no mark to say so. Choose its encoding, or save it as CSV UTF-8."
        )
    if _MARKUP.match(opening):
        raise Unreadable("holds a web page, JSON or a document, not a plain table. Save the table as CSV or xlsx.")
    return content, encoding


def _grid_in(content: memoryview, request: Request, pasted: bool) -> _Grid:
    try:
        return _split_under_header(content, request, pasted)
    except UnclosedQuote as unclosed:
        before = np.frombuffer(content, np.uint8, unclosed.args[0])
        line = 1 + max(np.count_nonzero(before == end) for end in b"\r\n")
        raise Unreadable(
            f"has a quotation mark in line {words.whole(line)} that is never closed. Close or remove it, or export "
            "the file again."
        ) from None


def _split_under_header(content: memoryview, request: Request, pasted: bool) -> _Grid:
    choices = request.choices
    start, separator = len(codecs.BOM_UTF8) * (bytes(content[:3]) == codecs.BOM_UTF8), choices.separator
    if declared := _SEPARATOR_LINE.match(content, start):
        start, separator = declared.end(), declared[1].decode() if separator is None else separator
    if separator is None:
        end = line_end(content, line_end(content, _TOP_BYTES))
        separator = separator_of(
            lambda mark: [row for row, _ in _first_records(content, mark, start, end, TOP_ROWS)], pasted
        )
    if separator == "\t" or (pasted and not separator):
        content, start = with_strays_quoted(content[start:]), 0
    shown = WRITTEN_ROWS if request.most_rows else 0
    written = [row for row, _ in _first_records(content, separator, start, line_end(content, 4 * _TOP_BYTES), shown)]
    try:
        header, block, width = (_in_range if choices.range else _in_whole)(content, separator, start, request)
    except Undecided as fault:
        fault.top_rows = written
        raise
    return _Grid(header, block, width, separator, written)


def _in_range(content: memoryview, separator: str, start: int, request: Request) -> tuple[Header, Block, int]:
    rows = CellRange.parse(request.choices.range or "").of(
        row for row, _ in records(content, separator, start, len(content))
    )
    header = header_in(top := list(islice(rows, rows_above(request.choices) + TOP_ROWS)), request.choices)
    wanted = islice(chain(top[header.first_data_row - 1 :], rows), request.most_rows and 2 * request.most_rows + 1)
    return header, block_of(wanted, request.task), 1


def _in_whole(content: memoryview, separator: str, start: int, request: Request) -> tuple[Header, Block, int]:
    """With the width that most rows have."""
    choices = request.choices
    top, ends = _top_rows(content, separator, start, rows_above(choices))
    check_shape(0, max(map(len, top), default=0))
    header = header_in(top, choices)
    first = min(header.first_data_row - 1, len(top))
    widths = Counter(len(row) for row in top[first:] if any(row))
    width = widths.most_common(1)[0][0] if widths else 1
    if request.most_rows is not None:
        # A little more than is wanted, so that the last row shown is not taken for the table's end.
        sample = _first_records(content, separator, ends[first], len(content), 2 * request.most_rows + 1)
        content = content[: max((end for _, end in sample), default=0)]
    is_long = len(content) - ends[-1] > _TOP_BYTES and len(top) >= TOP_ROWS
    decimals = _decimal_columns(top[first:]) if is_long and not choices.missing else set()
    block = split(content, separator, ends[first], width, request.task, decimals)
    return _fitted(header, block, width, separator), block, width


def _table_of(grid: _Grid, request: Request) -> Reading:
    header, rules = grid.header, Rules(point_is_usual=grid.separator != ";")
    columns, table_notes = table_from_grid(header, grid.block.columns, rules, request)
    notes = table_notes + _short_row_notes(header, grid.block, grid.width)
    worked_out = {"separator": grid.separator, "header_row": header.row, "first_data_row": header.first_data_row}
    choices = msgspec.structs.replace(request.choices, **worked_out)
    return Reading(table_of(columns, notes), choices, top_rows=grid.top_rows)


def _top_rows(content: memoryview, separator: str, start: int, beyond: int) -> tuple[list[list[str]], list[int]]:
    """The first rows, to some way past row `beyond`; and where each starts, with the end of the last."""
    rows, ends = [], [start]
    for cells, end in islice(records(content, separator, start, len(content)), beyond + TOP_ROWS):
        rows.append(cells)
        ends.append(end)
        if end > _TOP_BYTES and len(rows) >= beyond + _FEWEST_TOP_ROWS:
            break
    return rows, ends


def _first_records(content: memoryview, separator: str, start: int, end: int, most: int) -> list[tuple[list[str], int]]:
    """For a first look, which may end inside a quoted cell or be taken with the wrong separator."""
    found: list[tuple[list[str], int]] = []
    with suppress(UnclosedQuote):
        found.extend(islice(records(content, separator, start, end), most))
    return found


def _decimal_columns(rows: list[list[str]]) -> set[int]:
    """Those that so far hold nothing but plain numbers, and have shown that their decimal mark is the point."""
    found = ((i, plain_numbers(cells), cells.null_count) for i, cells in enumerate(columns_of(rows)))
    return {
        i
        for i, plain, empty in found
        if plain and plain.certain and plain.mark == "." and np.count_nonzero(np.isnan(plain.values)) == empty
    }


def _fitted(header: Header, block: Block, width: int, separator: str) -> Header:
    """Refuses rows with cells to spare, since there is no telling which of their cells have slipped."""
    named = len(header.names)
    if named and width == named + 1 == len(block.columns) and _are_row_names(block):
        return replace(header, names=["", *header.names])
    allowed = max(named, width)
    if len(long := filled_rows(block.columns[allowed:])):
        raise Undecided(
            f"has {block.widths[long[0]]} cells in row {words.whole(header.first_data_row + long[0])}, where the "
            "other rows have "
            f"{allowed}. Put quotation marks around any cell with the separator in it "
            f"({SEPARATORS.get(separator, separator).lower()}), or choose another separator, header row or block."
        )
    if named and len(filled_rows(block.columns[named:])):
        note = f"The rows have {width} cells but the header has {named}. Check that each name is over the right column."
        return replace(header, notes=[*header.notes, note])
    return header


def _are_row_names(block: Block) -> bool:
    """R writes a name for each row, and none for that column."""
    first = block.columns[0].drop_null()
    return len(filled_rows(block.columns[-1:])) > len(first) / 2 and len(first.unique()) == len(first)


def _short_row_notes(header: Header, block: Block, width: int) -> list[str]:
    short = np.flatnonzero((block.widths > 1) & (block.widths < min(width, len(header.names) or width)))
    if not len(short):
        return []
    rows = words.listing([f"{words.whole(header.first_data_row + row)}" for row in short[:6]], total=len(short))
    return [f"The file has too few cells in row{'s' * (len(short) > 1)} {rows}. The last columns are blank there."]
