"""Chi-square tests on counts, none with a continuity correction unless it says so."""

import math
from dataclasses import dataclass

import numpy as np
from scipy import special

from core.arrays import Floats
from core.stats.significance.noncentral import chi_square_limits


@dataclass(frozen=True)
class ChiSquare:
    statistic: float
    df: int

    @property
    def p(self) -> float:
        return float(special.chdtrc(self.df, self.statistic)) if self.df else 1.0

    def effect(self, scale: float, confidence: float) -> tuple[float, float, float]:
        """
        √(χ² / scale) and its interval. For a small χ² the usual upper limit shrinks to zero, as if no effect were
        certain. So it is at least that of a χ² equal to its df, and at least the estimate.
        """
        low = chi_square_limits(self.statistic, self.df, confidence)[0]
        high = chi_square_limits(max(self.statistic, self.df), self.df, confidence)[1]
        return math.sqrt(self.statistic / scale), math.sqrt(low / scale), math.sqrt(max(high, self.statistic) / scale)


def expected_counts(table: Floats) -> Floats:
    """Under independence of rows and columns."""
    return np.outer(table.sum(axis=1), table.sum(axis=0)) / table.sum()


def pearson(observed: Floats, expected: Floats, df: int, yates: bool = False) -> ChiSquare:
    """Pearson's χ², with Yates's correction if asked."""
    gaps = np.maximum(np.abs(observed - expected) - yates / 2, 0)
    return ChiSquare(float(np.sum(gaps * gaps / expected)), df)


def likelihood_ratio(observed: Floats, expected: Floats, df: int) -> ChiSquare:
    """The G test."""
    return ChiSquare(max(2 * float(np.sum(special.kl_div(observed, expected))), 0), df)


def adjusted_residuals(observed: Floats, expected: Floats) -> Floats:
    """R's `stdres`, for a list of counts or a table."""
    variance, total = expected, observed.sum()
    for others in [()] if observed.ndim == 1 else [(0,), (1,)]:
        variance = variance * (1 - expected.sum(axis=others, keepdims=True) / total)
    return (observed - expected) / np.sqrt(variance)


def symmetry(table: Floats, corrected: bool = False) -> ChiSquare:
    """McNemar's test, which beyond 2 × 2 is Bowker's. Two levels with no change between them add no df."""
    upper = np.triu_indices(len(table), 1)
    gaps, changes = np.abs(table - table.T)[upper], (table + table.T)[upper]
    seen = changes > 0
    return ChiSquare(float(np.sum(np.maximum(gaps[seen] - corrected, 0) ** 2 / changes[seen])), int(seen.sum()))


def is_sparse(expected: Floats) -> bool:
    """Cochran's rule for when the chi-square distribution is a poor guide."""
    return bool(expected.min() < 1 or np.mean(expected < 5) > 0.2)
