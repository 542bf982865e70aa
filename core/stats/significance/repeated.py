"""Tests that several measurements of the same cases share one centre. Arrays have a line for each measurement."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy import special

from core.arrays import Floats, Ints
from core.late import late
from core.stats.estimates import Estimates
from core.stats.significance.one_way import Test


@dataclass(frozen=True, eq=False)
class Within:
    """The univariate test of a hypothesis on some orthonormal contrasts among the measurements."""

    squares: float
    df: int
    # The contrasts' error sums of squares and products, and the df of each.
    error: Floats
    error_df: int

    @property
    def greenhouse_geisser(self) -> float:
        """Greenhouse and Geisser's (1959) epsilon."""
        return float(np.trace(self.error) ** 2 / np.sum(self.error**2) / len(self.error))

    @property
    def huynh_feldt(self) -> float:
        """Huynh and Feldt's (1976), with Lecoutre's (1991) correction."""
        q, n, epsilon = len(self.error), self.error_df, self.greenhouse_geisser
        return min(((n + 1) * q * epsilon - 2) / (q * (n - q * epsilon)), 1) if n > q * epsilon * (1 + 1e-9) else 1

    def test(self, epsilon: float = 1) -> Test:
        error_df = self.error_df * len(self.error)
        f = self.squares / self.df * error_df / float(np.trace(self.error))
        return Test.of_f(f, epsilon * self.df, epsilon * error_df)

    def mauchly(self) -> Test:
        """Mauchly's (1940) W, with the second-order p of Anderson (1958)."""
        q, n = len(self.error), self.error_df
        sizes, df = np.linalg.eigvalsh(self.error * q / np.trace(self.error)), q * (q + 1) // 2 - 1
        if n < q or sizes[0] < 1e-12:
            return Test(np.nan, df, np.nan, np.nan)
        log_w, rho = float(np.log(sizes).sum()), 1 - (2 * q**2 + q + 2) / (6 * q * n)
        second = (q + 2) * (q - 1) * (q - 2) * (2 * q**3 + 6 * q**2 + 3 * q + 2) / (288 * (n * q * rho) ** 2)
        p, further = special.chdtrc([df, df + 4], max(-n * rho * log_w, 0))
        return Test(float(np.exp(log_w)), df, np.nan, min(float(p + second * (further - p)), 1))


@cache
def contrasts(count: int) -> Floats:
    """Helmert's, as orthonormal lines."""
    lines = np.tri(count)[:-1] - np.arange(1, count)[:, None] * np.eye(count)[1:]
    return lines / np.linalg.norm(lines, axis=1, keepdims=True)


def repeated_f(means: Floats, covariance: Floats, n: int) -> tuple[Test, Test]:
    """With Greenhouse and Geisser's (1959) correction, and assuming sphericity."""
    lines = contrasts(len(means))
    found = Within(n * float(np.sum((lines @ means) ** 2)), len(lines), (n - 1) * lines @ covariance @ lines.T, n - 1)
    return found.test(found.greenhouse_geisser), found.test()


def friedman(values: Floats, counts: Floats | None) -> Test:
    """Friedman's (1937) test, allowing for ties. For yes and no it is Cochran's (1950) Q."""
    df, n = len(values) - 1, values.shape[1] if counts is None else counts.sum()
    ranks = late("scipy.stats").rankdata(values, axis=0) - (df + 2) / 2
    means, squares = (np.average(each, axis=1, weights=counts) for each in (ranks, ranks**2))
    statistic = float(df * n * (means @ means) / squares.sum())
    return Test(statistic, df, np.nan, float(special.chdtrc(df, statistic)))


def conover(values: Floats, counts: Floats, first: Ints, second: Ints) -> Estimates:
    """Differences in mean rank, with the errors of Conover's (1999) comparisons after Friedman's test."""
    ranks, n = late("scipy.stats").rankdata(values, axis=0), counts.sum()
    means, df = ranks @ counts / n, (n - 1) * (len(values) - 1)
    se = np.sqrt(2 * np.sum((ranks - means[:, None]) ** 2 @ counts) / df / n)
    return Estimates(means[first] - means[second], np.full(len(first), se), df)
