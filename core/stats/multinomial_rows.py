"""Each row's part in a multinomial fit. With two levels, these are a logistic model's, without their signs."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from core.arrays import Bools, Floats, Ints
from core.stats.likelihoods import Multinomial, softmax
from core.stats.newton import Optimum, Problem
from core.stats.pieces import orthonormal_pieces
from core.task import Task

_MOST_CELLS = 2**18


def residuals(model: Multinomial, chances: Floats, kind: str, seed: int) -> Floats:
    """`chances` is levels × rows."""
    rows = np.arange(len(model.y))
    own = np.maximum(chances[model.y, rows], 1e-300)
    if kind == "quantile":
        # Uniform under the model, whatever the order of the levels.
        share = np.cumsum(chances, axis=0)[model.y, rows] - own * np.random.default_rng(abs(seed)).random(len(rows))
        return special.ndtri(np.clip(share, 1e-16, 1 - 1e-16))
    return np.sqrt(model.weights * ((1 - own) / own if kind == "pearson" else 2 * np.abs(np.log(own))))


@dataclass(frozen=True, eq=False)
class Pulls:
    leverage: Floats
    cooks_distance: Floats

    @property
    def decisive(self) -> Bools:
        return np.isnan(self.cooks_distance)


def pulls_of(problem: Problem, optimum: Optimum, model: Multinomial, task: Task) -> Pulls:
    """The mean diagonal of each row's block of the hat matrix, and Cook's distance by one step without the row."""
    count, effects = model.equations, optimum.point.effects
    whole_root = optimum.root_and_runaway[0].reshape(count, problem.basis.rank, -1)
    leverage, cook = np.empty((2, len(model.y)))
    for piece in orthonormal_pieces(problem.basis, task):
        root, y, weights = piece.root_for_lines(whole_root), model.y[piece.rows], model.weights[piece.rows]
        chances, found = softmax(piece.combined(effects.reshape(count, -1)))[1:].T, np.empty((2, len(y)))
        size = max(_MOST_CELLS // (count * max(root.shape[2], count)), 1)
        for some in (slice(start, start + size) for start in range(0, len(y), size)):
            task.check()
            spread = (piece.lines[:, some].T @ root).transpose(1, 0, 2)
            found[:, some] = _pulls(spread @ spread.transpose(0, 2, 1), chances[some], y[some], weights[some, None])
        leverage[piece.rows], cook[piece.rows] = found[0] / count, found[1] / len(effects)
    return Pulls(leverage, cook)


def _pulls(covariance: Floats, chances: Floats, y: Ints, weights: Floats) -> tuple[Floats, Floats]:
    """`covariance` is that of each row's linear predictors."""
    count = chances.shape[1]
    hat = (weights * chances)[:, :, None] * (covariance - chances[:, None, :] @ covariance)
    score, traces = weights * ((y[:, None] == np.arange(1, count + 1)) - chances), np.einsum("nii->n", hat)
    # A row that alone fixes an estimate leaves nothing to solve without it.
    decisive = traces > 0.5
    decisive[decisive] = np.linalg.slogdet(np.eye(count) - hat[decisive])[1] < np.log(1e-9) * count
    hat[decisive] = 0
    pull = np.linalg.solve(np.eye(count) - hat, score[:, :, None])[:, :, 0]
    return traces, np.where(decisive, np.nan, np.einsum("ni,nij,nj->n", pull, covariance, pull))
