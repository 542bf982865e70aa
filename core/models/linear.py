"""Fitting a linear model, and testing groups of its columns."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import special

from core import words
from core.arrays import Floats, Ints
from core.data.column import Column
from core.design.design import Design, Frame, Serial, usable_outcome
from core.design.variable import Variable
from core.errors import UserError
from core.models.base import DENSITY, Likelihood, Regression
from core.models.scale import Scale, on_scale
from core.options.terms import Term
from core.stats.estimates import Coefficients
from core.stats.glm.dfbeta import RowInfluence
from core.stats.glm.families import Gaussian, Observed
from core.stats.glm.likelihoods import Generalized
from core.stats.glm.links import LINKS
from core.stats.linear.blocks import repeated
from core.stats.linear.influence import Influence
from core.stats.linear.least_squares import LeastSquares
from core.stats.linear.sandwich import newey_west_covariance, root_of, row_scores, white_covariance
from core.task import Task


@dataclass(frozen=True)
class FTest:
    ss: float
    df: int
    statistic: float
    p: float


@dataclass(frozen=True, eq=False)
class LinearFit(Regression):
    weights: Variable | None
    influence: Influence
    # With robust errors, the root of the effects' covariance.
    robust_root: Floats | None
    # If `outcome` is the logarithm of a column, that column.
    unlogged: Column | None = None
    serial: Serial | None = None

    @property
    def targets(self) -> Sequence[Column]:
        return (self.outcome.column if self.unlogged is None else self.unlogged,)

    @property
    def predicts_median(self) -> bool:
        return self.unlogged is not None

    def predict(self, frame: Frame, length: int, task: Task) -> Floats:
        found = super().predict(frame, length, task)
        return np.exp(found) if self.predicts_median else found

    def new_row_variance(self, frame: Frame, length: int) -> float | None:
        return None if self.weights or self.robust else self.solution.sigma**2

    @property
    def weight_columns(self) -> tuple[str, ...]:
        return (self.weights.name,) if self.weights else ()

    @property
    def refit_cost(self) -> float:
        return super().refit_cost / 5

    @property
    def likelihood(self) -> Likelihood:
        jacobian = -self.design.cases * self.outcome.typical if self.predicts_median else 0
        return Likelihood(self.log_likelihood(self.solution.rss), self.solution.rank + 1, DENSITY, jacobian)

    def effect_influence(self, equation: int, contrast: Floats) -> RowInfluence:
        weights = self.weights.values if self.weights else np.ones(len(self.design.rows))
        seen = Observed(self.outcome.values, weights, frequencies=self.design.multiplicities)
        basis, slopes = self.solution, self.coefficients.values[None]
        gaussian = Generalized(Gaussian(), LINKS["identity"], seen)
        return RowInfluence(basis, gaussian, slopes, np.eye(basis.rank), contrast[None], basis.sigma**2, basis.df)

    @property
    def solution(self) -> LeastSquares:
        return self.influence.solution

    @property
    def errors(self) -> str:
        return super().errors or "robust (HC3)" * (self.robust_root is not None)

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
        if self.design.sample:
            return np.nan
        n = self.design.cases
        return 0.5 * (self._log_weights - n * (np.log(2 * np.pi * rss / n) + 1)) if rss else np.inf

    @cached_property
    def _log_weights(self) -> float:
        return float(repeated(np.log(self.weights.values), self.design.frequencies).sum()) if self.weights else 0

    def refit(self, design: Design, task: Task) -> "LinearFit":
        weights = self.weights.name if self.weights else None
        return fit_linear(design, self.scale, weights, self.robust, task, self.unlogged)

    def refit_filled(self, design: Design, task: Task) -> "LinearFit":
        if not self.unlogged:
            return replace(self, scale=replace(self.scale, modelled=design.data[self.outcome.name])).refit(design, task)
        data, scale = on_scale(design.data.without([self.outcome.name]), self.unlogged.name, "take", design.rows)
        return replace(self, scale=scale, unlogged=data[self.unlogged.name]).refit(replace(design, data=data), task)

    def test(self, tested: Ints, beyond: Ints, task: Task, robust: bool) -> FTest:
        """Do the columns `tested` add anything to a model that has all the others except those `beyond`?"""
        return _f_test(self.solution, self.robust_root if robust else None, self.coefficients.df, tested, beyond, task)

    def tests_of_adding(self, terms: Sequence[Term], task: Task) -> list[FTest]:
        """Of each, in the model that has them all. Only robust errors need that model's residuals."""
        design, weights = replace(self.design, terms=(*self.design.terms, *terms)), self.weights
        if self.robust:
            larger = self.refit(design, task)
            solution, root, df = larger.solution, larger.robust_root, larger.coefficients.df
        else:
            solution = _solved(design, self.outcome, weights.values if weights else None, task)
            root, df = None, solution.df
        return [_f_test(solution, root, df, design.term_columns[term], np.empty(0, int), task) for term in terms]


def _f_test(
    solution: LeastSquares, robust_root: Floats | None, error_df: float, tested: Ints, beyond: Ints, task: Task
) -> FTest:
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
    return FTest(ss, df, statistic, float(special.fdtrc(df, error_df, statistic)))


def fit_linear(
    design: Design, scale: Scale, weights_name: str | None, robust: bool, task: Task, unlogged: Column | None = None
) -> LinearFit:
    """
    Weighted least squares of `scale.modelled`. If `robust`, errors are HC3 (MacKinnon and White, 1985), unless
    the design calls for others.
    """
    data, rows = design.data, design.rows
    if len(rows) == 1:
        raise UserError("Only one row can be used, and a model needs several. Add rows, or fill in blanks.")
    outcome, weights = usable_outcome(design, scale.modelled, weights_name)
    weight_values = weights.values if weights else None
    solution = _solved(design, outcome, weight_values, task.part(0, 0.45))
    influence = Influence.of(solution, outcome.values, weight_values, task.part(0.45, 0.8 if robust else 1))
    fit, task = (
        LinearFit(design, outcome, _classical(solution), scale, weights, influence, None, unlogged),
        task.part(0.8, 1),
    )
    serial, order = design.serial, design.in_time(solution.rank) if design.serial else None
    if design.sample:
        df = design.sample_df(solution.rank - 1)
        misses = repeated(influence.residuals * (1 if weight_values is None else weight_values), design.multiplicities)
        root = root_of(design.sample.covariance(row_scores(solution, misses[None], task)))
        return replace(fit, coefficients=replace(solution.coefficients(root), df=df), robust_root=root)
    if not (robust or serial):
        return fit
    if influence.unit_leverage.any():
        raise UserError(
            f"Robust errors cannot be worked out, because a coefficient rests wholly on "
            f"{data.name_rows(rows[influence.unit_leverage])}. Turn them off, merge rare levels, or "
            "exclude that."
        )
    misses = (influence.residuals if serial else influence.leave_one_out) * (
        1 if weight_values is None else weight_values
    )
    if not serial:
        covariance = white_covariance(solution, misses, task)
    else:
        covariance, lag = newey_west_covariance(solution, row_scores(solution, misses[None], task)[order])
        serial = replace(serial, lag=lag)
    root = root_of(covariance)
    return replace(fit, coefficients=solution.coefficients(root), robust_root=root, serial=serial)


def _solved(design: Design, outcome: Variable, weights: Floats | None, task: Task) -> LeastSquares:
    design.check()
    solution = LeastSquares.solve(design.matrix, outcome.values, weights, task)
    if not solution.rank:
        raise UserError(f"{words.quoted_listing(design.variables)} is zero in every row used. Choose another column.")
    if solution.df < 1:
        raise UserError(
            f"There are too few rows for this model: it has {words.count(design.width, 'coefficient')} and "
            f"{design.size_in_words}, and needs more rows than coefficients. {design.way_to_shrink()}"
        )
    return solution


def _classical(solution: LeastSquares) -> Coefficients:
    return solution.coefficients(solution.sigma)
