"""
The log-likelihood with the groups' effects integrated out: by Laplace's approximation, or for one effect a group by
adaptive Gauss-Hermite quadrature (Liu and Pierce, 1994). The gradient is exact: it follows the modes as they move.

The parameters are β, the inverse sinh of each free entry of Λ, and for a negative binomial that of √α. So a variance of
zero is an ordinary point, and no bounds are needed.
"""

from dataclasses import dataclass
from functools import cache, cached_property
from itertools import combinations_with_replacement, pairwise

import numpy as np
import scipy.linalg
from scipy import special

from core.arrays import Bools, Floats
from core.stats.glm.families import LARGEST_SHAPE
from core.stats.glmm.conditional import Conditional, Overdispersed
from core.stats.glmm.precision import Layout, Precision
from core.task import Task

_MOST_STEPS, _CELLS_A_BLOCK = 60, 2**15
_hermite = cache(special.roots_hermitenorm)


@dataclass(frozen=True, eq=False)
class Marginal:
    layout: Layout
    rows: Conditional
    offset: Floats
    xt: Floats
    # Of the quadrature. One is Laplace's approximation.
    nodes: int

    @cached_property
    def free(self) -> Bools:
        """Among the entries of all the groupings' Λs, as one block-diagonal matrix."""
        blocks = ((np.tri if each.correlated else np.eye)(each.width) for each in self.layout.groupings)
        return scipy.linalg.block_diag(*blocks) > 0

    @property
    def entries(self) -> slice:
        """Where Λ's are among the parameters."""
        return slice(len(self.xt), len(self.xt) + int(self.free.sum()))

    @property
    def has_shape(self) -> bool:
        return isinstance(self.rows, Overdispersed)

    def factor(self, point: Floats) -> Floats:
        factor = np.zeros(self.free.shape)
        factor[self.free] = np.sinh(point[self.entries])
        return factor

    def alpha(self, point: Floats) -> float:
        return float(1 / LARGEST_SHAPE + np.sinh(point[-1]) ** 2) if self.has_shape else 0.0

    def at(self, point: Floats, modes: Floats, within: float, task: Task) -> "Visit":
        """Finds the modes by Newton's method, to `within` on the scale of η. Raises LinAlgError if it cannot."""
        layout, rows, alpha = self.layout, self.rows, self.alpha(point)
        ut = np.dot(self.factor(point).T, layout.zt)
        eta = layout.combined(ut, modes) + self.offset + point[: len(self.xt)] @ self.xt

        def penalised(eta: Floats, modes: Floats) -> float:
            return float(rows.weights @ rows.kernel(eta, alpha)[0] - layout.prior @ modes**2 / 2)

        for _ in range(_MOST_STEPS):
            task.check()
            score, information = rows.derivatives(eta, alpha)
            information *= rows.weights
            precision = layout.factored(ut, information, task)
            step = precision.solve(layout.summed(ut, score * rows.weights) - layout.prior * modes)
            move = layout.combined(ut, step)
            if not np.isfinite(longest := max(move.max(), -move.min())):
                break
            # The third derivative is never larger than the second, so a move of under 1.5 is sure to gain.
            before = penalised(eta, modes) if longest > 1.5 else 0
            while longest > 1.5 and not penalised(eta + move, modes + step) > before:
                step, move, longest = step / 2, move / 2, longest / 2
            eta += move
            modes = modes + step
            if longest < within:
                return Visit(self, point, modes, ut, eta, information, precision, task)
        raise np.linalg.LinAlgError


@dataclass(frozen=True, eq=False)
class _Integral:
    """With its slopes while the nodes stay put, and then by the modes and by the log of the nodes' spacing."""

    log: float
    by_eta: Floats
    by_factor: Floats
    by_alpha: float
    by_modes: Floats | float = 0
    by_spacing: Floats | float = 1


@dataclass(frozen=True, eq=False)
class Visit:
    model: Marginal
    point: Floats
    modes: Floats
    ut: Floats
    eta: Floats
    # W.
    weights: Floats
    precision: Precision
    task: Task

    @property
    def alpha(self) -> float:
        return self.model.alpha(self.point)

    @cached_property
    def _kernel(self) -> tuple[float, Floats]:
        logs, score = self.model.rows.kernel(self.eta, self.alpha)
        return float(self.model.rows.weights @ logs), score

    @cached_property
    def _pulls(self) -> Floats:
        """Zᵀ times the score."""
        return self.model.layout.summed(self.model.layout.zt, self._kernel[1] * self.model.rows.weights)

    def _outer(self, left: Floats, right: Floats) -> Floats:
        """Of two vectors of effects, summed over each grouping's groups."""
        layout, outer = self.model.layout, np.zeros(self.model.free.shape)
        for lines, one, other in zip(layout.lines, layout.split(left), layout.split(right), strict=True):
            outer[lines, lines] = one @ other.T
        return outer

    @cached_property
    def _integral(self) -> _Integral:
        layout, rows = self.model.layout, self.model.rows
        if self.model.nodes > 1:
            return self._quadrature()
        log = self._kernel[0] - layout.prior @ self.modes**2 / 2
        by_alpha = rows.weights @ rows.kernel_by_alpha(self.eta, self.alpha) if isinstance(rows, Overdispersed) else 0
        return _Integral(
            float(log), self._kernel[1] * rows.weights, self._outer(self._pulls, self.modes), float(by_alpha)
        )

    def _quadrature(self) -> _Integral:
        layout, rows, alpha, count = self.model.layout, self.model.rows, self.alpha, len(self.modes)
        x, masses = (each[:, None] for each in _hermite(self.model.nodes))
        log_masses, sd = np.log(masses / masses.sum()) + x**2 / 2, float(self.model.factor(self.point)[0, 0])
        spacings = np.sqrt(self.precision.covariance(0, 0))
        by_eta, by_modes, by_spacing = np.empty(len(self.eta)), np.empty(count), np.empty(count)
        log = by_factor = by_alpha = 0.0
        cuts = np.flatnonzero(np.diff(layout.starts * len(x) // _CELLS_A_BLOCK, prepend=-1)).tolist()
        for groups in (slice(*ends) for ends in pairwise([*cuts, count])):
            self.task.check()
            starts, sizes = layout.starts[groups], layout.sizes[groups]
            span, within = slice(starts[0], starts[-1] + sizes[-1]), starts - starts[0]
            eta, offsets = self.eta[span] + x * (self.ut[0, span] * spacings[span]), x * spacings[starts]
            (logs, scores), nodes = rows.kernel(eta, alpha, span), self.modes[groups] + offsets
            logs *= rows.weights[span]
            scores *= rows.weights[span]
            heights = np.add.reduceat(logs, within, axis=1) - nodes**2 / 2 + log_masses
            posterior = np.exp(heights - (top := heights.max(axis=0)))
            posterior /= (total := posterior.sum(axis=0))
            log += np.sum(top + np.log(total))
            pulls = posterior * np.add.reduceat(scores * layout.zt[0, span], within, axis=1)
            slopes, of_rows = sd * pulls - posterior * nodes, posterior.repeat(sizes, axis=1)
            by_eta[span], by_factor = np.einsum("kn,kn->n", of_rows, scores), by_factor + np.vdot(pulls, nodes)
            by_modes[groups], by_spacing[groups] = slopes.sum(axis=0), 1 + (slopes * offsets).sum(axis=0)
            if isinstance(rows, Overdispersed):
                by_alpha += np.sum(of_rows * rows.kernel_by_alpha(eta, alpha, span) @ rows.weights[span])
        return _Integral(log, by_eta, np.array([[by_factor]]), by_alpha, by_modes, by_spacing.repeat(layout.sizes))

    @cached_property
    def log_likelihood(self) -> float:
        """Less the part that no parameter touches."""
        rows = self.model.rows
        rising = rows.rising(self.alpha)[0] if isinstance(rows, Overdispersed) else 0
        return float(self._integral.log - self.precision.log_determinant / 2 + rising)

    def _covariances(self) -> Floats:
        """For each row, of each of its effects with its η."""
        found = np.zeros(self.ut.shape)
        for i, j in combinations_with_replacement(range(len(found)), 2):
            found[i] += (own := self.precision.covariance(i, j)) * self.ut[j]
            if i != j:
                found[j] += own * self.ut[i]
        return found

    @property
    def variances(self) -> Floats:
        """Of each row's η, given the data."""
        return np.einsum("in,in->n", self._covariances(), self.ut)

    @property
    def gradient(self) -> Floats:
        return self.slopes[0]

    @cached_property
    def slopes(self) -> tuple[Floats, Floats]:
        """Of the log-likelihood: by the parameters, and by each row's offset."""
        model, layout, rows, own = self.model, self.model.layout, self.model.rows, self._integral
        weighted = self._covariances()
        weighted *= self.weights * own.by_spacing
        # Through the determinant: by the log of each row's weight, and so by its η.
        by_weight = np.einsum("in,in->n", weighted, self.ut) / -2
        by_eta = by_weight * rows.bend(self.eta, self._kernel[1], self.alpha)
        adjoint = self.precision.solve(layout.summed(self.ut, by_eta) + own.by_modes)
        by_score = layout.combined(self.ut, adjoint)
        by_eta -= self.weights * by_score
        by_factor = own.by_factor + self._outer(layout.summed(layout.zt, by_eta), self.modes)
        by_factor += self._outer(self._pulls, adjoint) - layout.zt @ weighted.T
        by_eta += own.by_eta
        parts = [model.xt @ by_eta, by_factor[model.free] * np.cosh(self.point[model.entries])]
        if isinstance(rows, Overdispersed):
            of_score, of_weight = rows.logs_by_alpha(self.eta, self.alpha)
            by_alpha = own.by_alpha + rows.rising(self.alpha)[1] + by_weight @ of_weight
            parts.append(
                [(by_alpha + by_score @ (self._kernel[1] * rows.weights * of_score)) * np.sinh(2 * self.point[-1])]
            )
        return np.concatenate(parts), by_eta

    def _gram(self, columns: Floats) -> Floats:
        """Of lines of values, under the inverse of the working response's covariance."""
        gram, summed = np.empty((len(columns),) * 2), []
        for i, line in enumerate(columns):
            self.task.check()
            gram[i] = columns @ (weighted := line * self.weights)
            summed.append(self.model.layout.summed(self.ut, weighted))
        return gram - np.array([self.precision.solve(own) for own in summed]) @ np.transpose(summed) if summed else gram

    def rough_information(self) -> Floats:
        """That of the working linear model: for Λ, the average information of Gilmour, Thompson and Cullis (1995)."""
        model, layout, found = self.model, self.model.layout, np.eye(len(self.point))
        fixed, entries = slice(len(model.xt)), model.entries
        found[fixed, fixed] = self._gram(model.xt) + 1e-12 * np.eye(len(model.xt))
        modes, pulls = layout.gathered(self.modes), layout.gathered(self._pulls / layout.prior)
        moves = np.empty((entries.stop - entries.start, len(self.eta)))
        for move, (i, j), entry in zip(moves, np.argwhere(model.free), self.point[entries], strict=True):
            move[:] = (layout.zt[i] * modes[j] + self.ut[j] * pulls[i]) * np.cosh(entry)
        found[entries, entries] += self._gram(moves) / 2
        if isinstance(rows := model.rows, Overdispersed):
            shares = rows.logs_by_alpha(self.eta, self.alpha)[0] * np.sinh(2 * self.point[-1])
            found[-1, -1] += rows.weights @ (shares**2 / (1 + self.alpha)) / 2
        return found
