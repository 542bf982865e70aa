"""
The profiled REML or ML criterion (−2 log likelihood) for given Λs, with its gradient.

Once the tiers are absorbed, the tail T is factored as LLᵀ = ΛᵀTΛ + I, with the I only on the crossed effects. The
criterion is a weighted sum of the logs of L's diagonal, whose last entry is the root of the penalised sum of squares.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from core.arrays import Floats
from core.stats.mixed.absorbing import Absorbed, absorb, reverse
from core.stats.mixed.inverses import inverse_cholesky, lower_gram
from core.stats.mixed.products import Products
from core.task import Task


@dataclass(frozen=True, eq=False)
class Factored:
    products: Products
    # Λ for each grouping.
    factors: list[Floats]
    reml: bool
    steps: list[Absorbed]
    # TΛ, and L⁻¹.
    half_scaled: Floats
    inverse: Floats

    @classmethod
    def at(cls, products: Products, factors: list[Floats], reml: bool, task: Task) -> "Factored":
        """Raises LinAlgError where rounding leaves nothing of the residuals."""
        task.check()
        held, tail = [tier.products.copy() for tier in products.tiers], products.tail.copy()
        steps = [absorb(t, held[i], factors[t.place], held[i + 1 :], tail, task) for i, t in enumerate(products.tiers)]
        transposed = [factor.T for factor in factors]
        half_scaled = _scale_columns(products, factors, tail)
        task.check()
        whole = scaled(products, transposed, half_scaled)
        crossed = np.arange(products.fixed.start)
        whole[crossed, crossed] += 1
        return cls(products, factors, reml, steps, half_scaled, inverse_cholesky(whole, task))

    @property
    def df(self) -> int:
        return self.products.rows - self.reml * self.products.rank

    @property
    def variance(self) -> float:
        """σ²."""
        return float(self.inverse[-1, -1] ** -2 / self.df)

    @property
    def fixed_root(self) -> Floats:
        """Times its transpose, the covariance of β."""
        return np.sqrt(self.variance) * self.inverse[self.products.fixed, self.products.fixed].T

    def _weights(self, fixed: float, outcome: float) -> Floats:
        return np.repeat([1.0, fixed, outcome], [self.products.fixed.start, self.products.rank, 1])

    @cached_property
    def criterion(self) -> float:
        logs = -2 * self._weights(self.reml, self.df) @ np.log(np.diag(self.inverse))
        constant = self.df * (1 + np.log(2 * np.pi / self.df))
        return float(sum(step.log_determinant for step in self.steps) + logs + constant)

    def gradient(self, task: Task) -> list[Floats]:
        """By each Λ."""
        return self._backwards(self._weights(self.reml, self.df), task)[0]

    def conditional_covariances(self, task: Task) -> list[Floats]:
        """
        For each grouping, [effect, effect, group] given the data and β, as in lme4. These are the diagonal blocks of
        an inverse, and so the derivative of a log determinant.
        """
        return [self.variance * blocks for blocks in self._backwards(self._weights(0, 0), task)[1]]

    def _backwards(self, weights: Floats, task: Task) -> tuple[list[Floats], list[Floats]]:
        """The derivatives by each Λ, and by each group's products with itself."""
        products, factors = self.products, self.factors
        whole_bar = lower_gram(np.sqrt(weights)[:, None] * self.inverse, task)
        tail_bar = scaled(products, factors, whole_bar)
        task.check()
        _scale_columns(products, [factor.T for factor in factors], tail_bar)
        by_factor, by_block = {}, {}
        for place, span in products.spans.items():
            task.check()
            width, count = products.groupings[place].width, products.groupings[place].count
            by_factor[place] = 2 * self.half_scaled[span].reshape(width, -1) @ whole_bar[span].reshape(width, -1).T
            by_block[place] = np.einsum("igjg->ijg", tail_bar[span, span].reshape(width, count, width, count))
        later_bars: list[Floats] = []
        for step in reversed(self.steps):
            place = step.tier.place
            products_bar, covariance_bar = reverse(step, later_bars, tail_bar, task)
            later_bars.insert(0, products_bar)
            by_factor[place] = 2 * covariance_bar @ factors[place]
            by_block[place] = products_bar[:, : len(products_bar)]
        return [by_factor[i] for i in range(len(factors))], [by_block[i] for i in range(len(factors))]


def scaled(products: Products, factors: list[Floats], zt: Floats) -> Floats:
    """Λᵀ times a copy of a matrix that has a row for each column of the tail."""
    zt = zt.copy()
    for place, span in products.spans.items():
        own = zt[span].reshape(len(factors[place]), -1)
        _mix(factors[place], own)
    return zt


def _scale_columns(products: Products, factors: list[Floats], matrix: Floats) -> Floats:
    """The matrix times Λ, in place."""
    for place, span in products.spans.items():
        _mix(factors[place].T, matrix[:, span].reshape(len(matrix), len(factors[place]), -1))
    return matrix


def _mix(factor: Floats, zt: Floats) -> None:
    if len(factor) == 1:
        zt *= factor[0, 0]
    else:
        zt[:] = factor @ zt
