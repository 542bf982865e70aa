"""Penalised logistic and Poisson regression, by proximal Newton steps (Friedman, Hastie and Tibshirani, 2010)."""

import math
from functools import reduce

import numpy as np

from core.arrays import Floats
from core.stats.glm.families import LEAST_MEAN, Canonical
from core.stats.penalized.active_set import LEAST_RIDGE, Quadratic
from core.stats.penalized.products import ExplicitGram, ImplicitGram
from core.task import Task

MOST_STEPS, _MOST_HALVINGS = 100, 30
_CELLS_A_BLOCK = 2**16


def curvature_of(
    family: Canonical, xt: Floats, mean: Floats, prior: Floats | float = 1
) -> tuple[Quadratic, Floats, float]:
    """The weighted cross-products, the weighted means that they are about, and the mean weight."""
    weights = prior * np.maximum(family.variance(mean), LEAST_MEAN)
    centre = np.dot(xt, weights) / weights.sum()
    (width, count), roots = xt.shape, np.sqrt(weights)

    def weighted(span: slice) -> Floats:
        some = xt[:, span] - centre[:, None]
        some *= roots[span]
        return some

    if width >= count:
        return Quadratic(ImplicitGram(weighted(slice(None)), count)), centre, float(weights.mean())
    size = max(_CELLS_A_BLOCK // max(width, 1), 4 * width)
    blocks = (weighted(slice(start, start + size)) for start in range(0, count, size))
    sums = reduce(np.add, (np.dot(some, some.T) for some in blocks))
    return Quadratic(ExplicitGram(sums / count)), centre, float(weights.mean())


class Newton:
    """Follows the solution from penalty to penalty. The curvature is kept for as long as steps shrink quickly."""

    def __init__(
        self, family: Canonical, xt: Floats, y: Floats, prior: Floats | float, intercept: float, slopes: Floats
    ) -> None:
        """The `prior` weights of the rows average 1."""
        self._prior = prior
        self._likelihood, self._lines, self._y, self._average = family, xt, y, _mean(y)
        self.intercept, self.slopes, self._linear = intercept, slopes, intercept + slopes @ xt
        self.deviance, self._sizes = _mean(prior * family.deviance(y, self._linear)), _sizes(slopes)
        self._fitted = family.mean(self._linear)
        self.residuals = prior * (y - self._fitted)
        self._curvature: tuple[Quadratic, Floats, float] | None = None

    def settle(self, l1: float, l2: float, tolerance: float, task: Task) -> None:
        last, family, xt, count = np.inf, self._likelihood, self._lines, len(self._y)
        for _ in range(MOST_STEPS):
            task.check()
            self._curvature = self._curvature or curvature_of(family, xt, self._fitted, self._prior)
            quadratic, centre, weight = self._curvature
            residual, active = _mean(self.residuals), self.slopes.nonzero()[0]
            score = xt.dot(self.residuals) / count - centre * residual
            score += quadratic.products.times(active, self.slopes[active])
            step = quadratic.minimum(score, l1, max(l2, LEAST_RIDGE * weight), self.slopes, task) - self.slopes
            lift = residual / weight - float(centre.dot(step))
            move, before = step.dot(xt) + lift, self.deviance + 2 * l1 * self._sizes[0] + l2 * self._sizes[1]
            size, most = math.sqrt(move.dot(move) / count), before + 1e-12 * (abs(before) + self._average)
            for halvings in range(_MOST_HALVINGS):
                if halvings:
                    lift, step, move = lift / 2, step / 2, move / 2
                linear, slopes = self._linear + move, self.slopes + step
                deviance, sizes = _mean(self._prior * family.deviance(self._y, linear)), _sizes(slopes)
                if deviance + 2 * l1 * sizes[0] + l2 * sizes[1] <= most:
                    break
            self.intercept, self.slopes, self._sizes = self.intercept + lift, slopes, sizes
            self._linear, self.deviance, self._fitted = linear, deviance, family.mean(linear)
            self.residuals = self._prior * (self._y - self._fitted)
            if size < tolerance:
                return
            if halvings or size > last / 4:
                self._curvature = None
            last = size


def _mean(values: Floats) -> float:
    """On a classroom's rows, most of the time of NumPy's own is overhead."""
    return float(np.add.reduce(values)) / len(values)


def _sizes(slopes: Floats) -> tuple[float, float]:
    """What the lasso and ridge penalise."""
    return float(np.add.reduce(np.abs(slopes))), float(slopes.dot(slopes))
