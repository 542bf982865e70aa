"""An outcome of several categories: the log-odds of each against a baseline."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import special

from core import words
from core.analyses.glm.likelihood_fit import LikelihoodFit, equations_of, refuse_empty
from core.analyses.glm.options import GlmOptions
from core.analyses.glm.outcome import prior_weights
from core.arrays import Floats
from core.design.design import MOST_COEFFICIENTS, Design, Frame, refuse_constant_outcome
from core.design.variable import Variable
from core.errors import UserError
from core.means.scale import LinkScale
from core.stats.estimates import Coefficients, Estimates
from core.stats.least_squares import LeastSquares
from core.stats.likelihoods import Multinomial, softmax
from core.stats.links import LINKS
from core.stats.newton import Problem
from core.stats.triangle import triangle_of
from core.task import Task

MOST_CATEGORIES = 50


@dataclass(frozen=True, eq=False)
class MultinomialFit(LikelihoodFit):
    """Levels are in the order of `outcome.model_codes`. `coefficients` is the first of the `equations`."""

    # One for each level after the baseline.
    equations: list[Coefficients]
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
        return -self.deviance / 2

    @property
    def cases(self) -> float:
        return float(self.totals.sum())

    def scale(self, level: int) -> LinkScale:
        return LinkScale(self.outcome.column, 1, LINKS["logit"], f"that {self.outcome.name} is {self.levels[level]}")

    def refit(self, design: Design, task: Task) -> "MultinomialFit":
        return fit_multinomial(design, self.options, task)

    def response(self, linear: Floats) -> Floats:
        return special.expit(linear)

    def chances(self, frame: Frame, length: int, task: Task) -> Floats:
        """Levels × rows."""
        slopes = np.array([equation.values for equation in self.equations])
        return softmax(self.design.combined(slopes, self.coefficients.shift, frame, length, task))

    def fitted(self, frame: Frame, length: int, task: Task) -> Floats:
        """The code of the likeliest level."""
        chances = self.chances(frame, length, task)
        return np.where(np.isnan(chances[0]), np.nan, self.outcome.model_codes[chances.argmax(axis=0)])

    def unknown(self, rows: Floats) -> Floats:
        """NaN for design rows that the data say nothing about, and zero for the others."""
        basis = self.problem.basis
        return 0 * basis.coefficients(np.eye(basis.rank)).combine(rows, self.left_out_columns).value

    def log_odds(self, frame: Frame, length: int) -> list[Estimates]:
        """Of each level against all the others, with errors by the delta method."""
        rows = self.design.lines(frame, length).T
        unknown = self.unknown(rows)
        shifted = self.coefficients.shifted(rows)
        linear = np.array([np.zeros(length), *(shifted @ equation.values for equation in self.equations)])
        roots = np.array([shifted @ equation.root for equation in self.equations])
        away = [shifted @ equation.runaway for equation in self.equations if equation.runaway is not None]
        found = []
        for level in range(len(self.levels)):
            others = np.where(np.arange(len(linear))[:, None] == level, -np.inf, linear)
            slopes = -special.softmax(others, axis=0)
            slopes[level] = 1
            se = np.linalg.norm(np.einsum("ij,ijk->jk", slopes[1:], roots), axis=1) + unknown
            if away:
                se[np.linalg.norm(np.einsum("ij,ijk->jk", slopes[1:], np.array(away)), axis=1) > 1e-5 * se] = np.nan
            found.append(Estimates(linear[level] - special.logsumexp(others, axis=0) + 0 * se, se, np.inf))
        return found


def fit_multinomial(design: Design, options: GlmOptions, task: Task) -> MultinomialFit:
    outcome = Variable.of(design.data[options.outcome or ""], design.rows, options.baseline)
    name = words.quoted(outcome.name)
    if not outcome.is_category:
        raise UserError(
            f"{name} holds numbers, but the multinomial family takes categories. Right-click its "
            "heading to treat it as such."
        )
    refuse_constant_outcome(outcome)
    levels = len(outcome.codes)
    if levels > MOST_CATEGORIES:
        raise UserError(f"{name} has {levels:,} categories, and the limit is {MOST_CATEGORIES}. Merge some of them.")
    if options.baseline is not None and options.baseline != outcome.column.levels[outcome.model_codes[0]]:
        raise UserError(f"{name} is never {words.quoted(options.baseline)} in the rows used. Choose another baseline.")
    design.check()
    if (size := design.width * (levels - 1)) > MOST_COEFFICIENTS:
        raise UserError(
            f"With the {levels} categories of {name}, this model would need {size:,} coefficients, and the limit is "
            f"{MOST_COEFFICIENTS:,}. Merge some categories, or remove some terms."
        )
    places = np.zeros(len(outcome.column.levels), np.int8)
    places[outcome.model_codes] = np.arange(levels)
    y, weights = places[outcome.values], prior_weights(design.data, design.rows, options.weights)
    totals = np.bincount(y, weights).astype(float)

    def basis_of(among: Floats, task: Task) -> LeastSquares:
        return LeastSquares.solve(triangle_of(design.matrix, y.astype(float), among / levels, task), task)

    def fitted(basis: LeastSquares, task: Task) -> MultinomialFit:
        refuse_empty(basis)
        null = np.outer(np.log(totals[1:] / totals[0]), basis.effects_of(np.eye(design.width)[0])).ravel()
        null *= design.intercept
        problem = Problem(basis, Multinomial(y, weights, levels), float(weights.mean()), True, options.firth)
        start = problem.at(null, task.part(0, 0.1))
        optimum = problem.minimise(start, task.part(0.1, 1))
        each = equations_of(problem, optimum, 1, np.inf)
        return MultinomialFit(
            design, outcome, each[0], options, problem, optimum, null, start.deviance, 1, each, totals
        )

    fit = fitted(basis_of(weights, task.part(0, 0.1)), task.part(0.1, 0.9))
    if fit.optimum.status == "separated":
        # As in `core.stats.glm.solve`, it may only be that a few rows lie very far out.
        uncertain = fit.chances(design.frame(design.rows), len(y), task.part(0.9, 0.9)).max(axis=0) < 1 - 1e-6
        if 0.5 < uncertain.mean() < 1:
            without = basis_of(weights * uncertain, task.part(0.9, 0.92))
            if without.rank == fit.problem.basis.rank:
                return fitted(without, task.part(0.92, 1))
    return fit
