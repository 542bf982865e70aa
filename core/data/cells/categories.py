"""Columns of words, and the order of their levels."""

from collections.abc import Iterable, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from core.arrays import Ints
from core.data.cells.text import as_list, byte_order, offsets_and_bytes, whole
from core.data.column import Column, Kind

# Words are categories if there are at most this many different ones, or if they repeat a lot.
MOST_LEVELS = 1000
_MOST_REPEATED_LEVELS = 100_000
_LABELS_AT_ONCE, _ZERO = 4000, ord("0")


def natural_order(labels: pa.Array) -> Ints:
    """Ignoring case, and with runs of digits by size: `w2` before `w10`."""
    parts = [_sort_keys(labels[start : start + _LABELS_AT_ONCE]) for start in range(0, len(labels), _LABELS_AT_ONCE)]
    return byte_order(pa.concat_arrays(parts)) if parts else np.empty(0, int)


def _sort_keys(labels: pa.Array) -> pa.Array:
    """A run's leading zeros give way to a 1, which comes before any letter, and two bytes for the rest's length."""
    offsets, data = offsets_and_bytes(pa.array([label.casefold() + "\0" for label in as_list(labels)], pa.string()))
    is_digit = np.append(False, (data >= _ZERO) & (data <= _ZERO + 9))
    starts, ends = (is_digit[1:] != is_digit[:-1]).nonzero()[0].reshape(-1, 2).T
    firsts, copies = starts, np.ones(len(data), np.intp)
    if (data[starts] == _ZERO).any():
        others = (data != _ZERO).nonzero()[0]
        firsts = np.minimum(others[others.searchsorted(starts)], ends - 1)
        zeros = firsts - starts
        copies[np.repeat(firsts - zeros.cumsum(), zeros) + np.arange(zeros.sum())] = 0
    copies[firsts] = 4
    places, keys = np.append(0, copies.cumsum()), data.repeat(copies)
    for i, byte in enumerate((1, *np.divmod(ends - firsts, 256))):
        keys[places[firsts] + i] = byte
    buffers = [None, pa.py_buffer(places[offsets].astype(np.int32)), pa.py_buffer(keys)]
    return pc.binary_join_element_wise(
        pa.Array.from_buffers(pa.binary(), len(labels), buffers), labels.cast(pa.binary()), b""
    )


def in_natural_order(labels: Iterable[str]) -> list[str]:
    cells = pa.array(labels, pa.string())
    return as_list(cells.take(natural_order(cells)))


def encoded(cells: pa.Array | pa.ChunkedArray) -> tuple[pa.Array, Ints]:
    """The distinct cells, and each row's position among them or -1."""
    coded = whole(cells.dictionary_encode())
    return coded.dictionary, (coded.indices.fill_null(-1) if coded.null_count else coded.indices).to_numpy()


def recoded(codes: Ints, new_codes: Ints | Sequence[int]) -> Ints:
    """Blanks, being -1, land on the -1 added at the end."""
    return np.append(new_codes, [-1]).astype(np.int32)[codes]


def spelt_out(distinct: pa.Array, codes: Ints) -> pa.Array:
    return distinct.take(pa.array(codes, mask=codes < 0))


def category(name: str, distinct: pa.Array, codes: Ints) -> Column:
    return with_levels_in_order(name, distinct, codes, natural_order(distinct))


def with_levels_in_order(name: str, distinct: pa.Array, codes: Ints, order: Ints) -> Column:
    places = np.empty(len(order), np.int32)
    places[order] = np.arange(len(order))
    return Column(name, Kind.CATEGORY, recoded(codes, places), tuple(as_list(distinct.take(order))))


def category_or_text(name: str, distinct: pa.Array, codes: Ints) -> Column:
    if len(distinct) <= max(MOST_LEVELS, min(len(codes) // 2, _MOST_REPEATED_LEVELS)):
        return category(name, distinct, codes)
    return Column.of_text(name, spelt_out(distinct, codes))


def starts_varied(cells: pa.ChunkedArray) -> bool:
    """Whether the column is long, and hardly any of its first cells repeat."""
    if len(cells) - cells.null_count <= 2 * _MOST_REPEATED_LEVELS:
        return False
    top = cells[:_LABELS_AT_ONCE].drop_null()
    return len(top.unique()) > 0.99 * len(top)


def surely_text(cells: pa.ChunkedArray) -> bool:
    """Whether the top alone has too many different cells for categories. Finding them all takes much more memory."""
    rows = int(1.2 * _MOST_REPEATED_LEVELS * len(cells) / max(1, len(cells) - cells.null_count))
    return pc.count_distinct(cells[:rows]).as_py() > _MOST_REPEATED_LEVELS


def with_level_order(column: Column, first: Sequence[str]) -> Column:
    """The named levels come first; the others follow in the order they had."""
    levels = tuple(dict.fromkeys([*first, *column.levels]))
    position = {level: code for code, level in enumerate(levels)}
    return column.changed(values=recoded(column.values, [position[level] for level in column.levels]), levels=levels)
