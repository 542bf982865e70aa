"""
Maximum likelihood by Fisher scoring. It works on the effects of a first least-squares fit, not on coefficients: the
columns are then orthonormal, so the information is well conditioned unless an estimate is running away.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np
import scipy.linalg

from core.arrays import Floats
from core.stats.least_squares import LeastSquares
from core.stats.likelihoods import Likelihood
from core.task import Task

MOST_STEPS, _MOST_HALVINGS = 150, 30
# What a further step would take off the deviance, in units of one row's. At the first, estimates are within a
# millionth of a standard error; below the second, comparing deviances would only compare their rounding.
_SETTLED, _TOO_FINE = 1e-12, 1e-6
# Information, against 1 at the start, below which a direction counts as flat.
FLAT = 1e-8
_MANY_ROWS, _MOST_MAGNIFIED = 20_000, 10

# "separated": the deviance has reached its limit, but some estimates would grow without end.
Status = Literal["converged", "separated", "not_converged"]


@dataclass(frozen=True, eq=False)
class Point:
    effects: Floats
    deviance: float
    score: Floats
    information: Floats
    # What is minimised: the deviance, and any penalty.
    objective: float


@dataclass(frozen=True, eq=False)
class Optimum:
    point: Point
    status: Status
    steps: int
    # Whether a limit of the mean stopped it.
    at_edge: bool = False

    @cached_property
    def root_and_runaway(self) -> tuple[Floats, Floats]:
        """A root of the effects' covariance in the directions that the data fix, and the other directions."""
        sizes, axes = np.linalg.eigh(self.point.information)
        flat = sizes < (10 * FLAT if self.status == "separated" else 1e-15 * sizes[-1])
        return axes[:, ~flat] / np.sqrt(sizes[~flat]), axes[:, flat]


@dataclass(frozen=True, eq=False)
class Problem:
    basis: LeastSquares
    likelihood: Likelihood
    # The deviance of one typical row, which tolerances are measured in.
    unit: float
    # Whether estimates can run away.
    bounded: bool
    # Firth's penalty, for a logistic, a multinomial or a log-linear Poisson model.
    firth: bool = False

    def _blocks(self, effects: Floats, task: Task) -> Iterator[tuple[slice, Floats, Floats]]:
        """The shifted columns and the linear predictors, for effects that are models × (equations · rank)."""
        slopes = effects.reshape(-1, self.basis.rank) @ self.basis.inverse.T
        for span in self.basis.triangle.matrix.spans(task):
            lines = self.basis.triangle.shifted_block(span)
            yield span, lines, (slopes @ lines).reshape(len(effects), self.likelihood.equations, -1)

    def linear(self, effects: Floats, task: Task) -> Floats:
        """Equations × rows, without any offset."""
        return np.hstack([linear[0] for _, _, linear in self._blocks(effects[None], task)])

    def slopes_at(self, effects: Floats, task: Task) -> tuple[Floats, Floats]:
        """The deviance and the score of many models, in one pass."""
        deviances, scores = np.zeros(len(effects)), np.zeros(1)
        with np.errstate(all="ignore"):
            for span, lines, linear in self._blocks(effects, task):
                own, score, _ = self.likelihood.evaluate(linear, span)
                deviances += own
                scores = scores + score.reshape(-1, lines.shape[1]) @ lines.T
            return deviances, (scores @ self.basis.inverse).reshape(effects.shape)

    @cached_property
    def _turned_last(self) -> bool:
        """Whether to take sums into the orthonormal columns, not rows. That halves the work but magnifies rounding."""
        triangle, inverse = self.basis.triangle, self.basis.inverse
        if triangle.matrix.rows < _MANY_ROWS or len(inverse) > self.basis.rank:
            return False
        return bool(np.linalg.norm(triangle.norms[:-1, None] * inverse, 2) < _MOST_MAGNIFIED)

    def at(self, effects: Floats, task: Task) -> Point:
        deviance, score, information = 0.0, np.zeros(len(effects)), np.zeros((len(effects), len(effects)))
        with np.errstate(all="ignore"):
            for span, lines, linear in self._blocks(effects[None], task):
                own, pull, products = self.likelihood.evaluate(linear, span)
                along = lines if self._turned_last else self.basis.inverse.T @ lines
                deviance += float(own[0])
                score += (pull[0] @ along.T).ravel()
                information += products(along)
            if self._turned_last:
                turn = np.kron(np.eye(self.likelihood.equations), self.basis.inverse)
                score, information = score @ turn, turn.T @ information @ turn
            if not np.isfinite(deviance + score.sum() + information.sum()):
                deviance = np.inf
        point = Point(effects, deviance, score, information, deviance)
        return self._penalised(point, task) if self.firth and np.isfinite(deviance) else point

    def _penalised(self, point: Point, task: Task) -> Point:
        sizes, axes = np.linalg.eigh(point.information)
        if sizes[0] <= 0:
            return replace(point, objective=np.inf)
        score, information, covariance = point.score.copy(), point.information.copy(), axes / sizes @ axes.T
        for span, lines, linear in self._blocks(point.effects[None], task):
            pull, curvature = self.likelihood.firth(linear[0], span, self.basis.inverse.T @ lines, covariance)
            score += pull
            information += curvature
        return Point(point.effects, point.deviance, score, information, point.deviance - float(np.log(sizes).sum()))

    def minimise(self, point: Point, task: Task, without: Floats | None = None) -> Optimum:
        """`without` holds orthonormal directions in which the effects are, and stay, zero."""
        # The information leaves out some of the penalty's curvature, which makes for more steps.
        return self.scored(point, task, without, MOST_STEPS * (5 if self.firth else 1))

    def scored(
        self,
        point: Point,
        task: Task,
        without: Floats | None,
        most_steps: int = MOST_STEPS,
        most_halvings: int = _MOST_HALVINGS,
        settled: float = _SETTLED,
    ) -> Optimum:
        free = None if without is None else scipy.linalg.qr(without, check_finite=False)[0][:, without.shape[1] :]
        # A search that halves step after step is getting nowhere, and each try is a pass over the rows.
        flat_steps, halvings_left = 0, 2 * most_steps + most_halvings
        for steps in range(most_steps):
            part = task.part(1 - 0.8**steps, 1 - 0.8 ** (steps + 1))
            if not np.isfinite(point.objective):
                break
            step = _step(point, free)
            gain, length = float(step @ point.score), float(step @ step)
            flat = self.bounded and not self.firth and gain < FLAT * length
            flat_steps = flat_steps + 1 if flat and gain < 1e3 * _SETTLED * self.unit else 0
            if flat_steps == 3:
                return Optimum(point, "separated", steps)
            if gain <= settled * self.unit and not flat:
                return self._ended(replace(point, effects=point.effects + step), 0 * step, "converged", steps)
            for _ in range(min(most_halvings, halvings_left)):
                tried = self.at(point.effects + step, part)
                fine = gain < _TOO_FINE * self.unit and tried.objective < point.objective + _TOO_FINE * self.unit
                if fine or tried.objective <= point.objective + 1e-13 * abs(point.objective):
                    break
                step, halvings_left = step / 2, halvings_left - 1
            else:
                break
            # Scoring can overshoot from side to side for ever. The slopes at both ends say where the bottom is.
            ahead, behind = float(step @ point.score), float(step @ tried.score)
            if ahead > 0 and behind < -0.3 * ahead:
                between = self.at(point.effects + step * ahead / (ahead - behind), part)
                tried = between if between.objective < tried.objective + _TOO_FINE * self.unit else tried
            point = tried
        return self._ended(point, point.score if free is None else point.score @ free, "not_converged", steps)

    def _ended(self, point: Point, score: Floats, status: Status, steps: int) -> Optimum:
        """Rounding can stall an estimate that is running away, but it still leaves no information."""
        at_rest = score @ score < _TOO_FINE * self.unit
        if at_rest and self.bounded and not self.firth and np.isfinite(point.objective):
            sizes = np.linalg.eigvalsh(point.information)
            if sizes[0] < FLAT**1.5 and sizes[-1] < FLAT**-0.5:
                status = "separated"
        return Optimum(point, status, steps)


def _step(point: Point, free: Floats | None) -> Floats:
    information = point.information if free is None else free.T @ point.information @ free
    ridge = 1e-15 * np.trace(information) + 1e-100
    step = np.linalg.solve(
        information + ridge * np.eye(len(information)), point.score if free is None else point.score @ free
    )
    return step if free is None else free @ step
