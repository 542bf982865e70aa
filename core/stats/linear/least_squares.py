"""Weighted least squares. After the first pass over the rows, everything here works on the triangle alone."""

from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
import scipy.linalg

from core.arrays import Bools, Floats, Ints
from core.stats.estimates import Coefficients
from core.stats.linear.blocks import BlockedMatrix
from core.stats.linear.triangle import Triangle, triangle_of, upper_inverse, upper_of
from core.task import Task


@dataclass(frozen=True, eq=False)
class LeastSquares:
    triangle: Triangle
    # The columns that are not redundant, and orthonormal directions, among the triangle's rows, that they span.
    kept: Ints
    basis: Floats

    @classmethod
    def solve(cls, matrix: BlockedMatrix, y: Floats, weights: Floats | None, task: Task) -> "LeastSquares":
        triangle, columns = triangle_of(matrix, y, weights, task), np.arange(matrix.width)
        if triangle.full_rank:
            return cls(triangle, columns, np.eye(len(columns) + 1, len(columns)))
        basis, kept = triangle.basis(columns, task)
        return cls(triangle, kept, basis)

    @property
    def rank(self) -> int:
        return len(self.kept)

    @property
    def df(self) -> int:
        return self.triangle.matrix.cases - self.rank

    @cached_property
    def _in_basis(self) -> Floats:
        return self.triangle.r[:-1] if self.triangle.full_rank else self.basis.T @ self.triangle.r

    @property
    def effects(self) -> Floats:
        """The outcome along each direction of the basis."""
        return self._in_basis[:, -1]

    @cached_property
    def inverse(self) -> Floats:
        """Takes effects to the coefficients of the shifted columns, with zeros for each redundant one."""
        if self.triangle.full_rank:
            return self.triangle.inverse
        inverse = np.zeros((self.triangle.matrix.width, self.rank))
        inverse[self.kept] = upper_inverse(self._in_basis[:, self.kept])
        return inverse

    @cached_property
    def slopes(self) -> Floats:
        """The coefficients of the shifted columns, for the shifted outcome."""
        slopes = np.zeros(self.triangle.matrix.width)
        slopes[self.kept] = scipy.linalg.solve_triangular(
            self._in_basis[:, self.kept], self.effects, check_finite=False
        )
        return slopes

    @cached_property
    def rss(self) -> float:
        """Exactly zero when all that is left is rounding error."""
        left = float(np.linalg.norm(self.triangle.r[:, -1] - self.basis @ self.effects))
        rounding = 1e-13 * self.triangle.norms[-1] + 2 * np.finfo(float).eps * self.triangle.unshifted_norms[-1]
        return left**2 if left > rounding else 0.0

    @property
    def sigma(self) -> float:
        return float(np.sqrt(self.rss / self.df))

    def coefficients(self, effect_root: Floats | float) -> Coefficients:
        """`effect_root` times its transpose is the covariance of the effects. A number is the SD of every one."""
        values = self.slopes.copy()
        values[0] += self.triangle.shift[-1]
        kept = np.isin(np.arange(len(values)), self.kept)
        root = self.inverse * effect_root if isinstance(effect_root, float) else self.inverse @ effect_root
        return Coefficients(values, root, self.triangle.shift[:-1], kept, self._dependencies(~kept), self.df)

    def effects_of(self, slopes: Floats) -> Floats:
        """The effects that coefficients of the shifted columns amount to."""
        return self._in_basis[:, :-1] @ slopes

    def _dependencies(self, redundant: Bools) -> Floats:
        columns, norms = np.flatnonzero(redundant), self.triangle.norms[:-1]
        dependencies = self.inverse @ -self._in_basis[:, columns]
        dependencies[np.abs(dependencies) * norms[:, None] <= 1e-6 * norms[columns]] = 0
        dependencies[columns, np.arange(len(columns))] = 1
        return dependencies

    def directions(self, tested: Ints, beyond: Ints, task: Task) -> tuple[Floats, int]:
        """
        Orthonormal directions among the effects: first those that the columns `beyond` add to all the rest, then
        those that `tested` adds to a model with neither. Also how many are of the second sort.
        """
        rest = np.setdiff1d(np.arange(self.triangle.matrix.width), np.concatenate([beyond, tested]))
        if self.triangle.full_rank:
            return self._full_rank_directions(rest, tested, beyond), len(tested)
        basis, kept = self.triangle.basis(np.concatenate([rest, tested, beyond]), task)
        own = np.isin(kept, tested)
        return self.basis.T @ np.hstack([basis[:, np.isin(kept, beyond)], basis[:, own]]), int(own.sum())

    def _full_rank_directions(self, rest: Ints, tested: Ints, beyond: Ints) -> Floats:
        """The largest of the three sets is never factored: its directions are what the other two leave."""
        qr, r = partial(scipy.linalg.qr, overwrite_a=True, check_finite=False), self._in_basis
        # The last columns' directions are the triangle's own.
        if not len(beyond) and np.array_equal(tested, np.arange(len(rest), self.rank)):
            return np.eye(self.rank, len(tested), -len(rest))
        if len(rest) >= max(len(tested), len(beyond)):
            return qr(self.inverse[np.concatenate([beyond, tested])].T, mode="economic")[0]
        if len(tested) >= len(beyond):
            return qr(np.hstack([r[:, rest], self.inverse[beyond].T]))[0][:, len(rest) :]
        return np.roll(qr(r[:, np.concatenate([rest, tested])])[0][:, len(rest) :], len(beyond), axis=1)

    @cached_property
    def spreads(self) -> Floats:
        """The root sum of squares of each column, and then of the outcome, around its mean. Needs an intercept."""
        return np.linalg.norm(self.triangle.r[1:], axis=0)

    def gvif(self, groups: list[Ints]) -> Floats:
        """The generalised variance inflation factor of each group of columns among these. Needs an intercept."""
        columns = np.concatenate(groups)
        if self.triangle.full_rank and np.array_equal(columns, 1 + np.arange(len(columns))):
            own = slice(1, 1 + len(columns))
            r, inverse = self.triangle.r[own, own], self.inverse[own, own]
        else:
            inverse = upper_inverse(r := upper_of(self.triangle.r.T[columns, 1:]))
        spreads, owners, found = self.spreads[columns, None], np.repeat(range(len(groups)), [*map(len, groups)]), []
        for group in range(len(groups)):
            # A group and all the rest have the same factor (Fox and Monette, 1992), so the smaller serves.
            side = min(owners == group, owners != group, key=np.count_nonzero)
            parts = r.T[side] / spreads[side], inverse[side] * spreads[side]
            found.append(sum(np.linalg.slogdet(part @ part.T)[1] for part in parts))
        return np.exp(found)
