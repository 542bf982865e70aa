"""Models whose one linear predictor has no intercept of its own: thresholds or a baseline hazard stand in for it."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Protocol

import numpy as np

from core.arrays import Floats, Ints
from core.design.design import Design, Frame
from core.design.variable import Variable
from core.errors import UserError
from core.models.base import Model
from core.models.equation import Equation
from core.models.scale import Scale
from core.options.terms import Term
from core.stats.estimates import Coefficients
from core.stats.linear.least_squares import LeastSquares
from core.stats.linear.sandwich import root_of
from core.stats.newton_raphson import Derivatives, Maximum
from core.stats.resampling import Dfbeta, EffectInfluence
from core.task import Task

_MOST_CELLS, _CELLS_A_BLOCK = 100_000_000, 2**18


class Objective(Protocol):
    def derivatives(self, values: Floats) -> tuple[float, Floats, Floats]: ...

    def residuals(self, values: Floats) -> Floats: ...

    def scores(self, values: Floats) -> Floats: ...


@dataclass(frozen=True, eq=False)
class Basis:
    """Centred, uncorrelated columns of variance 1 that span a design. The fit's slopes are on these."""

    design: Design
    least_squares: LeastSquares

    @classmethod
    def of(cls, design: Design, task: Task) -> "Basis":
        design.check()
        if design.width * len(design.rows) > _MOST_CELLS:
            raise UserError(f"This model has too many coefficients for so many rows. {design.way_to_shrink()}")
        return cls(design, LeastSquares.solve(design.matrix, np.zeros(len(design.rows)), None, task))

    @cached_property
    def to_coefficients(self) -> Floats:
        """The design's shifted columns × these."""
        return self.least_squares.inverse[:, 1:] * np.sqrt(self.design.cases)

    def rows(self) -> Floats:
        return self.least_squares.triangle.shifted_block(slice(None)).T @ self.to_coefficients

    def spanning(self, columns: Ints) -> Floats:
        """These × those of the design's `columns` that are not redundant, each of length 1."""
        own = self.least_squares
        found = own.effects_of(np.eye(self.design.width)[:, np.intersect1d(columns, own.kept)])[1:]
        return found / np.linalg.norm(found, axis=0)


@dataclass(frozen=True, eq=False)
class ScoreInfluence(EffectInfluence):
    """The infinitesimal jackknife: to first order, a row moves the estimate by its score over the information."""

    sandwich = "HC0"
    change: Floats

    def dfbeta(self, task: Task) -> Dfbeta:
        return Dfbeta(self.change, np.full(len(self.change), 1 / len(self.change)))

    def of_cases(self, cases: Floats) -> "ScoreInfluence":
        return ScoreInfluence(self.change / cases)


@dataclass(frozen=True, eq=False, kw_only=True)
class SingleIndexFit(Model):
    design: Design
    outcome: Variable
    basis: Basis
    objective: Objective
    # The parameters of the model with no terms. Any thresholds come first, and then the slopes on the basis.
    null: Floats
    maximum: Maximum
    # A typical row's weight.
    unit: float = 1

    @property
    @abstractmethod
    def effect_scale(self) -> Scale: ...

    @property
    def converged(self) -> bool:
        return self.maximum.converged

    @property
    def slope_places(self) -> slice:
        return slice(len(self.null) + 1 - self.basis.least_squares.rank, None)

    @property
    def slope_count(self) -> int:
        return self.basis.least_squares.rank - 1

    @property
    def df(self) -> float:
        return self.design.sample_df(self.slope_count) if self.design.sample else np.inf

    @property
    def log_likelihood(self) -> float:
        return np.nan if self.design.sample else self.maximum.log_likelihood

    def _scores(self) -> Floats:
        scores, root = self.objective.scores(self.maximum.values), self.maximum.root_and_separation[0]
        # In place, since with many thresholds these are the largest thing that a fit holds.
        for some in np.array_split(scores, 1 + scores.size // _CELLS_A_BLOCK):
            some[:, : root.shape[1]] = some @ root
        return scores[:, : root.shape[1]]

    @cached_property
    def _sandwich(self) -> Floats:
        """Takes the root of the model's own covariance to that of the sample's."""
        assert self.design.sample
        return root_of(self.design.sample.covariance(self._scores()))

    def with_intercept(self, weights: Floats) -> Coefficients:
        """Those of the linear predictor plus this combination of the first parameters."""
        own = np.zeros((self.design.width, len(self.null)))
        own[:, self.slope_places], own[0, : len(weights)] = self.basis.to_coefficients, weights
        return self._coefficients(own)

    def _coefficients(self, own: Floats) -> Coefficients:
        """`own` is the design's shifted columns × the parameters."""
        basis = self.basis.least_squares
        root, separation = (own @ each for each in self.maximum.root_and_separation)
        return replace(
            basis.coefficients(np.eye(basis.rank)),
            values=own @ self.maximum.values,
            root=root @ self._sandwich if self.design.sample else root,
            df=self.df,
            separation=separation if separation.size else None,
        )

    @cached_property
    def equations(self) -> Sequence[Equation]:
        """It is zero at the columns' means."""
        return (Equation(self.design, self.outcome, self.with_intercept(np.empty(0)), self.effect_scale),)

    def index(self, frame: Frame, length: int, task: Task) -> Floats:
        return self.equations[0].fitted(frame, length, task)

    def residuals(self, task: Task) -> Floats:
        return self.objective.residuals(self.maximum.values)

    @cached_property
    def moves(self) -> Floats:
        """Rows × the columns of the covariance's root: the score of one case of each row, in standard errors."""
        moves, times = self._scores(), self.design.multiplicities
        moves = moves @ np.linalg.pinv(self._sandwich, 1e-7).T if self.design.sample else moves
        return moves if times is None else moves / times[:, None]

    def effect_influence(self, equation: int, contrast: Floats) -> ScoreInfluence:
        return ScoreInfluence(self.moves @ (contrast @ self.equations[0].coefficients.root))

    def nearby_derivatives(self) -> Derivatives:
        """For one search that starts near the maximum."""
        return self.objective.derivatives

    def likelihood_ratios(self, tests: list[tuple[list[Term], list[Term]]], task: Task) -> tuple[Floats, Floats]:
        """What the first terms of each pair take off the deviance of a model without the second; and the df."""
        design, gains, df = self.design, [], []

        def without(directions: Floats, task: Task) -> float:
            removed = np.zeros((len(self.null), directions.shape[1]))
            removed[self.slope_places] = directions[1:]
            if not removed.size:
                return self.maximum.log_likelihood
            return self.maximum.without(self.nearby_derivatives(), removed, self.null, self.unit, task)

        for part, (tested, beyond) in task.shares(tests):
            both, own = self.basis.least_squares.directions(design.columns_of(tested), design.columns_of(beyond), part)
            larger = without(both[:, : both.shape[1] - own], part.part(0, 0.3))
            gains.append(2 * (larger - without(both, part.part(0.3, 1))))
            df.append(own)
        return np.array(gains), np.array(df)
