"""One column's statistics, group by group."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from core.analyses.describe.options import DescribeOptions
from core.arrays import Bools, Floats, Ints
from core.data.column import Column
from core.data.dataset import Dataset
from core.design.design import refuse_extreme
from core.design.groups import Groups
from core.design.variable import Variable
from core.design.weights import sample_design
from core.inference.group_tests.tally import refuse_many_sampled
from core.plots.shown import parts
from core.stats.summary import QUARTILES, percentile_key, summarise
from core.stats.weighted import Weighted

# Tukey's "far out", in IQRs beyond the quartiles.
_FAR = 3
_FEWEST_FOR_FENCES = 8


@dataclass(frozen=True, eq=False)
class Summary:
    column: Column
    groups: Groups
    statistics: dict[str, Floats]

    @classmethod
    def of(cls, data: Dataset, columns: Sequence[Column], groups: Groups, options: DescribeOptions) -> list["Summary"]:
        found = cls._usual(data, columns, groups, options)
        return [each.with_deviations(data) for each in found] if options.deviations else found

    @classmethod
    def _usual(
        cls, data: Dataset, columns: Sequence[Column], groups: Groups, options: DescribeOptions
    ) -> list["Summary"]:
        """Short columns are best taken many at a time, as if they were more groups."""
        if data.sampling_weights is not None:
            return [cls(column, groups, _sampled(data, column, groups, options)) for column in columns]
        values = np.empty((len(columns), len(groups.rows)))
        for column, line in zip(columns, values, strict=True):
            column.values.take(groups.rows_by_group, out=line, mode="clip")
        sizes = np.tile(groups.sizes, len(columns))
        counts = None if data.frequencies is None else np.tile(data.frequencies[groups.rows_by_group], len(columns))
        found = summarise(values.reshape(-1), sizes, options.percentiles, options.confidence, counts)
        lines = {key: each.reshape(len(columns), -1) for key, each in found.items()}
        for column, ends in zip(columns, np.nan_to_num(np.hstack([lines["min"], lines["max"]])), strict=True):
            refuse_extreme(Variable(column, ends))
        return [cls(column, groups, {key: each[i] for key, each in lines.items()}) for i, column in enumerate(columns)]

    def with_deviations(self, data: Dataset) -> "Summary":
        rows, codes = (each[~self.column.blank[self.groups.rows]] for each in (self.groups.rows, self.groups.codes))
        weights, is_sampled = data.frequencies, data.sampling_weights is not None
        weights = data.sampling_weights if is_sampled else weights
        sample = Weighted(self.column.values[rows], None if weights is None else weights[rows], is_sampled)
        found = np.full((3, len(self["n"])), np.nan)
        for code, own in parts(codes) if len(rows) else ():
            some = sample.take(own)
            gaps, offs = (replace(some, values=np.abs(some.values - self[key][code])) for key in ("mean", "median"))
            found[:, code] = gaps.mean, offs.quantiles([0.5])[0], replace(gaps, values=gaps.values**2).mean
        more = zip(("mean_deviation", "median_deviation", "variance_n"), found, strict=True)
        return replace(self, statistics=self.statistics | dict(more))

    def __getitem__(self, statistic: str) -> Floats:
        return self.statistics[statistic]

    @property
    def has_fences(self) -> Bools:
        return (self["iqr"] > 0) & (self["n"] >= _FEWEST_FOR_FENCES)

    def far_rows(self) -> Ints:
        """Those far outside the middle half of their group, furthest first."""
        reach = np.where(self.has_fences, _FAR * self["iqr"], np.inf)
        low, high = self["q1"] - reach, self["q3"] + reach
        if not np.any((self["min"] < low) | (self["max"] > high)):
            return np.empty(0, int)
        values, codes = self.column.values[self.groups.rows], self.groups.codes
        far = np.flatnonzero(((values < low[codes]) | (values > high[codes])) & np.isfinite(values))
        distances = np.abs(values[far] - self["median"][codes[far]]) / reach[codes[far]]
        return self.groups.rows[far[np.argsort(-distances)]]


def _sampled(data: Dataset, column: Column, groups: Groups, options: DescribeOptions) -> dict[str, Floats]:
    """Those that R's survey package estimates."""
    known, size = ~column.blank[groups.rows], len(groups.levels)
    refuse_many_sampled(size)
    rows, codes = groups.rows[known], groups.codes[known]
    shares = QUARTILES | {percentile_key(each): each / 100 for each in options.percentiles}
    found = {key: np.full(size, np.nan) for key in ("mean", "se", "ci_low", "ci_high", "sd", "sum", *shares)}
    if len(rows) and (design := sample_design(data, rows)):
        refuse_extreme(Variable.of(column, rows))
        sample = Weighted(column.values[rows], design.weights, sampled=True)
        means = design.means(sample.values, codes, size)[0]
        found["mean"], found["se"] = means.value, means.se
        found["ci_low"], found["ci_high"] = means.interval(options.confidence)
        found["sum"] = means.value * np.bincount(codes, design.weights, size)
        for code, own in parts(codes):
            some = sample.take(own)
            for key, value in zip(["sd", *shares], [some.sd, *some.quantiles([*shares.values()])], strict=True):
                found[key][code] = value
    n = np.bincount(codes, minlength=size).astype(float)
    spreads = {"variance": found["sd"] ** 2, "iqr": found["q3"] - found["q1"], "range": found["max"] - found["min"]}
    return found | spreads | {"n": n, "missing": groups.sizes - n}
