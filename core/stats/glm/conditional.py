"""The logistic likelihood given the number of cases in each set (Breslow and Day, 1980, chapter 7)."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse, special

from core.arrays import Array, Bools, Floats, Ints

# Past so many nodes, the characteristic function of a set's total is below rounding error.
_MOST_NODES, _MOST_HALVINGS = 21, 60


@dataclass(frozen=True, eq=False)
class ConditionalLikelihood:
    """
    The chance of a set's total is the inverse Fourier transform of its characteristic function. Once each set has the
    intercept that makes that total the expected one, a few nodes give it to rounding error, however large the set.
    """

    # Rows × columns, centred within each set.
    x: Floats
    cases: Bools
    # From 0, with none unused.
    sets: Ints
    # How many times each row counts. Zero in a set that lacks cases or controls.
    counts: Floats

    @cached_property
    def _summing(self) -> sparse.csr_array:
        return sparse.csr_array((self.counts, (self.sets, np.arange(len(self.sets)))))

    @cached_property
    def _totals(self) -> tuple[Floats, Floats]:
        """Of cases, and of all."""
        return self._summing @ (1.0 * self.cases), self._summing.sum(axis=1)

    def _tilted(self, values: Floats) -> Floats:
        """The log-odds, with intercepts found by bisection."""
        linear, (cases, sizes) = self.x @ values, self._totals
        intercepts, reach = special.logit((cases + 1e-9) / (sizes + 2e-9)), np.abs(linear).max()
        for _ in range(_MOST_HALVINGS):
            excess = self._summing @ special.expit(linear + intercepts[self.sets]) - cases
            if not (off := np.abs(excess) > 0.6).any():
                break
            reach /= 2
            intercepts = intercepts - reach * np.sign(excess) * off
        return linear + intercepts[self.sets]

    def _nodes(self, linear: Floats) -> Iterator[tuple[Array, Array]]:
        """At each node: its share of the chance of each set's total, and each row's complex chance of being a case."""
        (cases, sizes), p = self._totals, special.expit(linear)
        enough = np.minimum(np.maximum(cases, sizes - cases) + 1, 8 * np.sqrt(self._summing @ (p * (1 - p))) + 15)
        # An odd number of nodes has none at π, where a factor could be zero. Those past π mirror the others.
        period = enough // 2 * 2 + 1
        yield 1 / period, p
        for k in range(1, min(int(period.max()) // 2 + 1, _MOST_NODES)):
            angle = 2 * np.pi * k * (2 * k < period) / period
            turned = p * np.exp(1j * angle)[self.sets]
            factor = 1 - p + turned
            logs = self._summing @ np.log(np.abs(factor)) + 1j * (self._summing @ np.angle(factor) - angle * cases)
            yield 2 * (2 * k < period) / period * np.exp(logs), turned / factor

    def derivatives(self, values: Floats) -> tuple[float, Floats, Floats]:
        linear, x, summing = self._tilted(values), self.x, self._summing
        chance = sum(share.real for share, _ in self._nodes(linear))
        origin = special.expit(linear)
        spread, moved, information = np.zeros(len(x)), np.zeros(len(x)), np.zeros((len(values),) * 2)
        for share, own in self._nodes(linear):
            weight, gap = share / chance, own - origin
            sums = summing @ (gap[:, None] * x)
            information += ((sums.T * weight) @ sums).real
            spread += (weight[self.sets] * own * (1 - own)).real
            moved += (weight[self.sets] * gap).real
        mean = summing @ (moved[:, None] * x)
        information += (x.T * (self.counts * spread)) @ x - mean.T @ mean
        log_likelihood = self.counts @ special.log_expit(np.where(self.cases, linear, -linear)) - np.log(chance).sum()
        return float(log_likelihood), (self.counts * (self.cases - origin - moved)) @ x, information

    def chances(self, values: Floats) -> Floats:
        """That each row is a case, given how many of its set are."""
        chance, found = np.zeros(len(self._totals[0])), np.zeros(len(self.x))
        for share, own in self._nodes(self._tilted(values)):
            chance, found = chance + share.real, found + (share[self.sets] * own).real
        return np.where(self.counts > 0, found / chance[self.sets], self.cases)

    def residuals(self, values: Floats) -> Floats:
        return self.cases - self.chances(values)

    def scores(self, values: Floats) -> Floats:
        """Of all of a row's cases, about what its set expects of a case."""
        chances = self.chances(values)
        centres = self._summing @ (chances[:, None] * self.x) / np.maximum(self._totals[0], 1)[:, None]
        return (self.x - centres[self.sets]) * (self.counts * (self.cases - chances))[:, None]
