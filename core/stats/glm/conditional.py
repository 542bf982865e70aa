"""The logistic likelihood given the number of cases in each set (Breslow and Day, 1980, chapter 7)."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse, special

from core.arrays import Array, Bools, Floats, Ints

# Past so many nodes, the characteristic function of a set's total is below rounding error.
_MOST_NODES, _NEGLIGIBLE, _MOST_HALVINGS = 21, 1e-16, 60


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

    def _nodes(self, p: Floats) -> tuple[Floats, Iterator[tuple[Array, Array]]]:
        """
        The chance of each set's total. Also at each node, its share of that, and how far each row's complex chance of
        being a case is from `p`. That is zero at the first node, which is left out.
        """
        (cases, sizes), variance, shares = self._totals, p * (1 - p), []
        enough = np.minimum(np.maximum(cases, sizes - cases) + 1, 8 * np.sqrt(self._summing @ variance) + 15)
        # An odd number of nodes has none at π, where a factor could be zero. Those past π mirror the others.
        period = enough // 2 * 2 + 1

        def turn(k: int) -> tuple[Floats, Floats, Floats]:
            """The angle of each set's node, and for each row the parts of exp(i × angle) − 1."""
            angle = 2 * np.pi * k * (2 * k < period) / period
            return angle, (-2 * np.sin(angle / 2) ** 2)[self.sets], np.sin(angle)[self.sets]

        def gaps(k: int) -> Array:
            _, real, imaginary = turn(k)
            scale = variance / (1 + 2 * variance * real)
            return scale * real * (1 - 2 * p) + 1j * (scale * imaginary)

        for k in range(1, min(int(period.max()) // 2 + 1, _MOST_NODES)):
            angle, real, imaginary = turn(k)
            size = (2 * k < period) * np.exp(self._summing @ np.log1p(2 * variance * real) / 2)
            if size.max() < _NEGLIGIBLE:
                break
            phase = self._summing @ np.arctan2(p * imaginary, 1 + p * real) - angle * cases
            shares.append(2 / period * size * np.exp(1j * phase))
        chance = sum((share.real for share in shares), 1 / period)
        return chance, ((share / chance, gaps(k)) for k, share in enumerate(shares, 1))

    def derivatives(self, values: Floats) -> tuple[float, Floats, Floats]:
        linear, x, summing = self._tilted(values), self.x, self._summing
        chance, nodes = self._nodes(origin := special.expit(linear))
        squares, moved, information = np.zeros(len(x)), np.zeros(len(x)), np.zeros((len(values),) * 2)
        for weight, gap in nodes:
            sums = (summing @ np.multiply(gap[:, None], x, order="C").view(float)).view(complex)
            information += ((sums.T * weight) @ sums).real
            moved += (weighted := weight[self.sets] * gap).real
            squares += (weighted * gap).real
        mean, spread = summing @ (moved[:, None] * x), origin * (1 - origin) + (1 - 2 * origin) * moved - squares
        information += (x.T * (self.counts * spread)) @ x - mean.T @ mean
        log_likelihood = self.counts @ special.log_expit(np.where(self.cases, linear, -linear)) - np.log(chance).sum()
        return float(log_likelihood), (self.counts * (self.cases - origin - moved)) @ x, information

    def chances(self, values: Floats) -> Floats:
        """That each row is a case, given how many of its set are."""
        nodes = self._nodes(origin := special.expit(self._tilted(values)))[1]
        found = sum(((weight[self.sets] * gap).real for weight, gap in nodes), origin)
        return np.where(self.counts > 0, found, self.cases)

    def residuals(self, values: Floats) -> Floats:
        return self.cases - self.chances(values)

    def scores(self, values: Floats) -> Floats:
        """Of all of a row's cases, about what its set expects of a case."""
        chances = self.chances(values)
        centres = self._summing @ (chances[:, None] * self.x) / np.maximum(self._totals[0], 1)[:, None]
        return (self.x - centres[self.sets]) * (self.counts * (self.cases - chances))[:, None]
