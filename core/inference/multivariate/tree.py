"""Growing a tree of the rows or the columns, after checking that it can be done."""

from collections.abc import Callable

import numpy as np

from core import words
from core.arrays import Floats, Ints
from core.errors import UserError
from core.fingerprint import fingerprint
from core.inference.multivariate.matrix import Measures
from core.stats.cluster.distances import Metric, Space
from core.stats.cluster.linkage import MOST_WITH_MATRIX, Tree, grow, needs_matrix
from core.stats.multivariate.pca import principal_components
from core.task import Task

# Without a matrix the limit is time, which grows as the items squared times their length.
_MOST_WITHOUT_MATRIX, _MOST_WORK = 100_000, 2e11
_METRICS: dict[str, Metric] = {
    "manhattan": "manhattan",
    "correlation": "correlation",
    "absolute_correlation": "absolute_correlation",
}
# Dragging the cut runs the analysis again and again on the same tree.
last_tree: dict[str, Tree] = {}


def check_size(
    count: int, length: int, noun: str, distance: str, linkage: str, way_out: str, can_change: bool = True
) -> None:
    """For `count` items of `length` values each. `can_change` says whether the user can choose the linkage."""
    most_without = min(_MOST_WITHOUT_MATRIX, int((_MOST_WORK / length) ** 0.5))
    matrix = needs_matrix(_METRICS.get(distance, "euclidean"), linkage)
    if count <= MOST_WITH_MATRIX or (not matrix and count <= most_without):
        return
    if not matrix:
        raise UserError(
            f"A tree of {words.whole(count)} {noun}s would take too long: the limit is "
            f"{words.whole(max(most_without, MOST_WITH_MATRIX))}. "
            f"{way_out}"
        )
    lighter = "Ward's method with Euclidean distance needs no such table, and will work. " * (
        can_change and count <= most_without
    )
    raise UserError(
        f"The distances between {words.whole(count)} {noun}s would take {words.number(4e-9 * count**2, 2)} GB of "
        "memory: the "
        f"limit is {words.whole(MOST_WITH_MATRIX)} {noun}s. {lighter}{way_out}"
    )


def space_of(points: Floats, distance: str, name_items: Callable[[Ints], str], task: Task) -> Space:
    """`distance` is as in a recipe. `name_items` says which lines of `points` some positions are."""
    if distance == "mahalanobis":
        points = points - points.mean(axis=0)
        found = principal_components(points, points.shape[1], task) if len(points) > points.shape[1] else None
        if found is None or found.rank < points.shape[1]:
            raise UserError(
                "Mahalanobis distance is for clustering rows, and needs more rows than columns, with no column that "
                "is constant or follows from the others. Remove such columns, or choose Euclidean distance."
            )
        return Space.of(points @ found.whitening())
    if distance.endswith("correlation") and (flat := np.ptp(points, axis=1) <= 1e-13 * np.abs(points).max()).any():
        raise UserError(
            f"There is no correlation with {name_items(np.flatnonzero(flat))}, whose values do not vary. "
            "Leave out what is constant, or choose Euclidean distance."
        )
    return Space.of(points, _METRICS.get(distance, "euclidean"))


def column_space(measures: Measures, x: Floats, distance: str, task: Task) -> Space:
    return space_of(x.T, distance, lambda some: words.quoted_listing(measures.only(some).names), task)


def tree_of(measures: Measures, space: Space, linkage: str, about: tuple[str, str], task: Task) -> Tree:
    """`about` is what `space` holds, "rows" or "columns", and its distance."""
    versions = [measures.data[name].version for name in measures.names]
    key = fingerprint(versions, measures.data.rows_version, measures.rows.used, measures.scaled, linkage, about)
    if (tree := last_tree.get(key)) is None:
        tree = grow(space, linkage, task)
        last_tree.clear()
        last_tree[key] = tree
    return tree
