"""Splitting rows into groups by the values of any columns."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow.compute as pc

from core import words
from core.arrays import Ints, compacted
from core.data.column import Column, Kind
from core.data.dataset import Dataset
from core.data.kinds import converted
from core.errors import UserError


@dataclass(frozen=True, eq=False)
class Groups:
    """The combinations of levels that occur, in level order. With no columns, all rows are one group."""

    rows: Ints
    # For each of `rows`, its group.
    codes: Ints
    # For each group, its level in each column.
    levels: tuple[tuple[str, ...], ...]

    @classmethod
    def of(cls, columns: Sequence[Column], rows: Ints, most: int, way_out: str) -> "Groups":
        """`rows` have no blanks in the columns. More than `most` groups are refused, with the sentence `way_out`."""

        def limit(count: int, culprits: Sequence[Column]) -> None:
            if count > most:
                names = words.quoted_listing(column.name for column in culprits)
                raise UserError(
                    f"There are {words.whole(count)} different values of {names}, and the limit is "
                    f"{words.whole(most)}. {way_out}"
                )

        codes: Ints = np.zeros(len(rows), np.intp)
        levels: list[tuple[str, ...]] = [()]
        for place, column in enumerate(columns):
            if column.kind is Kind.CATEGORY:
                own = column.values[rows]
            else:
                column = column.take(rows)
                limit(pc.count_distinct(column.to_arrow()).as_py(), [column])
                column = converted(column, Kind.CATEGORY)
                own = column.values
            width = len(column.levels)
            present, codes = compacted(codes * width + own, len(levels) * width)
            limit(len(present), columns[: place + 1])
            levels = [(*levels[code // width], column.levels[code % width]) for code in present.tolist()]
        return cls(rows, codes, tuple(levels))

    @cached_property
    def labels(self) -> tuple[str, ...]:
        return tuple(", ".join(levels) for levels in self.levels)

    @cached_property
    def sizes(self) -> Ints:
        return np.bincount(self.codes, minlength=len(self.levels))

    @cached_property
    def rows_by_group(self) -> Ints:
        if len(self.levels) == 1:
            return self.rows
        # NumPy sorts integers of up to 16 bits by counting.
        return self.rows[np.argsort(self.codes.astype(np.min_scalar_type(len(self.levels))), kind="stable")]


def with_category(data: Dataset, name: str, rows: Ints, codes: Ints, levels: tuple[str, ...]) -> Dataset:
    """It is blank in all other rows."""
    values = np.full(len(data), -1, np.int32)
    values[rows] = codes
    return data.with_column(Column(name, Kind.CATEGORY, values, levels))
