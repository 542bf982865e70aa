"""
Regressions that resist stray rows. statsmodels has them too, but takes no weights and is several times slower.
Columns are uncorrelated with a mean square of 1, the outcome has a spread near 1, and `times` counts each row's cases.
"""

from dataclasses import dataclass

import numpy as np
from scipy import stats

from core.arrays import Floats
from core.stats.weighted import Weighted
from core.task import Task

_MOST_STEPS, _SETTLED = 500, 1e-9
# Each gives 95% efficiency where errors are normal.
HUBER, BISQUARE = 1.345, 4.685
# Short of the whole way to a bound.
_STEP_SHARE = 0.99995


@dataclass(frozen=True, eq=False)
class RobustSolution:
    slopes: Floats
    covariance: Floats
    # To first order, a case moves the slopes by `bread` times its columns times its score.
    scores: Floats
    bread: Floats
    converged: bool
    # Of an M-estimate: the residuals' robust SD, and each row's final weight.
    scale: float = np.nan
    weights: Floats | None = None


def _solved(x: Floats, weights: Floats, y: Floats) -> Floats:
    return np.linalg.lstsq(x.T * weights @ x, (weights * y) @ x)[0]


def m_estimate(x: Floats, y: Floats, times: Floats | None, redescending: bool, task: Task) -> RobustSolution | None:
    """
    Huber's (1973) or, if `redescending`, Tukey's bisquare, by IRLS with the MAD as scale; errors as in `MASS::rlm`.
    The bisquare starts with rows of high leverage weighted down. None if over half the rows are fitted exactly.
    """
    counts, leverage = np.ones(len(y)) if times is None else times, np.einsum("ij,ij->i", x, x) / x.shape[1]
    weights, slopes = np.maximum(leverage, 1) ** -2.0 if redescending else np.ones(len(y)), 0 * x[0]
    for step in range(_MOST_STEPS):
        task.progress(1 - 0.9**step)
        before, slopes = slopes, _solved(x, counts * weights, y)
        residuals = y - x @ slopes
        scale = float(Weighted(np.abs(residuals), times).quantiles([0.5])[0]) / 0.6745
        if scale < 1e-11:
            return None
        u = np.abs(residuals) / scale
        inside = np.minimum(u / BISQUARE, 1) ** 2
        weights = (1 - inside) ** 2 if redescending else HUBER / np.maximum(u, HUBER)
        if converged := bool(np.abs(slopes - before).max() < _SETTLED * scale + 1e-14):
            break
    slope = (1 - inside) * (1 - 5 * inside) if redescending else 1.0 * (u <= HUBER)
    cases, rank, scores, steepness = counts.sum(), x.shape[1], weights * residuals, Weighted(slope, times)
    correction = 1 + rank * steepness.sd**2 / (cases * steepness.mean**2)
    variance = counts @ scores**2 / (cases - rank) * (correction / steepness.mean) ** 2
    unit = np.eye(rank) / cases
    return RobustSolution(slopes, variance * unit, scores, unit / steepness.mean, converged, scale, weights)


def quantile_fit(x: Floats, y: Floats, times: Floats | None, share: float, task: Task) -> RobustSolution | None:
    """With Powell's kernel sandwich and Hall and Sheather's bandwidth, as `quantreg`'s `se = "ker"`."""
    counts = np.ones(len(y)) if times is None else times
    slopes, converged = _frisch_newton(x, y, counts, share, task)
    residuals, z = y - x @ slopes, stats.norm.ppf(share)
    width = (1.5 * stats.norm.pdf(z) ** 2 / (2 * z * z + 1) * stats.norm.ppf(0.975) ** 2 / counts.sum()) ** (1 / 3)
    while width >= min(share, 1 - share):
        width /= 2
    sample = Weighted(residuals, times)
    if (spread := min(sample.sd, sample.interquartile_range / 1.34)) < 1e-7:
        return None
    width = spread * (stats.norm.ppf(share + width) - stats.norm.ppf(share - width))
    bread = np.linalg.pinv(x.T * (counts * stats.norm.pdf(residuals, scale=width)) @ x, hermitian=True)
    covariance = share * (1 - share) * counts.sum() * bread @ bread
    return RobustSolution(slopes, covariance, share - (residuals < -1e-7), bread, converged)


def _frisch_newton(x: Floats, y: Floats, counts: Floats, share: float, task: Task) -> tuple[Floats, bool]:
    """The interior-point method of Portnoy and Koenker (1997), with Mehrotra's corrector."""
    slopes = _solved(x, counts, y)
    residuals, sign = y - x @ slopes, np.array([[1], [-1]])
    # The dual variables and their slack, and the negative and positive parts of the residuals.
    dual, parts = np.outer([1 - share, share], np.ones(len(y))), np.maximum(-sign * residuals, 0) + 1e-3

    def direction(target: Floats) -> tuple[Floats, Floats, Floats, float, float]:
        wanted = target[0] - target[1] - parts[0] + parts[1]
        change = inverse @ ((counts * ease * wanted) @ x)
        of_dual = sign * (ease * (wanted - x @ change))
        of_parts = target - parts - ratios * of_dual
        ahead, aside = (
            _STEP_SHARE / max(-float((d / v).min()), _STEP_SHARE) for d, v in ((of_dual, dual), (of_parts, parts))
        )
        return change, of_dual, of_parts, ahead, aside

    for step in range(_MOST_STEPS):
        task.progress(1 - 0.9**step)
        if (gap := np.sum((dual * parts) @ counts)) < 1e-11 * counts.sum():
            return slopes, True
        ratios = parts / dual
        ease = 1 / (ratios[0] + ratios[1])
        inverse = np.linalg.pinv(x.T * (counts * ease) @ x, hermitian=True)
        _, of_dual, of_parts, ahead, aside = direction(np.zeros((2, 1)))
        left = np.sum(((dual + ahead * of_dual) * (parts + aside * of_parts)) @ counts)
        barrier = gap * (left / gap) ** 3 / (2 * counts.sum())
        change, of_dual, of_parts, ahead, aside = direction((barrier - of_dual * of_parts) / dual)
        slopes, dual, parts = slopes + aside * change, dual + ahead * of_dual, parts + aside * of_parts
    return slopes, False
