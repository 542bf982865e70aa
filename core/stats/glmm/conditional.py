"""Each row's log-likelihood given its linear predictor η, under the logit or the log link."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import special

from core.arrays import Floats

_FURTHEST, _MOST_SUMMED = 300, 10_000
ALL = slice(None)


@dataclass(frozen=True, eq=False)
class Conditional(ABC):
    """All is for a weight of one. `alpha` is a negative binomial's 1 / shape, which the others ignore."""

    y: Floats
    weights: Floats

    @abstractmethod
    def kernel(self, eta: Floats, alpha: float, rows: slice = ALL) -> tuple[Floats, Floats]:
        """The part of the log-likelihood that depends on η, and its score. `eta` may have a line for each node."""

    @abstractmethod
    def derivatives(self, eta: Floats, alpha: float) -> tuple[Floats, Floats]:
        """The score and the observed information."""

    @abstractmethod
    def bend(self, eta: Floats, score: Floats, alpha: float) -> Floats | float:
        """The slope of the log of the information."""


def _exp(eta: Floats) -> Floats:
    held = np.minimum(eta, _FURTHEST)
    return np.exp(held, out=held)


class Logistic(Conditional):
    def kernel(self, eta: Floats, alpha: float, rows: slice = ALL) -> tuple[Floats, Floats]:
        total = _exp(eta)
        total += 1
        score = 1 / total
        score += self.y[rows] - 1
        return self.y[rows] * eta - np.maximum(np.log(total, out=total), eta, out=total), score

    def derivatives(self, eta: Floats, alpha: float) -> tuple[Floats, Floats]:
        mean = _exp(eta)
        rest = 1 / (mean + 1)
        mean *= rest
        rest *= mean
        return self.y - mean, rest

    def bend(self, eta: Floats, score: Floats, alpha: float) -> Floats:
        return 1 - 2 * (self.y - score)


class LogLinear(Conditional):
    def kernel(self, eta: Floats, alpha: float, rows: slice = ALL) -> tuple[Floats, Floats]:
        mean = _exp(eta)
        return self.y[rows] * eta - mean, self.y[rows] - mean

    def derivatives(self, eta: Floats, alpha: float) -> tuple[Floats, Floats]:
        return self.y - (mean := _exp(eta)), mean

    def bend(self, eta: Floats, score: Floats, alpha: float) -> float:
        return 1.0


class Overdispersed(Conditional):
    """The negative binomial, written so that it tends smoothly to the Poisson."""

    def kernel(self, eta: Floats, alpha: float, rows: slice = ALL) -> tuple[Floats, Floats]:
        mean, y = _exp(eta), self.y[rows]
        return y * eta - (y + 1 / alpha) * np.log1p(alpha * mean), (y - mean) / (1 + alpha * mean)

    def derivatives(self, eta: Floats, alpha: float) -> tuple[Floats, Floats]:
        rest = 1 / (1 + alpha * (mean := _exp(eta)))
        return (self.y - mean) * rest, mean * rest * rest * (1 + alpha * self.y)

    def bend(self, eta: Floats, score: Floats, alpha: float) -> Floats:
        return 2 / (1 + alpha * _exp(eta)) - 1

    def kernel_by_alpha(self, eta: Floats, alpha: float, rows: slice = ALL) -> Floats:
        mean = _exp(eta)
        return np.log1p(alpha * mean) / alpha**2 - (self.y[rows] + 1 / alpha) * mean / (1 + alpha * mean)

    def logs_by_alpha(self, eta: Floats, alpha: float) -> tuple[Floats, Floats]:
        """The slopes in `alpha` of the logs of the score and of the information."""
        share = (mean := _exp(eta)) / (1 + alpha * mean)
        return -share, self.y / (1 + alpha * self.y) - 2 * share

    @cached_property
    def _above(self) -> Floats:
        """The weight of the rows whose count is above 0, 1, 2…"""
        return np.cumsum(
            np.bincount(np.minimum(self.y, _MOST_SUMMED).round().astype(int), self.weights)[:0:-1], dtype=float
        )[::-1]

    def rising(self, alpha: float) -> tuple[float, float]:
        """The rest of the log-likelihood that depends on `alpha`, Σ log(1 + jα) over j < y; and its slope."""
        j, large, shape = np.arange(len(self._above)), self.y > _MOST_SUMMED, 1 / alpha
        beyond, weights, start = self.y[large] - _MOST_SUMMED, self.weights[large], _MOST_SUMMED + shape
        logs = special.gammaln(start + beyond) - special.gammaln(start) + beyond * np.log(alpha)
        slopes = shape * (beyond - shape * (special.digamma(start + beyond) - special.digamma(start)))
        return self._above @ np.log1p(j * alpha) + weights @ logs, self._above @ (
            j / (1 + j * alpha)
        ) + weights @ slopes
