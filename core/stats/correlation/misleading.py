"""Finds, among all pairs of columns at once, those whose correlation rests on one row or misses a curve."""

from collections.abc import Sequence

import numpy as np
from scipy import special

from core.arrays import Bools, Floats, Ints
from core.stats.correlation.pearson import PairwiseMoments
from core.task import Task

# The chance that sound data has any pair named, for each of the two checks.
_FALSE_ALARM = 0.01
_LEAST_CHANGE, _LEAST_CURVE = 0.1, 0.05
FEWEST_ROWS = 6
# In more rows than this, only a column's lowest or highest can have much sway.
_MOST_ROWS_TRIED = 50
# In SDs from the middle. A curve that turns further out than this hardly turns back.
_TURNS_WITHIN = 1.2


def deciding_rows(columns: Sequence[Floats], moments: PairwiseMoments, by_rank: bool, task: Task) -> Ints:
    """
    For each pair, a row that stands apart from the others and moves r noticeably, or else −1.
    Ranks blunt such a row, so for them it counts only if the rest do not vary.
    """
    width, length, r = len(columns), len(columns[0]), moments.r
    if length <= _MOST_ROWS_TRIED:
        tried = np.tile(np.arange(length), (width, 1))
    else:
        tried = np.array([_ends(column) for column in columns])
    values = np.stack([column[tried] for column in columns], axis=-1)
    found, changes = np.full((width, width), -1), np.zeros((width, width))
    for i in task.each(range(width)):
        n, xx, yy = moments.n[i], moments.squares[i], moments.squares[:, i]
        with np.errstate(all="ignore"):
            scale = np.sqrt(n / (n - 1))
            x = (values[i, :, i, None] - moments.means[i]) * scale / np.sqrt(xx)
            y = (values[i] - moments.means[:, i]) * scale / np.sqrt(yy)
            x_left, y_left, product = 1 - x * x, 1 - y * y, r[i] - x * y
            alone = np.minimum(x_left, y_left) < 1e-12
            change = np.where(alone, 2, 0 if by_rank else np.abs(product / np.sqrt(x_left * y_left) - r[i]))
            # Wilks's outlier test: the share of the determinant that is left without the row.
            left = np.maximum(x_left * y_left - product**2, 0) / (1 - r[i] ** 2)
            apart = alone | (left ** ((n - 3) / 2) * n * width * (width - 1) / 2 < _FALSE_ALARM)
        change = np.where(apart & (change > _LEAST_CHANGE) & (n >= FEWEST_ROWS) & np.isfinite(r[i] + x + y), change, 0)
        changes[i] = change.max(axis=0)
        found[i] = np.where(changes[i] > 0, tried[i, change.argmax(axis=0)], -1)
    return np.where(changes >= changes.T, found, found.T)


def _ends(column: Floats) -> tuple[int, int]:
    low, high = int(column.argmin()), int(column.argmax())
    if np.isfinite(column[low] + column[high]):
        return low, high
    known = np.isfinite(column)
    return int(np.where(known, column, np.inf).argmin()), int(np.where(known, column, -np.inf).argmax())


def curves(values: Floats, moments: PairwiseMoments) -> tuple[Floats, Bools]:
    """
    `values` has a line for each column, and `moments` are theirs. Entry [i, j] is the share of j's variance that the
    square of i adds to a straight line, or zero if that is small or could be chance; and whether that curve turns back.
    """
    known = np.isfinite(values)
    n, centres = moments.n, np.diag(moments.means)[:, None]
    with np.errstate(all="ignore"):
        z = np.where(known, values - centres, 0)
        scales = np.maximum(z.max(axis=1, keepdims=True), -z.min(axis=1, keepdims=True))
        scales[scales == 0] = 1
        z /= scales
        square, shared = z * z, (known[:1] if known.all() else known).T.astype(float)
        m1, xx = (moments.means - centres) / scales, moments.squares / n / scales**2
        m2, m3, m4 = xx + m1 * m1, (square * z) @ shared / n, (square * square) @ shared / n
        xq, qq = m3 - m1 * m2, m4 - m2 * m2
        xy, qy, yy = moments.products / n / scales / scales.T, square @ z.T / n - m2 * m1.T, xx.T
        # The square, and its product with y, less what the straight line accounts for.
        new, gain = qq - xq * xq / xx, qy - xq * xy / xx
        share = np.where((new > 1e-9 * m4) & (n >= FEWEST_ROWS), gain * gain / new / yy, 0)
        large = share > _LEAST_CURVE
        unexplained = np.maximum(1 - share / (1 - xy * xy / xx / yy), 0)
        p = np.ones(share.shape)
        p[large] = special.betainc((n[large] - 3) / 2, 0.5, unexplained[large])
        bend = gain / new
        turning_point = (bend * xq - xy) / xx / (2 * bend)
        turns = np.abs(turning_point - m1) < _TURNS_WITHIN * np.sqrt(xx)
    return np.where(p * len(z) * (len(z) - 1) < _FALSE_ALARM, share, 0), turns
