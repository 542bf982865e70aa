"""The bootstrap of a penalised fit to very many rows, without going over them again for each resample."""

from collections.abc import Iterator

import numpy as np

from core.arrays import Floats, Ints
from core.stats.predicting.active_set import minimum
from core.stats.predicting.likelihood import Likelihood, curvature_of
from core.stats.predicting.paths import Path
from core.stats.predicting.products import products_of
from core.stats.predicting.training import Training
from core.task import Task


def linearised_slopes(
    training: Training,
    likelihood: Likelihood | None,
    fit: Path,
    penalties: tuple[float, float],
    blocks: Ints,
    draws: Iterator[Ints],
    task: Task,
) -> Iterator[Floats]:
    """
    The slopes for each draw, which says how many times each block of rows is taken. A resample this large has next to
    the whole's curvature, so only the blocks' pulls are resampled.
    """
    lines, slopes = training.lines, fit.slopes[0]
    mean = fit.intercepts[0] + slopes @ lines
    if likelihood is None:
        products, centre = products_of(lines), lines.mean(axis=1)
    else:
        mean = likelihood.mean(mean)
        products, centre, _ = curvature_of(likelihood, lines, mean)
    residuals, pulls = (training.y[0] - mean) / len(mean), np.empty((len(lines), blocks.max() + 1))
    for place, line in enumerate(lines):
        task.progress(place / len(lines))
        pulls[place] = np.bincount(blocks, (line - centre[place]) * residuals)
    held = products.times(np.arange(len(slopes)), slopes)
    for times in draws:
        yield minimum(products, held + pulls @ times, *penalties, slopes, task)
