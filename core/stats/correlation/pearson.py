"""Correlations of many columns, each pair on the rows where both are known. Results are square matrices."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import special

from core.arrays import Array, Floats, Ints
from core.task import Task

_CELLS_A_BLOCK, _FEWEST_ROWS_A_BLOCK = 2**17, 2000
# Centring that leaves less than this share of a sum of squares has lost too many digits.
_CANCELLED = 1e-6


@dataclass(frozen=True, eq=False)
class PairwiseMoments:
    """Entry [i, j] is of column i, on the rows that it shares with column j."""

    n: Floats
    means: Floats
    # Sums of squares and of products, about those means.
    squares: Floats
    products: Floats

    @property
    def r(self) -> Floats:
        spreads = np.sqrt(np.where(self.squares > 0, self.squares, np.nan))
        return np.clip(self.products / spreads / spreads.T, -1, 1)

    @property
    def covariance(self) -> Floats:
        return self.products / np.where(self.n > 1, self.n - 1, np.nan)


def _typical(column: Array) -> float:
    """One of its own values, so that a constant column less this is exactly zero."""
    for some in (column[:: max(1, len(column) // 100)], column):
        if len(known := np.sort(some[np.isfinite(some)])):
            return float(known[len(known) // 2])
    return 0


def pairwise_moments(columns: Sequence[Array], task: Task, counts: Floats | None = None) -> PairwiseMoments:
    """From columns in which NaN is a blank."""
    width, length = len(columns), len(columns[0])
    shift = np.array([_typical(column) for column in columns])
    n, sums, raw, products = np.zeros((4, width, width))
    size = max(_CELLS_A_BLOCK // width, _FEWEST_ROWS_A_BLOCK)
    for start in task.each(range(0, length, size)):
        block = np.array([column[start : start + size] for column in columns], float)
        block -= shift[:, None]
        known = np.isfinite(block)
        if known.all() and counts is None:
            crossed = block @ block.T
            n += block.shape[1]
            sums += block.sum(axis=1, keepdims=True)
            raw += np.diag(crossed)[:, None]
        else:
            block, mask = np.where(known, block, 0), known.astype(float)
            counted = block if counts is None else block * counts[start : start + size]
            crossed = counted @ block.T
            n += (mask if counts is None else mask * counts[start : start + size]) @ mask.T
            sums += counted @ mask.T
            raw += (counted * block) @ mask.T
        products += crossed
    offsets = sums / np.maximum(n, 1)
    found = PairwiseMoments(n, offsets + shift[:, None], raw - offsets * sums, products - offsets * sums.T)
    # A pair's shared rows can lie far from a column's other rows.
    for i, j in np.argwhere((found.squares < _CANCELLED * raw) & (n > 1)):
        task.check()
        both = np.isfinite(columns[i]) & np.isfinite(columns[j])
        x, y = (_centred(columns[k][both], None if counts is None else counts[both]) for k in (i, j))
        found.squares[i, j], found.products[i, j], found.products[j, i] = x @ x, x @ y, x @ y
    found.squares[n < 2] = 0
    return found


def _centred(values: Floats, counts: Floats | None) -> Floats:
    values = values - values[0]
    return (values - np.average(values, weights=counts)) * (1 if counts is None else np.sqrt(counts))


def p_by_t(r: Floats, n: Floats | Ints) -> Floats:
    """Pearson's exact test, and R's approximate one for Spearman."""
    df = np.where(n > 2, n - 2, np.nan)
    with np.errstate(divide="ignore"):
        return 2 * special.stdtr(df, -np.abs(r) * np.sqrt(df / ((1 - r) * (1 + r))))


def interval(r: Floats, n: Floats, method: str, confidence: float) -> tuple[Floats, Floats]:
    """On Fisher's z scale, with Bonett and Wright's variance for Spearman and Fieller's for Kendall."""
    spread, lost = {"pearson": (1.0, 3), "spearman": (1 + r * r / 2, 3), "kendall": (0.437, 4)}[method]
    reach = special.ndtri((1 + confidence) / 2) * np.sqrt(spread / np.where(n > lost, n - lost, np.nan))
    with np.errstate(divide="ignore"):
        z = np.arctanh(r)
    return np.tanh(z - reach), np.tanh(z + reach)
