"""Each row's pull on one estimate of a linear, generalized or multinomial model, and the bootstrap of that estimate."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import special

from core.arrays import Floats, Ints
from core.stats.likelihoods import Generalized, Likelihood, Multinomial
from core.stats.resampling import RESAMPLES, RIDGE, UNTOLD, Pulls, UnitSums, bundles, resampled
from core.task import Task

_CELLS_A_BLOCK = 2**18
# Up to this much work for one step of one resample, each is fitted to the end.
_MOST_REFITTED, _MOST_STEPS, _SETTLED = 40_000, 25, 1e-4


@dataclass(frozen=True, eq=False)
class RowModel:
    # For some rows, the shifted columns, transposed.
    lines: Callable[[slice | Ints], Floats]
    rows: int
    likelihood: Likelihood
    # Equations × columns: the fitted coefficients.
    slopes: Floats
    # Takes coordinates that are about orthonormal to one equation's coefficients.
    inverse: Floats
    # On those of all the equations: times its transpose, the inverse of the information.
    root: Floats
    # The estimate's weights on the coefficients: equations × columns.
    contrast: Floats
    dispersion: float
    # That the dispersion is estimated on; infinite if it is fixed.
    df: float
    # If the likelihood's weights count cases, those. Cases, not rows, are then left out and resampled.
    cases: Floats | None = None

    @property
    def _weights(self) -> Floats:
        return (self.contrast @ self.inverse).ravel() @ self.root

    def _derivatives(self, linear: Floats, rows: slice | Ints) -> tuple[Floats, Floats, Floats]:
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
        deviances, misses, slopes, variances = model.parts(linear + offset, model.seen.y[rows])
        pull = weights * slopes / variances
        return weights * deviances[:, 0], pull * misses, (pull * slopes)[:, None]

    def _sums(self, along: Floats, scores: Floats, spreads: Floats) -> tuple[Floats, Floats]:
        """For each model, the information and the score in the coordinates of `root`."""
        models, equations, rank = *scores.shape[:2], len(along)
        products = (spreads[:, :, :, None] * along).reshape(-1, along.shape[1]) @ along.T
        whole = products.reshape(models, equations, equations, rank, rank).transpose(0, 1, 3, 2, 4)
        information = self.root.T @ whole.reshape(models, len(self.root), -1) @ self.root
        return information, (scores @ along.T).reshape(models, -1) @ self.root

    @np.errstate(all="ignore")
    def pulls(self, task: Task) -> Pulls:
        equations, weights = len(self.slopes), self._weights
        roots = self.inverse @ self.root.reshape(equations, -1, len(weights))
        change, widening = np.empty((2, self.rows))
        size, unit = max(_CELLS_A_BLOCK // (equations * len(weights)), 50), np.eye(equations)
        for start in range(0, self.rows, size):
            task.progress(start / self.rows)
            lines = self.lines(span := slice(start, start + size))
            _, (scores,), (spreads,) = self._derivatives((self.slopes @ lines)[None], span)
            if self.cases is not None:
                scores, spreads = scores / self.cases[span], spreads / self.cases[span]
            whitened = roots.transpose(0, 2, 1) @ lines
            reach = weights @ whitened
            room = unit[:, :, None] - np.einsum("efn,fgn->egn", spreads, np.einsum("ekn,fkn->efn", whitened, whitened))
            pulled = np.array([scores, np.einsum("efn,fn->en", spreads, reach)])
            if equations == 1:
                decisive, solved = room[0, 0] < 1e-9, pulled / room[0]
            else:
                decisive = np.linalg.slogdet(room.T)[1] < np.log(1e-9) * equations
                solved = np.linalg.solve(np.where(decisive, unit[:, :, None], room).transpose(2, 0, 1), pulled.T).T
            change[span], growth = np.einsum("en,sen->sn", reach, solved)
            widening[span] = growth / (weights @ weights)
            if np.isfinite(self.df):
                widening[span] += (1 - scores[0] * solved[0, 0] / (spreads[0, 0] * self.dispersion)) / self.df
            # A row that alone fixes some other coefficient has no say in this one.
            needed = np.einsum("en,en->n", reach, pulled[1])[decisive] > 1e-12 * (weights @ weights)
            change[span][decisive] = widening[span][decisive] = np.where(needed, np.nan, 0)
        return Pulls(change, widening)

    @property
    def _work(self) -> int:
        return self.rows * (len(self.slopes) * len(self.root) + 12)

    @property
    def refits_resamples(self) -> bool:
        return self._work <= _MOST_REFITTED

    @np.errstate(all="ignore")
    def bootstrap(self, seed: int, task: Task) -> Floats:
        """How far the estimate moves in each resample of the rows; NaN where it cannot be told."""
        if not self.refits_resamples:
            return self._bundled(seed, task.part(0, 0.8)).bootstrap(seed, task.part(0.8, 1))
        random, lines, moves = np.random.default_rng(abs(seed)), self.lines(slice(None)), []
        size = max(2 * _CELLS_A_BLOCK // self._work, 1)
        for done in range(0, RESAMPLES, size):
            task.progress(done / RESAMPLES)
            moves.append(self._refitted(lines, self._drawn(random, min(size, RESAMPLES - done))))
        return np.concatenate(moves)

    def _drawn(self, random: np.random.Generator, resamples: int) -> Floats:
        if self.cases is None:
            return resampled(random, resamples, self.rows)
        return random.multinomial(int(self.cases.sum()), self.cases / self.cases.sum(), resamples) / self.cases

    def _bundled(self, seed: int, task: Task) -> UnitSums:
        dealt, sums = bundles(self.rows, seed), []
        members = np.split(np.argsort(dealt.astype(np.int16), kind="stable"), np.cumsum(np.bincount(dealt))[:-1])
        for done, rows in enumerate(members):
            task.progress(done / len(members))
            lines = self.lines(rows)
            sums.append(self._sums(self.inverse.T @ lines, *self._derivatives((self.slopes @ lines)[None], rows)[1:]))
        information, scores = map(np.concatenate, zip(*sums, strict=True))
        return UnitSums(information, scores, self._weights)

    def _refitted(self, lines: Floats, counts: Floats) -> Floats:
        """Fisher scoring of many resamples at once. A step that makes a fit worse is halved."""
        along, fitted, weights = self.inverse.T @ lines, self.slopes @ lines, self._weights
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
