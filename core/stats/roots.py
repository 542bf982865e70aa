"""Where a function of one number crosses zero. SciPy's `brentq` takes longer to import than most analyses to run."""

from collections.abc import Callable

_ROUNDING = 4e-16


def root_of(function: Callable[[float], float], low: float, high: float, tolerance: float) -> float:
    """By Chandrupatla's method (1997). The function's signs at the two ends differ."""
    new, other, share = low, high, 0.5
    at_new, at_other = float(function(new)), float(function(other))
    while at_new and at_other:
        tried = new + share * (other - new)
        at_tried = float(function(tried))
        if (at_tried > 0) != (at_new > 0):
            new, at_new, other, at_other = other, at_other, new, at_new
        old, at_old, new, at_new = new, at_new, tried, at_tried
        least = (tolerance / 2 + _ROUNDING * abs(new)) / abs(other - new)
        if least > 0.5:
            break
        # Inverse quadratic interpolation where the three points allow it, and otherwise halving.
        along, up, share = (new - other) / (old - other), (at_new - at_other) / (at_old - at_other), 0.5
        if up**2 < along and (1 - up) ** 2 < 1 - along:
            share = at_new / (at_other - at_new) * at_old / (at_other - at_old)
            share += (old - new) / (other - new) * at_new / (at_old - at_new) * at_other / (at_old - at_other)
        share = min(max(share, least), 1 - least)
    return float(new if abs(at_new) < abs(at_other) else other)
