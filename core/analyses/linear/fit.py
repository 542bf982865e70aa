"""Fitting a linear model, and testing groups of its columns."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import special

from core import words
from core.arrays import Floats, Ints
from core.design.design import Design, refuse_constant_outcome, refuse_extreme
from core.design.terms import Term
from core.design.variable import Variable
from core.errors import UserError
from core.regression.fit import Fit
from core.stats.estimates import Coefficients
from core.stats.influence import Influence
from core.stats.least_squares import LeastSquares
from core.stats.triangle import triangle_of
from core.task import Task


@dataclass(frozen=True)
class FTest:
    ss: float
    df: int
    statistic: float
    p: float


@dataclass(frozen=True, eq=False)
class LinearFit(Fit):
    weights: Variable | None
    influence: Influence
    # With robust errors, the root of the effects' covariance.
    robust_root: Floats | None

    @property
    def solution(self) -> LeastSquares:
        return self.influence.solution

    @property
    def robust(self) -> bool:
        return self.robust_root is not None

    @cached_property
    def classical(self) -> Coefficients:
        """The coefficients with their errors under even spread, whether or not robust ones lead."""
        return _classical(self.solution) if self.robust else self.coefficients

    @cached_property
    def fitted_values(self) -> Floats:
        return self.outcome.values - self.influence.residuals

    @cached_property
    def r2(self) -> float:
        explained = float(np.sum(self.solution.effects[int(self.design.intercept) :] ** 2))
        return explained / (explained + self.solution.rss or np.nan)

    def log_likelihood(self, rss: float) -> float:
        n = len(self.design.rows)
        return 0.5 * (self._log_weights - n * (np.log(2 * np.pi * rss / n) + 1)) if rss else np.inf

    @cached_property
    def _log_weights(self) -> float:
        return float(np.log(self.weights.values).sum()) if self.weights else 0

    def refit(self, design: Design, task: Task) -> "LinearFit":
        return fit_linear(design, self.outcome.name, self.weights.name if self.weights else None, self.robust, task)

    def test(self, tested: Ints, beyond: Ints, task: Task, robust: bool) -> FTest:
        """Do the columns `tested` add anything to a model that has all the others except those `beyond`?"""
        return _f_test(self.solution, self.robust_root if robust else None, tested, beyond, task)

    def tests_of_adding(self, terms: Sequence[Term], task: Task) -> list[FTest]:
        """Of each, in the model that has them all. Only robust errors need that model's residuals."""
        design, weights = replace(self.design, terms=(*self.design.terms, *terms)), self.weights
        if self.robust:
            larger = self.refit(design, task)
            solution, root = larger.solution, larger.robust_root
        else:
            solution, root = _solved(design, self.outcome, weights.values if weights else None, task), None
        return [_f_test(solution, root, design.term_columns[term], np.empty(0, int), task) for term in terms]


def _f_test(solution: LeastSquares, robust_root: Floats | None, tested: Ints, beyond: Ints, task: Task) -> FTest:
    directions, df = solution.directions(tested, beyond, task)
    if not df:
        return FTest(np.nan, 0, np.nan, np.nan)
    along = directions.T @ solution.effects
    ss = float(np.sum(along[-df:] ** 2))
    statistic = ss / df / (solution.sigma**2 or np.nan)
    if robust_root is not None:
        spread = directions.T @ robust_root
        try:
            whitened = np.linalg.solve(np.linalg.cholesky(spread @ spread.T), along)
            statistic = float(np.sum(whitened[-df:] ** 2)) / df
        except np.linalg.LinAlgError:
            statistic = np.nan
    return FTest(ss, df, statistic, float(special.fdtrc(df, solution.df, statistic)))


def fit_linear(design: Design, outcome_name: str, weights_name: str | None, robust: bool, task: Task) -> LinearFit:
    data, rows = design.data, design.rows
    if len(rows) == 1:
        raise UserError("Only one row can be used, and a model needs several. Add rows, or fill in blanks.")
    outcome = Variable.of(data[outcome_name], rows)
    refuse_constant_outcome(outcome)
    refuse_extreme(outcome)
    weights = Variable.of(data[weights_name], rows) if weights_name else None
    if weights:
        refuse_extreme(weights)
    weight_values = weights.values if weights else None
    solution = _solved(design, outcome, weight_values, task.part(0, 0.45))
    influence = Influence.of(solution, outcome.values, weight_values, task.part(0.45, 0.8 if robust else 1))
    if not robust:
        return LinearFit(design, outcome, _classical(solution), weights, influence, None)
    if influence.decisive.any():
        raise UserError(
            f"Robust errors cannot be worked out, because a coefficient rests wholly on "
            f"{data.name_rows(rows[influence.decisive])}. Turn robust errors off, merge rare levels, or exclude that."
        )
    root = influence.hc3_root(task.part(0.8, 1))
    return LinearFit(design, outcome, solution.coefficients(root), weights, influence, root)


def _solved(design: Design, outcome: Variable, weights: Floats | None, task: Task) -> LeastSquares:
    design.check()
    solution = LeastSquares.solve(triangle_of(design.matrix, outcome.values, weights, task), task)
    if not solution.rank:
        raise UserError(f"{words.quoted_listing(design.variables)} is zero in every row used. Choose another column.")
    if solution.df < 1:
        raise UserError(
            f"There are too few rows for this model: it has {words.count(design.width, 'coefficient')} and "
            f"{len(design.rows):,} rows, and needs more rows than coefficients. {design.way_to_shrink()}"
        )
    return solution


def _classical(solution: LeastSquares) -> Coefficients:
    return solution.coefficients(solution.sigma * np.eye(solution.rank))
