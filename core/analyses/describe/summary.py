"""One column's statistics, group by group."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from core.analyses.describe.options import DescribeOptions
from core.arrays import Floats, Ints
from core.data.column import Column
from core.design.design import refuse_extreme
from core.design.groups import Groups
from core.design.variable import Variable
from core.stats.summary import summarise

# Tukey's "far out", in IQRs beyond the quartiles.
_FAR = 3
_FEWEST_FOR_FENCES = 8


@dataclass(frozen=True, eq=False)
class Summary:
    column: Column
    groups: Groups
    statistics: dict[str, Floats]

    @classmethod
    def of(cls, columns: Sequence[Column], groups: Groups, options: DescribeOptions) -> list["Summary"]:
        """Short columns are best taken many at a time, as if they were more groups."""
        values = np.empty((len(columns), len(groups.rows)))
        for column, line in zip(columns, values, strict=True):
            column.values.take(groups.rows_by_group, out=line, mode="clip")
        sizes = np.tile(groups.sizes, len(columns))
        found = summarise(values.reshape(-1), sizes, options.percentiles, options.confidence)
        lines = {key: each.reshape(len(columns), -1) for key, each in found.items()}
        for column, ends in zip(columns, np.nan_to_num(np.hstack([lines["min"], lines["max"]])), strict=True):
            refuse_extreme(Variable(column, ends))
        return [cls(column, groups, {key: each[i] for key, each in lines.items()}) for i, column in enumerate(columns)]

    def __getitem__(self, statistic: str) -> Floats:
        return self.statistics[statistic]

    def far_rows(self) -> Ints:
        """Those far outside the middle half of their group, furthest first."""
        reach = np.where((self["iqr"] > 0) & (self["n"] >= _FEWEST_FOR_FENCES), _FAR * self["iqr"], np.inf)
        low, high = self["q1"] - reach, self["q3"] + reach
        if not np.any((self["min"] < low) | (self["max"] > high)):
            return np.empty(0, int)
        values, codes = self.column.values[self.groups.rows], self.groups.codes
        far = np.flatnonzero(((values < low[codes]) | (values > high[codes])) & np.isfinite(values))
        distances = np.abs(values[far] - self["median"][codes[far]]) / reach[codes[far]]
        return self.groups.rows[far[np.argsort(-distances)]]
