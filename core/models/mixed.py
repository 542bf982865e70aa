"""Fitting a mixed model, and reading it in the columns' own units."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import special

from core import words
from core.arrays import Bools, Floats, Ints
from core.design.design import Design, Frame, usable_outcome
from core.design.variable import Variable
from core.errors import UserError
from core.models.base import DENSITY, Likelihood
from core.models.grouped import GroupedFit, refuse_crossing
from core.models.groupings import RandomFactor
from core.models.scale import Scale
from core.stats.estimates import Coefficients, Estimates
from core.stats.linear.blocks import repeated
from core.stats.linear.least_squares import LeastSquares
from core.stats.mixed.columns import criterion_offset, orthonormal_columns
from core.stats.mixed.dfbeta import GroupInfluence
from core.stats.mixed.products import arranged
from core.stats.mixed.satterthwaite import Satterthwaite
from core.stats.mixed.solution import Solution
from core.task import Task

MOST_EFFECTS_A_GROUP = 12
_MOST_CELLS = 5e8
# Of the least-squares variance. Below this, rounding error in the cross-products shows in the answer.
_LEAST_RESIDUAL_SHARE = 1e-11


@dataclass(frozen=True, eq=False)
class MixedCoefficients(Coefficients):
    """Each combination has its own degrees of freedom."""

    satterthwaite: Satterthwaite

    def combine(self, rows: Floats, ignoring: Bools | None = None) -> Estimates:
        return replace(super().combine(rows, ignoring), df=self.satterthwaite.df(self.shifted(rows) @ self.root))

    @cached_property
    def each(self) -> Estimates:
        return replace(super().each, df=self.combine(np.eye(len(self.values))).df)


@dataclass(frozen=True, eq=False)
class FixedPart:
    """The least-squares fit that a mixed model starts from."""

    design: Design
    outcome: Variable
    weights: Variable | None
    ordinary: LeastSquares
    columns: Floats

    @classmethod
    def of(cls, design: Design, outcome_name: str, weights_name: str | None, task: Task) -> "FixedPart":
        outcome, weights = usable_outcome(design, design.data[outcome_name], weights_name)
        design.check()
        if design.width * len(design.rows) > _MOST_CELLS:
            raise UserError(f"This model has too many coefficients for so many rows. {design.way_to_shrink()}")
        ordinary = LeastSquares.solve(design.matrix, outcome.values, None, task.part(0, 0.6))
        if ordinary.df < 1:
            raise UserError(
                f"There are too few rows for {words.whole(design.width)} coefficients. {design.way_to_shrink()}"
            )
        if not ordinary.rss:
            raise _no_scatter(outcome)
        return cls(design, outcome, weights, ordinary, orthonormal_columns(ordinary, outcome.values, task.part(0.6, 1)))

    def with_design(self, design: Design, task: Task) -> "FixedPart":
        return FixedPart.of(design, self.outcome.name, self.weights.name if self.weights else None, task)

    @cached_property
    def relative_weights(self) -> Floats | None:
        return self.weights.values / self.weights.typical if self.weights else None

    @cached_property
    def total_weights(self) -> Floats | None:
        """Of all of a row's cases together."""
        own, frequencies = self.relative_weights, self.design.frequencies
        return frequencies if own is None else repeated(own, frequencies)


@dataclass(frozen=True, eq=False)
class MixedFit(GroupedFit):
    fixed: FixedPart
    solution: Solution

    def refit(self, design: Design, task: Task) -> "MixedFit":
        fixed = self.fixed.with_design(design, task.part(0, 0.3))
        return fit_mixed(
            fixed, [RandomFactor.of(each.term, design) for each in self.random], self.reml, task.part(0.3, 1)
        )

    @property
    def weight_columns(self) -> tuple[str, ...]:
        return (self.fixed.weights.name,) if self.fixed.weights else ()

    @property
    def refit_cost(self) -> float:
        return super().refit_cost + len(self.solution.best.products.tail) ** 3 / 50

    @property
    def likelihood(self) -> Likelihood:
        # REML's likelihoods are of different residuals when the terms differ.
        return Likelihood(-self.criterion / 2, self.parameters, self.design.terms if self.reml else DENSITY)

    @property
    def settled(self) -> bool:
        return self.solution.converged

    def new_row_variance(self, frame: Frame, length: int) -> Floats | None:
        groups = (self.added_variance(place, each.zt(frame, length)) for place, each in enumerate(self.random))
        return None if self.fixed.weights else self.sigma**2 + sum(groups, np.zeros(length))

    def group_influence(self, contrast: Floats) -> GroupInfluence:
        weights = self.fixed.total_weights
        weights = np.ones(len(self.design.rows)) if weights is None else weights
        return GroupInfluence(
            self.solution, self.fixed.columns, weights, self.unit * contrast @ self.fixed.ordinary.inverse
        )

    def joint_test(self, design_rows: Floats, residual_df: float | None = None) -> tuple[float, int, float]:
        f, df, _ = super().joint_test(design_rows)
        if np.isnan(f):
            return f, df, np.nan
        combinations = self.coefficients.shifted(design_rows) @ self.coefficients.root
        return f, df, float(special.fdtrc(df, self.solution.satterthwaite.denominator_df(combinations), f))

    @property
    def reml(self) -> bool:
        return self.solution.best.reml

    @property
    def unit(self) -> float:
        """The solution's unit of the outcome."""
        return self.fixed.ordinary.sigma

    @cached_property
    def criterion(self) -> float:
        """−2 log likelihood."""
        offset = criterion_offset(self.fixed.ordinary, self.fixed.relative_weights, self.reml)
        return self.solution.best.criterion + offset

    @property
    def parameters(self) -> int:
        widths = [(each.grouping.width, each.term.correlated) for each in self.random]
        return self.fixed.ordinary.rank + 1 + sum(k * (k + 1) // 2 if correlated else k for k, correlated in widths)

    @property
    def sigma(self) -> float:
        """The residual SD of a row of average weight."""
        return self.unit * float(np.sqrt(self.solution.best.variance))

    @property
    def sigma_at_unit_weight(self) -> float:
        return self.sigma * float(np.sqrt(self.fixed.weights.typical if self.fixed.weights else 1))

    @property
    def relative_factors(self) -> list[Floats]:
        return self.solution.best.factors

    @cached_property
    def effects(self) -> list[Floats]:
        return [self.unit * each for each in self.solution.blups]

    @cached_property
    def conditional_covariances(self) -> list[Floats]:
        return [self.unit**2 * each for each in self.solution.best.conditional_covariances(Task())]

    @cached_property
    def overall_linear(self) -> Floats:
        return self.outcome.values - self.unit * (self.fixed.columns @ np.append(-self.solution.fixed, 1))

    @cached_property
    def conditional_residuals(self) -> Floats:
        return self.outcome.values - self.fitted_values

    @cached_property
    def scaled_residuals(self) -> Floats:
        return self.scaled(self.conditional_residuals, self.design.rows)

    def scaled(self, residuals: Floats, rows: Ints) -> Floats:
        weights = self.fixed.weights
        precision = np.maximum(weights.column.values[rows], 0) / weights.typical if weights else 1
        return residuals / self.sigma * np.sqrt(precision)


def fit_mixed(fixed: FixedPart, random: Sequence[RandomFactor], reml: bool, task: Task) -> MixedFit:
    """By the profiled REML or ML criterion of Bates, Mächler, Bolker and Walker (2015)."""
    ordinary, groupings = fixed.ordinary, [each.grouping for each in random]
    refuse_crossing([random[place] for place in arranged(groupings)[1]])
    try:
        solution = Solution.fit(groupings, fixed.columns, fixed.total_weights, reml, task, fixed.design.frequencies)
    except np.linalg.LinAlgError:
        raise _no_scatter(fixed.outcome) from None
    if solution.best.variance < _LEAST_RESIDUAL_SHARE:
        raise _no_scatter(fixed.outcome)
    start = ordinary.coefficients(ordinary.sigma * solution.best.fixed_root)
    values = start.values + ordinary.sigma * ordinary.inverse @ solution.fixed
    coefficients = MixedCoefficients(
        values, start.root, start.shift, start.kept, start.dependencies, start.df, solution.satterthwaite
    )
    return MixedFit(
        fixed.design, fixed.outcome, coefficients, Scale(fixed.outcome.column), tuple(random), fixed, solution
    )


def _no_scatter(outcome: Variable) -> UserError:
    return UserError(
        f"The terms and groups give {words.quoted(outcome.name)} exactly, or so nearly that the scatter is lost in "
        "rounding. If it was measured once for each group, keep one row for each and use linear regression. If the "
        "groups are just very far apart, move them to “Explain with”."
    )
