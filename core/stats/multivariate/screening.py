"""One number for each of many columns, given as `xt`, in which NaN is a blank. Each uses the rows that it has."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from core.arrays import Bools, Floats, Ints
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


def _centred(xt: Floats, known: Bools) -> Floats:
    """With 0 for a blank. A constant column is exactly 0."""
    shifted = np.where(known, xt - np.take_along_axis(xt, known.argmax(axis=1)[:, None], 1), 0)
    return np.where(known, shifted - (shifted.sum(axis=1) / known.sum(axis=1).clip(1))[:, None], 0)


def _ratio(above: Floats, below: Floats | Ints) -> Floats:
    return np.divide(above, below, out=np.full(above.shape, np.nan), where=below > 0)


def variances(xt: Floats) -> Floats:
    """The variance of each column."""
    known = np.isfinite(xt)
    return _ratio(np.sum(_centred(xt, known) ** 2, axis=1), known.sum(axis=1) - 1)


def associations(xt: Floats, outcome: Floats | Ints, levels: int) -> Associations:
    """`outcome` has no blanks. It is a number if `levels` is 0, and otherwise codes."""
    known = np.isfinite(xt)
    x, rows = _centred(xt, known), known.sum(axis=1)
    if levels:
        codes = outcome.astype(np.intp)
        sizes = cluster_sums(known.T.astype(float), codes, levels)
        means = _ratio(cluster_sums(x.T, codes, levels), sizes)
        df, fitted = np.count_nonzero(sizes, axis=0) - 1, np.where(known, means.T[:, codes], 0)
    else:
        y = _centred(np.broadcast_to(outcome, xt.shape), known)
        slopes = _ratio(np.sum(x * y, axis=1), np.sum(y * y, axis=1))
        df, fitted = np.ones(len(x), np.intp), slopes[:, None] * y
    explained, left = np.sum(fitted**2, axis=1), np.sum((x - fitted) ** 2, axis=1)
    r_squared, df_error = _ratio(explained, explained + left), rows - df - 1
    with np.errstate(divide="ignore", invalid="ignore"):
        f = _ratio(explained, df) / _ratio(left, df_error)
    direction = np.nan_to_num(means, nan=-np.inf).argmax(axis=0) if levels else np.sign(slopes) * np.sqrt(r_squared)
    return Associations(rows, r_squared, f, special.fdtrc(df, df_error, f), direction)
