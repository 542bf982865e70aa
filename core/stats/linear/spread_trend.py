"""Whether the size of residuals changes along a column or between groups, by likelihood-ratio tests of the variance."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from core.arrays import Floats, Ints
from core.stats.ranks import ranked

FEWEST_IN_GROUP = 4
_MOST_STEPS, _ROWS_TO_JUDGE_TAILS = 25, 50
# Spread far more often grows with a number than shrinks, so that side gets this share of the p-value's two tails.
_GROWING = 0.8


@dataclass(frozen=True)
class VarianceTest:
    p: float = 1
    # Of the SD where it is widest to the SD where it is narrowest.
    ratio: float = 1
    # Levels' codes; or along a number, 1 for its high end and 0 for its low one.
    wide: int = 0
    narrow: int = 0
    # How many times too small the usual standard error of this column's slope is.
    error_ratio: float = 1


def _p(squares: Floats, variances: Floats, df: int) -> float:
    """Tails heavier than a bell curve's would inflate the statistic, so it is scaled down for them."""
    gain = len(squares) * np.log(squares.mean()) - np.log(variances).sum()
    excess = max(np.var(squares / variances) / 2 - 1, 0) * len(squares) / (len(squares) + _ROWS_TO_JUDGE_TAILS)
    return float(special.chdtrc(df, max(gain, 0) / (1 + excess)))


def along(residuals: Floats, values: Floats) -> VarianceTest:
    """Tests whether the variance of the residuals changes with these values."""
    squares = residuals**2 + 1e-12
    # Half by rank, so that a few far-out values can neither make the trend nor hide it.
    parts = [ranked(values).values, np.clip(values, *np.quantile(values, [0.01, 0.99]))]
    if not np.ptp(parts[0]) or np.ptp(squares) < 1e-9:
        return VarianceTest()
    position = np.sum([(part - part.mean()) / part.std() for part in parts if part.std()], axis=0)
    position /= position.std()
    slope = 0.0
    for _ in range(_MOST_STEPS):
        shares = squares * np.exp(-slope * position)
        shares /= shares.sum()
        centre = shares @ position
        step = np.clip(centre / max(shares @ (position - centre) ** 2, 1e-12), -0.5, 0.5)
        slope += step
        if abs(step) < 1e-3:
            break
    shape = np.exp(slope * position)
    scores = (values - values.mean()) ** 2
    return VarianceTest(
        _p(squares, shape * np.mean(squares / shape), 1) / (2 * (_GROWING if slope > 0 else 1 - _GROWING)),
        float(np.exp(abs(slope) * np.ptp(position) / 2)),
        int(slope > 0),
        int(slope <= 0),
        float(np.sqrt(np.average(squares, weights=scores) / squares.mean())) if scores.any() else 1,
    )


def between(residuals: Floats, codes: Ints) -> VarianceTest:
    """Over the levels with enough rows."""
    counts = np.bincount(codes)
    levels, counted = np.flatnonzero(counts >= FEWEST_IN_GROUP), counts[codes] >= FEWEST_IN_GROUP
    if len(levels) < 2:
        return VarianceTest()
    squares, sizes = residuals**2 + 1e-12, counts[levels]
    variances = np.bincount(codes, squares) / np.maximum(counts, 1)
    p = _p(squares[counted], variances[codes[counted]], len(levels) - 1)
    # Bartlett's correction for small groups.
    correction = 1 + (np.sum(1 / sizes) - 1 / sizes.sum()) / (3 * len(levels) - 3)
    p = special.chdtrc(len(levels) - 1, special.chdtri(len(levels) - 1, max(p, 1e-300)) / correction)
    wide, narrow = levels[variances[levels].argmax()], levels[variances[levels].argmin()]
    return VarianceTest(float(p), float(np.sqrt(variances[wide] / variances[narrow])), int(wide), int(narrow))
