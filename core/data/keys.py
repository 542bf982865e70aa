"""Telling rows apart by their values: groups, matches between tables, and ids for rows that a step makes."""

import hashlib
from collections.abc import Callable, Iterable, Sequence

import numpy as np
import pyarrow as pa

from core.arrays import Array, Ints, among, compacted
from core.data.cells.categories import encoded
from core.data.cells.text import byte_order
from core.data.column import Column, Kind

# Ids from here up belong to rows that steps make. Those of a file's rows, and of typed-in rows, are below it.
FIRST_MADE_ID = 2**62
# Few enough to stay in the processor's cache, and not to hold the GIL for long.
_ROWS_AT_ONCE = 2**14


def sorted_codes(column: Column) -> tuple[Ints, int]:
    """For each row, the place of its value in the column's own order, with blanks last; and the number of places."""
    if column.kind is Kind.CATEGORY:
        return _codes(column)
    distinct, codes = _distinct(column)
    places = np.full(len(distinct) + 1, len(distinct))
    places[np.argsort(distinct.to_numpy()) if column.is_measured else byte_order(distinct)] = np.arange(len(distinct))
    return places[codes], len(places)


def _codes(column: Column) -> tuple[Ints, int]:
    """As `sorted_codes`, but only categories come in order."""
    distinct, codes = (column.levels, column.values) if column.kind is Kind.CATEGORY else _distinct(column)
    return np.where(codes < 0, np.int64(len(distinct)), codes), len(distinct) + 1


def _distinct(column: Column) -> tuple[pa.Array, Ints]:
    # Adding 0 makes −0 the same as 0.
    return encoded(pa.array(column.values + 0.0, mask=column.blank) if column.is_measured else column.text)


def groups_of(columns: Sequence[Column], length: int) -> tuple[Ints, Ints]:
    """Each row's group, numbered in order of the columns' values; and each group's first row. Blank is a value."""
    groups, count = unordered_groups(columns, length, sorted_codes)
    first = np.full(count, length)
    for start in range(0, length, _ROWS_AT_ONCE):
        part = groups[start : start + _ROWS_AT_ONCE]
        np.minimum.at(first, part, np.arange(start, start + len(part)))
    return groups, first


def unordered_groups(
    columns: Sequence[Column], length: int, codes_of: Callable[[Column], tuple[Ints, int]] = _codes
) -> tuple[Ints, int]:
    """Each row's group, and how many there are."""
    groups: Ints = np.zeros(length, np.int64)
    count = min(length, 1)
    for column in columns:
        codes, places = codes_of(column)
        present, groups = compacted(groups * places + codes if count > 1 else codes, count * places)
        count = len(present)
    return groups, count


def cell_hashes(column: Column) -> Array:
    """The same 64 bits for the same cell in every run, whatever the order of the levels."""
    if column.is_measured:
        return np.where(column.blank, np.nan, column.values + 0.0).view(np.uint64)
    if column.kind is Kind.CATEGORY:
        return text_hashes([*column.levels, ""])[column.values]
    return text_hashes(column.text)


def text_hashes(texts: Sequence[str] | pa.Array) -> Array:
    """A blank counts as empty."""
    hashes, fresh = np.empty(len(texts), "<u8"), hashlib.blake2b(digest_size=8).copy
    for start in range(0, len(texts), _ROWS_AT_ONCE):
        part, digests = texts[start : start + _ROWS_AT_ONCE], []
        for text in part.to_numpy(zero_copy_only=False) if isinstance(part, pa.Array) else part:
            (hashed := fresh()).update((text or "").encode())
            digests.append(hashed.digest())
        hashes[start : start + _ROWS_AT_ONCE] = np.frombuffer(b"".join(digests), "<u8")
    return hashes


def row_hashes(parts: Iterable[Array], length: int, salt: str = "") -> Array:
    hashes = np.full(length, text_hashes([salt])[0])
    for part in parts:
        for start in range(0, length, _ROWS_AT_ONCE):
            # The finishing step of SplitMix64.
            mixed = hashes[start : start + _ROWS_AT_ONCE]
            mixed ^= part[start : start + _ROWS_AT_ONCE].view(np.uint64)
            for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1)):
                mixed ^= mixed >> np.uint64(shift)
                mixed *= np.uint64(factor)
    return hashes


def made_ids(parts: Iterable[Array], length: int, salt: str) -> Ints:
    """Ids that depend only on what each row stands for, so that a row keeps its id as others come and go."""
    hashes, ids = row_hashes(parts, length, salt), np.empty(length, np.int64)

    def draw() -> Ints:
        np.right_shift(hashes, np.uint64(2), out=ids.view(np.uint64))
        return np.add(ids, FIRST_MADE_ID, out=ids)

    while True:
        draw().sort()
        shared = ids[1:][ids[1:] == ids[:-1]]
        if not len(shared):
            return draw()
        # Neither row keeps an id that two have drawn, since it may already name one of them.
        clashing = np.flatnonzero(among(draw(), shared))
        hashes[clashing] = row_hashes([hashes[clashing], clashing], len(clashing))
