"""One estimate's one-step DFBETA (Pregibon, 1981) and its bootstrap, in a linear, generalized or multinomial model."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import special

from core.arrays import Floats
from core.stats.glm.likelihoods import Generalized, Likelihood, Multinomial
from core.stats.linear.blocks import Selection
from core.stats.linear.least_squares import LeastSquares
from core.stats.linear.pieces import row_covariances
from core.stats.resampling import RESAMPLES, RIDGE, UNTOLD, Dfbeta, EffectInfluence, UnitSums, bundles, resampled
from core.task import Task

_CELLS_A_BLOCK = 2**18
# Up to this much work for one step of one resample, each is fitted to the end.
_MOST_REFITTED, _MOST_STEPS, _SETTLED = 40_000, 25, 1e-4


@dataclass(frozen=True, eq=False)
class RowInfluence(EffectInfluence):
    # Its orthonormal columns are the coordinates of one equation.
    basis: LeastSquares
    likelihood: Likelihood
    # Equations × columns: the fitted coefficients.
    slopes: Floats
    # On those of all the equations: times its transpose, the inverse of the information.
    root: Floats
    # The estimate's weights on the coefficients: equations × columns.
    contrast: Floats
    dispersion: float
    # That the dispersion is estimated on; infinite if it is fixed.
    df: float
    # If the likelihood's weights count cases, those. Cases, not rows, are then left out and resampled.
    cases: Floats | None = None

    def of_cases(self, cases: Floats) -> "RowInfluence":
        return replace(self, cases=cases)

    @property
    def rows(self) -> int:
        return self.basis.triangle.matrix.rows

    @property
    def _weights(self) -> Floats:
        return (self.contrast @ self.basis.inverse).ravel() @ self.root

    def _derivatives(self, linear: Floats, rows: Selection) -> tuple[Floats, Floats, Floats]:
        """From models × equations × rows, each row's deviance, score and information (equations × equations)."""
        model = self.likelihood
        if isinstance(model, Multinomial):
            y, weights = model.y[rows], model.weights[rows]
            logs = special.log_softmax(np.pad(linear, ((0, 0), (1, 0), (0, 0))), axis=1)
            chances, seen = np.exp(logs[:, 1:]), y == np.arange(1, model.levels)[:, None]
            spread = chances[:, :, None] * (np.eye(model.equations)[:, :, None] - chances[:, None])
            return -2 * weights * logs[:, y, np.arange(len(y))], weights * (seen - chances), weights * spread
        assert isinstance(model, Generalized)
        weights, offset = model.seen.weights[rows], 0 if model.seen.offset is None else model.seen.offset[rows]
        deviances, residuals, slopes, variances = model.parts(linear + offset, model.seen.y[rows])
        gradient_term = weights * slopes / variances
        return weights * deviances[:, 0], gradient_term * residuals, (gradient_term * slopes)[:, None]

    def _sums(self, along: Floats, scores: Floats, spreads: Floats) -> tuple[Floats, Floats]:
        """For each model, the information and the score in the coordinates of `root`."""
        models, equations, rank = *scores.shape[:2], len(along)
        products = (spreads[:, :, :, None] * along).reshape(-1, along.shape[1]) @ along.T
        whole = products.reshape(models, equations, equations, rank, rank).transpose(0, 1, 3, 2, 4)
        information = self.root.T @ whole.reshape(models, len(self.root), -1) @ self.root
        return information, (scores @ along.T).reshape(models, -1) @ self.root

    @np.errstate(all="ignore")
    def dfbeta(self, task: Task) -> Dfbeta:
        equations, weights = len(self.slopes), self._weights
        reaching = (self.root @ weights).reshape(equations, -1) @ self.basis.inverse.T
        (change, variance_change), unit = np.empty((2, self.rows)), np.eye(equations)
        for piece, covariance in row_covariances(self.basis, self.root, task):
            rows, reach = piece.rows, piece.combined(reaching)
            _, (scores,), (spreads,) = self._derivatives(piece.combined(self.slopes)[None], rows)
            if self.cases is not None:
                scores, spreads = scores / self.cases[rows], spreads / self.cases[rows]
            room = unit[:, :, None] - np.einsum("efn,nfg->egn", spreads, covariance)
            pulled = np.array([scores, np.einsum("efn,fn->en", spreads, reach)])
            if equations == 1:
                unit_leverage, solved = room[0, 0] < 1e-9, pulled / room[0]
            else:
                unit_leverage = np.linalg.slogdet(room.T)[1] < np.log(1e-9) * equations
                solved = np.linalg.solve(np.where(unit_leverage, unit[:, :, None], room).transpose(2, 0, 1), pulled.T).T
            moves, growth = np.einsum("en,sen->sn", reach, solved)
            growth /= weights @ weights
            if np.isfinite(self.df):
                growth += (1 - scores[0] * solved[0, 0] / (spreads[0, 0] * self.dispersion)) / self.df
            # A row that alone fixes some other coefficient has no say in this one.
            needed = np.einsum("en,en->n", reach, pulled[1])[unit_leverage] > 1e-12 * (weights @ weights)
            moves[unit_leverage] = growth[unit_leverage] = np.where(needed, np.nan, 0)
            change[rows], variance_change[rows] = moves, growth
        return Dfbeta(change, variance_change)

    @property
    def _work(self) -> int:
        return self.rows * (len(self.slopes) * len(self.root) + 12)

    @property
    def refits_resamples(self) -> bool:
        return self._work <= _MOST_REFITTED

    @np.errstate(all="ignore")
    def bootstrap(self, seed: int, task: Task) -> Floats:
        if not self.refits_resamples:
            return self._bundled(seed, task.part(0, 0.8)).bootstrap(seed, task.part(0.8, 1))
        random, xt, moves = np.random.default_rng(abs(seed)), self.basis.triangle.shifted_block(slice(None)), []
        size = max(2 * _CELLS_A_BLOCK // self._work, 1)
        for done in task.each(range(0, RESAMPLES, size)):
            moves.append(self._refitted(xt, self._drawn(random, min(size, RESAMPLES - done))))
        return np.concatenate(moves)

    def _drawn(self, random: np.random.Generator, resamples: int) -> Floats:
        if self.cases is None:
            return resampled(random, resamples, self.rows)
        return random.multinomial(int(self.cases.sum()), self.cases / self.cases.sum(), resamples) / self.cases

    def _bundled(self, seed: int, task: Task) -> UnitSums:
        dealt, sums = bundles(self.rows, seed), []
        members = np.split(np.argsort(dealt.astype(np.int16), kind="stable"), np.cumsum(np.bincount(dealt))[:-1])
        for rows in task.each(members):
            xt = self.basis.triangle.shifted_block(rows)
            sums.append(self._sums(self.basis.inverse.T @ xt, *self._derivatives((self.slopes @ xt)[None], rows)[1:]))
        information, scores = map(np.concatenate, zip(*sums, strict=True))
        return UnitSums(information, scores, self._weights)

    def _refitted(self, xt: Floats, counts: Floats) -> Floats:
        """Fisher scoring of many resamples at once. A step that makes a fit worse is halved."""
        along, fitted, weights = self.basis.inverse.T @ xt, self.slopes @ xt, self._weights
        moves, steps = np.zeros((2, len(counts), len(weights)))
        best, going, ridge = np.full(len(counts), np.inf), np.arange(len(counts)), RIDGE * np.eye(len(weights))
        for turn in range(_MOST_STEPS):
            tried, drawn = moves[going] + steps[going], counts[going]
            linear = fitted + (tried @ self.root.T).reshape(len(going), len(fitted), -1) @ along
            deviances, scores, spreads = self._derivatives(linear, slice(None))
            deviance = np.einsum("bn,bn->b", deviances, drawn)
            information, score = self._sums(along, scores * drawn[:, None], spreads * drawn[:, None, None])
            better = (deviance <= best[going]) & np.isfinite(information.sum(axis=(1, 2)) + score.sum(axis=1))
            steps[going] /= 2
            on, wanted = going[better], np.stack(np.broadcast_arrays(score[better], weights), axis=2)
            moves[on], best[on] = tried[better], deviance[better]
            steps[on], spread = np.linalg.solve(information[better] + ridge, wanted).transpose(2, 0, 1)
            if not turn:
                steps[on[spread @ weights > UNTOLD * (weights @ weights)]] = np.nan
            going = going[np.sum(steps[going] ** 2, axis=1) > _SETTLED * self.dispersion]
            if not len(going):
                break
        steps[going] = 0
        return (moves + steps) @ weights
