"""Points gathered by curve and X. Their means and counts are all that least squares needs."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from core import words
from core.arrays import Floats, Ints
from core.errors import UserError

_MOST_CELLS = 5_000_000


@dataclass(frozen=True, eq=False)
class Cells:
    """Each array is values of X × curves. X rises, and a short curve is padded with its last X and counts of 0."""

    x: Floats
    mean: Floats
    counts: Floats
    # The sum of squares about the mean.
    within: Floats
    # How precise one point is.
    precision: Floats

    @classmethod
    def of(cls, x: Floats, y: Floats, curve: Ints | None = None, counts: Floats | None = None) -> tuple["Cells", Ints]:
        """With each point's place along X. Every curve from 0 up must have a point."""
        curve = np.zeros(len(x), np.intp) if curve is None else curve
        counts = np.ones(len(x)) if counts is None else counts
        distinct, rank = np.unique(x, return_inverse=True)
        keys, cell = np.unique(curve * len(distinct) + rank, return_inverse=True)
        owner = keys // len(distinct)
        sizes = np.bincount(owner)
        if sizes.max() * len(sizes) > _MOST_CELLS:
            raise UserError(
                f"The number of curves times the values of X in the longest is over {words.whole(_MOST_CELLS)}. "
                "Fit fewer at once, or round X."
            )
        first, steps = np.cumsum(sizes) - sizes, np.arange(sizes.max())[:, None]
        at, real = first + np.minimum(steps, sizes - 1), steps < sizes
        total = np.bincount(cell, counts)
        mean = np.bincount(cell, counts * y) / total
        within = np.bincount(cell, counts * (y - mean[cell]) ** 2)
        cells = cls(
            distinct[keys % len(distinct)][at], mean[at], total[at] * real, within[at] * real, np.ones(at.shape)
        )
        return cells, cell - first[curve]

    @property
    def weights(self) -> Floats:
        return self.counts * self.precision

    @property
    def pure_error(self) -> Floats:
        return (self.within * self.precision).sum(0)

    @property
    def distinct(self) -> Ints:
        return (self.counts > 0).sum(0)

    @property
    def total(self) -> Floats:
        """The sum of squares about each curve's mean."""
        weights = self.weights
        return (weights * (self.mean - (weights * self.mean).sum(0) / weights.sum(0)) ** 2).sum(0) + self.pure_error

    @property
    def least_positive(self) -> Floats:
        least = np.where(self.x > 0, self.x, np.inf).min(0)
        return np.where(np.isfinite(least), least, 1)

    def take(self, curves: Any) -> "Cells":
        return Cells(*(each[:, curves] for each in (self.x, self.mean, self.counts, self.within, self.precision)))

    def thinned(self, most: int) -> "Cells":
        """With neighbours merged. Their precision is folded into their counts, so it serves only to find a fit."""
        if len(self.x) <= most:
            return self
        lines, curves = self.x.shape
        slot = (np.arange(lines)[:, None] * most // np.maximum(self.distinct, most)).clip(max=most - 1)
        cell = (slot * curves + np.arange(curves)).ravel()

        def summed(values: Floats) -> Floats:
            return np.bincount(cell, values.ravel(), most * curves).astype(float).reshape(most, curves)

        weights = summed(self.weights)
        x, mean = (summed(self.weights * each) / weights.clip(1e-300) for each in (self.x, self.mean))
        x = np.where(weights > 0, x, self.x[-1])
        return replace(self, x=x, mean=mean, counts=weights, within=0 * x, precision=np.ones(x.shape))

    def grid(self, count: int) -> Floats:
        """Values of X over each curve's range, close together on both a plain and a log axis."""
        low, high = self.x[0], self.x[-1]
        least = np.where(low > 0, low, self.least_positive / 1000)
        steps = np.linspace(0, 1, count // 2)[:, None]
        even = low + steps * (high - low)
        logs = np.where(low < 0, even, least * (np.maximum(high, least) / least) ** steps)
        return np.sort(np.concatenate([even, logs.clip(low, high)]), 0)
