"""The deviance of a block of rows and its derivatives, for several sets of coefficients at once."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import special

from core.arrays import Floats, Ints
from core.stats.glm.families import TINY, Binomial, Distribution, NegativeBinomial, Observed
from core.stats.glm.links import FURTHEST_LOG, Link
from core.stats.linear.blocks import Selection, repeated

# Each model's deviance; the log-likelihood's slope along each linear predictor; and a function from the block's
# columns to the first model's information.
Evaluation = tuple[Floats, Floats, Callable[[Floats], Floats]]


class Likelihood(ABC):
    @property
    def equations(self) -> int:
        return 1

    @property
    def levels_off(self) -> bool:
        """Whether a row that is predicted very wrongly stops pulling, which can pass for a best fit."""
        return False

    @abstractmethod
    def evaluate(self, linear: Floats, rows: Selection) -> Evaluation:
        """`linear` is models × equations × rows, and may be overwritten. An impossible model's deviance is NaN."""

    @abstractmethod
    def firth(self, linear: Floats, rows: Selection, xt: Floats, covariance: Floats) -> tuple[Floats, Floats | None]:
        """What Firth's penalty adds to each equation's score, and to the information."""


def weighted_products(xt: Floats, weights: Floats) -> Floats:
    """XᵀWX."""
    xt = xt * np.sqrt(weights)
    return xt @ xt.T


@dataclass(frozen=True, eq=False)
class Generalized(Likelihood):
    distribution: Distribution
    link: Link
    seen: Observed

    def evaluate(self, linear: Floats, rows: Selection) -> Evaluation:
        if self.seen.offset is not None:
            linear += self.seen.offset[rows]
        if self.levels_off or (linear.min() >= -FURTHEST_LOG and linear.max() <= FURTHEST_LOG):
            return self._within_limits(linear, rows)
        # Past the limit a row's deviance goes on in a straight line. Were it cut off, it would belie its own slope.
        held = self.held(linear)
        beyond = (linear - held)[:, 0]
        deviances, score, products = self._within_limits(held, rows)
        return deviances - 2 * np.sum(score[:, 0] * beyond, axis=1), score, products

    def held(self, linear: Floats) -> Floats:
        """Near enough to zero that a float holds the mean, its slope and its variance."""
        return linear if self.levels_off else np.clip(linear, -FURTHEST_LOG, FURTHEST_LOG)

    def _within_limits(self, linear: Floats, rows: Selection) -> Evaluation:
        y, weights = self.seen.y[rows], self.seen.totals[rows]
        if self._is_logistic:
            return self._logistic(linear, y, weights, self._saturated[rows])
        deviances, residuals, slopes, variances = self.parts(linear, y)
        gradient_term = weights * slopes / variances
        return (
            deviances[:, 0] @ weights,
            gradient_term * residuals,
            lambda xt: weighted_products(xt, (gradient_term * slopes)[0]),
        )

    def firth(self, linear: Floats, rows: Selection, xt: Floats, covariance: Floats) -> tuple[Floats, Floats | None]:
        """It acts as half a further event (and half a non-event) for each unit of a row's leverage."""
        mean = self.link.mean(linear[0] + (0 if self.seen.offset is None else self.seen.offset[rows]))
        variance = self.distribution.variance(mean)
        leverage = self.seen.totals[rows] * variance * np.einsum("ij,ij->j", covariance @ xt, xt).clip(0)
        if self.link.key == "logit":
            return xt @ (leverage * (0.5 - mean)), weighted_products(xt, leverage * variance)
        return xt @ leverage / 2, None

    @property
    def levels_off(self) -> bool:
        return not self._is_logistic and self.link.key != "log"

    @property
    def _is_logistic(self) -> bool:
        return self.link.key == "logit" and isinstance(self.distribution, Binomial)

    def mean(self, linear: Floats) -> Floats:
        """`linear` lacks any offset."""
        return self.link.back(linear if self.seen.offset is None else linear + self.seen.offset)

    def unit(self, deviance: float) -> float:
        """The deviance of a typical row: about 1 for counts, unless they are tiny, or so large that it is rounding."""
        seen = self.seen
        if not self.distribution.discrete:
            return deviance / len(seen.y)
        total = float(seen.totals.sum() if isinstance(self.distribution, Binomial) else seen.totals @ seen.y)
        rounding = 1e-8 * (min(total, 1e8) if isinstance(self.distribution, NegativeBinomial) else total)
        return max(min(total / len(seen.y), 1), rounding)

    def parts(self, linear: Floats, y: Floats) -> tuple[Floats, Floats, Floats, Floats]:
        """For each row, before weighting: its deviance, y less its mean, that mean's slope, and its variance."""
        link, distribution = self.link, self.distribution
        if np.isfinite(link.least):
            linear = np.where(linear > link.least, linear, np.nan)
        mean = link.mean(linear)
        slopes = link.slope(linear, mean)
        if link.complement and isinstance(distribution, Binomial):
            mean, rest = mean + TINY, link.complement(linear) + TINY
            return distribution.deviances(y, mean, rest), y * rest - (1 - y) * mean, slopes, mean * rest
        return distribution.deviances(y, mean), y - mean, slopes, distribution.variance(mean)

    @cached_property
    def _saturated(self) -> Floats:
        y = self.seen.y
        between = (y > 0) & (y < 1)
        entropy = np.zeros(len(y))
        entropy[between] = special.entr(y[between]) + special.entr(1 - y[between])
        return entropy

    @staticmethod
    def _logistic(linear: Floats, y: Floats, weights: Floats, entropy: Floats) -> Evaluation:
        """The commonest model, in a third of the operations."""
        odds = np.exp(linear)
        total = odds + 1
        chance = np.divide(odds, total, out=odds)
        deviances = 2 * (np.log(total)[:, 0] @ weights - linear[:, 0] @ (weights * y) - weights @ entropy)
        score = np.subtract(y, chance, out=linear)
        score *= weights
        return deviances, score, lambda xt: weighted_products(xt, weights * chance[0] / total[0])


def softmax(linear: Floats) -> Floats:
    """From the log-odds of each later level against the first (equations × rows), the chance of every level."""
    return special.softmax(np.vstack([np.zeros(linear.shape[1]), linear]), axis=0)


@dataclass(frozen=True, eq=False)
class Multinomial(Likelihood):
    # Each row's level, from 0, which is the one that the others are compared with.
    y: Ints
    weights: Floats
    levels: int
    # As in `Observed`.
    frequencies: Floats | None = None

    @cached_property
    def totals(self) -> Floats:
        return repeated(self.weights, self.frequencies)

    @property
    def equations(self) -> int:
        return self.levels - 1

    def evaluate(self, linear: Floats, rows: Selection) -> Evaluation:
        weights = self.totals[rows]
        seen = (self.y[rows] == np.arange(1, self.levels)[:, None]) * weights
        top = np.maximum(linear.max(axis=1, keepdims=True), 0)
        chances = np.exp(linear - top)
        total = chances.sum(axis=1, keepdims=True) + np.exp(-top)
        chances /= total
        deviances = 2 * ((np.log(total) + top)[:, 0] @ weights - linear.reshape(len(linear), -1) @ seen.ravel())

        def information(xt: Floats) -> Floats:
            xt = xt * np.sqrt(weights)
            stacked = (chances[0][:, None, :] * xt).reshape(-1, xt.shape[1])
            whole, own = -(stacked @ stacked.T), stacked @ xt.T
            for start in range(0, len(whole), len(xt)):
                part = slice(start, start + len(xt))
                whole[part, part] += own[part]
            return whole

        return deviances, seen - chances * weights, information

    def firth(self, linear: Floats, rows: Selection, xt: Floats, covariance: Floats) -> tuple[Floats, Floats | None]:
        """Half the slope of the information's log determinant."""
        chances, count, width = softmax(linear)[1:], self.equations, len(xt)
        blocks = np.einsum("aiaj->aij", covariance.reshape(count, width, count, width))
        with_mean = (covariance @ (chances[:, None] * xt).reshape(count * width, -1)).reshape(count, width, -1)
        slopes = chances * np.einsum("ain,in->an", blocks @ xt - 2 * with_mean, xt)
        return (slopes - chances * slopes.sum(axis=0)) * self.totals[rows] / 2 @ xt.T, None
