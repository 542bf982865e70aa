"""t tests and Cohen's d, from each sample's size, mean and variance."""

import math
from dataclasses import dataclass

import numpy as np
from scipy import special

from core.arrays import Floats
from core.stats.significance.noncentral import t_limits
from core.stats.significance.tails import sided_p, tails


@dataclass(frozen=True)
class SampleMoments:
    n: int
    mean: float
    variance: float
    # What rounding took from `mean`, which matters when two means share many digits.
    remainder: float

    @classmethod
    def of(cls, values: Floats, counts: Floats | None = None) -> "SampleMoments":
        n, mean = len(values) if counts is None else round(counts.sum()), float(np.average(values, weights=counts))
        deviations = values - mean
        remainder = float(np.average(deviations, weights=counts))
        deviations -= remainder
        squares = deviations @ (deviations if counts is None else deviations * counts)
        return cls(n, mean, float(squares) / (n - 1), remainder)

    @property
    def sd(self) -> float:
        return math.sqrt(self.variance)


@dataclass(frozen=True)
class TTest:
    estimate: float
    se: float
    df: float
    null: float = 0
    alternative: str = "two_sided"

    @property
    def statistic(self) -> float:
        return (self.estimate - self.null) / self.se

    @property
    def p(self) -> float:
        t = self.statistic
        return sided_p(special.stdtr(self.df, t), special.stdtr(self.df, -t), self.alternative)

    def interval(self, confidence: float) -> tuple[float, float]:
        below, above = (
            -special.stdtrit(self.df, tail) * self.se if tail else math.inf
            for tail in tails(confidence, self.alternative)
        )
        return float(self.estimate - below), float(self.estimate + above)


def one_sample(sample: SampleMoments, null: float = 0, alternative: str = "two_sided") -> TTest:
    """Of the mean against `null`."""
    return TTest(sample.mean, math.sqrt(sample.variance / sample.n), sample.n - 1, null, alternative)


def _gap(a: SampleMoments, b: SampleMoments) -> float:
    return (a.mean - b.mean) + (a.remainder - b.remainder)


def welch(a: SampleMoments, b: SampleMoments, null: float, alternative: str) -> TTest:
    """Of the mean of `a` less that of `b`, with Welch's (1947) degrees of freedom."""
    variance = a.variance / a.n + b.variance / b.n
    df = 1 / sum((each.variance / each.n / variance) ** 2 / (each.n - 1) for each in (a, b))
    return TTest(_gap(a, b), math.sqrt(variance), df, null, alternative)


def student(a: SampleMoments, b: SampleMoments, null: float, alternative: str) -> TTest:
    """Of the mean of `a` less that of `b`, with one pooled variance."""
    df = a.n + b.n - 2
    pooled = ((a.n - 1) * a.variance + (b.n - 1) * b.variance) / df
    return TTest(_gap(a, b), math.sqrt(pooled * (1 / a.n + 1 / b.n)), df, null, alternative)


def cohens_d(test: TTest, sizes: list[int], confidence: float) -> tuple[float, float, float]:
    """With its two-sided interval. `test` is Student's, on samples of these sizes."""
    scale = math.sqrt(sum(1 / n for n in sizes))
    low, high = t_limits(test.statistic, test.df, confidence)
    return test.statistic * scale, low * scale, high * scale


def hedges_correction(df: float) -> float:
    """What takes the small-sample bias out of Cohen's d."""
    return float(special.poch((df - 1) / 2, 0.5)) / math.sqrt(df / 2) if df > 1 else math.nan
