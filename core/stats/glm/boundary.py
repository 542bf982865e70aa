"""
Fits whose link can cross a limit of the mean, such as a chance above one under the log link. Their best fit may lie on
that limit, where scoring jams. Moving the outcomes a little way in from it puts up a logarithmic barrier, and the
fit is followed as that is taken down.
"""

from dataclasses import replace

import numpy as np

from core.arrays import Floats
from core.stats.glm.families import Binomial
from core.stats.glm.irls import Optimum, Point, Problem
from core.stats.glm.likelihoods import Evaluation, Generalized, weighted_products
from core.stats.linear.blocks import Selection
from core.task import Task

_BARRIERS = np.geomspace(1e-2, 1e-9, 6)
# A row with less room than the first is at the edge. With less than the second, its room would be lost in rounding.
AT_BOUNDARY, _LEAST_ROOM = 1e-6, 1e-11
# The second derivative of the mean, given the mean.
_BENDS = {"identity": lambda mean: 0, "log": lambda mean: mean, "sqrt": lambda mean: 2}


def has_boundary(model: Generalized) -> bool:
    """Whether its link can take the mean past a limit."""
    return model.distribution.discrete and any(_edges(model))


def _edges(model: Generalized) -> tuple[bool, bool]:
    """Whether the link can take the mean past zero, and past one."""
    chances = isinstance(model.distribution, Binomial)
    return model.link.key in ("identity", "sqrt"), chances and model.link.key in _BENDS


def _typical(model: Generalized) -> float:
    return min(float(np.average(model.seen.y, weights=model.seen.totals)), 1)


def room(model: Generalized, mean: Floats) -> Floats:
    """How far each row's mean is from an edge."""
    low, high = _edges(model)
    return np.minimum(mean / _typical(model) if low else np.inf, 1 - mean if high else np.inf)


class _Barrier(Generalized):
    """With the observed information, since the expected one knows nothing of the barrier."""

    @classmethod
    def of(cls, model: Generalized, barrier: float) -> "_Barrier":
        low, high = _edges(model)
        y = np.clip(model.seen.y, low * barrier * _typical(model), 1 - barrier if high else np.inf)
        return cls(model.distribution, model.link, replace(model.seen, y=y))

    def evaluate(self, linear: Floats, rows: Selection) -> Evaluation:
        y, weights, variance = self.seen.y[rows], self.seen.totals[rows], self.distribution.variance
        deviances, residuals, slopes, variances = self.parts(linear, y)
        mean, score = self.link.mean(linear), slopes / variances
        # The variance is a quadratic, so this slope of it is exact.
        growth = (variance(mean + 1) - variance(mean - 1)) / 2
        curvature = score * slopes + residuals * (score * score * growth - _BENDS[self.link.key](mean) / variances)
        # A negative binomial's zeros curve the wrong way.
        curvature = np.maximum(curvature, 1e-4 * score * slopes)
        return (
            deviances[:, 0] @ weights,
            weights * score * residuals,
            lambda xt: weighted_products(xt, weights * curvature[0]),
        )


class BoundedProblem(Problem):
    def minimise(self, point: Point, task: Task, without: Floats | None = None) -> Optimum:
        inside = self.irls(point, task.part(0, 0.2), without, most_steps=20, most_halvings=2)
        if inside.status != "not_converged" and self._least_room(inside.point, task.part(0.2, 0.2)) > AT_BOUNDARY:
            return inside
        assert isinstance(self.likelihood, Generalized)
        steps, found = 0, None
        for part, barrier in task.part(0.2, 1).shares(_BARRIERS):
            problem = replace(self, likelihood=_Barrier.of(self.likelihood, barrier))
            start = problem.at(point.effects, part.part(0, 0.1))
            # With the last barrier's curvature, the first step goes along the path, and not over the edge.
            start = replace(start, information=point.information) if found else start
            found = problem.irls(start, part.part(0.1, 0.9), without, settled=1e-3 * barrier)
            point, steps = found.point, steps + found.steps
            if found.status == "not_converged":
                return found
            if (least := self._least_room(point, part.part(0.9, 1))) < _LEAST_ROOM:
                break
        assert found is not None
        return Optimum(self.at(point.effects, task.part(1, 1)), found.status, steps, least < AT_BOUNDARY)

    def _least_room(self, point: Point, task: Task) -> float:
        assert isinstance(self.likelihood, Generalized)
        return float(room(self.likelihood, self.likelihood.mean(self.linear(point.effects, task)[0])).min())
