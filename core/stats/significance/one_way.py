"""Tests that several groups share one centre, from each group's size, mean and variance."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from core.arrays import Floats, Ints
from core.stats.estimates import Estimates
from core.stats.linear.blocks import repeated
from core.stats.ranks import ranked


@dataclass(frozen=True)
class Test:
    statistic: float
    df: float
    df_denominator: float
    p: float

    @classmethod
    def of_f(cls, statistic: float, df: float, df_denominator: float) -> "Test":
        return cls(statistic, df, df_denominator, float(special.fdtrc(df, df_denominator, statistic)))


def studentized(residuals: Floats, counts: Ints | int, squares: Floats | float) -> Floats:
    """How far each value is from the rest of its group, as a t on `counts` − 2 df. `squares` is its group's sum."""
    with np.errstate(divide="ignore", invalid="ignore"):
        own = residuals**2 * (counts / (counts - 1))
        return np.sqrt(own * (counts - 2) / np.maximum(squares - own, 0))


@dataclass(frozen=True, eq=False)
class GroupMoments:
    counts: Ints
    # Less `origin`, so that large values lose no digits in their differences.
    means: Floats
    squares: Floats
    origin: float

    @classmethod
    def of(cls, values: Floats, codes: Ints, weights: Floats | None = None) -> "GroupMoments":
        """`codes` run from 0 with none unused."""
        origin, counts = float(values.mean()), np.bincount(codes, weights).astype(np.int64)
        centred = values - origin
        means = np.bincount(codes, repeated(centred, weights)) / counts
        squares = np.bincount(codes, repeated((centred - means[codes]) ** 2, weights)).astype(float)
        squares[squares <= 1e-28 * counts * (means + origin) ** 2] = 0
        return cls(counts, means, squares, origin)

    @property
    def variances(self) -> Floats:
        return self.squares / np.where(self.counts > 1, self.counts - 1, np.nan)

    @property
    def between(self) -> float:
        return float(np.sum(self.counts * (self.means - np.average(self.means, weights=self.counts)) ** 2))

    @property
    def pooled_df(self) -> int:
        return int(self.counts.sum()) - len(self.counts)

    def fisher(self) -> Test:
        df, within = len(self.counts) - 1, self.squares.sum()
        return Test.of_f(self.between / df / (within / self.pooled_df) if within else np.nan, df, self.pooled_df)

    def welch(self) -> Test:
        groups = len(self.counts)
        if not np.all(self.variances > 0):
            return Test(np.nan, groups - 1, np.nan, np.nan)
        weights = self.counts / self.variances
        unevenness = np.sum((1 - weights / weights.sum()) ** 2 / (self.counts - 1)) / (groups**2 - 1)
        spread = np.sum(weights * (self.means - np.average(self.means, weights=weights)) ** 2) / (groups - 1)
        return Test.of_f(spread / (1 + 2 * (groups - 2) * unevenness), groups - 1, 1 / (3 * unevenness))

    def mean_errors(self, pooled: bool) -> Estimates:
        if pooled:
            se = np.sqrt(self.squares.sum() / self.pooled_df / self.counts)
            return Estimates(self.means + self.origin, se, self.pooled_df)
        return Estimates(self.means + self.origin, np.sqrt(self.variances / self.counts), self.counts - 1.0)

    def differences(self, first: Ints, second: Ints, pooled: bool) -> Estimates:
        a, b = (self.mean_errors(pooled).se[side] ** 2 for side in (first, second))
        df_a, df_b = self.counts[first] - 1, self.counts[second] - 1
        df = self.pooled_df if pooled else (a + b) ** 2 / (a**2 / df_a + b**2 / df_b)
        return Estimates(self.means[first] - self.means[second], np.sqrt(a + b), df)


@dataclass(frozen=True, eq=False)
class GroupRanks:
    counts: Ints
    means: Floats
    # Of one rank, allowing for ties.
    variance: float

    @classmethod
    def of(cls, values: Floats, codes: Ints, weights: Floats | None = None) -> "GroupRanks":
        ranks, counts = ranked(values, counts=weights), np.bincount(codes, weights)
        n, means = float(counts.sum()), np.bincount(codes, repeated(ranks.values, weights)) / counts
        return cls(counts, means, (n * (n + 1) - ranks.tie_sum / (n - 1)) / 12 or np.nan)

    def kruskal_wallis(self) -> Test:
        statistic = float(np.sum(self.counts * (self.means - (self.counts.sum() + 1) / 2) ** 2)) / self.variance
        return Test(statistic, len(self.counts) - 1, np.nan, float(special.chdtrc(len(self.counts) - 1, statistic)))

    def dunn(self, first: Ints, second: Ints) -> Estimates:
        se = np.sqrt(self.variance * (1 / self.counts[first] + 1 / self.counts[second]))
        return Estimates(self.means[first] - self.means[second], se, np.inf)
