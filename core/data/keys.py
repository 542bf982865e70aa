"""Telling rows apart by their values: groups, matches between tables, and ids for rows that a step makes."""

import hashlib
from collections.abc import Iterable, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from core.arrays import Array, Ints, among, compacted
from core.data.cells.categories import encoded
from core.data.cells.text import as_list
from core.data.column import Column, Kind

# Ids from here up belong to rows that steps make. Those of a file's rows, and of typed-in rows, are below it.
FIRST_MADE_ID = 2**62


def sorted_codes(column: Column) -> tuple[Ints, int]:
    """For each row, the place of its value in the column's own order, with blanks last; and the number of places."""
    if column.kind is Kind.CATEGORY:
        return np.where(column.blank, len(column.levels), column.values).astype(np.int64), len(column.levels) + 1
    # Adding 0 makes −0 the same as 0.
    distinct, codes = encoded(pa.array(column.values + 0.0, mask=column.blank) if column.is_measured else column.text)
    places = np.full(len(distinct) + 1, len(distinct))
    places[pc.sort_indices(distinct).to_numpy()] = np.arange(len(distinct))
    return places[codes], len(places)


def groups_of(columns: Sequence[Column], length: int) -> tuple[Ints, Ints]:
    """Each row's group, numbered in order of the columns' values; and each group's first row. Blank is a value."""
    groups: Ints = np.zeros(length, np.int64)
    count = min(length, 1)
    for column in columns:
        codes, places = sorted_codes(column)
        present, groups = compacted(groups * places + codes, count * places)
        count = len(present)
    first = np.full(count, length)
    np.minimum.at(first, groups, np.arange(length))
    return groups, first


def cell_hashes(column: Column) -> Array:
    """The same 64 bits for the same cell in every run, whatever the order of the levels."""
    if column.is_measured:
        return np.where(column.blank, np.nan, column.values + 0.0).view(np.uint64)
    if column.kind is Kind.CATEGORY:
        return text_hashes([*column.levels, ""])[column.values]
    distinct, codes = encoded(column.text)
    return text_hashes([*as_list(distinct), ""])[codes]


def text_hashes(texts: Iterable[str]) -> Array:
    return np.frombuffer(b"".join([hashlib.blake2b(text.encode(), digest_size=8).digest() for text in texts]), "<u8")


def row_hashes(parts: Iterable[Array], length: int, salt: str = "") -> Array:
    hashes = np.full(length, text_hashes([salt])[0])
    for part in parts:
        # The finishing step of SplitMix64.
        hashes ^= part.view(np.uint64)
        for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1)):
            hashes ^= hashes >> np.uint64(shift)
            hashes *= np.uint64(factor)
    return hashes


def made_ids(parts: Iterable[Array], length: int, salt: str) -> Ints:
    """Ids that depend only on what each row stands for, so that a row keeps its id as others come and go."""
    hashes = row_hashes(parts, length, salt)
    while True:
        ids = (hashes >> np.uint64(2)).astype(np.int64) + FIRST_MADE_ID
        ordered = np.sort(ids)
        shared = ordered[1:][ordered[1:] == ordered[:-1]]
        if not len(shared):
            return ids
        # Neither row keeps an id that two have drawn, since it may already name one of them.
        clashing = np.flatnonzero(among(ids, shared))
        hashes[clashing] = row_hashes([hashes[clashing], clashing], len(clashing))
