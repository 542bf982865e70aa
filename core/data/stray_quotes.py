"""
Quotation marks in tab-separated text that quote nothing: ditto marks, inches, and a mark that was never closed. Most
programs write such text with no quoting at all, so that a mark at the start of a cell would swallow the rows below.
"""

import re
from collections import Counter

import numpy as np

_BLOCK_BYTES, _SAMPLE_BYTES = 2**18, 2**16
_END = rb" *(?=[\t\r\n]|\Z)"
# At the start of a cell, and not closed at its end.
_OPENING = re.compile(rb'"(?<![^\t\r\n ]")(?!(?:[^"\t\r\n]|"")*+"' + _END + rb")")
_QUOTED = re.compile(rb'"(?:[^"]|"")*+"' + _END)
_CELL, _LINE = re.compile(rb"[^\t\r\n]*"), re.compile(rb"([^\r\n]*)(?:\r\n?|\n)?")


def with_strays_quoted(content: memoryview) -> memoryview:
    """With each cell that starts with such a mark put in quotation marks of its own."""
    data, parts, copied, position = np.frombuffer(content, np.uint8), list[bytes | memoryview](), 0, 0
    counts = [line.count(b"\t") for line in bytes(content[:_SAMPLE_BYTES]).splitlines() if b"\t" in line] or [0]
    # A full row has as many as most lines, or as the header if most are parts of rows.
    tabs = max(counts[0], Counter(counts).most_common(1)[0][0])
    line_start = 0
    while position < len(content):
        end = _line_at(content, min(position + _BLOCK_BYTES, len(content))).end()
        found = _OPENING.search(content, position, end) if (data[position:end] == ord('"')).any() else None
        if found is None:
            line_start = position = end
            continue
        at = found.start()
        before = bytes(content[line_start:at])
        line_start += max(before.rfind(b"\n"), before.rfind(b"\r")) + 1
        cell = _CELL.match(content, at)
        assert cell
        if bytes(content[line_start:at]).rstrip(b" ")[-1:] not in (b"", b"\t"):  # In the middle of a cell.
            position = cell.end()
        elif (quoted := _QUOTED.match(content, at)) and not _rows_are_whole(
            content, line_start, at, quoted.end(), tabs
        ):
            position = quoted.end()
        else:
            parts += [content[copied:at], b'"' + cell[0].replace(b'"', b'""') + b'"']
            copied = position = cell.end()
    return memoryview(b"".join([*parts, content[copied:]])) if parts else content


def _line_at(content: memoryview, start: int) -> re.Match[bytes]:
    line = _LINE.match(content, start)
    assert line
    return line


def _rows_are_whole(content: memoryview, line_start: int, start: int, end: int, tabs: int) -> bool:
    """Whether the lines from which quoting would make one cell are full rows as they stand."""
    if not tabs:
        return _line_at(content, start)[1].strip() == b'"'
    first, last = _line_at(content, line_start), _line_at(content, end)
    lines = bytes(content[line_start : last.end(1)]).splitlines()
    return first[1].count(b"\t") == lines[-1].count(b"\t") == tabs
