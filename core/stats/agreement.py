"""How well ratings agree. Rows are subjects, each counted `counts` times; results are an estimate and its two ends."""

import numpy as np
from scipy import special

from core.arrays import Floats, Ints
from core.stats.estimates import Estimates
from core.stats.weighted import Weighted

# Of a normal distribution, 95% lies within so many standard deviations. Bland and Altman round it so.
LIMIT = 1.96


def _with_ends(found: Estimates, confidence: float) -> Floats:
    return np.array([found.value, *found.interval(confidence)]).T


@np.errstate(all="ignore")
def icc(ratings: Floats, counts: Floats, confidence: float) -> Floats:
    """Shrout and Fleiss's (1979) ICC1, ICC2 and ICC3, and then the same for the mean of all ratings."""
    n, k, tail = counts.sum(), ratings.shape[1], (1 + confidence) / 2
    centred = ratings - counts @ ratings.mean(axis=1) / n
    of_rows, of_raters = centred.mean(axis=1), counts @ centred / n
    rows, raters = k * counts @ of_rows**2 / (n - 1), n * of_raters @ of_raters / (k - 1)
    error = counts @ np.sum((centred - of_rows[:, None] - of_raters) ** 2, axis=1) / (n - 1) / (k - 1)
    error *= error > 1e-26 * (rows + raters)
    within = (raters + (n - 1) * error) / n

    def shrunk(df: float) -> Floats:
        """The rows' mean square, and the ends that F gives it."""
        return rows * np.array([1, 1 / special.fdtri(n - 1, df, tail), special.fdtri(df, n - 1, tail)])

    def single(between: Floats, noise: float, offsets: float = 0) -> Floats:
        return (between - noise) / (between + (k - 1) * noise + offsets)

    offsets = k * (raters - error) / n
    r = float(single(np.array(rows), error, offsets))
    a, b = k * r * raters, (n * (1 + (k - 1) * r) - k * r) * error
    satterthwaite = (a + b) ** 2 / (a**2 / (k - 1) + b**2 / (n - 1) / (k - 1)) if within else n
    singles = np.array(
        [
            single(shrunk(n * (k - 1)), within),
            single(shrunk(satterthwaite), error, offsets),
            single(shrunk((n - 1) * (k - 1)), error),
        ]
    )
    # Spearman and Brown's formula has no value at or below −1 / (k − 1).
    found = np.vstack([singles, np.where(singles > 1e-12 - 1 / (k - 1), k * singles / (1 + (k - 1) * singles), np.nan)])
    found[(found[:, 1] > found[:, 0]) | (found[:, 2] < found[:, 0]), 1:] = np.nan
    return found


def limits_of_agreement(differences: Weighted, confidence: float) -> Floats:
    """The bias and the two limits, with the intervals of Bland and Altman (1999)."""
    n, sd, reach = differences.n, differences.sd, np.array([0, -LIMIT, LIMIT])
    se = sd * np.sqrt(1 / n + reach**2 / 2 / (n - 1))
    return _with_ends(Estimates(differences.mean + reach * sd, se, n - 1), confidence)


@np.errstate(all="ignore")
def deming(x: Floats, y: Floats, counts: Floats, ratio: float, confidence: float) -> Floats:
    """The intercept and slope, where y's errors have `ratio` times the variance of x's. By jackknife (Linnet 1990)."""
    n = counts.sum()
    x_mean, y_mean = counts @ x / n, counts @ y / n
    x, y = x - x_mean, y - y_mean
    # Without each row in turn, and last with all.
    xx, yy, xy = (counts @ each - np.append(each, 0) * n / (n - 1) for each in (x * x, y * y, x * y))
    gap = yy - ratio * xx
    root = np.sqrt(gap**2 + 4 * ratio * xy**2)
    slopes = np.where(gap > 0, (gap + root) / (2 * xy), 2 * ratio * xy / (root - gap))
    found = np.array([y_mean - np.append(y, 0) / (n - 1) - slopes * (x_mean - np.append(x, 0) / (n - 1)), slopes])
    gaps = found[:, :-1] - (found[:, :-1] @ counts / n)[:, None]
    return _with_ends(Estimates(found[:, -1], np.sqrt(gaps**2 @ counts * (n - 1) / n), n - 2), confidence)


@np.errstate(all="ignore")
def kappa(codes: Ints, counts: Floats, credit: Floats, confidence: float) -> tuple[Floats, float]:
    """
    Cohen's for two raters and Fleiss's for more; and the agreement seen. `credit` is what each pair of categories
    counts for. The error is by the delta method (Fleiss, Cohen and Everitt, 1969; Gwet, 2008).
    """
    n, raters = counts.sum(), codes.shape[1]
    shares = np.array([np.bincount(own, counts, len(credit)) for own in codes.T]) / n
    if raters == 2:
        chance, agreed = shares[0] @ credit @ shares[1], credit[codes[:, 0], codes[:, 1]]
        expected = (credit @ shares[1])[codes[:, 0]] + (shares[0] @ credit)[codes[:, 1]]
    else:
        pooled, tally = shares.mean(axis=0), np.zeros((len(codes), len(credit)))
        for own in codes.T:
            tally[np.arange(len(codes)), own] += 1
        chance, expected = pooled @ credit @ pooled, 2 * tally @ credit @ pooled / raters
        agreed = (np.sum(tally @ credit * tally, axis=1) - raters) / raters / (raters - 1)
    seen = counts @ agreed / n
    value = (seen - chance) / (1 - chance) if chance < 1 - 1e-14 else np.nan
    influence = Weighted((agreed - (1 - value) * expected) / (1 - chance), counts)
    se = influence.sd * np.sqrt(n - 1) / n
    found = Estimates(np.array(value), np.array(se if se > 1e-12 else np.nan), np.inf)
    return np.minimum(_with_ends(found, confidence), 1), float(seen)
