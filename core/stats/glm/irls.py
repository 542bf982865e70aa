"""
Maximum likelihood by Fisher scoring, or IRLS (Nelder and Wedderburn, 1972), with or without Firth's (1993) penalty.
It works on the effects of a first least-squares fit, not on coefficients: the
columns are then orthonormal, so the information is well conditioned unless an estimate is running away.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np
import scipy.linalg

from core.arrays import Floats
from core.stats.glm.likelihoods import Evaluation, Likelihood
from core.stats.linear.least_squares import LeastSquares
from core.stats.linear.pieces import Piece, orthonormal, shifted_piece, shifted_pieces, spans_of, turned
from core.task import Task

MOST_STEPS, _MOST_HALVINGS = 150, 30
# What a further step would take off the deviance, in units of one row's. At the first, estimates are within a
# millionth of a standard error; below the second, comparing deviances would only compare their rounding.
_SETTLED, _TOO_FINE = 1e-12, 1e-6
# Information, against 1 at the start, below which a direction counts as flat.
FLAT = 1e-8
MANY_ROWS, _MOST_MAGNIFIED, _MOST_REMEMBERED = 20_000, 10, 4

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
    at_boundary: bool = False

    @cached_property
    def root_and_separation(self) -> tuple[Floats, Floats]:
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

    @cached_property
    def _turned_last(self) -> bool:
        """Whether to take sums into the orthonormal columns, not rows. That halves the work but magnifies rounding."""
        triangle, inverse = self.basis.triangle, self.basis.inverse
        if triangle.matrix.rows < MANY_ROWS or len(inverse) > self.basis.rank:
            return False
        return bool(np.linalg.norm(triangle.norms[:-1, None] * inverse, 2) < _MOST_MAGNIFIED)

    def _piece(self, span: slice) -> Piece:
        piece = shifted_piece(self.basis, span)
        return piece if self._turned_last else orthonormal(self.basis, piece)

    @property
    def _turn(self) -> Floats:
        """Takes the columns of such a piece to the orthonormal ones."""
        return self.basis.inverse if self._turned_last else np.eye(self.basis.rank)

    def _evaluated(self, piece: Piece, slopes: Floats) -> Evaluation:
        """`slopes` is each model's equations × columns."""
        linear = piece.combined(slopes).reshape(-1, self.likelihood.equations, piece.xt.shape[1])
        return self.likelihood.evaluate(linear, piece.rows)

    def linear(self, effects: Floats, task: Task) -> Floats:
        """Equations × rows, without any offset."""
        slopes = effects.reshape(-1, self.basis.rank) @ self.basis.inverse.T
        linear = np.empty((len(slopes), self.basis.triangle.matrix.rows))
        for piece in shifted_pieces(self.basis, task):
            linear[:, piece.rows] = piece.combined(slopes)
        return linear

    def slopes_at(self, effects: Floats, task: Task) -> tuple[Floats, Floats]:
        """The deviance and the score of many models, in one pass."""
        slopes = effects.reshape(-1, self.basis.rank) @ self.basis.inverse.T
        deviances, scores = np.zeros(len(effects)), np.zeros(slopes.shape)
        with np.errstate(all="ignore"):
            for piece in shifted_pieces(self.basis, task):
                own, xr, _ = self._evaluated(piece, slopes)
                deviances += own
                scores += piece.for_columns(xr.reshape(len(slopes), -1) @ piece.xt.T)
            return deviances, (scores @ self.basis.inverse).reshape(effects.shape)

    @cached_property
    def _impossible(self) -> list[slice]:
        """The spans where a step has lately made a mean impossible. One that is too long mostly fails there again."""
        return []

    def at(self, effects: Floats, task: Task) -> Point:
        turn = self._turn
        slopes = effects.reshape(-1, self.basis.rank) @ turn.T
        deviance, score, information = 0.0, np.zeros(slopes.shape), np.zeros((slopes.size, slopes.size))
        impossible = Point(effects, np.inf, np.full(len(effects), np.nan), np.eye(len(effects)), np.inf)
        with np.errstate(all="ignore"):
            if any(np.isnan(self._evaluated(self._piece(span), slopes)[0][0]) for span in self._impossible):
                return impossible
            for span in spans_of(self.basis, task):
                own, xr, products = self._evaluated(piece := self._piece(span), slopes)
                if np.isnan(deviance := deviance + float(own[0])):
                    if self.basis.triangle.matrix.rows >= MANY_ROWS:
                        self._impossible[:] = span, *self._impossible[: _MOST_REMEMBERED - 1]
                    return impossible
                score += piece.for_columns(xr[0] @ piece.xt.T)
                information += piece.square_for_columns(products(piece.xt))
            if not np.isfinite(deviance + score.sum() + information.sum()):
                return impossible
            point = Point(effects, deviance, (score @ turn).ravel(), turned(information, turn), deviance)
        return self._penalised(point, task) if self.firth else point

    def _penalised(self, point: Point, task: Task) -> Point:
        sizes, axes = np.linalg.eigh(point.information)
        if sizes[0] <= 0:
            return replace(point, objective=np.inf)
        turn = self._turn
        slopes, covariance = point.effects.reshape(-1, self.basis.rank) @ turn.T, turned(axes / sizes @ axes.T, turn.T)
        score, information = np.zeros(slopes.shape), np.zeros(covariance.shape)
        for piece in map(self._piece, spans_of(self.basis, task)):
            own = piece.square_for_xt(covariance)
            xr, curvature = self.likelihood.firth(piece.combined(slopes), piece.rows, piece.xt, own)
            score += piece.for_columns(xr)
            if curvature is not None:
                information += piece.square_for_columns(curvature)
        score, information = point.score + (score @ turn).ravel(), point.information + turned(information, turn)
        return Point(point.effects, point.deviance, score, information, point.deviance - float(np.log(sizes).sum()))

    def minimise(self, point: Point, task: Task, without: Floats | None = None) -> Optimum:
        """`without` holds orthonormal directions in which the effects are, and stay, zero."""
        # The information leaves out some of the penalty's curvature, which makes for more steps.
        return self.irls(point, task, without, MOST_STEPS * (5 if self.firth else 1))

    def irls(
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
    score = point.score if free is None else point.score @ free
    step = np.linalg.solve(information + ridge * np.eye(len(information)), score)
    return step if free is None else free @ step
