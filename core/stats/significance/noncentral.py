"""Confidence limits for the noncentrality parameter of t, F and chi-square, from which effect sizes get theirs."""

import math
from collections.abc import Callable

from scipy import special

from core.late import late

Limits = tuple[float, float]

# Beyond this t, or its square for F and chi-square, SciPy's series slow down and then fail, and are not needed.
_HUGE = 3000.0


def _spread(t: float, df: float) -> float:
    return math.sqrt(1 + t * t / (2 * df))


def noncentral_t_cdf(t: float, df: float, shift: float) -> float:
    """The noncentral t's distribution function. Far out in the tails, SciPy's is slow or gives NaN."""
    far = abs(shift - t) > 40 * _spread(t, df)
    chance = math.nan if far else float(special.nctdtr(df, shift, t))
    return float(shift < t) if math.isnan(chance) else chance


def t_limits(t: float, df: float, confidence: float) -> Limits:
    """Equal tails. NaN unless `t` is finite and `df` positive, here and below."""
    if not (math.isfinite(t) and df > 0):
        return math.nan, math.nan
    if abs(t) > _HUGE:
        low, high = _far_limits(abs(t), df, confidence)
        return (low, high) if t > 0 else (-high, -low)
    return _limits(lambda shift: noncentral_t_cdf(t, df, shift), t, _spread(t, df), -math.inf, confidence)


def f_limits(f: float, df: float, df_denominator: float, confidence: float) -> Limits:
    """A limit that would be negative is zero, here and for chi-square."""
    if not (math.isfinite(f) and df > 0 and df_denominator > 0):
        return math.nan, math.nan
    size = max(f, 0) * df
    if size - df > _HUGE**2:
        low, high = _far_limits(math.sqrt(size - df), df_denominator, confidence)
        return low * low, high * high
    step = math.sqrt(2 * df + 4 * size + 2 * size * size / df_denominator)
    return _limits(lambda shift: special.ncfdtr(df, df_denominator, shift, size / df), size, step, 0, confidence)


def chi_square_limits(statistic: float, df: float, confidence: float) -> Limits:
    """The two ends of the interval for the noncentrality parameter."""
    if not (math.isfinite(statistic) and df > 0):
        return math.nan, math.nan
    size = max(statistic, 0)
    if size - df > _HUGE**2:
        root, reach = math.sqrt(size - df), special.ndtri((1 + confidence) / 2)
        return (root - reach) ** 2, (root + reach) ** 2
    return _limits(lambda shift: special.chndtr(size, df, shift), size, math.sqrt(2 * df + 4 * size), 0, confidence)


def _limits(below: Callable[[float], float], start: float, step: float, least: float, confidence: float) -> Limits:
    """`below` gives the chance of a smaller statistic than the one seen, which falls as the parameter grows."""

    def solve(chance: float) -> float:
        low, high = max(start - step, least), start + step
        while not below(low) > chance:
            if low == least:
                return float(least)
            low = max(start - 2 * (start - low), least)
        while below(high) > chance:
            high = start + 2 * (high - start)
        return late("scipy.optimize").brentq(lambda shift: below(shift) - chance, low, high, xtol=1e-12)

    return solve((1 + confidence) / 2), solve((1 - confidence) / 2)


def _far_limits(t: float, df: float, confidence: float) -> Limits:
    """Quantiles of t × (sample SD / true SD), widened by the unit variance of t's numerator."""
    widening = math.sqrt(1 + 2 * df / (t * t))
    low, high = (math.sqrt(special.chdtri(df, (1 + side * confidence) / 2) / df) for side in (1, -1))
    return t + t * (low - 1) * widening, t + t * (high - 1) * widening
