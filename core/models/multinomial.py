"""An outcome of several categories: the log-odds of each against a baseline."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import special

from core import words
from core.arrays import Floats
from core.data.column import Column, Kind
from core.design.design import MOST_COEFFICIENTS, Design, Frame, refuse_constant_outcome
from core.design.variable import Variable
from core.errors import UserError
from core.models.base import Likelihood, OutcomeKind, Predictions
from core.models.equation import Equation
from core.models.likelihood import LikelihoodFit, equations_of, refuse_empty
from core.models.outcome import SpecT, counted_cases, indicator, prior_weights
from core.models.scale import LinkScale, chance_scale
from core.stats.estimates import Coefficients, Estimates
from core.stats.glm.irls import Problem
from core.stats.glm.likelihoods import Multinomial, softmax
from core.stats.linear.least_squares import LeastSquares
from core.task import Task

MOST_CATEGORIES = 50


@dataclass(frozen=True, eq=False, kw_only=True)
class MultinomialFit(LikelihoodFit[SpecT]):
    """Levels are in the order of `outcome.model_codes`."""

    # Those of each level after the baseline.
    logits: list[Coefficients]
    # The rows of each level, weighted.
    totals: Floats

    @cached_property
    def levels(self) -> list[str]:
        return [self.outcome.column.levels[code] for code in self.outcome.model_codes]

    @property
    def model(self) -> Multinomial:
        assert isinstance(self.problem.likelihood, Multinomial)
        return self.problem.likelihood

    @property
    def log_likelihood(self) -> float:
        return np.nan if self.design.sample else -self.deviance / 2

    @property
    def cases(self) -> float:
        return float(self.totals.sum())

    @property
    def outcome_kind(self) -> OutcomeKind:
        return "category"

    @cached_property
    def targets(self) -> Sequence[Column]:
        return [indicator(self.outcome.column, code) for code in self.outcome.model_codes]

    @cached_property
    def scales(self) -> Sequence[LinkScale]:
        return [chance_scale(self.outcome.column, level) for level in self.levels]

    @cached_property
    def equations(self) -> Sequence[Equation]:
        baseline, *codes = self.outcome.model_codes.tolist()
        scales = [chance_scale(self.outcome.column, f"{each} rather than {self.levels[0]}") for each in self.levels[1:]]
        each = zip(self.logits, scales, codes, strict=True)
        return [Equation(self.design, self.outcome, own, scale, versus=(code, baseline)) for own, scale, code in each]

    @property
    def case_counts(self) -> Floats | None:
        return counted_cases(self.design.data, self.design.rows, self.options.weights)

    @property
    def likelihood(self) -> Likelihood:
        return Likelihood(self.log_likelihood, self.parameters, ("probability", self.options.weights, None))

    def refit(self, design: Design, task: Task) -> "MultinomialFit[SpecT]":
        return fit_multinomial(design, self.options, task)

    def predict(self, frame: Frame, length: int, task: Task) -> Floats:
        slopes = np.array([each.values for each in self.logits])
        return softmax(self.design.combined(slopes, self.logits[0].shift, frame, length, task))

    def predictions(self, frame: Frame, length: int, confidence: float) -> Predictions:
        found = Predictions.of(self.scales, self.log_odds(frame, length), confidence)
        unknown = self.unknown(self.design.model_matrix(frame, length).T)
        return replace(found, value=self.predict(frame, length, Task()) + unknown)

    def unknown(self, rows: Floats) -> Floats:
        """NaN for design rows that the data say nothing about, and zero for the others."""
        basis = self.problem.basis
        return 0 * basis.coefficients(np.eye(basis.rank)).combine(rows, self.equations[0].left_out_columns).value

    def log_odds(self, frame: Frame, length: int) -> list[Estimates]:
        """Of each level against all the others, with errors by the delta method."""
        rows = self.design.model_matrix(frame, length).T
        unknown = self.unknown(rows)
        shifted = self.logits[0].shifted(rows)
        linear = np.array([np.zeros(length), *(shifted @ equation.values for equation in self.logits)])
        roots = np.array([shifted @ equation.root for equation in self.logits])
        away = [shifted @ equation.separation for equation in self.logits if equation.separation is not None]
        found = []
        for level in range(len(self.levels)):
            others = np.where(np.arange(len(linear))[:, None] == level, -np.inf, linear)
            slopes = -special.softmax(others, axis=0)
            slopes[level] = 1
            se = np.linalg.norm(np.einsum("ij,ijk->jk", slopes[1:], roots), axis=1) + unknown
            if away:
                se[np.linalg.norm(np.einsum("ij,ijk->jk", slopes[1:], np.array(away)), axis=1) > 1e-5 * se] = np.nan
            found.append(Estimates(linear[level] - special.logsumexp(others, axis=0) + 0 * se, se, self.logits[0].df))
        return found


def outcome_levels(design: Design, column: Column, baseline: str | None) -> Variable:
    """The outcome in the design's rows, if it has a number of levels that can each have a chance of their own."""
    outcome, name = design.variable(column, baseline), words.quoted(column.name)
    refuse_constant_outcome(outcome)
    levels = len(outcome.codes)
    if levels > MOST_CATEGORIES:
        raise UserError(
            f"{name} has {words.whole(levels)} categories, and the limit is {MOST_CATEGORIES}. Merge some of them."
        )
    if baseline is not None and baseline != column.levels[outcome.model_codes[0]]:
        raise UserError(f"{name} is never {words.quoted(baseline)} in the rows used. Choose another baseline.")
    design.check()
    if (size := design.width * (levels - 1)) > MOST_COEFFICIENTS:
        raise UserError(
            f"With the {levels} categories of {name}, this model would need {words.whole(size)} coefficients, and "
            "the limit is "
            f"{words.whole(MOST_COEFFICIENTS)}. Merge some categories, or remove some terms."
        )
    return outcome


def fit_multinomial(design: Design, options: SpecT, task: Task) -> MultinomialFit[SpecT]:
    """Baseline-category logits, by Newton's method."""
    if (column := design.data[options.outcome or ""]).kind is not Kind.CATEGORY:
        raise UserError(
            f"{words.quoted(column.name)} holds numbers, but the multinomial family takes categories. Right-click its "
            "heading to treat it as such."
        )
    outcome = outcome_levels(design, column, options.baseline)
    levels = len(outcome.codes)
    places = np.zeros(len(outcome.column.levels), np.int8)
    places[outcome.model_codes] = np.arange(levels)
    y, weights = places[outcome.values], prior_weights(design.data, design.rows, options.weights)
    likelihood = Multinomial(y, weights, levels, design.multiplicities)
    totals = np.bincount(y, likelihood.totals).astype(float)

    def basis_of(among: Floats, task: Task) -> LeastSquares:
        return LeastSquares.solve(design.matrix, y.astype(float), among / levels, task)

    def fitted(basis: LeastSquares, task: Task) -> MultinomialFit[SpecT]:
        refuse_empty(basis)
        null = np.outer(np.log(totals[1:] / totals[0]), basis.effects_of(np.eye(design.width)[0])).ravel()
        null *= design.intercept
        problem = Problem(basis, likelihood, float(likelihood.totals.mean()), True, options.firth)
        start = problem.at(null, task.part(0, 0.1))
        optimum = problem.minimise(start, task.part(0.1, 1))
        return MultinomialFit(
            design=design,
            outcome=outcome,
            options=options,
            problem=problem,
            optimum=optimum,
            null=null,
            null_deviance=start.deviance,
            dispersion=1,
            logits=equations_of(design, problem, optimum, 1, np.inf, task.part(1, 1)),
            totals=totals,
        )

    fit = fitted(basis_of(weights, task.part(0, 0.1)), task.part(0.1, 0.9))
    if fit.optimum.status == "separated":
        # As in `core.stats.glm.solve.solve`, it may only be that a few rows lie very far out.
        uncertain = fit.predict_rows(design.rows, task.part(0.9, 0.9)).max(axis=0) < 1 - 1e-6
        if 0.5 < uncertain.mean() < 1:
            without = basis_of(weights * uncertain, task.part(0.9, 0.92))
            if without.rank == fit.problem.basis.rank:
                return fitted(without, task.part(0.92, 1))
    return fit
