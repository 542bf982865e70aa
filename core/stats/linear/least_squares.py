"""Weighted least squares. After the first pass over the rows, everything here works on the triangle alone."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import scipy.linalg

from core.arrays import Bools, Floats, Ints
from core.stats.estimates import Coefficients
from core.stats.linear.triangle import Triangle
from core.task import Task


@dataclass(frozen=True, eq=False)
class LeastSquares:
    triangle: Triangle
    # The columns that are not redundant, and orthonormal directions, among the triangle's rows, that they span.
    kept: Ints
    basis: Floats

    @classmethod
    def solve(cls, triangle: Triangle, task: Task) -> "LeastSquares":
        columns = np.arange(triangle.matrix.width)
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
        return self.basis.T @ self.triangle.r

    @property
    def effects(self) -> Floats:
        """The outcome along each direction of the basis."""
        return self._in_basis[:, -1]

    @cached_property
    def inverse(self) -> Floats:
        """Takes effects to the coefficients of the shifted columns, with zeros for each redundant one."""
        inverse = np.zeros((self.triangle.matrix.width, self.rank))
        inverse[self.kept] = np.linalg.inv(np.triu(self._in_basis[:, self.kept]))
        return inverse

    @cached_property
    def slopes(self) -> Floats:
        """The coefficients of the shifted columns, for the shifted outcome."""
        slopes = np.zeros(self.triangle.matrix.width)
        slopes[self.kept] = np.linalg.solve(np.triu(self._in_basis[:, self.kept]), self.effects)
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

    def coefficients(self, effect_root: Floats) -> Coefficients:
        """`effect_root` times its transpose is the covariance of the effects."""
        values = self.slopes.copy()
        values[0] += self.triangle.shift[-1]
        kept = np.isin(np.arange(len(values)), self.kept)
        root = self.inverse @ effect_root
        return Coefficients(values, root, self.triangle.shift[:-1], kept, self._dependencies(~kept), self.df)

    def effects_of(self, slopes: Floats) -> Floats:
        """The effects that coefficients of the shifted columns amount to."""
        return self._in_basis[:, :-1] @ slopes

    def _dependencies(self, redundant: Bools) -> Floats:
        columns, norms = np.flatnonzero(redundant), self.triangle.norms[:-1]
        dependencies = -self.inverse @ self._in_basis[:, columns]
        dependencies[np.abs(dependencies) * norms[:, None] <= 1e-6 * norms[columns]] = 0
        dependencies[columns, np.arange(len(columns))] = 1
        return dependencies

    def directions(self, tested: Ints, beyond: Ints, task: Task) -> tuple[Floats, int]:
        """
        Orthonormal directions among the effects: first those that the columns `beyond` add to all the rest, then
        those that `tested` adds to a model with neither. Also how many are of the second sort.
        """
        if self.triangle.full_rank:
            xt = self.inverse[np.concatenate([beyond, tested])]
            return scipy.linalg.qr(xt.T, mode="economic", check_finite=False)[0], len(tested)
        rest = np.setdiff1d(np.arange(self.triangle.matrix.width), np.concatenate([beyond, tested]))
        basis, kept = self.triangle.basis(np.concatenate([rest, tested, beyond]), task)
        own = np.isin(kept, tested)
        return self.basis.T @ np.hstack([basis[:, np.isin(kept, beyond)], basis[:, own]]), int(own.sum())

    @property
    def spreads(self) -> Floats:
        """The root sum of squares of each column, and then of the outcome, around its mean. Needs an intercept."""
        return np.linalg.norm(self.triangle.r[1:], axis=0)

    def gvif(self, groups: list[Ints]) -> Floats:
        """The generalised variance inflation factor of each group of columns among these. Needs an intercept."""
        centred = self.triangle.r[1:, np.concatenate(groups)]
        r = scipy.linalg.qr(centred / np.linalg.norm(centred, axis=0), mode="raw", check_finite=False)[1]
        inverse, ends = np.linalg.inv(r), np.cumsum([len(group) for group in groups])
        parts = [(r[:, end - len(g) : end], inverse[end - len(g) : end]) for g, end in zip(groups, ends, strict=True)]
        return np.exp([np.linalg.slogdet(a.T @ a)[1] + np.linalg.slogdet(b @ b.T)[1] for a, b in parts])
