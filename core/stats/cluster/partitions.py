"""Measures of a split of items into clusters. Labels count from 0."""

import numpy as np

from core.arrays import Floats, Ints
from core.task import Task

_CELLS_A_BLOCK = 2**17


def spans(length: int, width: int) -> list[slice]:
    """Stretches of rows, of this width, that fit in the cache."""
    size = max(_CELLS_A_BLOCK // width, 1)
    return [slice(start, start + size) for start in range(0, length, size)]


def order_by_size(labels: Ints, clusters: int, counts: Floats | None) -> Ints:
    """The clusters, largest first. Of equal ones, that with the earliest item leads."""
    first = np.full(clusters, len(labels))
    np.minimum.at(first, labels, np.arange(len(labels)))
    return np.lexsort((first, -np.bincount(labels, counts, clusters)))


def cluster_sums(x: Floats, labels: Ints, clusters: int, counts: Floats | None = None) -> Floats:
    """Clusters × columns: the sum of the rows of `x` with each label."""
    sums = np.zeros((clusters, x.shape[1]))
    for span in spans(len(x), clusters):
        members = (labels[span] == np.arange(clusters)[:, None]).astype(float)
        sums += (members if counts is None else members * counts[span]) @ x[span]
    return sums


def distinct_rows(x: Floats, enough: int, task: Task) -> int:
    """Counts no further than `enough`."""
    seen: set[bytes] = set()
    for span in spans(len(x), 16 * x.shape[1]):
        task.check()
        seen.update(map(np.ndarray.tobytes, x[span] + 0.0))
        if len(seen) >= enough:
            return enough
    return len(seen)


def silhouettes(distances: Floats, labels: Ints) -> Floats:
    """For each item, from the square matrix. As in R's `cluster`, an item alone in its cluster has 0."""
    _, labels, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    if len(sizes) < 2:
        return np.zeros(len(labels))
    totals, own = cluster_sums(distances, labels, len(sizes)).T, (np.arange(len(labels)), labels)
    within = totals[own] / (sizes[labels] - 1).clip(1)
    totals[own] = np.inf
    nearest = (totals / sizes).min(axis=1)
    larger = np.maximum(within, nearest)
    return np.divide(nearest - within, larger, out=np.zeros(len(labels)), where=(sizes[labels] > 1) & (larger > 0))


def crossed(one: Ints, other: Ints, rows: int, columns: int, counts: Floats | None = None) -> Ints:
    """The table of counts of two labellings."""
    cells = np.bincount(one.astype(np.intp) * columns + other, counts, rows * columns)
    return cells.astype(np.int64).reshape(rows, columns)


def adjusted_rand(counts: Ints) -> float:
    """From two splits' table of counts: 1 when they are the same, and about 0 when they are unrelated."""
    together, one, other, pairs = (
        float(np.sum(each * (each - 1.0))) for each in (counts, counts.sum(axis=1), counts.sum(axis=0), counts.sum())
    )
    by_chance = one * other / (pairs or 1)
    room = (one + other) / 2 - by_chance
    return (together - by_chance) / room if room else 1.0
