"""Partial least squares (Dayal and MacGregor's kernel form) and principal component regression."""

from dataclasses import dataclass

import numpy as np

from core.arrays import Floats
from core.stats.penalized.training import GramMoments
from core.task import Task


@dataclass(frozen=True, eq=False)
class LatentComponents:
    """Each array runs over the components first. There are fewer than were asked for if the predictors run out."""

    # Times the scaled predictors, they give the scores.
    weights: Floats
    loadings: Floats
    y_loadings: Floats
    variances: Floats

    def slopes(self, outcome: int, most: int) -> Floats:
        """The slopes for each number of components from 0 to `most`."""
        added = np.zeros((most + 1, self.weights.shape[1]))
        added[1 : len(self.weights) + 1] = (self.weights * self.y_loadings[:, outcome, None])[:most]
        return np.cumsum(added, axis=0, out=added)


def pcr_components(moments: GramMoments, most: int, task: Task) -> LatentComponents:
    """Up to `most` principal components, with the outcomes' loadings on them."""
    task.check()
    values, axes = (each[:most] for each in moments.products.axes())
    return _signed(axes, axes, axes @ moments.xy.T / values[:, None], values)


def pls_components(moments: GramMoments, most: int, task: Task) -> LatentComponents:
    """Up to `most` PLS components (Dayal and MacGregor, 1997)."""
    left, width = moments.xy / (np.abs(moments.xy).max() or 1), moments.xy.shape[1]
    weights, loadings, variances, found = np.empty((most, width)), np.empty((most, width)), np.empty(most), 0
    while found < most and np.abs(left).max() > 1e-13:
        task.check()
        direction = left[0] if len(left) == 1 else np.linalg.eigh(left @ left.T)[1][:, -1] @ left
        direction = direction / np.linalg.norm(direction)
        weight = direction - (loadings[:found] @ direction) @ weights[:found]
        reach = moments.products.times(np.arange(width), weight)
        if (variance := weight @ reach) < 1e-12:
            break
        weights[found], loadings[found], variances[found] = weight, reach / variance, variance
        left = left - np.outer(left @ weight, loadings[found])
        found += 1
    weights, variances = weights[:found], variances[:found]
    return _signed(weights, loadings[:found], weights @ moments.xy.T / variances[:, None], variances)


def _signed(weights: Floats, loadings: Floats, y_loadings: Floats, variances: Floats) -> LatentComponents:
    """With each component's largest loading positive."""
    largest = np.abs(loadings).round(9).argmax(axis=1, keepdims=True)
    signs = np.sign(np.take_along_axis(loadings, largest, 1))
    return LatentComponents(weights * signs, loadings * signs, y_loadings * signs, variances)
