"""Penalised logistic and Poisson regression, by Newton steps that are each a penalised quadratic."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import special

from core.arrays import Floats
from core.stats.predicting.active_set import minimum
from core.stats.predicting.products import Products, products_of
from core.stats.predicting.training import Loss
from core.task import Task

_MOST_STEPS, _MOST_HALVINGS, _LEAST_MEAN = 100, 30, 1e-9


@dataclass(frozen=True)
class Likelihood:
    link: Callable[[float], float]
    mean: Callable[[Floats], Floats]
    variance: Callable[[Floats], Floats]
    deviance: Loss


def _count(linear: Floats) -> Floats:
    return np.exp(np.minimum(linear, 200))


BINOMIAL = Likelihood(
    lambda mean: special.logit(np.clip(mean, _LEAST_MEAN, 1 - _LEAST_MEAN)),
    special.expit,
    lambda mean: mean * (1 - mean),
    lambda y, linear: 2 * (np.log1p(np.exp(-np.abs(linear))) + np.maximum(linear, 0) - y * linear),
)
POISSON = Likelihood(
    lambda mean: np.log(max(mean, _LEAST_MEAN)),
    _count,
    lambda mean: mean,
    lambda y, linear: 2 * (special.xlogy(y, y) - y * linear - y + _count(linear)),
)


def curvature_of(likelihood: Likelihood, lines: Floats, mean: Floats) -> tuple[Products, Floats, float]:
    """The weighted cross-products, the weighted means that they are about, and the mean weight."""
    weights = np.maximum(likelihood.variance(mean), _LEAST_MEAN)
    centre = np.dot(lines, weights) / weights.sum()
    weighted = lines - centre[:, None]
    weighted *= np.sqrt(weights)
    return products_of(weighted), centre, float(weights.mean())


class Newton:
    """Follows the solution from penalty to penalty. The curvature is kept for as long as steps shrink quickly."""

    def __init__(self, likelihood: Likelihood, lines: Floats, y: Floats, intercept: float, slopes: Floats) -> None:
        self._likelihood, self._lines, self._y = likelihood, lines, y
        self.intercept, self.slopes, self.linear = intercept, slopes, intercept + slopes @ lines
        self.deviance = float(likelihood.deviance(y, self.linear).mean())
        self._curvature: tuple[Products, Floats, float] | None = None

    def settle(self, l1: float, l2: float, tolerance: float, task: Task) -> None:
        def penalty(slopes: Floats) -> float:
            return float(2 * l1 * np.abs(slopes).sum() + l2 * slopes @ slopes)

        last = np.inf
        for _ in range(_MOST_STEPS):
            task.check()
            mean = self._likelihood.mean(self.linear)
            products, centre, weight = self._curvature = self._curvature or curvature_of(
                self._likelihood, self._lines, mean
            )
            residuals, active = self._y - mean, self.slopes.nonzero()[0]
            pull = np.dot(self._lines, residuals) / len(mean) - centre * residuals.mean()
            pull += products.times(active, self.slopes[active])
            step = minimum(products, pull, l1, l2, self.slopes, task) - self.slopes
            lift = residuals.mean() / weight - centre @ step
            move, before = lift + step @ self._lines, self.deviance + penalty(self.slopes)
            for halvings in range(_MOST_HALVINGS):
                share = 0.5**halvings
                deviance = float(self._likelihood.deviance(self._y, self.linear + share * move).mean())
                if deviance + penalty(self.slopes + share * step) <= before + 1e-12 * (abs(before) + self._y.mean()):
                    break
            self.intercept, self.slopes = self.intercept + share * lift, self.slopes + share * step
            self.linear, self.deviance = self.linear + share * move, deviance
            size = float(np.sqrt(move @ move / len(move)))
            if size < tolerance:
                return
            if halvings or size > last / 4:
                self._curvature = None
            last = size
