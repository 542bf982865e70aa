"""
Finds the Λs with the lowest criterion: quasi-Newton steps, and then Newton's to finish and to confirm.

The search is over the inverse sinh of each free entry. That is like a log for large variances, and makes a variance
of zero an ordinary point, so no bounds are needed.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import optimize

from core.arrays import Bools, Floats
from core.stats.mixed.criterion import Factored
from core.stats.mixed.products import Products
from core.task import Task

_FURTHEST = 16
_DIFFERENCE = 1e-4
_MOST_NEWTON_STEPS = 40
# What may be left of the criterion's fall when rounding stops the search.
_HARMLESS = 1e-3
# With few groups there can be several minima, and further starts cost little.
_FEW_GROUPS, _SMALL_MODEL, _FURTHER_STARTS = 60, 20_000, 3


@dataclass(frozen=True, eq=False)
class Curvature:
    """The criterion's Hessian by its eigenvalues and eigenvectors, and how β's covariance moves with each parameter."""

    values: Floats
    vectors: Floats
    covariance_slopes: Floats

    @property
    def flat(self) -> float:
        return 1e-8 * max(np.abs(self.values).max(initial=0), 1)


@dataclass(frozen=True, eq=False)
class _Visit:
    search: "Search"
    point: Floats
    factored: Factored

    @property
    def criterion(self) -> float:
        return self.factored.criterion

    @cached_property
    def gradient(self) -> Floats:
        return self.search.packed(self.factored.gradient(self.search.task)) * np.cosh(self.point)

    @property
    def covariance(self) -> Floats:
        return self.factored.fixed_root @ self.factored.fixed_root.T


@dataclass(eq=False)
class Search:
    products: Products
    reml: bool
    # For each grouping, roughly its SD over the residual SD.
    guesses: Floats
    task: Task
    visits: int = 0

    def minimum(self) -> tuple[Factored, Curvature, bool]:
        """The last says whether it converged."""
        here = min(map(self._descended, self._starts()), key=lambda visit: visit.criterion)
        for step in range(_MOST_NEWTON_STEPS + 1):
            here = self._snapped(here)
            curvature = self._curvature(here)
            along = curvature.vectors.T @ here.gradient
            moves = -along / np.maximum(np.abs(curvature.values), curvature.flat)
            gain = -float(along @ moves) / 2
            # A variance of zero always has no slope, even when it is a maximum. Only the curvature tells.
            saddle = curvature.values < -100 * curvature.flat
            if (gain < self._negligible and not saddle.any()) or step == _MOST_NEWTON_STEPS:
                break
            move = curvature.vectors @ np.clip(np.where(saddle, np.copysign(0.5, moves), moves), -1, 1)
            trials = filter(None, (self._tried(here.point + move / 3**i) for i in range(7)))
            if not (better := next((t for t in trials if t.criterion < here.criterion - self._negligible / 2), None)):
                break
            here = self._descended(better.point) if saddle.any() else better
        return here.factored, curvature, gain < _HARMLESS

    @cached_property
    def _free(self) -> list[Bools]:
        return [(np.tri if each.correlated else np.eye)(each.width, dtype=bool) for each in self.products.groupings]

    def packed(self, matrices: Sequence[Floats]) -> Floats:
        return np.concatenate([np.empty(0), *(each[free] for each, free in zip(matrices, self._free, strict=True))])

    @cached_property
    def _is_small(self) -> bool:
        return sum(each.size for each in self.products.groupings) + len(self.products.tail) ** 2 < _SMALL_MODEL

    @property
    def _negligible(self) -> float:
        """A change in the criterion too small to chase. Either is a thousandth of a standard error or so."""
        return 1e-8 if self._is_small else 1e-6

    def _visit(self, point: Floats) -> _Visit:
        self.visits += 1
        self.task.progress(self.visits / (self.visits + 10))
        point = np.clip(point, -_FURTHEST, _FURTHEST)
        entries, factors = np.sinh(point), list[Floats]()
        for free in self._free:
            factors.append(np.zeros(free.shape))
            factors[-1][free], entries = entries[: free.sum()], entries[free.sum() :]
        return _Visit(self, point, Factored.at(self.products, factors, self.reml, self.task))

    def _tried(self, point: Floats) -> _Visit | None:
        try:
            return self._visit(point)
        except np.linalg.LinAlgError:
            return None

    def _starts(self) -> list[Floats]:
        groupings, units = self.products.groupings, [np.eye(len(free)) for free in self._free]
        guessed = [np.arcsinh(guess) * unit for guess, unit in zip(self.guesses, units, strict=True)]
        starts, diagonal = [self.packed(guessed)], self.packed(units)
        if self._is_small and any(each.count < _FEW_GROUPS * each.width for each in groupings):
            random = np.random.default_rng(0)
            for size in np.geomspace(0.15, 4, _FURTHER_STARTS):
                starts.append(size * diagonal + min(size, 1) * random.uniform(-0.5, 0.5, len(diagonal)))
        return starts

    def _descended(self, start: Floats) -> _Visit:
        best = self._visit(start)
        if not np.any(best.gradient):
            return best
        # The curvature is about four times the number of groups. L-BFGS's first step has a length of one, and
        # `scale` makes that the Newton step, unless that would be long.
        roots = self.packed([np.full((each.width,) * 2, 2 * np.sqrt(each.count)) for each in self.products.groupings])
        stride = min(float(np.linalg.norm(best.gradient / roots)), roots.max() / 2)
        scale = roots / stride

        def objective(moved: Floats) -> tuple[float, Floats]:
            nonlocal best
            if not (here := self._tried(start + moved / scale) if moved.any() else first):
                return first.criterion + 1, np.zeros(len(start))
            best = min(here, best, key=lambda visit: visit.criterion)
            return here.criterion, here.gradient / scale

        first, enough = best, 0.3 * np.sqrt(self._negligible) * stride
        limits = {"ftol": 1e-14, "gtol": enough, "maxiter": 200, "maxls": 10, "maxcor": 30}
        # L-BFGS-B wakes the matrix library's threads at every step, which costs more than a small model's own step.
        method, limits = ("BFGS", {"gtol": enough, "maxiter": 200}) if self._is_small else ("L-BFGS-B", limits)
        optimize.minimize(objective, np.zeros(len(start)), jac=True, method=method, options=limits)
        return best

    def _snapped(self, here: _Visit) -> _Visit:
        """With entries set to exactly zero where that fits as well."""
        for i in np.flatnonzero((np.abs(here.point) < 1e-2) & (here.point != 0)):
            there = self._visit(np.where(np.arange(len(here.point)) == i, 0, here.point))
            if there.criterion < here.criterion + self._negligible / 10:
                here = there
        return here

    def _curvature(self, here: _Visit) -> Curvature:
        """By differences of the gradient: on both sides, unless steps are dear and the minimum plain."""
        point, rank = here.point, self.products.rank
        hessian, slopes = np.empty((len(point), len(point))), np.empty((len(point), rank, rank))
        one_sided = not self._is_small and np.all((np.abs(point) > 0.01) & (np.abs(point) < 3))
        # Large variances leave more rounding error in the gradient, which a longer step rides over.
        steps = _DIFFERENCE * np.clip(np.cosh(point) / 10, 1, 100) / (100 if one_sided else 1)
        for i, step in enumerate(np.diag(steps)):
            above, below = self._visit(point + step), here if one_sided else self._visit(point - step)
            apart = steps[i] * (1 if one_sided else 2)
            hessian[i] = (above.gradient - below.gradient) / apart
            slopes[i] = (above.covariance - below.covariance) / apart
        values, vectors = np.linalg.eigh((hessian + hessian.T) / 2)
        return Curvature(values, vectors, slopes)
