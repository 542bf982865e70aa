"""The joint uncertainty of several regressions' coefficients, as draws."""

from collections.abc import Sequence

import numpy as np

from core.arrays import Floats, Ints
from core.stats.one_thread import one_thread
from core.task import Task

# The places among the columns of a regression's predictors, and last of its outcome.
Regression = Ints
MOST_RESAMPLED = 20_000
_CELLS_AT_ONCE, _REDUNDANT = 100_000, 1e-9


@one_thread()
def resampled(
    columns: Floats, counts: Floats | None, regressions: Sequence[Regression], draws: int, seed: int, task: Task
) -> list[Floats]:
    """
    For each regression, draws × its slopes; NaN where a resample cannot tell one. This is the bootstrap of cases, or
    past `MOST_RESAMPLED` of them its limit: normal draws with the sandwich covariance (Preacher and Selig, 2012).
    """
    random, weights = np.random.default_rng(seed), np.ones(columns.shape[1]) if counts is None else counts
    centred = columns - np.average(columns, 1, weights)[:, None]
    spreads = np.sqrt(np.average(centred**2, 1, weights))
    z = centred / spreads[:, None]
    if weights.sum() > MOST_RESAMPLED:
        found = _normal_draws(z, weights, regressions, draws, random, task)
    else:
        # In a set order, so that neither sorting the table nor counting its repeats changes a resample.
        order = np.lexsort(columns)
        found = _bootstrap(z[:, order.repeat(weights[order].astype(int))], regressions, draws, random, task)
    return [slopes * spreads[own[-1]] / spreads[own[:-1]] for slopes, own in zip(found, regressions, strict=True)]


def _bootstrap(
    z: Floats, regressions: Sequence[Regression], draws: int, random: np.random.Generator, task: Task
) -> list[Floats]:
    """A resample needs only its sums of products, and those of many are one matrix product."""
    width, n = z.shape
    one, other = np.triu_indices(width)
    products, sums = np.vstack([z, z[one] * z[other]]).T / n, []
    step = max(_CELLS_AT_ONCE // n, min(len(one), 50))
    starts = np.arange(step)[:, None] * n
    for done in range(0, draws, step):
        task.progress(0.9 * done / draws)
        picked = random.integers(n, size=(step, n)) + starts
        sums.append(np.bincount(picked.ravel(), minlength=step * n).reshape(step, n).astype(float) @ products)
    means, moments = np.split(np.vstack(sums)[:draws].T, [width])
    place = np.empty((width, width), int)
    place[one, other] = place[other, one] = np.arange(len(one))
    moments -= means[one] * means[other]
    return [_swept(moments[place[np.ix_(own, own)]], task) for own in regressions]


def _swept(covariances: Floats, task: Task) -> Floats:
    """Gauss-Jordan elimination in every resample at once. A column that those before it account for is left out."""
    matrix, known = covariances[:-1], []
    for k in range(len(matrix)):
        task.check()
        known.append(matrix[k, k] > _REDUNDANT)
        line = matrix[k, k:] / np.where(known[-1], matrix[k, k], np.inf)
        matrix[:, k:] -= matrix[:, k, None] * line
        matrix[k, k:] = line
    return np.where(known, matrix[:, -1], np.nan).T


def _normal_draws(
    z: Floats, weights: Floats, regressions: Sequence[Regression], draws: int, random: np.random.Generator, task: Task
) -> list[Floats]:
    gram, slopes, influence = (z * weights) @ z.T, [], []
    for own in task.each(regressions):
        x, inverse = z[own[:-1]], np.linalg.inv(gram[np.ix_(own[:-1], own[:-1])])
        slopes.append(inverse @ gram[own[:-1], own[-1]])
        influence.append(inverse @ x * ((z[own[-1]] - slopes[-1] @ x) * np.sqrt(weights)))
    every = np.vstack(influence)
    found = random.multivariate_normal(np.concatenate(slopes), every @ every.T, draws, check_valid="ignore")
    return np.split(found, np.cumsum([len(each) for each in slopes])[:-1], axis=1)
