"""Places on a plane for rows of many columns."""

import warnings

import numpy as np
from scipy import spatial, stats

from core.arrays import Floats, Ints
from core.late import late
from core.stats.multivariate.pca import largest_signs
from core.task import Task

EPOCHS = 30


def embedded(kernel: Floats) -> Floats:
    """Kernel PCA. Classical scaling is that of minus half the squared distances (Gower 1966)."""
    model = late("sklearn.decomposition").KernelPCA(2, kernel="precomputed", random_state=0, copy_X=False)
    places = model.fit_transform(kernel)
    return places * largest_signs(places)


def scaled(distances: Floats, by_rank: bool) -> Floats:
    places = embedded(-(distances**2) / 2)
    if not by_rank:
        return places
    with warnings.catch_warnings(action="ignore"):
        return late("sklearn.manifold").smacof(distances, metric=False, init=places, n_init=1)[0]


def kernel_places(distances: Floats) -> Floats:
    """A Gaussian kernel as wide as the median distance."""
    return embedded(np.exp(-((distances / np.median(distances[distances > 0])) ** 2)))


def tsne(x: Floats, perplexity: float, seed: int) -> Floats:
    return (
        late("sklearn.manifold").TSNE(perplexity=perplexity, random_state=seed % 2**32).fit_transform(x).astype(float)
    )


def self_organised(x: Floats, side: int, task: Task) -> tuple[Ints, Floats]:
    """Kohonen's batch map, from the plane of the first components: each row's cell, and the cells' centres."""
    grid = np.indices((side, side)).reshape(2, -1).T
    _, lengths, axes = np.linalg.svd(x[:: len(x) // 5000 + 1], full_matrices=False)
    plane = axes[:2] * (largest_signs(axes[:2].T) * lengths[:2] / np.sqrt(len(x[:: len(x) // 5000 + 1])))[:, None]
    centres, apart = (4 * grid / (side - 1) - 2) @ plane, spatial.distance.cdist(grid, grid, "sqeuclidean")
    for reach in task.each(np.geomspace(side / 2, 0.5, EPOCHS)):
        cells, pull = _nearest(x, centres), np.exp(-apart / (2 * reach**2)).clip(1e-200)
        sums = np.column_stack([np.bincount(cells, each, len(grid)) for each in x.T])
        centres = pull @ sums / (pull @ np.bincount(cells, minlength=len(grid)))[:, None]
    return _nearest(x, centres), centres


def _nearest(x: Floats, centres: Floats) -> Ints:
    return late("sklearn.metrics").pairwise_distances_argmin(x, centres)


def faithfulness(distances: Floats, places: Floats) -> tuple[float, float]:
    """The share of each row's nearest rows that the map keeps nearest, and the rank correlation of all distances."""
    mapped, count = spatial.distance.cdist(places, places), int(np.clip(len(places) // 10, 1, 10))
    is_near = [
        each <= np.sort(each, axis=1)[:, [count]] * (1 + 1e-9) + 1e-9 * each.max() for each in (distances, mapped)
    ]
    kept = ((is_near[0] & is_near[1]).sum(axis=1) - 1) / (is_near[1].sum(axis=1) - 1)
    above = np.triu_indices(len(places), 1)
    ranks = [stats.rankdata((each[above] / (each.max() or 1)).round(9)) for each in (distances, mapped)]
    return float(kept.mean()), float(np.corrcoef(ranks)[0, 1]) if all(map(np.ptp, ranks)) else np.nan
