"""Every pair's coefficient, test and interval."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from core.analyses.correlation.options import CorrelationOptions
from core.analyses.correlation.related import partialled, split_by_unit, units_of
from core.arrays import Bools, Floats, Ints
from core.data.column import Column
from core.data.dataset import Dataset
from core.design.design import refuse_extreme
from core.design.variable import Variable
from core.errors import UserError
from core.stats.adjust import adjusted
from core.stats.correlation.exact import MOST_UNTIED, MOST_WITH_TIES, p_by_permutation, p_untied
from core.stats.correlation.pearson import PairwiseMoments, interval, p_by_t, pairwise_moments
from core.stats.correlation.ranks import kendall, spearman
from core.stats.ranks import ranked
from core.task import Task


@dataclass(frozen=True, eq=False)
class Pairs:
    options: CorrelationOptions
    columns: list[Column]
    moments: PairwiseMoments
    matrix: Floats
    # From here on there is one entry for each pair: its two positions in `columns`, and its numbers.
    first: Ints
    second: Ints
    n: Floats
    r: Floats
    low: Floats
    high: Floats
    p: Floats
    p_adjusted: Floats

    # The columns as correlated, in the rows used, and how many cases each of those stands for.
    values: list[Floats]
    counts: Floats | None
    # With units: each column's unit mean in each row, and whether each pair is of those means.
    means: list[Floats]
    between: Bools

    @classmethod
    def of(cls, data: Dataset, rows: Ints, options: CorrelationOptions, task: Task) -> "Pairs":
        columns, method = [data[name] for name in dict.fromkeys(options.columns)], options.method
        values = [column.values if len(rows) == len(data) else column.values[rows] for column in columns]
        counts, upper = None if data.frequencies is None else data.frequencies[rows], np.triu_indices(len(columns), 1)
        with np.errstate(over="ignore", invalid="ignore"):
            is_all_the_work = method == "pearson" and not (options.within or options.allowing_for)
            moments = pairwise_moments(values, task.part(0, 1 if is_all_the_work else 0.1), counts)
        # Only a column whose squares look odd is worth another pass.
        for column, own, squares in zip(columns, values, np.diag(moments.squares), strict=True):
            if not 1e-200 < squares < 1e200 and (known := np.isfinite(own)).any():
                refuse_extreme(Variable(column, own[known]))
        n, task, means, between = moments.n[upper], task.part(0.1, 1), list[Floats](), np.zeros(len(upper[0]), bool)
        # The number of unrelated rows that would give the same test.
        worth = n
        if options.within:
            if method == "kendall":
                raise UserError("Kendall's tau cannot be taken within units. Choose Pearson or Spearman.")
            units = units_of(data, options.within, rows)
            values = [ranked(own, counts=counts).values for own in values] if method == "spearman" else values
            values, means = split_by_unit(values, units, counts, options.within)
            moments = pairwise_moments(values, task.part(0, 0.9), counts)
            fixed, count = np.diag(moments.squares) == 0, len(means[0])
            matrix = np.where(fixed | fixed[:, None], pairwise_moments(means, task.part(0.9, 1)).r, moments.r)
            between, means = (fixed | fixed[:, None])[upper], [own[units] for own in means]
            n, worth = np.where(between, count, n), np.where(between, count, n - count + 1)
        elif options.allowing_for:
            values, spent = partialled(data, rows, values, options, task.part(0, 0.5))
            moments = pairwise_moments(values, task.part(0.5, 1), counts)
            matrix, worth = moments.r.copy(), n - spent
        elif method == "kendall":
            matrix, tests = kendall(values, moments.n, task, counts)
        else:
            matrix = moments.r if method == "pearson" else spearman(values, moments.n, task, counts)
        # Any two points lie on a line.
        r = np.where((worth < 3) | (np.isnan(moments.r[upper]) & ~between), np.nan, matrix[upper])
        matrix[upper] = matrix[upper[::-1]] = r
        p = np.where(np.isnan(r), np.nan, tests[upper] if method == "kendall" else p_by_t(r, worth))
        if method != "pearson" and not (options.within or options.allowing_for):
            _make_exact(p, r, n, values, counts, method, task)
        low, high = interval(r, worth, method, options.confidence)
        p_adjusted = p if options.adjust == "none" else adjusted(p, options.adjust)
        return cls(
            options, columns, moments, matrix, *upper, n, r, low, high, p, p_adjusted, values, counts, means, between
        )

    @cached_property
    def strongest(self) -> Ints:
        """The pairs that have a coefficient, strongest first."""
        return np.argsort(-np.abs(self.r), kind="stable")[: np.count_nonzero(np.isfinite(self.r))]

    @property
    def is_adjusted(self) -> bool:
        return len(self.strongest) > 1 and self.options.adjust != "none"

    def names(self, pair: int) -> tuple[str, str]:
        return self.columns[self.first[pair]].name, self.columns[self.second[pair]].name

    def plot_key(self, pair: int) -> str:
        return "scatter:" + "|".join(self.names(pair))


def _make_exact(
    p: Floats, r: Floats, n: Floats, values: list[Floats], counts: Floats | None, method: str, task: Task
) -> None:
    if not (few := np.isfinite(r) & (n <= MOST_UNTIED[method])).any():
        return
    first, second = np.triu_indices(len(values), 1)
    known = [np.isfinite(own) for own in values]
    cases = [k.sum() if counts is None else counts[k].sum() for k in known]
    tied = np.array([len(np.unique(own[k])) for own, k in zip(values, known, strict=True)]) < cases
    untied = few & ~tied[first] & ~tied[second]
    for size in np.unique(n[untied]):
        p[untied & (n == size)] = p_untied(r[untied & (n == size)], int(size), method)
    for pair in np.flatnonzero(few & ~untied & (n <= MOST_WITH_TIES)):
        task.check()
        rows = np.flatnonzero(known[first[pair]] & known[second[pair]])
        rows = rows if counts is None else rows.repeat(counts[rows].astype(int))
        p[pair] = p_by_permutation(values[first[pair]][rows], values[second[pair]][rows], method)
