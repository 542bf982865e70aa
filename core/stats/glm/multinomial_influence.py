"""Each row's part in a multinomial fit. With two levels, these are a logistic model's, without their signs."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from core.arrays import Bools, Floats
from core.stats.glm.irls import Optimum, Problem
from core.stats.glm.likelihoods import Multinomial, softmax
from core.stats.linear.pieces import row_covariances
from core.task import Task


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
class MultinomialInfluence:
    leverage: Floats
    cooks_distance: Floats

    @property
    def unit_leverage(self) -> Bools:
        return np.isnan(self.cooks_distance)


def influence_of(problem: Problem, optimum: Optimum, model: Multinomial, task: Task) -> MultinomialInfluence:
    """The mean diagonal of each row's block of the hat matrix, and Cook's distance by one step without the row."""
    count, effects = model.equations, optimum.point.effects
    slopes, unit = effects.reshape(count, -1) @ problem.basis.inverse.T, np.eye(count)
    leverage, cook = np.empty((2, len(model.y)))
    for piece, covariance in row_covariances(problem.basis, optimum.root_and_separation[0], task):
        chances, weights = softmax(piece.combined(slopes))[1:].T, model.weights[piece.rows, None]
        hat = (weights * chances)[:, :, None] * (covariance - chances[:, None, :] @ covariance)
        score = weights * ((model.y[piece.rows, None] == np.arange(1, model.levels)) - chances)
        # A row that alone fixes an estimate leaves nothing to solve without it.
        unit_leverage = (traces := np.einsum("nii->n", hat)) > 0.5
        unit_leverage[unit_leverage] = np.linalg.slogdet(unit - hat[unit_leverage])[1] < np.log(1e-9) * count
        hat[unit_leverage] = 0
        gradient_term = np.linalg.solve(unit - hat, score[:, :, None])[:, :, 0]
        leverage[piece.rows] = traces / count
        distances = np.einsum("ni,nij,nj->n", gradient_term, covariance, gradient_term) / len(effects)
        cook[piece.rows] = np.where(unit_leverage, np.nan, distances)
    return MultinomialInfluence(leverage, cook)
