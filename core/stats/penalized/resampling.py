"""
Resampling a penalised fit to very many rows. A resample or a fold's other rows then have next to the whole's
curvature, and their fit is one Newton step from the whole's.
"""

from collections.abc import Iterator

import numpy as np

from core.arrays import Floats, Ints
from core.stats.glm.families import Canonical
from core.stats.penalized.active_set import LEAST_RIDGE, Quadratic
from core.stats.penalized.newton import curvature_of
from core.stats.penalized.paths import Path
from core.stats.penalized.products import products_of
from core.stats.penalized.training import Training
from core.task import Task

_CELLS_A_BLOCK, _PENALTIES_A_CURVATURE = 2**16, 6


def linearised_slopes(
    training: Training,
    family: Canonical | None,
    fit: Path,
    penalties: tuple[float, float],
    blocks: Ints,
    draws: Iterator[Ints],
    task: Task,
) -> Iterator[Floats]:
    """The slopes for each draw, which says how many times each block of rows is taken."""
    xt, slopes = training.xt, fit.slopes[0]
    mean = fit.intercepts[0] + slopes @ xt
    if family is None:
        quadratic, centre = Quadratic(products_of(xt)), xt.mean(axis=1)
    else:
        mean = family.mean(mean)
        quadratic, centre, _ = curvature_of(family, xt, mean)
    residuals, scores = (training.y[0] - mean) / len(mean), np.empty((len(xt), blocks.max() + 1))
    for place, line in enumerate(task.each(xt)):
        scores[place] = np.bincount(blocks, (line - centre[place]) * residuals)
    held = quadratic.products.times(np.arange(len(slopes)), slopes)
    for times in draws:
        yield quadratic.minimum(held + scores @ times, *penalties, slopes, task)


def linearised_losses(
    training: Training, family: Canonical, path: Path, l1: Floats, l2: Floats, folds: Ints, task: Task
) -> Floats:
    """Folds × penalties: the held-out deviance at each penalty of the whole's path."""
    losses, sums, scores = _fold_sums(training, family, path, folds, task.part(0, 0.7))
    sizes, every = np.bincount(folds), np.arange(len(training.xt))
    for at, slopes in enumerate(task.part(0.7, 1).each(path.slopes)):
        if not at % _PENALTIES_A_CURVATURE:
            middle = min(at + _PENALTIES_A_CURVATURE // 2, len(path.slopes) - 1)
            mean = family.mean(path.intercepts[middle] + path.slopes[middle] @ training.xt)
            quadratic, centre, weight = curvature_of(family, training.xt, mean)
        own, held = scores[:, at] - np.outer(sums[:, at], centre), quadratic.products.times(every, slopes)
        for fold, size in enumerate(sizes):
            score = held + (own.sum(axis=0) - own[fold]) / (len(folds) - size)
            step = quadratic.minimum(score, l1[at], max(l2[at], LEAST_RIDGE * weight), slopes, task) - slopes
            lift = (sums[:, at].sum() - sums[fold, at]) / (len(folds) - size) / weight
            bend = step @ quadratic.products.times(every, step) + weight * lift**2
            losses[fold, at] += size * bend - 2 * (own[fold] @ step + sums[fold, at] * lift)
    return losses


def _fold_sums(
    training: Training, family: Canonical, path: Path, folds: Ints, task: Task
) -> tuple[Floats, Floats, Floats]:
    """For each fold and penalty: the deviance, the residuals' sum, and their sums with the predictors."""
    count = folds.max() + 1
    (losses, sums), scores = np.zeros((2, count, len(path.slopes))), np.zeros((count, *path.slopes.shape))
    for fold in range(count):
        held = np.flatnonzero(folds == fold)
        for rows in np.array_split(held, 1 + len(held) * len(path.slopes) // _CELLS_A_BLOCK):
            task.progress(fold / count)
            xt, y = training.xt.take(rows, 1), training.y[0, rows]
            linear = path.intercepts[:, None] + path.slopes @ xt
            residuals = y - family.mean(linear)
            losses[fold] += family.deviance(y, linear).sum(axis=1)
            sums[fold] += residuals.sum(axis=1)
            scores[fold] += residuals @ xt.T
    return losses, sums, scores
