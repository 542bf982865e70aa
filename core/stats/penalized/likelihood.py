"""Penalised logistic and Poisson regression, by Newton steps that are each a penalised quadratic."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce

import numpy as np
from scipy import special

from core.arrays import Floats
from core.stats.penalized.active_set import LEAST_RIDGE, Quadratic
from core.stats.penalized.products import Implied, Whole
from core.stats.penalized.training import Loss
from core.task import Task

MOST_STEPS, _MOST_HALVINGS, LEAST_MEAN = 100, 30, 1e-9
_CELLS_A_BLOCK = 2**16


@dataclass(frozen=True)
class Likelihood:
    link: Callable[[float], float]
    mean: Callable[[Floats], Floats]
    variance: Callable[[Floats], Floats]
    deviance: Loss
    # Given the linear predictors, the part of half the deviance that y has no share in; and its slope, the mean.
    cumulant: Callable[[Floats], tuple[Floats, Floats]]


def _count(linear: Floats) -> Floats:
    return np.exp(np.minimum(linear, 200))


def _chance(linear: Floats) -> Floats:
    """Several times quicker than `expit`, as `log` is than `log1p`."""
    odds = _count(linear)
    return odds / (odds + 1)


def _chance_cumulant(linear: Floats) -> tuple[Floats, Floats]:
    odds = _count(linear)
    total = odds + 1
    odds /= total
    return np.maximum(np.log(total, out=total), linear, out=total), odds


BINOMIAL = Likelihood(
    lambda mean: special.logit(np.clip(mean, LEAST_MEAN, 1 - LEAST_MEAN)),
    _chance,
    lambda mean: mean * (1 - mean),
    lambda y, linear: 2 * (np.log(1 + np.exp(-np.abs(linear))) + np.maximum(linear, 0) - y * linear),
    _chance_cumulant,
)
POISSON = Likelihood(
    lambda mean: np.log(max(mean, LEAST_MEAN)),
    _count,
    lambda mean: mean,
    lambda y, linear: 2 * (special.xlogy(y, y) - y * linear - y + _count(linear)),
    lambda linear: ((mean := _count(linear)), mean.copy()),
)


def curvature_of(likelihood: Likelihood, lines: Floats, mean: Floats) -> tuple[Quadratic, Floats, float]:
    """The weighted cross-products, the weighted means that they are about, and the mean weight."""
    weights = np.maximum(likelihood.variance(mean), LEAST_MEAN)
    centre = np.dot(lines, weights) / weights.sum()
    (width, count), roots = lines.shape, np.sqrt(weights)

    def weighted(span: slice) -> Floats:
        some = lines[:, span] - centre[:, None]
        some *= roots[span]
        return some

    if width >= count:
        return Quadratic(Implied(weighted(slice(None)), count)), centre, float(weights.mean())
    size = max(_CELLS_A_BLOCK // max(width, 1), 4 * width)
    blocks = (weighted(slice(start, start + size)) for start in range(0, count, size))
    sums = reduce(np.add, (np.dot(some, some.T) for some in blocks))
    return Quadratic(Whole(sums / count)), centre, float(weights.mean())


class Newton:
    """Follows the solution from penalty to penalty. The curvature is kept for as long as steps shrink quickly."""

    def __init__(self, likelihood: Likelihood, lines: Floats, y: Floats, intercept: float, slopes: Floats) -> None:
        self._likelihood, self._lines, self._y, self._average = likelihood, lines, y, _mean(y)
        self.intercept, self.slopes, self._linear = intercept, slopes, intercept + slopes @ lines
        self.deviance, self._sizes = _mean(likelihood.deviance(y, self._linear)), _sizes(slopes)
        self._fitted = likelihood.mean(self._linear)
        self.residuals = y - self._fitted
        self._curvature: tuple[Quadratic, Floats, float] | None = None

    def settle(self, l1: float, l2: float, tolerance: float, task: Task) -> None:
        last, likelihood, lines, count = np.inf, self._likelihood, self._lines, len(self._y)
        for _ in range(MOST_STEPS):
            task.check()
            quadratic, centre, weight = self._curvature = self._curvature or curvature_of(
                likelihood, lines, self._fitted
            )
            miss, active = _mean(self.residuals), self.slopes.nonzero()[0]
            pull = lines.dot(self.residuals) / count - centre * miss
            pull += quadratic.products.times(active, self.slopes[active])
            step = quadratic.minimum(pull, l1, max(l2, LEAST_RIDGE * weight), self.slopes, task) - self.slopes
            lift = miss / weight - float(centre.dot(step))
            move, before = step.dot(lines) + lift, self.deviance + 2 * l1 * self._sizes[0] + l2 * self._sizes[1]
            size, most = math.sqrt(move.dot(move) / count), before + 1e-12 * (abs(before) + self._average)
            for halvings in range(_MOST_HALVINGS):
                if halvings:
                    lift, step, move = lift / 2, step / 2, move / 2
                linear, slopes = self._linear + move, self.slopes + step
                deviance, sizes = _mean(likelihood.deviance(self._y, linear)), _sizes(slopes)
                if deviance + 2 * l1 * sizes[0] + l2 * sizes[1] <= most:
                    break
            self.intercept, self.slopes, self._sizes = self.intercept + lift, slopes, sizes
            self._linear, self.deviance, self._fitted = linear, deviance, likelihood.mean(linear)
            self.residuals = self._y - self._fitted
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
