"""Every pair's coefficient, test and interval."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from core.analyses.correlation.options import CorrelationOptions
from core.arrays import Floats, Ints
from core.data.column import Column
from core.design.design import refuse_extreme
from core.design.variable import Variable
from core.stats.adjust import adjusted
from core.stats.correlation.pearson import PairwiseMoments, interval, p_by_t, pairwise_moments
from core.stats.correlation.ranks import kendall, spearman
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

    @classmethod
    def of(cls, columns: list[Column], values: list[Floats], options: CorrelationOptions, task: Task) -> "Pairs":
        """`values` are the columns' in the rows used."""
        with np.errstate(over="ignore", invalid="ignore"):
            moments = pairwise_moments(values, task.part(0, 1 if options.method == "pearson" else 0.1))
        # Only a column whose squares look odd is worth another pass.
        for column, own, squares in zip(columns, values, np.diag(moments.squares), strict=True):
            if not 1e-200 < squares < 1e200 and (known := np.isfinite(own)).any():
                refuse_extreme(Variable(column, own[known]))
        upper = np.triu_indices(len(columns), 1)
        n = moments.n[upper]
        if options.method == "kendall":
            matrix, tests = kendall(values, moments.n, task.part(0.1, 1))
            p = tests[upper]
        else:
            matrix = moments.r if options.method == "pearson" else spearman(values, moments.n, task.part(0.1, 1))
            p = p_by_t(matrix[upper], n)
        # Any two points lie on a line.
        matrix[(moments.n < 3) | np.isnan(moments.r)] = np.nan
        r = matrix[upper]
        p[np.isnan(r)] = np.nan
        low, high = interval(r, n, options.method, options.confidence)
        p_adjusted = p if options.adjust == "none" else adjusted(p, options.adjust)
        return cls(options, columns, moments, matrix, upper[0], upper[1], n, r, low, high, p, p_adjusted)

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
