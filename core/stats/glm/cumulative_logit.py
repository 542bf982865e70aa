"""The proportional odds model (McCullagh, 1980): logit P(y ≤ k) = θₖ − xβ. Parameters are θ, and then β."""

from dataclasses import dataclass
from functools import cached_property, reduce
from itertools import pairwise

import numpy as np
from scipy import special

from core.arrays import Floats, Ints

_CELLS_A_BLOCK = 2**18


@dataclass(frozen=True, eq=False)
class CumulativeLogit:
    # Rows × columns, a constant first. With `weights`, sorted by level.
    x: Floats
    weights: Floats
    # Where each level's rows start, and then where the last one's end.
    bounds: Ints
    # The place of each of these rows among those given.
    order: Ints

    @classmethod
    def of(cls, x: Floats, y: Ints, weights: Floats) -> "CumulativeLogit":
        """`x` has no constant. `y` counts from 0, and has every level."""
        order = np.argsort(y, kind="stable")
        bounds = np.append(0, np.cumsum(np.bincount(y)))
        return cls(np.column_stack([np.ones(len(y)), x[order]]), weights[order], bounds, order)

    @property
    def thresholds(self) -> int:
        return len(self.bounds) - 2

    @cached_property
    def null(self) -> Floats:
        totals = np.add.reduceat(self.weights, self.bounds[:-1])
        return np.append(special.logit(np.cumsum(totals)[:-1] / totals.sum()), np.zeros(self.x.shape[1] - 1))

    @cached_property
    def parallel(self) -> Floats:
        """Takes the parameters to those of `free_derivatives`."""
        count, slopes = self.thresholds, np.eye(self.x.shape[1])
        return np.hstack([np.kron(np.eye(count), slopes[:, :1]), -np.tile(slopes[:, 1:], (count, 1))])

    @cached_property
    def _levels(self) -> list[tuple[Floats, Floats, Floats]]:
        """The rows, the weights and the weighted cross-products of each."""
        parts = [(self.x[start:end], self.weights[start:end]) for start, end in pairwise(self.bounds)]
        return [(x, weights, x.T @ (x * weights[:, None])) for x, weights in parts]

    def _tails(self, values: Floats, level: int) -> tuple[Floats, Floats, float]:
        """For a level's rows, the chances of a higher and of a lower one; and the gap between its thresholds."""
        low, high = np.r_[-np.inf, values[: self.thresholds], np.inf][level : level + 2]
        linear = self._levels[level][0] @ np.append(0, values[self.thresholds :])
        return linear - high, low - linear, high - low

    def free_derivatives(self, values: Floats) -> tuple[float, Floats, Floats]:
        """With respect to a separate intercept and slopes at each threshold."""
        size, width = self.thresholds + 2, self.x.shape[1]
        total, score, information = 0.0, np.zeros((size, width)), np.zeros((size, width, size, width))
        for level, (x, weights, products) in enumerate(self._levels):
            above, below, gap = self._tails(values, level)
            # A level's chance is (1 − higher)(1 − lower)(1 − exp(−gap)), which loses no digits in the tails.
            total += products[0, 0] * np.log(-np.expm1(-gap))
            gradient_term = 1 / np.expm1(gap)
            for place, sign, logit in ((level + 1, 1, above), (level, -1, below)):
                if 0 < place < size - 1:
                    small = np.exp(-np.abs(logit))
                    chance = np.where(logit > 0, 1, small) / (1 + small)
                    total -= weights @ (np.maximum(logit, 0) + np.log1p(small))
                    score[place] += sign * ((weights * chance) @ x + gradient_term * products[0])
                    scaled = x * (np.sqrt(weights * small) / (1 + small))[:, None]
                    information[place, :, place] += scaled.T @ scaled + gradient_term * (1 + gradient_term) * products
            information[level, :, level + 1] = information[level + 1, :, level] = (
                -gradient_term * (1 + gradient_term) * products
            )
        return total, score[1:-1].ravel(), information[1:-1, :, 1:-1].reshape(score[1:-1].size, -1)

    def free_expected_information(self, values: Floats) -> Floats:
        """Unlike the observed one, it keeps a score test near its nominal level in a few dozen rows."""
        size = max(_CELLS_A_BLOCK // self.thresholds, 4 * self.x.shape[1])
        each = (self._expected(values, slice(start, start + size)) for start in range(0, len(self.x), size))
        return reduce(np.add, each)

    def _expected(self, values: Floats, rows: slice) -> Floats:
        count, x, weights = self.thresholds, self.x[rows], self.weights[rows]
        logits = values[:count, None] - x[:, 1:] @ values[count:]
        below, above = np.pad(special.expit(logits), ((0, 1), (0, 0)), constant_values=1), special.expit(-logits)
        slopes, gaps = below[:-1] * above, -np.expm1(-np.diff(values[:count], prepend=-np.inf, append=np.inf))
        chances = np.maximum(below * np.pad(above, ((1, 0), (0, 0)), constant_values=1) * gaps[:, None], 1e-300)
        found = np.zeros((count, x.shape[1]) * 2)
        for k in range(count):
            found[k, :, k] = x.T * (weights * slopes[k] ** 2 * (1 / chances[k] + 1 / chances[k + 1])) @ x
            if k:
                found[k, :, k - 1] = found[k - 1, :, k] = x.T * (-weights * slopes[k] * slopes[k - 1] / chances[k]) @ x
        return found.reshape(count * x.shape[1], -1)

    def derivatives(self, values: Floats) -> tuple[float, Floats, Floats]:
        total, score, information = self.free_derivatives(values)
        return total, score @ self.parallel, self.parallel.T @ information @ self.parallel

    def residuals(self, values: Floats) -> Floats:
        """The chance of a lower level than the row's, less that of a higher (Li and Shepherd, 2012)."""
        found, tails = np.empty(len(self.x)), [self._tails(values, level) for level in range(self.thresholds + 1)]
        found[self.order] = np.concatenate([special.expit(below) - special.expit(above) for above, below, _ in tails])
        return found

    def scores(self, values: Floats) -> Floats:
        """Rows × parameters, weighted."""
        count = self.thresholds
        found = np.zeros((len(self.x), len(values)))
        for level, (x, weights, _) in enumerate(self._levels):
            above, below, gap = self._tails(values, level)
            upper, lower = (weights * (special.expit(logit) + 1 / np.expm1(gap)) for logit in (above, below))
            rows = self.order[self.bounds[level] : self.bounds[level + 1]]
            found[rows, count:] = x[:, 1:] * (lower - upper)[:, None]
            if level < count:
                found[rows, level] = upper
            if level:
                found[rows, level - 1] = -lower
        return found
