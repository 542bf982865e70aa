"""The steps that take given k-means centres to a local optimum: Lloyd's (1982), and Hartigan and Wong's (1979)."""

import numpy as np

from core.arrays import Floats, Ints
from core.stats.cluster.partitions import cluster_sums, spans
from core.stats.cluster.starts import Split, WeightedPoints, means_from, nearest
from core.task import Task

# Labels are held in one byte.
MOST_CLUSTERS = 200
_MOST_ROUNDS = 2000


def _shares(labels: Ints, clusters: int) -> Floats:
    return (labels[:, None] == np.arange(clusters, dtype=np.uint8)[:, None]).astype(float)


def lloyd(cloud: WeightedPoints, centres: Floats) -> Floats:
    """Until hardly a row changes cluster, since the best starts are finished afterwards."""
    moving, labels = np.arange(len(centres)), np.full((len(centres), len(cloud)), MOST_CLUSTERS, np.uint8)
    for _ in range(_MOST_ROUNDS):
        new = nearest(cloud.gaps(centres[moving]))
        centres[moving] = means_from(cloud.totals(_shares(new, centres.shape[1])), centres[moving])
        changed = np.count_nonzero(new != labels, axis=1) > len(cloud) // 1000
        moving, labels = moving[changed], new[changed]
        if not len(moving):
            break
    return centres


def hartigan(cloud: WeightedPoints, centres: Floats, task: Task) -> Floats:
    """Also moves single rows where that lowers the sum of squares once the centres follow. Every weight is 1."""
    moving, labels, clusters = np.arange(len(centres)), nearest(cloud.gaps(centres)), centres.shape[1]
    least_gain = 1e-13 * np.sum(cloud.xt**2)
    for _ in range(_MOST_ROUNDS):
        task.check()
        totals = cloud.totals(_shares(labels, clusters))
        centres[moving], sizes = means_from(totals, centres[moving]), totals[..., -1]
        gaps, each = cloud.gaps(centres[moving]), np.arange(len(moving))
        own, own_size = np.take_along_axis(gaps, labels[:, None], 1)[:, 0], np.take_along_axis(sizes, labels, 1)
        astray, closest = (own - gaps.min(axis=1)).max(axis=1) > least_gain, nearest(gaps)
        gaps *= (sizes / (sizes + 1))[..., None]
        np.put_along_axis(gaps, labels[:, None], np.inf, 1)
        gains = own * own_size / (own_size - 1).clip(1) - gaps.min(axis=1)
        row = gains.argmax(axis=1)
        labels[each, row] = gaps[each, :, row].argmin(axis=1)
        labels[astray] = closest[astray]
        going = astray | (gains[each, row] > least_gain)
        moving, labels = moving[going], labels[going]
        if not len(moving):
            break
    return centres


def finished(x: Floats, counts: Floats, centres: Floats, rival_agreement: float, task: Task) -> Split:
    """Lloyd's steps on every row. A row is looked at again only once the centres have moved enough to matter."""
    clusters = len(centres)
    labels, due = _placed(x.T, centres)
    sums, sizes = cluster_sums(x, labels, clusters, counts), np.bincount(labels, counts, clusters)
    travelled, converged = 0.0, False
    for done in range(_MOST_ROUNDS):
        task.progress(done / (done + 20))
        old, centres = centres, means_from(np.column_stack([sums, sizes]), centres)
        if not sizes.all():
            centres[sizes.argmin()] = x[_squares(x, centres, labels).argmax()]
        travelled += np.sort(np.linalg.norm(centres - old, axis=1))[-2:].sum()
        rows = np.flatnonzero(due <= travelled)
        new, margins = _placed(x.T.take(rows, axis=1), centres)
        due[rows] = travelled + margins
        changed = new != labels[rows]
        if converged := not changed.any():
            break
        rows, new = rows[changed], new[changed]
        moved = x[rows] * counts[rows, None]
        sums += cluster_sums(moved, new, clusters) - cluster_sums(moved, labels[rows], clusters)
        sizes += np.bincount(new, counts[rows], clusters) - np.bincount(labels[rows], counts[rows], clusters)
        labels[rows] = new
    return Split(labels, centres, float(_squares(x, centres, labels) @ counts), converged, rival_agreement)


def _placed(xt: Floats, centres: Floats) -> tuple[Ints, Floats]:
    """Each row's nearest centre, and how much further the next is."""
    labels, margins = np.empty(xt.shape[1], np.intp), np.empty(xt.shape[1])
    for span in spans(len(labels), 2 * len(centres)):
        gaps = WeightedPoints(xt[:, span], margins[span]).gaps(centres)
        labels[span], least = nearest(gaps), gaps.min(axis=0)
        gaps[labels[span], np.arange(len(least))] = np.inf
        margins[span] = np.sqrt(gaps.min(axis=0).clip(0)) - np.sqrt(least.clip(0))
    return labels, margins


def _squares(x: Floats, centres: Floats, labels: Ints) -> Floats:
    squares = np.empty(len(x))
    for span in spans(len(x), x.shape[1]):
        offsets = x[span].T - centres.T.take(labels[span], axis=1)
        squares[span] = np.einsum("ij,ij->j", offsets, offsets)
    return squares
