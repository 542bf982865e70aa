"""Columns of words, and the order of their levels."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from core.arrays import Ints
from core.data.cells.level_order import in_natural_order as in_natural_order
from core.data.cells.level_order import natural_order as natural_order
from core.data.cells.text import as_list, whole
from core.data.column import Column, Kind

# Words are categories if there are at most this many different ones, or if they repeat a lot.
MOST_LEVELS = 1000
_MOST_REPEATED_LEVELS = 100_000
_TOP_CELLS = 4000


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
    top = cells[:_TOP_CELLS].drop_null()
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
