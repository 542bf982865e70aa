"""Each row's part in a multinomial fit. With two levels, these are a logistic model's, without their signs."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from core.arrays import Bools, Floats
from core.stats.likelihoods import Multinomial, softmax
from core.stats.newton import Optimum, Problem
from core.task import Task

_MOST_CELLS = 2_000_000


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
    basis, count, effects = problem.basis, model.equations, optimum.point.effects
    root = optimum.root_and_runaway[0].reshape(count, basis.rank, -1)
    leverage, cook = np.empty((2, len(model.y)))
    size, unit = max(_MOST_CELLS // (count * len(effects)), 1), np.eye(count)
    for start in range(0, len(model.y), size):
        task.progress(start / len(model.y))
        span = slice(start, min(start + size, len(model.y)))
        along, weights = basis.inverse.T @ basis.triangle.shifted_block(span), model.weights[span, None]
        chances = softmax(effects.reshape(count, -1) @ along)[1:].T
        spread = (along.T @ root).transpose(1, 0, 2)
        covariance = spread @ spread.transpose(0, 2, 1)
        hat = (weights * chances)[:, :, None] * (unit - chances[:, None, :]) @ covariance
        score = weights * ((model.y[span, None] == np.arange(1, model.levels)) - chances)
        # A row that alone fixes an estimate leaves nothing to solve without it.
        decisive = np.linalg.slogdet(unit - hat)[1] < np.log(1e-9) * count
        pull = np.linalg.solve(unit - np.where(decisive[:, None, None], 0, hat), score[:, :, None])[:, :, 0]
        leverage[span] = np.einsum("nii->n", hat) / count
        cook[span] = np.where(decisive, np.nan, np.einsum("ni,nij,nj->n", pull, covariance, pull) / len(effects))
    return Pulls(leverage, cook)
