"""DFBETA, by row and by group, for one fixed effect of a mixed model, with the variances held as fitted."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import cg

from core.arrays import Floats, Ints
from core.stats.mixed.solution import Solution
from core.stats.resampling import Dfbeta, EffectInfluence, UnitSums
from core.task import Task


@dataclass(frozen=True, eq=False)
class GroupInfluence(EffectInfluence):
    """V is the rows' covariance, in units of the residual variance."""

    solution: Solution
    # As the solution was fitted to: [X y], and the rows' weights.
    columns: Floats
    row_weights: Floats
    # The estimate's weights on the coefficients of X.
    contrast: Floats

    @cached_property
    def _random(self) -> tuple[Any, Any]:
        """U = ZΛ, and UᵀWU + I."""
        best = self.solution.best
        each = zip(best.products.groupings, best.factors, strict=True)
        parts = [replace(grouping, zt=factor.T @ grouping.zt).matrix(1.0) for grouping, factor in each]
        u = sparse.hstack([sparse.csr_array((len(self.columns), 1)), *parts], "csr")
        return u, (u.T @ u.multiply(self.row_weights[:, None]) + sparse.eye_array(u.shape[1])).tocsr()

    def _whitened(self, values: Floats, task: Task) -> Floats:
        """V⁻¹ times the values."""
        u, products = self._random
        scaling, wanted = sparse.diags_array(1 / products.diagonal()), u.T @ (self.row_weights * values)
        effects = cg(products, wanted, rtol=1e-12, maxiter=3000, M=scaling, callback=lambda _: task.check())[0]
        return self.row_weights * (values - u @ effects)

    @cached_property
    def _root(self) -> Floats:
        return self.solution.best.fixed_root / np.sqrt(self.solution.best.variance)

    @property
    def _residuals(self) -> Floats:
        return self.columns @ np.append(-self.solution.fixed, 1)

    def _reach(self, task: Task) -> Floats:
        """The estimate's weight on each row's outcome."""
        return self._whitened(self.columns[:, :-1] @ (self._root @ (self.contrast @ self._root)), task)

    def scores(self, task: Task) -> Floats:
        """Each row's part in the estimate's error, which adds up over any group."""
        return self._reach(task) * self._residuals

    def dfbeta(self, task: Task) -> Dfbeta:
        """Every row is taken to have the average leverage."""
        weights, variance = self.contrast @ self._root, self.solution.best.variance
        reach = self._reach(task) / np.sqrt(self.row_weights)
        scores = self._whitened(self._residuals, task) / np.sqrt(self.row_weights)
        room = np.mean(scores**2) / variance
        shares = reach**2 / (weights @ weights)
        misfit = (1 - scores**2 / (room * variance)) / (room * len(scores))
        return Dfbeta(reach * scores / room, shares / room + shares.sum() * misfit)

    def sums(self, units: Ints, task: Task) -> UnitSums:
        """`units` says which of some independent sets of rows each row is in."""
        x, rows = self.columns[:, :-1], np.arange(len(units))
        residuals, information, scores = self._residuals, [], []
        for direction in task.each(self._root.T):
            summing = sparse.csr_array((self._whitened(x @ direction, task), (units, rows)))
            information.append((summing @ self.columns)[:, :-1] @ self._root)
            scores.append(summing @ residuals)
        return UnitSums(np.stack(information, axis=1), np.stack(scores, axis=1), self.contrast @ self._root)
