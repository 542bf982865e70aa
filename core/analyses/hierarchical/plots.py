"""The dendrogram, and the heat map between two trees. A large tree is drawn down to bunches of items."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from core import words
from core.arrays import Floats, Ints
from core.inference.multivariate.clusters import cluster_names
from core.inference.multivariate.matrix import Measures
from core.results.branches import Branches
from core.results.plot import Axis, ColourScale, Handle, HeatMap, Members, PlotSpec
from core.stats.cluster.distances import Space
from core.stats.cluster.linkage import Tree, grow
from core.stats.cluster.lloyd import MOST_CLUSTERS
from core.stats.cluster.partitions import cluster_sums
from core.stats.sampling import largest
from core.task import Task

_MOST_TIPS, _MOST_LINES, _MOST_OF_THE_OTHER = 300, 200, 100
_TREE_SHARE = 0.22


@dataclass(frozen=True, eq=False)
class Drawing:
    tree: Tree
    # Each item's cluster, or -1.
    labels: Ints
    noun: str
    name_of: Callable[[int], str]
    # Each item's row in the table, if the items are rows.
    rows: Ints | None
    most_tips: int = _MOST_TIPS

    @cached_property
    def tips(self) -> Ints:
        return self.tree.branches(min(len(self.tree), self.most_tips))

    def name(self, node: int) -> str:
        return self.name_of(node) if node < len(self.tree) else words.count(self.tree.sizes[node], self.noun)

    def axis(self) -> Axis:
        return Axis("", tuple(map(self.name, self.tips.tolist())))

    def branches(self) -> Branches:
        tree, count = self.tree, len(self.tree)
        merges = np.arange(count - len(self.tips), count - 1)
        nodes = np.append(self.tips, merges + count)
        low, high, height, top = np.zeros((4, 2 * count - 1))
        low[self.tips] = high[self.tips] = np.arange(len(self.tips))
        for merge in merges:
            pair, node = tree.children[merge], merge + count
            low[node], high[node] = (low[pair] + high[pair]) / 2
            height[node] = top[node] = top[pair] = tree.heights[merge]
        first, sizes, ordered = tree.starts[nodes], tree.sizes[nodes], self.labels[tree.order]
        groups = np.where(ordered[first] == ordered[first + sizes - 1], ordered[first], -1)
        tips = tuple(
            self.name(node) + (f"\nJoined at {words.number(tree.heights[node - count])}" if node >= count else "")
            for node in nodes.tolist()
        )
        rows = None if self.rows is None else self.rows[tree.order]
        return Branches(low[nodes], high[nodes], height[nodes], top[nodes], first, sizes, rows, groups, tips)

    def beside(self, cells: int, lying: bool) -> tuple[Branches, float]:
        """The tree standing on the far edge of this many cells, and where it ends."""
        branches, edge = self.branches(), cells - 0.5
        unit = _TREE_SHARE * cells / (branches.top.max() or 1)
        placed = replace(branches, height=edge + unit * branches.height, top=edge + unit * branches.top, lying=lying)
        return placed, edge + 1.05 * _TREE_SHARE * cells


def dendrogram(drawing: Drawing, measures: Measures, count: int) -> PlotSpec:
    # Centroid and median trees can merge lower than before, and cuts follow the order of merging.
    levels = np.minimum.accumulate(drawing.tree.heights[::-1])
    bounds = np.concatenate([[1.04 * levels[0]], levels, [0]])

    def clusters_at(height: float) -> int:
        return min(1 + int(np.count_nonzero(levels > max(height, 0))), MOST_CLUSTERS)

    cut = Handle(
        bounds[count - 1 : count + 1].mean(), "clusters", clusters_at, words.count(count, "cluster"), lasting=True
    )
    click = " Click a branch to select its rows." if drawing.rows is not None else ""
    return PlotSpec(
        Axis("Height"),
        drawing.axis(),
        (drawing.branches(), cut),
        measures.data.row_ids,
        "Cluster",
        cluster_names(count),
        advice=f"Drag the dashed line to cut the tree.{click}",
    )


def heat_map(drawing: Drawing, measures: Measures, linkage: str, task: Task) -> PlotSpec:
    """The analysis's own tree on one side. The other is Euclidean, of the items there that vary most."""
    x, of_rows = measures.matrix(task.part(0, 0.5)), drawing.rows is not None
    own = replace(drawing, most_tips=_MOST_LINES)
    lines = x if of_rows else x.T
    kept = largest(measures.sds if of_rows else np.einsum("ij,ij->i", x, x), _MOST_OF_THE_OTHER)
    bunch = own.tree.cut(len(own.tips))
    counts = measures.frequencies
    own_counts, other_counts = (counts, None) if of_rows or counts is None else (None, counts[kept])
    means = cluster_sums(lines[:, kept], bunch, len(own.tips), own_counts) / np.bincount(bunch, own_counts)[:, None]
    tree = Tree(np.empty((0, 2), np.intp), np.empty(0))
    if len(kept) > 1:
        tree = grow(Space.of(lines[:, kept].T, times=own_counts), linkage, task.part(0.5, 1), other_counts)
    grey, used = np.full(len(kept), -1), measures.rows.used
    if of_rows:
        rows, columns = own, Drawing(tree, grey, "column", lambda i: measures.names[kept[i]], None)
    else:
        rows, columns = Drawing(tree, grey, "row", lambda i: measures.row_label(kept[i]), used[kept]), own
    values: Floats = means[:, tree.order] if of_rows else means[:, tree.order].T
    down, across = values.shape
    assert rows.rows is not None
    cells = rows.tree.cut(down)[:, None] * across + np.arange(across)
    layer = HeatMap(values, members=Members(np.repeat(rows.rows, across), cells.ravel()))
    (side_tree, right), (top_tree, top) = rows.beside(across, lying=True), columns.beside(down, lying=False)
    reach = float(np.quantile(np.abs(values), 0.98)) or 1
    some = f" Only the {len(kept)} {'columns' if of_rows else 'rows'} that vary most are shown."
    return PlotSpec(
        replace(columns.axis(), limits=(-0.5, right)),
        replace(rows.axis(), limits=(-0.5, top)),
        (layer, side_tree, top_tree),
        measures.data.row_ids,
        caption="Rows and columns are in the order of their trees." + some * (len(kept) < lines.shape[1]),
        scale=ColourScale("SDs from the mean" if measures.scaled else "From the mean", -reach, reach, diverging=True),
    )
