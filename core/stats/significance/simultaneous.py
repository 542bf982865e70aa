"""
The largest of several t statistics: Tukey's and Dunnett's distributions, by fixed quadrature.

The tail of the largest *normal* statistic is tabulated once, and then averaged over the distribution of the
estimated standard deviation. SciPy integrates adaptively for each value, which takes seconds for twenty groups.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from scipy import special

from core.arrays import Floats
from core.late import late

_KNOTS = np.concatenate([np.linspace(0, 8, 321), np.linspace(8.25, 26, 72)])
_NORMAL_NODES = np.linspace(-9, 9, 241)
# In the log of the standard deviation: dense near the peak, and reaching far into the long left tail.
_STRETCH = np.linspace(-4.8, 3, 200)


@dataclass(frozen=True, eq=False)
class LargestT:
    """The distribution of the largest absolute t among `tests` comparisons."""

    log_normal_tail: Callable[[Floats], Floats]
    tests: int

    def p(self, statistic: Floats, df: Floats | float) -> Floats:
        t, df = np.broadcast_arrays(np.abs(statistic), np.minimum(df, 1e9))
        t, df = t[..., None], df[..., None]
        width = 1 / np.sqrt(2 * df)

        def log_density(log_sd: Floats) -> Floats:
            return df * (log_sd - np.expm1(2 * log_sd) / 2) + np.log(np.cosh(_STRETCH))

        # The nodes move to where the integrand peaks, which keeps small p-values accurate.
        log_sd = -np.log1p(t * t / df) / 2 + width * np.sinh(_STRETCH)
        reach = t * np.exp(log_sd)
        tail = np.where(reach > _KNOTS[-1], -np.inf, self.log_normal_tail(np.minimum(reach, _KNOTS[-1])))
        whole = np.exp(log_density(width * np.sinh(_STRETCH))).sum(axis=-1)
        return np.minimum(np.exp(log_density(log_sd) + tail).sum(axis=-1) / whole, 1)

    def critical(self, confidence: float, df: Floats | float) -> Floats:
        """It lies between the critical value of one test and Bonferroni's."""
        distinct, places = np.unique(df, return_inverse=True)
        low, high = (-special.stdtrit(distinct, (1 - confidence) / (2 * tests)) for tests in (1, self.tests))
        found = late("scipy.optimize.elementwise").find_root(
            lambda t, df: np.log(self.p(t, df) / (1 - confidence)),
            (0.99 * low, 1.01 * high),
            args=(distinct,),
            tolerances={"xrtol": 1e-10},
        )
        return found.x[places]


def _tabulated(tail: Floats, tests: int) -> LargestT:
    return LargestT(late("scipy.interpolate").CubicSpline(_KNOTS, np.log(tail)), tests)


def _normal_average(values: Floats, z: Floats) -> Floats:
    return np.sum(values * np.exp(-z * z / 2), axis=-1) * (z[..., 1] - z[..., 0]) / np.sqrt(2 * np.pi)


def _any_of(log_none: Floats) -> Floats:
    return -np.expm1(log_none)


@lru_cache(maxsize=16)
def all_pairs(groups: int) -> LargestT:
    """Tukey's: the studentized range, over √2."""
    span = np.sqrt(2) * _KNOTS[:, None]
    highest = _NORMAL_NODES + span / 2
    below = special.ndtr(highest)
    out_of_range = np.minimum(special.ndtr(highest - span) / below, 1 - 1e-16)
    given_highest = groups * below ** (groups - 1) * _any_of((groups - 1) * np.log1p(-out_of_range))
    return _tabulated(_normal_average(given_highest, highest), groups * (groups - 1) // 2)


def against_control(correlations: Floats) -> LargestT:
    """
    Dunnett's. Exact when the comparisons share nothing but the control, so that each correlation is a product λᵢλⱼ.
    With covariates, the closest such product stands in for them (Hsu, 1992).
    """
    limit = _KNOTS[:, None]
    # Both tails are alike, so only the upper half is integrated.
    shared = np.linspace(0, 1, 400) * (limit + 9)
    log_none = np.zeros_like(shared)
    for loading, count in zip(*np.unique(_loadings(correlations).round(9), return_counts=True), strict=True):
        own = np.sqrt(1 - loading**2)
        beyond = special.ndtr((loading * shared - limit) / own) + special.ndtr((-loading * shared - limit) / own)
        log_none += count * np.log1p(-np.minimum(beyond, 1 - 1e-16))
    doubled = 2 * _any_of(log_none)
    doubled[:, 0] /= 2
    return _tabulated(_normal_average(doubled, shared), len(correlations))


def _loadings(correlations: Floats) -> Floats:
    """The λ whose products best match the correlations off the diagonal."""
    between = correlations - np.diag(np.diag(correlations))
    loadings = np.full(len(between), np.sqrt(np.abs(between).sum() / max(len(between) * (len(between) - 1), 1)))
    for _ in range(300):
        others = np.sum(loadings**2) - loadings**2
        loadings = (loadings + between @ loadings / np.maximum(others, 1e-12)) / 2
    return np.minimum(np.abs(loadings), 0.999)
