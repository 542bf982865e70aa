"""The passes over the rows that follow a least-squares fit: residuals, leverage, and what else could be explained."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from core.arrays import Bools, Floats, Ints
from core.stats.linear.blocks import Selection
from core.stats.linear.least_squares import LeastSquares
from core.stats.linear.pieces import orthonormal, shifted_pieces
from core.task import Task

_FULL_LEVERAGE = 1 - 1e-9


@dataclass(frozen=True, eq=False)
class Influence:
    solution: LeastSquares
    residuals: Floats
    leverage: Floats
    root_weights: Floats | None
    # The spread of a weighted residual, where the model fixes it.
    sigma: float | None = None

    @classmethod
    def of(cls, solution: LeastSquares, y: Floats, weights: Floats | None, task: Task) -> "Influence":
        residuals, leverage = y - solution.triangle.shift[-1], np.empty(len(y))
        for piece in shifted_pieces(solution, task):
            residuals[piece.rows] -= piece.combined(solution.slopes)
            along = orthonormal(solution, piece).xt
            leverage[piece.rows] = np.einsum("ij,ij->j", along, along)
        if weights is not None:
            leverage *= weights
        leverage[leverage > _FULL_LEVERAGE] = 1
        if not solution.rss:
            residuals[:] = 0
        return cls(solution, residuals, leverage, None if weights is None else np.sqrt(weights))

    @cached_property
    def weighted(self) -> Floats:
        return self.residuals if self.root_weights is None else self.residuals * self.root_weights

    @property
    def unit_leverage(self) -> Bools:
        """Rows that the fit passes through whatever their outcome. Their deletion statistics are NaN."""
        return self.leverage == 1

    @property
    def room(self) -> Floats:
        """One less the leverage, and NaN where that is nothing."""
        return np.where(self.unit_leverage, np.nan, 1 - self.leverage)

    @cached_property
    def standardized(self) -> Floats:
        return self.weighted / ((self.sigma or self.solution.sigma or np.nan) * np.sqrt(self.room))

    @property
    def studentized(self) -> Floats:
        df = self.solution.df
        with np.errstate(divide="ignore", invalid="ignore"):
            return self.standardized * np.sqrt((df - 1 or np.nan) / np.maximum(df - self.standardized**2, 0))

    @property
    def leave_one_out(self) -> Floats:
        return self.residuals / self.room

    @cached_property
    def cooks_distance(self) -> Floats:
        return self.standardized**2 * self.leverage / (self.room * self.solution.rank)

    def basis(self, some: Ints) -> Floats:
        """These rows of an orthonormal basis for the weighted columns. For small models: it builds them all."""
        xt = self.solution.inverse.T @ self.solution.triangle.shifted_block(slice(0, len(self.residuals)))
        return (xt if self.root_weights is None else xt * self.root_weights).T[some]

    def candidates(self, block: Callable[[Selection], Floats], task: Task) -> "Candidates":
        """Sums for further columns, given a block at a time like the model's own."""
        with_model = with_residuals = squares = with_next = np.zeros(1)
        for piece in shifted_pieces(self.solution, task):
            xt = block(piece.rows)
            weighted = xt if self.root_weights is None else xt * self.root_weights[piece.rows] ** 2
            with_model = with_model + piece.for_columns(weighted @ piece.xt.T)
            with_residuals = with_residuals + weighted @ self.residuals[piece.rows]
            squares = squares + np.einsum("ij,ij->i", xt, weighted)
            with_next = with_next + np.einsum("ij,ij->i", xt[:-1], weighted[1:]) if len(xt) > 1 else with_next[:0]
        along = self.solution.inverse.T @ with_model.T
        shared = with_next - np.sum(along[:, :-1] * along[:, 1:], axis=0)
        return Candidates(squares, np.sum(along**2, axis=0), with_residuals, shared)


@dataclass(frozen=True, eq=False)
class Candidates:
    """For each further column: its sum of squares, how much of that the model explains, its sum with the residuals."""

    squares: Floats
    explained: Floats
    with_residuals: Floats
    # The product of each with the next, less what the model explains of them.
    with_next: Floats

    @property
    def new(self) -> Floats:
        """What the model leaves of each; infinite if that is nothing, so that it gains nothing."""
        new = self.squares - self.explained
        return np.where(new > 1e-7 * self.squares, new, np.inf)

    @property
    def gain(self) -> Floats:
        """How far each would lower the residual sum of squares if it alone were added."""
        return self.with_residuals**2 / self.new

    @property
    def angles(self) -> Floats:
        """Between what the model leaves of each and of the next."""
        return np.arccos(np.minimum(np.abs(self.with_next) / np.sqrt(self.new[:-1] * self.new[1:]), 1))
