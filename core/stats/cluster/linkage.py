"""Trees of merges, with heights as R's `hclust` gives them: Ward is ward.D2; centroid and median are distances."""

from dataclasses import dataclass
from functools import cached_property

import fastcluster
import numpy as np
from scipy.spatial.distance import squareform

from core.arrays import Floats, Ints
from core.parallel import unstoppable
from core.stats.cluster.distances import Space
from core.task import Task

# A matrix of distances takes 2.5 GB for this many items.
MOST_WITH_MATRIX = 25_000
# These linkages depend on clusters' sizes, which fastcluster takes to start at 1.
BY_SIZE, MOST_WEIGHTED = ("ward", "average", "centroid"), 10_000
_FROM_POINTS = ("ward", "single", "centroid", "median")
_SQUARED = ("ward", "centroid", "median")
# With more columns than this, working distances out again and again takes longer than holding them.
_MOST_COLUMNS_FROM_POINTS = 30
_MOST_TIED_AS_IN_R = 1500
_MOST_QUICK = 10_000


@dataclass(frozen=True, eq=False)
class Tree:
    """Nodes 0 to n − 1 are the items, and node n + i is made by merge i."""

    children: Ints
    heights: Floats

    def __len__(self) -> int:
        return len(self.heights) + 1

    @cached_property
    def sizes(self) -> Ints:
        sizes = [1] * len(self)
        for one, other in self.children.tolist():
            sizes.append(sizes[one] + sizes[other])
        return np.array(sizes)

    @cached_property
    def starts(self) -> Ints:
        """Where each node's items start in `order`."""
        sizes, starts = self.sizes.tolist(), [0] * len(self.sizes)
        for node, (one, other) in reversed(list(enumerate(self.children.tolist(), len(self)))):
            starts[one], starts[other] = starts[node], starts[node] + sizes[one]
        return np.array(starts)

    @cached_property
    def order(self) -> Ints:
        """The items as a dendrogram lists them."""
        return np.argsort(self.starts[: len(self)])

    def branches(self, count: int) -> Ints:
        """The nodes left when the last `count` − 1 merges are undone, in order."""
        nodes = np.append(self.children[len(self) - count :], 2 * len(self) - 2)
        nodes = nodes[nodes < 2 * len(self) - count]
        return nodes[np.argsort(self.starts[nodes])]

    def cut(self, count: int) -> Ints:
        """Each item's position in `branches`."""
        return np.repeat(np.arange(count), self.sizes[self.branches(count)])[self.starts[: len(self)]]


def needs_matrix(metric: str, linkage: str) -> bool:
    """Whether every distance must be held at once."""
    return metric != "euclidean" or linkage not in _FROM_POINTS


def grow(space: Space, linkage: str, task: Task, counts: Floats | None = None) -> Tree:
    """The tree of the points in `space`, each of so many cases, mostly by fastcluster (Müllner, 2013)."""
    if counts is not None and linkage in BY_SIZE:
        return _in_order_of_rows(squareform(space.condensed(task.part(0, 0.5))), linkage, task, counts.copy())
    with unstoppable(task, is_long=len(space) > _MOST_QUICK):
        return _grown(space, linkage, task)


def _grown(space: Space, linkage: str, task: Task) -> Tree:
    few, narrow = len(space) <= _MOST_TIED_AS_IN_R, space.points.shape[1] <= _MOST_COLUMNS_FROM_POINTS
    if not few and not needs_matrix(space.metric, linkage) and (narrow or len(space) > MOST_WITH_MATRIX):
        task.progress(0.1)
        merges = fastcluster.linkage_vector(space.points, linkage)
    else:
        pairs = space.condensed(task.part(0, 0.5))
        if few and not np.diff(np.sort(pairs)).all():
            return _in_order_of_rows(squareform(pairs), linkage, task, np.ones(len(space)))
        # What `fastcluster.linkage` calls. It would first copy the distances, even when told not to preserve them.
        merges, method = np.empty((len(space) - 1, 4)), "weighted" if linkage == "mcquitty" else linkage
        fastcluster.linkage_wrap(len(space), pairs, merges, fastcluster.mthidx[method])
    return Tree(merges[:, :2].astype(np.intp), merges[:, 2])


def _in_order_of_rows(gaps: Floats, linkage: str, task: Task, sizes: Floats) -> Tree:
    """Which of two equally close pairs merges first can change the whole tree. As in R, here the earlier one does."""
    count = len(gaps)
    gaps **= 1 + (linkage in _SQUARED)
    for line, size in zip(gaps, sizes, strict=True) if linkage == "ward" else ():
        line *= 2 * size * sizes / (size + sizes)
    np.fill_diagonal(gaps, np.inf)
    nodes, children, heights = np.arange(count), [], []
    neighbours, least = np.zeros(count, np.intp), np.full(count, np.inf)
    stale = np.arange(count - 1)
    for node in range(count, 2 * count - 1):
        task.check()
        for item in stale.tolist():
            neighbours[item] = item + 1 + gaps[item, item + 1 :].argmin()
        least[stale] = gaps[stale, neighbours[stale]]
        one = int(least.argmin())
        other = int(neighbours[one])
        children.append(sorted((nodes[one], nodes[other])))
        heights.append(least[one])
        merged = _merged(gaps[one], gaps[other], least[one], sizes[one], sizes[other], sizes, linkage)
        merged[one] = merged[other] = least[other] = gaps[other] = gaps[:, other] = np.inf
        gaps[one] = gaps[:, one] = merged
        nodes[one], sizes[one] = node, sizes[one] + sizes[other]
        closer = np.flatnonzero(merged[:one] < least[:one])
        neighbours[closer], least[closer] = one, merged[closer]
        stale = np.flatnonzero(((neighbours == one) | (neighbours == other)) & (least < np.inf))
    return Tree(np.array(children), np.sqrt(np.maximum(heights, 0)) if linkage in _SQUARED else np.array(heights))


def _merged(one: Floats, other: Floats, gap: float, m: float, n: float, sizes: Floats, linkage: str) -> Floats:
    """Lance and Williams's distances to the merger of two clusters of sizes m and n."""
    match linkage:
        case "single":
            return np.minimum(one, other)
        case "complete":
            return np.maximum(one, other)
        case "average":
            return (m * one + n * other) / (m + n)
        case "mcquitty":
            return (one + other) / 2
        case "median":
            return (one + other - gap / 2) / 2
        case "centroid":
            return (m * one + n * other - m * n * gap / (m + n)) / (m + n)
    return ((m + sizes) * one + (n + sizes) * other - sizes * gap) / (m + n + sizes)
