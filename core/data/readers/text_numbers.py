"""Numbers that a sheet holds as text, among others that it holds as numbers."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from core import words
from core.arrays import Floats
from core.data.cells.rules import DecimalMark
from core.data.cells.text import flags, trimmed, whole
from core.errors import Undecided

# A sheet's own numbers are never written like the first, and have no comma.
_EITHER, _OWN = r"^-?[1-9]\d{0,2}[.,]\d{3}$", r"^-?\d+(\.\d+)?(e[-+]\d+)?$"
_DECIMAL_COMMA = r"^-?\d+,(\d{1,2}|\d{4,})$|^-?0,\d+$"
# In powers of ten: a reading is out of the question if it lies this far beyond the real numbers.
_FAR = 1


def with_text_numbers_settled(
    name: str, cells: pa.ChunkedArray, mark: DecimalMark | None
) -> tuple[pa.ChunkedArray, str]:
    """
    The real numbers have no decimal mark to go by, so 1,250 is read as whichever of 1.25 and 1250 is like them in size,
    unless `mark` says. Gives the cells, and a note if there were any such.
    """
    if cells.type != pa.string():
        return cells, ""
    tidy = trimmed(cells)
    either, comma = (flags(pc.match_substring_regex(tidy, pattern)) for pattern in (_EITHER, _DECIMAL_COMMA))
    if not (either.any() or comma.any()):
        return cells, ""
    own = tidy.filter(flags(pc.match_substring_regex(tidy, _OWN)) & ~either).cast(pa.float64()).to_numpy()
    has_fractions = bool(np.any(own % 1))
    if not own.any() or not (either.any() or has_fractions):
        return cells, ""
    written = whole(tidy.filter(either))
    small = pc.replace_substring(written, ",", ".")
    if mark:
        is_small = flags(pc.match_substring(written, mark))
    else:
        sizes = small.cast(pa.float64()).to_numpy()
        is_small = _beyond(sizes, own) < _FAR
        unclear = is_small == (_beyond(1000 * sizes, own) < _FAR)
        if unclear.any() and not has_fractions:  # The column gets a doubt, as in any file.
            return cells, ""
        if unclear.any():
            place = int(unclear.argmax())
            raise Undecided(
                f"has the text {words.quoted(written[place].as_py())} among the numbers of {words.quoted(name)}, which "
                f"could mean {sizes[place]:g} or {1000 * sizes[place]:.0f}. Say which, or retype the cell."
            )
    # With a fourth decimal, it can be read only one way.
    read = pc.if_else(is_small, pc.binary_join_element_wise(small, "0", ""), pc.replace_substring(small, ".", ""))
    settled = pc.replace_with_mask(whole(pc.if_else(comma, pc.replace_substring(tidy, ",", "."), tidy)), either, read)
    if not either.any():
        return pa.chunked_array([settled]), ""
    example = f"{words.quoted(written[0].as_py())} is read as {float(read[0].as_py()):g}"
    why = "" if mark else ", which is like the other numbers in size"
    return pa.chunked_array([settled]), f"{words.quoted(name)} has numbers held as text: {example}{why}."


def _beyond(values: Floats, others: Floats) -> Floats:
    logs, known = np.log10(np.abs(values)), np.log10(np.abs(others[others != 0]))
    return np.maximum(known.min() - logs, logs - known.max())
