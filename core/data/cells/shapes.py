"""
A cell's shape is its text with every digit made 9: `$1,250.50` has the shape `$9,999.99`.

A million cells have a handful of shapes. So each shape is understood once, in Python, and the digits of all the cells
that share it are handled together, in NumPy.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from core.arrays import Ints
from core.data.cells.text import offsets_and_bytes, with_bytes

_ZERO, _NINE = b"09"
_SHAPE_OF_BYTE = np.arange(256, dtype=np.uint8)
_SHAPE_OF_BYTE[_ZERO:_NINE] = _NINE
_AS_SHAPE = str.maketrans("012345678", "9" * 9)
# No number or date is longer, and this keeps patterns from being tried on essays.
LONGEST_SHAPE = 64


@dataclass(frozen=True)
class Group:
    """The cells of one shape."""

    shape: str
    positions: Ints
    _starts: Ints
    _data: Ints

    def digits(self) -> Ints:
        """A row for each cell, holding the values of its digits."""
        places = np.flatnonzero(np.frombuffer(self.shape.encode(), np.uint8) == _NINE)
        return self._data[self._starts[self.positions, None] + places.astype(np.int32)] - _ZERO


def shape_of(cell: str) -> str:
    return cell.translate(_AS_SHAPE)


def groups_in(cells: pa.Array) -> Iterator[Group]:
    """Only those with a digit. `cells` has no nulls."""
    offsets, data = offsets_and_bytes(cells)
    encoded = with_bytes(cells, offsets, _SHAPE_OF_BYTE[data]).dictionary_encode()
    codes = encoded.indices.to_numpy()
    order, bounds = np.argsort(codes, kind="stable"), np.append(0, np.bincount(codes).cumsum())
    for code, scalar in enumerate(encoded.dictionary):
        if "9" in (shape := scalar.as_py()) and len(shape) <= LONGEST_SHAPE:
            yield Group(shape, order[bounds[code] : bounds[code + 1]], offsets, data)


def part_in(form: re.Match[str], digits: Ints, name: str, otherwise: int = 0) -> Ints:
    """For each row of digits, the whole number that a named group of their shape holds."""
    if not (size := len(form.groupdict().get(name) or "")):
        return np.full(len(digits), otherwise)
    first = form.string[: form.start(name)].count("9")
    return digits[:, first : first + size] @ 10 ** np.arange(size - 1, -1, -1, dtype=np.int64)


def filled(template: str, digits: Ints) -> pa.Array:
    """For each row of digits, the template with its 9s replaced by them."""
    pattern = np.frombuffer(template.encode(), np.uint8)
    data = np.tile(pattern, (len(digits), 1))
    data[:, pattern == _NINE] = digits + _ZERO
    offsets = np.arange(len(digits) + 1, dtype=np.int32) * len(pattern)
    return pa.StringArray.from_buffers(len(digits), pa.py_buffer(offsets), pa.py_buffer(data))
