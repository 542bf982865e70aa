"""Finds the maximum of a marginal likelihood: by scoring, then BFGS, and then Newton's steps to confirm it."""

from dataclasses import dataclass, replace

import numpy as np

from core.arrays import Floats
from core.stats.glmm.marginal import Marginal, Visit
from core.task import Task

_MOST_STEPS, _MOST_NEWTON_STEPS, _MOST_SHORTENINGS = 200, 25, 12
# In the inverse sinh of an SD: the longest step, and the furthest point.
_LONGEST, _FURTHEST = 0.7, 7
# Gains in the log-likelihood: too small to chase, and harmless where rounding stops the search.
NEGLIGIBLE, _HARMLESS = 1e-8, 1e-3
# In standard errors, for differences of the gradient; and a curvature, in those units, that counts as none.
_DIFFERENCE, _FLAT = 1e-3, 1e-5
EXACT, _ROUGH = 1e-8, 1e-4
# Nodes are added until more would move no estimate by this many standard errors.
_NODES, _SLIGHT = (7, 15, 25, 50, 100), 0.01
# With few groups there can be several maxima, and in few rows further starts cost little.
_FEW_GROUPS, _FEW_ROWS, _FURTHER_STARTS = 15, 2000, (0.15, 1.5)


@dataclass(frozen=True, eq=False)
class Maximum:
    best: Visit
    # Times its transpose, the covariance of all the parameters.
    root: Floats
    converged: bool


@dataclass(eq=False)
class Search:
    model: Marginal
    task: Task
    visits: int = 0

    def _visit(self, point: Floats, near: Visit, within: float = EXACT) -> Visit:
        self.visits += 1
        self.task.progress(self.visits / (self.visits + len(point) + 5))
        return near.model.at(point, near.modes, within, self.task)

    def _tried(self, point: Floats, near: Visit, within: float = EXACT) -> Visit | None:
        if np.abs(point[len(self.model.xt) :]).max() > _FURTHEST:
            return None
        try:
            return self._visit(point, near, within)
        except np.linalg.LinAlgError:
            return None

    def _along(self, here: Visit, step: Floats, within: float = EXACT) -> Visit | None:
        """The first point that is better, of ever shorter steps."""
        step = step / max(np.abs(step[len(self.model.xt) :]).max() / _LONGEST, 1)
        tries = (self._tried(here.point + step / 3**i, here, within) for i in range(_MOST_SHORTENINGS))
        return next((each for each in tries if each and each.log_likelihood > here.log_likelihood), None)

    def maximum(self, here: Visit, add_nodes: bool, thorough: bool) -> Maximum:
        model, is_small = self.model, len(here.eta) < _FEW_ROWS
        enough = NEGLIGIBLE * (1 if is_small else 100)
        found = [self.climbed(here, 0.1 if add_nodes and len(model.free) == 1 else enough)]
        if thorough and is_small and any(each.count < _FEW_GROUPS * each.width**2 for each in model.layout.groupings):
            point, random = found[0].point.copy(), np.random.default_rng(0)
            for size in _FURTHER_STARTS:
                factor = size * (np.eye(len(model.free)) + random.uniform(-0.5, 0.5, model.free.shape))
                point[len(model.xt) :] = np.arcsinh([*factor[model.free], *[0.3 / size] * model.has_shape])
                found += [self.climbed(there, enough)] if (there := self._tried(point.copy(), here)) else []
        here = max(found, key=lambda each: each.log_likelihood)
        if add_nodes and len(model.free) == 1:
            here = self.climbed(self._with_nodes(here, _NODES[0]), enough)
            for nodes in _NODES[1:]:
                moved = (finer := self._with_nodes(here, nodes)).gradient - here.gradient
                if moved @ np.linalg.solve(here.rough_information(), moved) < _SLIGHT**2:
                    break
                here = self.climbed(finer, enough)
        return self._confirmed(here, is_small)

    def _with_nodes(self, here: Visit, nodes: int) -> Visit:
        return replace(here, model=replace(here.model, nodes=nodes))

    def climbed(self, here: Visit, enough: float, below: float = -np.inf) -> Visit:
        """Until less than `enough` is left to gain, or than that share of the way that it is `below` another fit."""
        information = here.rough_information()
        for _ in range(_MOST_STEPS):
            step = np.linalg.solve(information, here.gradient)
            gain = float(step @ here.gradient) / 2
            least = max(enough, enough * (below - here.log_likelihood), 1e-14 * abs(here.log_likelihood))
            if not gain > least or not (there := self._along(here, step, _ROUGH if gain > 100 else EXACT)):
                break
            moved, turned = there.point - here.point, here.gradient - there.gradient
            if np.abs(there.eta - here.eta).mean() > 0.2 or np.abs(moved[len(self.model.xt) :]).max() > 0.2:
                information = there.rough_information()
            # Powell's damping keeps it positive definite.
            pushed = information @ moved
            if moved @ turned < 0.2 * (expected := moved @ pushed):
                turned = pushed + (turned - pushed) * 0.8 * expected / (expected - moved @ turned)
            information += np.outer(turned, turned) / (moved @ turned) - np.outer(pushed, pushed) / expected
            here = there
        return here

    def _snapped(self, here: Visit) -> Visit:
        """With spreads set to exactly zero where that fits as well."""
        places = np.arange(len(here.point))
        for i in places[(places >= len(self.model.xt)) & (np.abs(here.point) < 0.02) & (here.point != 0)]:
            there = self._tried(np.where(places == i, 0, here.point), here)
            here = there if there and there.log_likelihood > here.log_likelihood - NEGLIGIBLE / 10 else here
        return here

    def _curvature(self, here: Visit, both_sides: bool) -> tuple[Floats, Floats]:
        """The observed information along directions that it does not mix, and those directions."""
        sizes, axes = np.linalg.eigh(here.rough_information())
        axes = axes / np.sqrt(np.maximum(sizes, 1e-14))
        found = np.empty(axes.shape)
        for i, step in enumerate(axes.T * _DIFFERENCE):
            below = self._visit(here.point - step, here) if both_sides else here
            turned = below.gradient - self._visit(here.point + step, here).gradient
            found[i] = turned @ axes / (_DIFFERENCE * (1 + both_sides))
        sizes, turn = np.linalg.eigh((found + found.T) / 2)
        return sizes, axes @ turn

    def _confirmed(self, here: Visit, both_sides: bool) -> Maximum:
        for step in range(_MOST_NEWTON_STEPS + 1):
            here = self._snapped(here)
            sizes, axes = self._curvature(here, both_sides)
            along = here.gradient @ axes
            moves = along / np.maximum(np.abs(sizes), _FLAT)
            # A variance of zero has no slope even when it is a minimum. Only the curvature tells.
            saddle, gain = sizes < -100 * _FLAT, float(along @ moves) / 2
            if (gain < (10 if both_sides else 1000) * NEGLIGIBLE and not saddle.any()) or step == _MOST_NEWTON_STEPS:
                break
            there = self._along(here, axes @ np.where(saddle, np.copysign(1, moves), moves))
            if not there or there.log_likelihood < here.log_likelihood + NEGLIGIBLE / 10:
                break
            here = self.climbed(there, NEGLIGIBLE) if saddle.any() else there
        curved = sizes > _FLAT
        return Maximum(here, axes[:, curved] / np.sqrt(sizes[curved]), gain < _HARMLESS)
