"""Arrays of text: their bytes, and what is cleaned off them."""

import unicodedata
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from core.arrays import Bools, Ints

_INVISIBLE = " \t\r\n\0\u00a0\u2007\u2009\u200b\u202f\u3000\ufeff"
# A spreadsheet runs a cell that starts with one of these, unless an apostrophe comes first.
_FORMULA_START = r"'*[=+\-@\t\r]"
_CELLS_AT_ONCE = 10_000
_WORD = 8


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
    return blanked(cells, empty) if pc.any(empty := pc.equal(cells, "")).as_py() else cells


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


def in_quotes(cells: pa.Array) -> pa.Array:
    return pc.binary_join_element_wise('"', pc.replace_substring(guarded(cells), '"', '""'), '"', "")


def _normalised(cells: pa.Array, pattern: str, form: Literal["NFC", "NFKC"]) -> pa.Array:
    found = pc.and_(pc.match_substring_regex(cells, pattern), pc.invert(pc.string_is_ascii(cells))).fill_null(False)
    changed = [unicodedata.normalize(form, cell.as_py()) for cell in cells.filter(found)]
    return pc.replace_with_mask(cells, found, pa.array(changed, pa.string())) if changed else cells


def byte_order(cells: pa.Array) -> Ints:
    """
    The positions that sort these, which have no nulls. Arrow's sort reaches all over memory for every comparison, so
    many cells are first sorted as numbers, by the eight bytes that follow what they all start with.
    """
    if len(cells) <= _CELLS_AT_ONCE:
        return pc.array_sort_indices(cells).to_numpy()
    cells = cells.cast(pa.binary())
    offsets, data = offsets_and_bytes(cells)
    least, most = pc.min_max(cells).as_py().values()
    starts = offsets[:-1] + next((i for i, byte in enumerate(least) if byte != most[i]), len(least))
    words = np.ndarray(len(data) + 1, f">u{_WORD}", np.append(data, np.zeros(_WORD, np.uint8)), strides=(1,))[starts]
    bits_past_the_end = (8 * (_WORD - (offsets[1:] - starts).clip(max=_WORD))).astype(np.uint8)
    words = words >> bits_past_the_end << bits_past_the_end
    order = np.argsort(words)
    words.sort()
    tied = np.append(False, words[1:] == words[:-1])
    tied[:-1] |= tied[1:]
    rows = np.sort(order[tied])
    order[tied] = rows[pc.array_sort_indices(cells.take(rows)).to_numpy()]
    return order


def as_list(cells: pa.Array) -> list[str]:
    """A part at a time, since Arrow holds the GIL meanwhile."""
    parts = (cells[start : start + _CELLS_AT_ONCE] for start in range(0, len(cells), _CELLS_AT_ONCE))
    return [cell for part in parts for cell in part.to_numpy(zero_copy_only=False).tolist()]
