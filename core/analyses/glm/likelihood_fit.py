"""What the fits of all families share: a maximised likelihood, and tests by the ratio of likelihoods."""

from abc import abstractmethod
from dataclasses import dataclass, replace

import numpy as np
from scipy import special

from core.analyses.glm.options import GlmOptions
from core.arrays import Floats
from core.design.design import Design
from core.design.terms import Term, distinct, term_rows
from core.errors import UserError
from core.regression.fit import Fit
from core.regression.tables import AIC_WITHOUT, DEGREES, P_VALUE, Columns, smaller_model_table
from core.results.table import Heading, Table
from core.stats.estimates import Coefficients
from core.stats.least_squares import LeastSquares
from core.stats.newton import Optimum, Problem
from core.stats.submodels import submodel_objectives
from core.task import Task

_CHI_SQUARE = Heading(
    "statistic", "χ²", "The likelihood ratio: how much worse the model fits without this.", "statistic"
)


@dataclass(frozen=True, eq=False)
class LikelihoodFit(Fit):
    # As in force, with the family decided.
    options: GlmOptions
    problem: Problem
    optimum: Optimum
    # The effects of the model with no terms, and its deviance.
    null: Floats
    null_deviance: float
    dispersion: float

    @abstractmethod
    def refit(self, design: Design, task: Task) -> "LikelihoodFit": ...

    @property
    @abstractmethod
    def log_likelihood(self) -> float: ...

    @property
    def parameters(self) -> int:
        return len(self.null)

    @property
    def cases(self) -> float:
        """The size of the sample, for the BIC."""
        return len(self.design.rows)

    @property
    def settled(self) -> bool:
        return self.optimum.status != "not_converged"

    @property
    def deviance(self) -> float:
        if not self.settled:
            return np.nan
        return self.optimum.point.deviance * (self.optimum.point.deviance > 1e-9 * self.problem.unit)

    @property
    def aic(self) -> float:
        return 2 * (self.parameters - self.log_likelihood)

    @property
    def explained(self) -> float:
        """The share of the null deviance, which means little without an intercept."""
        if not (self.design.intercept and self.null_deviance > 0):
            return np.nan
        return max(1 - self.deviance / self.null_deviance, 0)

    def test_columns(self, gains: Floats, df: Floats) -> Columns:
        statistic = np.where(df > 0, np.maximum(gains, 0) / (self.dispersion or np.nan), np.nan)
        return [(_CHI_SQUARE, statistic), (DEGREES, df), (P_VALUE, special.chdtrc(df, statistic))]

    def _gains(self, tests: list[tuple[list[Term], list[Term]]], task: Task) -> tuple[Floats, Floats]:
        """What the first terms of each pair take off the deviance of a model without the second; and the df."""
        problem, design, equations = self.problem, self.design, self.problem.likelihood.equations
        removed: dict[frozenset[Term], Floats] = {}
        df = []
        for tested, beyond in tests:
            directions, own = problem.basis.directions(design.columns_of(tested), design.columns_of(beyond), task)
            df.append(own * equations)
            for terms, lacking in ((beyond, directions[:, : directions.shape[1] - own]), (tested + beyond, directions)):
                if lacking.size:
                    removed.setdefault(frozenset(terms), np.kron(np.eye(equations), lacking))
        if not self.settled:
            return np.full(len(tests), np.nan), np.array(df)
        found = dict(
            zip(removed, submodel_objectives(problem, self.optimum, self.null, [*removed.values()], task), strict=True)
        )
        full = self.optimum.point.objective
        gains = [found.get(frozenset(own + beyond), full) - found.get(frozenset(beyond), full) for own, beyond in tests]
        return np.array(gains), np.array(df)

    def term_table(self, task: Task) -> Table:
        design, kind = self.design, self.options.ss
        beyond = [design.tested_without(term, kind) for term in design.terms]
        gains, df = self._gains([([term], others) for term, others in zip(design.terms, beyond, strict=True)], task)
        columns = self.test_columns(gains, df)
        note = (
            "Likelihood-ratio tests, each term after "
            f"{'those above it' if kind == 1 else 'all that do not contain it'}."
        )
        if self.options.firth:
            note += " The likelihood has Firth's penalty."
        elif kind == 1:
            columns += [
                (
                    Heading("deviance", "Deviance", "How much misfit the term takes away.", "loose"),
                    np.maximum(gains, 0),
                ),
                (
                    Heading(
                        "residual_deviance", "Deviance left", "The misfit after this term and those above it.", "loose"
                    ),
                    np.maximum(self.null_deviance - np.cumsum(gains), 0),
                ),
            ]
        elif self.options.family == "negative_binomial":
            note += " The shape is held at the full model's."
        elif self.dispersion == 1:
            columns.append(
                (AIC_WITHOUT, np.where([bool(others) for others in beyond], np.nan, self.aic + gains - 2 * df))
            )
        rows = term_rows(design.terms)
        return Table.of(
            "anova", "Analysis of deviance" if kind == 1 else "Tests of terms", "Term", rows, columns, note=note
        )

    def comparison_table(self, task: Task) -> Table:
        smaller = self.options.compare_with or ()
        dropped, change = self.design.lacking(smaller), np.nan
        if self.options.firth:
            # Penalised likelihoods compare only under one penalty, the larger model's.
            gains, df = self._gains([(dropped, [])], task) if dropped else (np.zeros(1), np.zeros(1))
        else:
            small = self.refit(replace(self.design, terms=distinct(smaller)), task)
            gain, change = small.deviance - self.deviance, small.aic - self.aic
            if self.options.family == "negative_binomial":
                gain = 2 * (self.log_likelihood - small.log_likelihood)
            gains, df = np.array([gain]), np.array([self.parameters - small.parameters])
        return smaller_model_table(
            self.design, dropped, [("test", "Likelihood ratio")], self.test_columns(gains, df), change
        )


def refuse_empty(basis: LeastSquares) -> None:
    if not basis.rank:
        raise UserError("Every term is zero in every row used, so there is nothing to fit. Turn the intercept on.")


def equations_of(problem: Problem, optimum: Optimum, dispersion: float, df: float) -> list[Coefficients]:
    """The coefficients of each linear predictor. If the fit did not settle, none can be told."""
    basis, count = problem.basis, problem.likelihood.equations
    size = len(optimum.point.effects)
    unknown = np.zeros((size, 0)), np.eye(size)
    root, runaway = unknown if optimum.status == "not_converged" else optimum.root_and_runaway
    spread, pattern = np.sqrt(dispersion), basis.coefficients(np.eye(basis.rank))
    parts = (np.split(each, count) for each in (optimum.point.effects, root * spread, runaway * (spread or 1)))
    return [
        replace(
            pattern,
            values=basis.inverse @ effects,
            root=basis.inverse @ own,
            df=df,
            runaway=basis.inverse @ away if away.size else None,
        )
        for effects, own, away in zip(*parts, strict=True)
    ]
