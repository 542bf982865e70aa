"""What the fits of all families share: a maximised likelihood, and tests by the ratio of likelihoods."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Generic, Self

import numpy as np

from core.arrays import Floats
from core.data.column import Column
from core.design.design import Design
from core.design.variable import Variable
from core.errors import UserError
from core.models.base import Likelihood, Model
from core.models.outcome import SpecT, trials_of
from core.models.scale import LinkScale
from core.options.terms import Term
from core.stats.estimates import Coefficients
from core.stats.glm.dfbeta import RowInfluence
from core.stats.glm.irls import Optimum, Problem
from core.stats.glm.submodels import submodel_objectives
from core.stats.linear.least_squares import LeastSquares
from core.stats.linear.sandwich import newey_west_covariance, root_of, row_scores
from core.task import Task


@dataclass(frozen=True, eq=False, kw_only=True)
class LikelihoodFit(Model, Generic[SpecT]):
    design: Design
    outcome: Variable
    # As in force, with the family decided.
    options: SpecT
    problem: Problem
    optimum: Optimum
    # The effects of the model with no terms, and its deviance.
    null: Floats
    null_deviance: float
    dispersion: float

    @property
    def weight_columns(self) -> tuple[str, ...]:
        return tuple(filter(None, [self.options.weights, self.options.trials]))

    @property
    def trials(self) -> Column | None:
        return trials_of(self.design.data, self.options)

    @property
    @abstractmethod
    def scales(self) -> Sequence[LinkScale]: ...

    def unweighted(self) -> Self:
        return replace(self, options=self.options.changed(weights=None))

    def effect_influence(self, equation: int, contrast: Floats) -> RowInfluence:
        slopes = np.array([each.coefficients.values for each in self.equations])
        weights = np.zeros(slopes.shape)
        weights[equation] = contrast
        problem, root, df = self.problem, self.optimum.root_and_separation[0], self.equations[0].coefficients.df
        return RowInfluence(problem.basis, problem.likelihood, slopes, root, weights, self.dispersion, df)

    @property
    @abstractmethod
    def log_likelihood(self) -> float: ...

    @property
    @abstractmethod
    def likelihood(self) -> Likelihood: ...

    @property
    def parameters(self) -> int:
        return len(self.null)

    @property
    def cases(self) -> float:
        """The size of the sample, for the BIC."""
        return self.design.cases

    @property
    def converged(self) -> bool:
        return self.optimum.status != "not_converged"

    @property
    def deviance(self) -> float:
        if not self.converged:
            return np.nan
        return self.optimum.point.deviance * (self.optimum.point.deviance > 1e-9 * self.problem.unit)

    @property
    def explained(self) -> float:
        """The share of the null deviance, which means little without an intercept."""
        if not (self.design.intercept and self.null_deviance > 0):
            return np.nan
        return max(1 - self.deviance / self.null_deviance, 0)

    def likelihood_ratios(self, tests: list[tuple[list[Term], list[Term]]], task: Task) -> tuple[Floats, Floats]:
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
        if not self.converged:
            return np.full(len(tests), np.nan), np.array(df)
        found = dict(
            zip(removed, submodel_objectives(problem, self.optimum, self.null, [*removed.values()], task), strict=True)
        )
        full = self.optimum.point.objective
        gains = [found.get(frozenset(own + beyond), full) - found.get(frozenset(beyond), full) for own, beyond in tests]
        return np.array(gains), np.array(df)


def refuse_empty(basis: LeastSquares) -> None:
    if not basis.rank:
        raise UserError("Every term is zero in every row used, so there is nothing to fit. Turn the intercept on.")


def equations_of(
    design: Design, problem: Problem, optimum: Optimum, dispersion: float, df: float, task: Task
) -> list[Coefficients]:
    """The coefficients of each linear predictor. If the fit did not settle, none can be told."""
    basis, count = problem.basis, problem.likelihood.equations
    size = len(optimum.point.effects)
    unknown = np.zeros((size, 0)), np.eye(size)
    root, separation = unknown if optimum.status == "not_converged" else optimum.root_and_separation
    if design.sample or design.serial:
        if problem.firth:
            raise UserError("Firth's fit has no errors for clusters, order in time or sampling weights. Turn it off.")
        order = design.in_time(basis.rank) if design.serial else None
        df, dispersion = design.sample_df(basis.rank - 1) if design.sample else np.inf, 1
        with np.errstate(all="ignore"):
            misses = problem.likelihood.evaluate(problem.linear(optimum.point.effects, task)[None], slice(None))[1][0]
        scores = row_scores(basis, misses, task)
        if design.sample:
            root = root @ root_of(design.sample.covariance(scores @ root))
        elif root.size:
            root = root @ root_of(root.T @ newey_west_covariance(basis, scores[order])[0] @ root)
    spread, pattern = np.sqrt(dispersion), basis.coefficients(np.eye(basis.rank))
    parts = (np.split(each, count) for each in (optimum.point.effects, root * spread, separation * (spread or 1)))
    return [
        replace(
            pattern,
            values=basis.inverse @ effects,
            root=basis.inverse @ own,
            df=df,
            separation=basis.inverse @ away if away.size else None,
        )
        for effects, own, away in zip(*parts, strict=True)
    ]
