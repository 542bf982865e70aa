"""The internal consistency of a sum of items, from their covariances."""

import numpy as np
from scipy import special

from core.arrays import Bools, Floats
from core.stats.factors.confirmatory import Pattern, Solution, pairs_of
from core.stats.factors.extraction import Extraction


def _alpha(items: int, variances: Floats, of_sum: Floats) -> Floats:
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.divide(items, items - 1) * (1 - variances / np.where(of_sum > 1e-12 * variances, of_sum, np.nan))


def cronbach_alpha(cov: Floats) -> float:
    return float(_alpha(len(cov), np.trace(cov), np.asarray(cov.sum())))


def feldt_interval(alpha: float, items: int, n: int, confidence: float) -> tuple[float, float]:
    """Feldt (1965)."""
    low, high = 1 - (1 - alpha) * special.fdtri(n - 1, (n - 1) * (items - 1), (1 + np.array([1, -1]) * confidence) / 2)
    return low, high


def without_each(cov: Floats) -> tuple[Floats, Floats]:
    """Each item's correlation with the sum of the rest, and their α."""
    own, with_all = np.diag(cov), cov.sum(axis=0)
    rest = cov.sum() - 2 * with_all + own
    correlations = (with_all - own) / np.sqrt(own * np.where(rest > 1e-12 * own, rest, np.nan))
    return correlations, _alpha(len(cov) - 1, own.sum() - own, rest) if len(cov) > 2 else np.full(2, np.nan)


def mcdonald_omega(r: Floats, sds: Floats, one: Extraction, n: int, confidence: float) -> tuple[float, float, float]:
    """From one factor (McDonald 1999), with an interval by the delta method on the logit scale (Raykov 2002)."""
    p, sds, lam = len(r), sds / sds.max(), one.loadings[:, 0]
    total, unique = lam @ sds, one.uniquenesses @ sds**2
    if abs(total) < 1e-8:
        return 0, np.nan, np.nan
    pattern = Pattern.of(p, pairs_of([(i, 0) for i in range(p)]), pairs_of([]))
    covariance = Solution(r, pattern, np.append(lam, one.uniquenesses)).inverse_information / n
    slope = np.append(2 * sds / total, -(sds**2) / unique)
    margin = special.ndtri((1 + confidence) / 2) * np.sqrt(slope @ covariance @ slope)
    omega, low, high = special.expit(np.log(total**2 / unique) + np.array([0, -margin, margin])).tolist()
    return omega, low, high


def against_the_rest(loadings: Floats) -> Bools:
    """The fewer of those that load negatively and those that do not; of equally many, those unlike the first."""
    negative = loadings < 0
    return negative ^ (2 * negative.sum() + negative[0] / 2 > len(loadings))
