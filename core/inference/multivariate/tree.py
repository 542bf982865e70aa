"""Growing a tree of the rows or the columns, after checking that it can be done."""

from typing import get_args

import numpy as np

from core import words
from core.arrays import Floats
from core.errors import UserError
from core.fingerprint import fingerprint
from core.inference.multivariate.matrix import Measures
from core.stats.cluster.distances import Metric, Space
from core.stats.cluster.linkage import BY_SIZE, MOST_WEIGHTED, MOST_WITH_MATRIX, Tree, grow, needs_matrix
from core.stats.multivariate.pca import principal_components
from core.task import Task

# Without a matrix the limit is time, which grows as the items squared times their length.
_MOST_WITHOUT_MATRIX, _MOST_WORK = 100_000, 2e11
_METRICS: dict[str, Metric] = {name: name for name in get_args(Metric)}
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
            f"{words.whole(max(most_without, MOST_WITH_MATRIX))}. {way_out}"
        )
    has_way = can_change and count <= most_without
    lighter = "Ward's method with Euclidean distance needs no such table, and will work. " * has_way
    raise UserError(
        f"The distances between {words.whole(count)} {noun}s would take {words.number(4e-9 * count**2, 2)} GB of "
        f"memory: the limit is {words.whole(MOST_WITH_MATRIX)} {noun}s. {lighter}{way_out}"
    )


def space_of(measures: Measures, x: Floats, of: str, distance: str, task: Task) -> Space:
    """`of` and `distance` are as in a recipe."""
    points, counts = x if of == "rows" else x.T, measures.frequencies
    if distance == "mahalanobis":
        is_tall = of == "rows" and len(x) > x.shape[1]
        found = principal_components(x, x.shape[1], task, counts) if is_tall else None
        if found is None or found.rank < points.shape[1]:
            raise UserError(
                "Mahalanobis distance is for clustering rows, and needs more rows than columns, with no column that "
                "is constant or follows from the others. Remove such columns, or choose Euclidean distance."
            )
        return Space.of(points @ found.whitening())
    if distance.endswith("correlation") and (flat := np.ptp(points, axis=1) <= 1e-13 * np.abs(points).max()).any():
        some = np.flatnonzero(flat)
        if of == "rows":
            names = measures.data.name_rows(measures.rows.used[some])
        else:
            names = words.quoted_listing(measures.only(some).names)
        raise UserError(
            f"There is no correlation with {names}, whose values do not vary. "
            "Leave out what is constant, or choose Euclidean distance."
        )
    return Space.of(points, _METRICS.get(distance, "euclidean"), None if of == "rows" else counts)


def tree_of(measures: Measures, space: Space, linkage: str, about: tuple[str, str], task: Task) -> Tree:
    """`about` is what `space` holds, "rows" or "columns", and its distance."""
    versions = [measures.data[name].version for name in measures.names]
    key = fingerprint(
        versions, measures.data.rows_version, measures.rows.used, measures.scaled, linkage, about, measures.frequencies
    )
    if (tree := last_tree.get(key)) is None:
        counts = measures.frequencies if about[0] == "rows" else None
        if counts is not None and linkage in BY_SIZE and len(space) > MOST_WEIGHTED:
            raise UserError(
                f"With weights, this linkage takes at most {words.whole(MOST_WEIGHTED)} rows. Use k-means, or complete "
                "linkage, or filter the rows."
            )
        tree = grow(space, linkage, task, counts)
        last_tree.clear()
        last_tree[key] = tree
    return tree
