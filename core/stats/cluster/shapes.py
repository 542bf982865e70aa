"""Clusters that need not be round: Gaussian mixtures, dense regions, and the pieces of a spanning tree."""

import warnings
from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from core.arrays import Floats, Ints
from core.late import late
from core.parallel import unstoppable
from core.task import Task

SHAPES = {"spherical": "round", "diag": "along the axes", "tied": "all of one shape", "full": "each of its own shape"}
STARTS, _LONG, _INCONSISTENT_TIMES = 3, 5000, 2


def mixture(x: Floats, count: int, shape: str, seed: int, task: Task) -> Any:
    model = late("sklearn.mixture").GaussianMixture(
        count, covariance_type=shape, n_init=STARTS, reg_covar=1e-4 * x.var(axis=0).mean(), random_state=seed % 2**32
    )
    with unstoppable(task, len(x) > _LONG), warnings.catch_warnings(action="ignore"):
        return model.fit(x)


def is_sound(model: Any, rows: int) -> bool:
    """A component on too few rows, or squeezed onto tied values, has a likelihood that means nothing."""
    spreads, is_whole = model.covariances_, model.covariance_type in ("full", "tied")
    least = (np.linalg.eigvalsh(spreads) if is_whole else spreads).min()
    needed = model.n_features_in_ + 2 if model.covariance_type == "full" else 3
    return model.n_components == 1 or (model.weights_.min() * rows >= needed and least > 1.5 * model.reg_covar)


def dense_regions(x: Floats, smallest: int, task: Task) -> Ints:
    """By HDBSCAN (Campello et al. 2013). A row in none has −1."""
    with unstoppable(task, len(x) > _LONG):
        return late("sklearn.cluster").HDBSCAN(smallest, copy=True).fit_predict(x)


def spanning_tree(x: Floats, task: Task) -> tuple[Ints, Floats]:
    """For each row after the first, the row that it hangs from and how far that is (Prim)."""
    parents, lengths, is_left = np.zeros(len(x), int), np.full(len(x), np.inf), np.ones(len(x), bool)
    newest = 0
    for _ in range(1, len(x)):
        task.check()
        is_left[newest] = False
        squares = np.vecdot(x - x[newest], x - x[newest])
        nearer = is_left & (squares < lengths)
        parents[nearer], lengths[nearer] = newest, squares[nearer]
        newest = int(np.where(is_left, lengths, np.inf).argmin())
    return parents[1:], np.sqrt(lengths[1:])


def tree_pieces(x: Floats, smallest: int, task: Task) -> Ints:
    """
    Cuts each edge that is much longer than those within two steps of it (Zahn 1971). A piece of fewer than `smallest`
    rows has −1.
    """
    points, places, copies = np.unique(x, axis=0, return_inverse=True, return_counts=True)
    (parents, lengths), count = spanning_tree(points, task), len(points)
    edges = np.arange(count - 1)
    ends = sparse.csr_array((np.ones(2 * len(edges)), (np.tile(edges, 2), np.append(edges + 1, parents))))
    touching = ends @ ends.T
    near = (touching @ touching > 0).astype(float) - sparse.eye_array(len(edges))
    sizes = near.sum(axis=1).clip(1)
    mean = near @ lengths / sizes
    kept = (lengths <= _INCONSISTENT_TIMES * mean) | (mean == 0)
    # A short edge among shorter ones is no gap.
    kept |= lengths <= np.quantile(lengths, 0.9)
    graph = sparse.csr_array((np.ones(kept.sum()), (edges[kept] + 1, parents[kept])), (count, count))
    pieces = csgraph.connected_components(graph, False)[1]
    return np.where(np.bincount(pieces, copies)[pieces] >= smallest, pieces, -1)[places]
