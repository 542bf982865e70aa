"""Hierarchical clustering of rows or of columns."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from core import words
from core.analyses.hierarchical.options import DISTANCES, LINKAGES, TreeOptions
from core.analyses.hierarchical.plots import Drawing, dendrogram, heat_map
from core.analysis import Analysis, Context
from core.analysis.result import Result
from core.analysis.settings import Settings
from core.arrays import Floats, Ints
from core.data.row_names import with_row_names
from core.design.rows import complete_rows
from core.errors import UserError
from core.inference.methods import of_clusters
from core.inference.multivariate import clusters as shared
from core.inference.multivariate.matrix import Measures, measure
from core.inference.multivariate.options import FAMILY, title_of
from core.inference.multivariate.script import on_matrix
from core.inference.multivariate.tree import check_size, space_of, tree_of
from core.results.findings import Findings, PlotOffer
from core.results.notice import ChangeOptions, Notice, warning
from core.results.table import Heading, Table
from core.scripting.script import Script
from core.stats.cluster.linkage import Tree
from core.stats.cluster.partitions import order_by_size, silhouettes
from core.stats.summary import some_cases

_MERGES_LISTED, _MOST_DESCRIBED, _NEARLY_ALL, _MANY_TIES = 20, 5, 0.9, 0.2
_MOST_LISTED = 200
_WAYS_OUT = {
    "row": "You can also use k-means, which takes any number of rows, or filter the rows.",
    "column": "You can also narrow the columns down first with “Choose the most useful columns”.",
}


def run(options: TreeOptions, context: Context) -> Result:
    data, task, noun, of_rows = with_row_names(context.data), context.task, options.of[:-1], options.of == "rows"
    rows = complete_rows(data, options.columns)
    shape = len(rows.used), len(options.columns)
    check_size(shape[not of_rows], shape[of_rows], noun, options.distance, options.merging, _WAYS_OUT[noun])
    measures, x = measure(data, options.columns, options.scale, task.part(0, 0.1), rows)
    if not of_rows and len(measures.names) < 2:
        raise UserError("A tree of columns needs at least two that vary. Add more columns.")
    space = space_of(measures, x, options.of, options.distance, task.part(0.1, 0.1))
    counts = measures.frequencies if of_rows else None
    items = x if of_rows else x.T
    most = shared.most_clusters(items, options.clusters, noun, task)
    tree = tree_of(measures, space, options.merging, (options.of, options.distance), task.part(0.1, 1))
    sample = some_cases(shared.SILHOUETTE_SAMPLE, len(tree), context.seed, counts)
    distances = space.among(sample).square()
    by_count = np.array([silhouettes(distances, tree.cut(count + 1)[sample]).mean() for count in range(most)])
    count = options.clusters or shared.best_count(by_count)
    labels = np.argsort(order_by_size(cut := tree.cut(count), count, counts))[cut]
    widths = silhouettes(distances, labels[sample])
    if of_rows:
        found = shared.RowClusters.of(measures, x, labels, count)
        agreement, tables = found.agreement(options.known_groups)
        sentences, tables = [*agreement, *found.sentences()], [found.profiles_table(), *tables]
        if data.label_column and len(tree) <= _MOST_LISTED:
            sentences += _closest(measures, tree) * (options.linkage != "divisive")
            tables.append(_rows_table(measures, tree, labels))
        plots, offers = found.plots(panel=1), [found.offer()]
        drawing = Drawing(tree, labels, noun, measures.row_label, rows.used)
    else:
        sentences, tables, plots, offers = _members(measures, labels, count), [_members_table(measures, labels)], [], []
        drawing = Drawing(tree, labels, noun, measures.names.__getitem__, None)
    chosen = [] if options.clusters else shared.why_this_many(count, most)
    method = f"Linkage: {LINKAGES[options.linkage]}. Distance: {DISTANCES[options.distance]}."
    sizes = shared.sizes_of(labels, count, counts)
    points = space.points[sample] if of_rows and space.metric == "euclidean" else None
    separation = shared.separation(widths, sizes, measures, points, labels[sample])
    findings = Findings(
        sentences=(shared.headline(sizes, measures.noun if of_rows else noun, separation), *sentences),
        context=(*chosen, method, measures.small_print()),
        notices=(*separation, *_stragglers(sizes, options), *_ties(tree, options), *measures.notices),
        tables=(*tables, shared.sizes_table(sizes, labels[sample], widths), _merges_table(tree, by_count)),
    )
    trees = (
        PlotOffer("dendrogram", "Dendrogram", lambda _: dendrogram(drawing, measures, count)),
        PlotOffer("heat_map", "Heat map", partial(heat_map, drawing, measures, options.merging), panel=1),
    )
    widths_plot = PlotOffer("silhouette", "Silhouette by number", lambda _: shared.silhouette_plot(by_count, count), 1)
    return Result(findings, (*trees, *plots, widths_plot), tuple(offers))


def _members(measures: Measures, labels: Ints, count: int) -> list[str]:
    return [
        f"Cluster {cluster + 1} holds {words.listing(measures.only(np.flatnonzero(labels == cluster)).names)}."
        for cluster in range(min(count, _MOST_DESCRIBED))
    ] + [f"Those are the largest. The table lists all {count} clusters."] * (count > _MOST_DESCRIBED)


def _members_table(measures: Measures, labels: Ints) -> Table:
    order = np.argsort(labels, kind="stable")
    heading = Heading("cluster", "Cluster", "The cluster that the column is in.", "count")
    rows = [(name, name) for name in measures.only(order).names]
    return Table.of("members", "Columns by cluster", "Column", rows, [(heading, labels[order] + 1)])


def _closest(measures: Measures, tree: Tree) -> list[str]:
    pair = [measures.row_label(item) for item in sorted(tree.children[0])]
    return [f"No two rows are more alike than {words.listing(pair)}."]


def _rows_table(measures: Measures, tree: Tree, labels: Ints) -> Table:
    order = tree.order[np.argsort(labels[tree.order], kind="stable")]
    used = measures.rows.used[order]
    rows = [(str(row + 1), measures.row_label(item)) for row, item in zip(used, order, strict=True)]
    columns = [(Heading("cluster", "Cluster", "The cluster that the row is in.", "count"), labels[order] + 1)]
    ids, note = tuple(measures.data.row_ids[used].tolist()), "In the tree's order, so each branch stays together."
    return Table.of("members", "Rows by cluster", "Row", rows, columns, row_ids=ids, note=note)


def _merges_table(tree: Tree, by_count: Floats) -> Table:
    heights = tree.heights[::-1][:_MERGES_LISTED]
    widths = np.full(len(heights), np.nan)
    widths[1 : len(by_count)] = by_count[1 : len(heights)]
    height = Heading("height", "Height", "The distance at which the merge that leaves this many clusters is made.")
    columns = [(height, heights), (shared.SILHOUETTE, widths)]
    return Table.of("merges", "Last merges", "Clusters left", shared.numbered(len(heights)), columns)


def _stragglers(sizes: Ints, options: TreeOptions) -> list[Notice]:
    if len(sizes) == 1 or (share := sizes[0] / sizes.sum()) < _NEARLY_ALL:
        return []
    text = (
        f"One cluster holds {words.percent(share)} of the {options.of}, so this cut only sets a few unusual ones apart."
    )
    remedies = (ChangeOptions("Use Ward", {"linkage": "ward"}),) * (options.linkage != "ward")
    return [warning("one_big_cluster", "One big cluster", text, "dendrogram", remedies)]


def _ties(tree: Tree, options: TreeOptions) -> list[Notice]:
    heights = np.sort(tree.heights[tree.heights > 1e-7 * tree.heights.max()])
    if options.merging == "single" or np.sum(np.diff(heights) < 1e-12 * heights[1:]) <= _MANY_TIES * len(heights):
        return []
    text = "Many pairs are equally far apart, so the same data in another order could give a different tree."
    return [Notice(code="tied_distances", level="note", title="Tied distances", text=text)]


_DISTANCE_CODE = {
    "euclidean": ("dist(x)", 'pdist(x, "euclidean")'),
    "manhattan": ('dist(x, "manhattan")', 'pdist(x, "cityblock")'),
    "mahalanobis": ("dist(x %*% solve(chol(cov(x))))", 'pdist(x, "mahalanobis")'),
    "correlation": ("as.dist(1 - cor(t(x)))", 'pdist(x, "correlation")'),
    "absolute_correlation": ("as.dist(1 - abs(cor(t(x))))", '1 - abs(1 - pdist(x, "correlation"))'),
}


def script(options: TreeOptions, context: Context) -> Script:
    linkage, turned, (in_r, in_python) = options.merging, options.of == "columns", _DISTANCE_CODE[options.distance]
    count = options.clusters or len(run(options, context).findings.table("clusters").row_keys)
    squared = linkage in ("centroid", "median")
    return on_matrix(
        options.columns,
        options.scale,
        r=(
            *["x <- t(x)"] * turned,
            f'tree <- hclust({in_r}{"^2" * squared}, "{"ward.D2" if linkage == "ward" else linkage}")',
            *["tree$height <- sqrt(tree$height)"] * squared,
            "plot(tree)",
            "cbind(height = head(rev(tree$height), 50))",
            f"cbind(size = table(cutree(tree, {count})))",
        ),
        python=(
            "from scipy.cluster.hierarchy import fcluster, linkage",
            "from scipy.spatial.distance import pdist",
            *["x = x.T"] * turned,
            f'tree = linkage({in_python}, "{"weighted" if linkage == "mcquitty" else linkage}")',
            'print(pd.DataFrame({"height": tree[::-1, 2][:50]}))',
            "tree[:, 2] = range(len(tree))  # So that the cut follows the order of the merges.",
            f'print(pd.Series(fcluster(tree, {count}, "maxclust")).value_counts().sort_index().to_frame("size"))',
        ),
    )


def methods(given: Settings) -> Iterator[str]:
    how = f"linkage: {given.text('linkage')}; distance: {given.text('distance')}"
    return of_clusters(given, f"hierarchical clustering ({how})")


ANALYSIS = Analysis(
    key="hierarchical",
    question="Build a tree of similar rows or columns",
    method="hierarchical clustering",
    other_names="cluster, cluster analysis, dendrogram, Ward",
    family=FAMILY,
    place=30,
    options=TreeOptions,
    run=run,
    title=lambda options: title_of("Tree", options.columns),
    script=script,
    methods=methods,
    weights=("frequency",),
    sample={"columns": ["y", "x", "z"], "clusters": 3, "known_groups": "group"},
)
