"""Arrays of text: their bytes, and what is cleaned off them."""

import unicodedata
from collections.abc import Callable
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from core.arrays import Bools, Ints

_INVISIBLE = " \t\r\n\0\u00a0\u2007\u2009\u200b\u202f\u3000\ufeff"
# A spreadsheet runs a cell that starts with one of these, unless an apostrophe comes first.
_FORMULA_START = r"'*[=+\-@\t\r]"
_CELLS_AT_ONCE = 10_000


def offsets_and_bytes(cells: pa.Array) -> tuple[Ints, Ints]:
    """Cell `i` is `data[offsets[i] : offsets[i + 1]]`."""
    _, offsets, data = cells.buffers()
    offsets = np.frombuffer(offsets, np.int32, len(cells) + 1, 4 * cells.offset)
    data = np.frombuffer(data or b"", np.uint8)[offsets[0] : offsets[-1]]
    return offsets - offsets[0], data


def with_bytes(cells: pa.Array, offsets: Ints, data: Ints) -> pa.Array:
    """Other text of the same lengths, blank in the same places."""
    valid = cells.is_valid().buffers()[1] if cells.null_count else None
    return pa.StringArray.from_buffers(len(cells), pa.py_buffer(offsets), pa.py_buffer(data), valid)


def whole(cells: pa.Array | pa.ChunkedArray) -> pa.Array:
    return cells.combine_chunks() if isinstance(cells, pa.ChunkedArray) else cells


def flags(mask: pa.Array | pa.ChunkedArray) -> Bools:
    return whole(mask).fill_null(False).to_numpy(zero_copy_only=False)


def blanked(cells: pa.Array, where: pa.Array | Bools) -> pa.Array:
    return pc.if_else(where, pa.scalar(None, pa.string()), cells)


def trimmed(cells: pa.Array) -> pa.Array:
    """Without the space around them, and null if that is all there is."""
    cells = pc.utf8_trim(cells, _INVISIBLE)
    return blanked(cells, pc.equal(cells, ""))


def tidied(cells: pa.Array) -> pa.Array:
    """Trimmed, with one spelling for spaces, accents and digits, and without the guard against formulas."""
    cells = trimmed(cells)
    data = offsets_and_bytes(cells)[1]
    if data.max(initial=0) > 127:
        cells = pc.replace_substring(cells, "\u00a0", " ")
        cells = _normalised(cells, r"[\p{M}\x{1100}-\x{11ff}]", "NFC")
        cells = _normalised(cells, "^[-+.,0-9０-９－＋．，／％]+$", "NFKC")
    if (data == ord("'")).any():
        cells = pc.replace_substring_regex(cells, f"^'({_FORMULA_START})", r"\1")
    return cells


def guarded(cells: pa.Array) -> pa.Array:
    """So that a spreadsheet shows them and never runs them. `tidied` takes the guard off again."""
    return pc.replace_substring_regex(cells, f"^({_FORMULA_START})", r"'\1")


def rewritten(cells: pa.Array, where: pa.Array, rewrite: Callable[[str], str]) -> pa.Array:
    where = where.fill_null(False)
    changed = [rewrite(cell.as_py()) for cell in cells.filter(where)]
    return pc.replace_with_mask(cells, where, pa.array(changed, pa.string())) if changed else cells


def _normalised(cells: pa.Array, pattern: str, form: Literal["NFC", "NFKC"]) -> pa.Array:
    found = pc.and_(pc.match_substring_regex(cells, pattern), pc.invert(pc.string_is_ascii(cells)))
    return rewritten(cells, found, lambda cell: unicodedata.normalize(form, cell))


def as_list(cells: pa.Array) -> list[str]:
    """A part at a time, since Arrow holds the GIL meanwhile."""
    parts = (cells[start : start + _CELLS_AT_ONCE] for start in range(0, len(cells), _CELLS_AT_ONCE))
    return [cell for part in parts for cell in part.to_numpy(zero_copy_only=False).tolist()]
