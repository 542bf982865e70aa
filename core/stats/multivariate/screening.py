"""One number for each of many columns, given as `xt`, in which NaN is a blank. Each uses the rows that it has."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from core.arrays import Array, Floats, Ints
from core.stats.cluster.partitions import cluster_sums


@dataclass(frozen=True, eq=False)
class Associations:
    """The F test of each column on the outcome."""

    rows: Ints
    # The share of the column's variance that goes with the outcome.
    r_squared: Floats
    f: Floats
    p: Floats
    # With a number, the correlation. With a category, the position of the level with the highest mean.
    direction: Floats


def _weights(xt: Floats, counts: Floats | None) -> Array:
    """Of each cell: 0 for a blank."""
    return np.isfinite(xt) if counts is None else np.isfinite(xt) * counts


def _centred(xt: Floats, weights: Array) -> Floats:
    """With 0 for a blank. A constant column is exactly 0."""
    known = weights > 0
    shifted = np.where(known, xt - np.take_along_axis(xt, known.argmax(axis=1)[:, None], 1), 0)
    return np.where(known, shifted - (np.vecdot(shifted, weights) / weights.sum(axis=1).clip(1))[:, None], 0)


def _ratio(above: Floats, below: Floats | Ints) -> Floats:
    return np.divide(above, below, out=np.full(above.shape, np.nan), where=below > 0)


def variances(xt: Floats, counts: Floats | None) -> Floats:
    """The variance of each column."""
    weights = _weights(xt, counts)
    return _ratio(np.vecdot(_centred(xt, weights) ** 2, weights), weights.sum(axis=1) - 1)


def ranges(xt: Floats, _: Floats | None) -> Floats:
    return np.fmax.reduce(xt, axis=1) - np.fmin.reduce(xt, axis=1)


def negentropies(xt: Floats, counts: Floats | None) -> Floats:
    """Jones and Sibson's (1987) approximation, from skewness and kurtosis. It is 0 for a normal shape."""
    weights = _weights(xt, counts)
    x, cases = _centred(xt, weights), weights.sum(axis=1)
    x = _ratio(x, np.sqrt(_ratio(np.vecdot(x * x, weights), cases))[:, None] + 0 * x)
    skewness, kurtosis = (_ratio(np.vecdot(x**power, weights), cases) for power in (3, 4))
    return skewness**2 / 12 + (kurtosis - 3) ** 2 / 48


def associations(xt: Floats, outcome: Floats | Ints, levels: int, counts: Floats | None) -> Associations:
    """`outcome` has no blanks. It is a number if `levels` is 0, and otherwise codes."""
    weights = _weights(xt, counts)
    x, rows = _centred(xt, weights), weights.sum(axis=1).astype(np.int64)
    if levels:
        codes = outcome.astype(np.intp)
        sizes = cluster_sums(weights.T.astype(float), codes, levels)
        means = _ratio(cluster_sums((x * weights).T, codes, levels), sizes)
        df, fitted = np.count_nonzero(sizes, axis=0) - 1, np.where(weights, means.T[:, codes], 0)
    else:
        y = _centred(np.broadcast_to(outcome, xt.shape), weights)
        slopes = _ratio(np.vecdot(x * y, weights), np.vecdot(y * y, weights))
        df, fitted = np.ones(len(x), np.intp), slopes[:, None] * y
    explained, left = np.vecdot(fitted**2, weights), np.vecdot((x - fitted) ** 2, weights)
    r_squared, df_error = _ratio(explained, explained + left), rows - df - 1
    with np.errstate(divide="ignore", invalid="ignore"):
        f = _ratio(explained, df) / _ratio(left, df_error)
    direction = np.nan_to_num(means, nan=-np.inf).argmax(axis=0) if levels else np.sign(slopes) * np.sqrt(r_squared)
    return Associations(rows, r_squared, f, special.fdtrc(df, df_error, f), direction)
