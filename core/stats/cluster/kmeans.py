"""The search for the best k-means split. On many rows it runs on a sample, and is then finished on every row."""

import numpy as np

from core.arrays import Floats
from core.stats.cluster.lloyd import finished, hartigan, lloyd
from core.stats.cluster.starts import ABOUT_AS_GOOD, Split, WeightedPoints, distinct_best
from core.task import Task

_CELLS_POLISHED, _ROWS_FINISHED, _MOST_RELOCATIONS = 100_000, 300_000, 20


def starts_for(rows: int, clusters: int) -> int:
    """How many starts to make when the user has not said."""
    return int(np.clip(200_000 // (rows * clusters), 20, 200))


def kmeans(x: Floats, clusters: int, starts: int, seed: int, task: Task, counts: Floats | None = None) -> Split:
    """The best of `starts` splits of the rows of `x`, each seeded by k-means++ (Arthur and Vassilvitskii, 2007)."""
    random = np.random.default_rng(abs(seed))
    counts = np.ones(len(x)) if counts is None else counts
    cloud, cases = WeightedPoints.standing_for(x, counts, clusters, random), int(counts.sum())
    exact = len(cloud) == cases

    def objectives_of(centres: Floats) -> Floats:
        return cloud.batched(lambda some: cloud.gaps(some).min(axis=1) @ cloud.weights, centres, clusters, Task())

    def search(given: Floats, part: Task) -> tuple[Floats, Floats]:
        found = cloud.batched(lambda some: lloyd(cloud, cloud.seeded(some, clusters, random)), given, clusters, part)
        if exact:
            best = distinct_best(objectives_of(found))[: max(3, _CELLS_POLISHED // (cases * clusters))]
            found = hartigan(cloud, found[best], part)
        return found, objectives_of(found)

    centres, objectives = search(np.empty((starts, 0, x.shape[1])), task.part(0, 0.4))
    # Moving one centre of the best split elsewhere gets out of traps that few fresh starts avoid.
    others = np.array([np.delete(np.arange(clusters), start % clusters) for start in range(starts)], np.intp)
    for _ in range(_MOST_RELOCATIONS if clusters > 1 else 0):
        record = objectives.min()
        more, theirs = search(centres[objectives.argmin()][others], task.part(0.4, 0.7))
        centres, objectives = np.concatenate([centres, more]), np.append(objectives, theirs)
        if theirs.min() >= record * (1 - (1e-9 if exact else 1e-3)):
            break
    finalists = distinct_best(objectives, ABOUT_AS_GOOD)[: 1 if exact else max(1, _ROWS_FINISHED // cases)]
    agreement = cloud.rival_agreement(centres, objectives)
    splits = (finished(x, counts, centres[start], agreement, task.part(0.7, 1)) for start in finalists)
    return min(splits, key=lambda split: split.objective)
