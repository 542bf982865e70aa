"""A column's cells in some rows, and how they lie."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from core.arrays import Floats, Ints
from core.data.column import Column, Kind
from core.data.headings import FEWEST_GROUPS, hints_of

ROWS_SAMPLED = 3000


@dataclass(frozen=True, eq=False)
class Cells:
    column: Column
    rows: Ints

    @property
    def name(self) -> str:
        return self.column.name

    @property
    def is_number(self) -> bool:
        return self.column.kind is Kind.NUMBER

    @property
    def is_worded(self) -> bool:
        return not self.column.is_measured

    @cached_property
    def hints(self) -> frozenset[str]:
        return hints_of(self.column)

    @cached_property
    def values(self) -> Floats:
        """Words are given numbers, and blanks are NaN."""
        column = self.column
        if column.text is not None and column.kind is Kind.TEXT:
            return column.text.take(self.rows).dictionary_encode().indices.to_numpy(zero_copy_only=False).astype(float)
        values = column.values[self.rows]
        return values if column.is_measured else np.where(values < 0, np.nan, values)

    @cached_property
    def present(self) -> Floats:
        return self.values[np.isfinite(self.values)]

    @property
    def filled(self) -> int:
        return len(self.present)

    @cached_property
    def _tallied(self) -> tuple[Floats, Ints]:
        return np.unique(self.present, return_counts=True)

    @property
    def distinct(self) -> Floats:
        return self._tallied[0]

    @property
    def sizes(self) -> Ints:
        """How many rows have each of the distinct values."""
        return self._tallied[1]

    @property
    def count(self) -> int:
        return len(self.distinct)

    @cached_property
    def codes(self) -> Ints:
        """Each row's place among the distinct values; a blank's is one past the last."""
        return np.searchsorted(self.distinct, self.values)

    @cached_property
    def is_whole(self) -> bool:
        return self.is_number and not np.any(self.distinct % 1)

    @property
    def is_count(self) -> bool:
        return self.is_whole and self.count > 0 and self.distinct[0] >= 0

    @property
    def is_numbering(self) -> bool:
        """From 0 or 1 upwards, with few gaps."""
        return self.is_count and self.distinct[0] <= 1 and self.distinct[-1] <= 1.2 * self.count

    @cached_property
    def comes_in_runs(self) -> bool:
        """Equal values lie together."""
        return bool(np.count_nonzero(np.diff(self.present)) < 1.05 * self.count < self.filled)

    @cached_property
    def comes_in_rounds(self) -> bool:
        """In runs, a few times over: the numbering starts again in each centre, or for each side of the body."""
        runs = 1 + np.count_nonzero(np.diff(self.present))
        return bool(
            self.is_numbering and self.count >= FEWEST_GROUPS and runs <= min(4 * self.count, self.filled / 2.5)
        )

    @cached_property
    def is_sorted(self) -> bool:
        steps = np.diff(self.present)
        return bool(np.all(steps >= 0) or np.all(steps <= 0))

    @cached_property
    def ranks(self) -> Floats:
        """Standardised, and 0 for a blank."""
        middles = np.cumsum(self.sizes) - self.sizes / 2 - self.filled / 2
        ranks = np.append(middles, 0)[self.codes]
        return ranks / (np.sqrt(ranks @ ranks / len(ranks)) or 1)


def combinations_of(*columns: Cells) -> int:
    """How many different ones occur."""
    codes = np.zeros(len(columns[0].rows), np.int64)
    for cells in columns:
        codes = np.unique(codes * (cells.count + 1) + cells.codes, return_inverse=True)[1]
    return int(codes.max()) + 1
