"""Intervals for proportions, and for comparisons of two. Each gives the estimate and then its limits."""

import math

import numpy as np
from scipy import special

from core.arrays import Array, Floats
from core.stats.significance.tails import tails

Estimate = tuple[float, float, float]


def clopper_pearson(
    events: Floats, totals: Floats | float, confidence: float, alternative: str = "two_sided"
) -> tuple[Floats, Floats, Floats]:
    """Clopper and Pearson's, as R's `binom.test`."""
    below, above = tails(confidence, alternative)
    others = totals - events
    low = np.where(events > 0, special.betaincinv(np.maximum(events, 1), others + 1, below), 0)
    high = np.where(others > 0, special.betaincinv(events + 1, np.maximum(others, 1), 1 - above), 1)
    return events / totals, low, high


def _z(confidence: float) -> float:
    return float(special.ndtri((1 + confidence) / 2))


def wilson(events: Array | float, totals: Array | float, confidence: float) -> tuple[Floats, Floats]:
    """The two ends, as R's `prop.test` without its continuity correction."""
    z = _z(confidence)
    middle, half = events + z * z / 2, z * np.sqrt(events * (1 - events / totals) + z * z / 4)
    return np.maximum((middle - half) / (totals + z * z), 0), np.minimum((middle + half) / (totals + z * z), 1)


def _wilson_reaches(events: float, total: float, confidence: float) -> tuple[float, float]:
    """How far Wilson's interval runs below the share, and above it."""
    low, high = wilson(events, total, confidence)
    return events / total - float(low), float(high) - events / total


def _newcombe(
    first: tuple[float, float], second: tuple[float, float], correlation: float, confidence: float
) -> Estimate:
    """Each pair is the events and the total."""
    (down, up), (other_down, other_up) = _wilson_reaches(*first, confidence), _wilson_reaches(*second, confidence)
    below, above = (
        math.sqrt(max(x * x + y * y - 2 * correlation * x * y, 0)) for x, y in ((down, other_up), (up, other_down))
    )
    gap = first[0] / first[1] - second[0] / second[1]
    return gap, gap - below, gap + above


def risk_difference(table: Floats, confidence: float) -> Estimate:
    """The second column's share in the second row, less that in the first. Newcombe's interval."""
    (a, b), (c, d) = table.tolist()
    return _newcombe((d, c + d), (b, a + b), 0, confidence)


def paired_difference(table: Floats, confidence: float) -> Estimate:
    """The second level's share of the columns, less its share of the rows. Newcombe's interval for pairs."""
    (a, b), (c, d) = table.tolist()
    total, cross, margins = a + b + c + d, a * d - b * c, (a + b) * (c + d) * (a + c) * (b + d)
    cross = max(cross - total / 2, 0) if cross > 0 else cross
    return _newcombe((b + d, total), (c + d, total), cross / math.sqrt(margins) if margins else 0, confidence)


def log_interval(above: float, below: float, variance: float, confidence: float) -> Estimate:
    ratio = above / below if below else math.inf if above else math.nan
    if not (above and below and math.isfinite(variance)):
        return ratio, math.nan, math.nan
    factor = math.exp(_z(confidence) * math.sqrt(variance))
    return ratio, ratio / factor, ratio * factor


def relative_risk(table: Floats, confidence: float) -> Estimate:
    """The second column's share in the second row, over that in the first. Katz's interval."""
    (a, b), (c, d) = table.tolist()
    variance = a / (b * (a + b)) + c / (d * (c + d)) if b and d else math.inf
    return log_interval(d / (c + d), b / (a + b), variance, confidence)


def odds_ratio(table: Floats, confidence: float) -> Estimate:
    """Woolf's interval."""
    (a, b), (c, d) = table.tolist()
    return log_interval(a * d, b * c, float(np.sum(1 / table)) if table.all() else math.inf, confidence)


def paired_odds_ratio(table: Floats, confidence: float) -> Estimate:
    """Changes to the second level for each change from it, with the exact interval."""
    changes = table[0, 1] + table[1, 0]
    if not changes:
        return math.nan, math.nan, math.nan
    odds, low, high = (
        float(x / (1 - x)) if x < 1 else math.inf for x in clopper_pearson(table[0, 1], changes, confidence)
    )
    return odds, low, high
