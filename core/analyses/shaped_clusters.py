"""Clusters that need not be round or alike in size."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import product
from typing import Annotated, Any

import numpy as np

from core import words
from core.analysis import Analysis, Context
from core.analysis.result import Result
from core.analysis.settings import Settings
from core.arrays import Floats, Ints
from core.data.column import Column
from core.errors import UserError
from core.inference.methods import scaled_first
from core.inference.multivariate import clusters as shared
from core.inference.multivariate.matrix import Measures, measure
from core.inference.multivariate.options import FAMILY, Scale, columns_field, count_field, known_groups_field, title_of
from core.inference.multivariate.script import on_matrix
from core.inference.regression.tables import BIC
from core.options.base import Options
from core.options.fields import ChoiceField, NumberField
from core.results.brevity import headed
from core.results.findings import ColumnOffer, Findings, PlotOffer
from core.results.notice import Notice, pack_ids
from core.results.plot import Axis, Line, PlotSpec
from core.results.table import Table
from core.scripting.script import Script
from core.stats.cluster.distances import Space
from core.stats.cluster.partitions import order_by_size, silhouettes
from core.stats.cluster.shapes import SHAPES, STARTS, dense_regions, is_sound, mixture, tree_pieces
from core.stats.one_thread import one_thread, openmp_threads
from core.stats.sampling import at_most
from core.task import Task

_METHODS = {"mixture": "Gaussian mixture", "density": "Dense regions (HDBSCAN)", "spanning_tree": "Spanning tree"}
_MOST_ROWS = {"mixture": 1_000_000, "density": 50_000, "spanning_tree": 20_000}
_MOST_COLUMNS, _MOST_COMPONENTS, _MOST_CLUSTERS, _CHOSEN_ON, _CLEAR_BIC = 100, 9, 200, 5000, 6


def _is_mixture(options: Any) -> bool:
    return options.method == "mixture"


class ShapeOptions(Options, frozen=True, kw_only=True):
    columns: Annotated[tuple[str, ...], columns_field("Columns", "The numbers on which rows are compared.", 1)] = ()
    method: Annotated[
        str,
        ChoiceField(
            "Method", "A mixture finds overlapping ellipses. The others follow any shape, and skip strays.", _METHODS
        ),
    ] = "mixture"
    clusters: Annotated[
        int | None,
        count_field(
            "Clusters", "Left empty, BIC chooses from 1 to 9.", 50, placeholder="Automatic", applies=_is_mixture
        ),
    ] = None
    smallest: Annotated[
        int | None,
        NumberField(
            "Smallest cluster",
            "Fewer rows than this are strays. Left empty, it is a thirtieth of the rows, from 5 to 100.",
            2,
            1000,
            whole=True,
            placeholder="Automatic",
            applies=lambda options: not _is_mixture(options),
        ),
    ] = None
    scale: Scale = True
    known_groups: Annotated[str | None, known_groups_field()] = None

    def smallest_of(self, cases: int) -> int:
        return min(self.smallest or int(np.clip(cases // 30, 5, 100)), cases)


@dataclass(frozen=True, eq=False)
class _Mixture:
    model: Any
    # By shape, for 1, 2, 3… components. NaN where it was not tried, or is not sound.
    bics: Floats

    @classmethod
    def of(cls, x: Floats, asked: int | None, seed: int, task: Task) -> "_Mixture":
        some, most = x[at_most(_CHOSEN_ON, len(x), seed)], shared.most_clusters(x, asked, "row", task)
        counts = [asked] if asked else range(1, min(most, _MOST_COMPONENTS) + 1)
        bics, tried = np.full((len(SHAPES), max(counts)), np.nan), list(product(counts, enumerate(SHAPES)))
        for done, (count, (place, shape)) in enumerate(task.part(0, 0.8).each(tried)):
            # Three more components have gained nothing.
            if not asked and count - 1 > np.nanargmin(np.append(bics.T, np.inf)) // len(SHAPES) + 3 > 0 and done:
                break
            model = mixture(some, count, shape, seed, task)
            bics[place, count - 1] = model.bic(some) if is_sound(model, len(some)) else np.nan
        if np.isnan(bics).all():
            raise UserError(f"With {asked} clusters, some have too few different rows to have a shape. Ask for fewer.")
        place, count = divmod(int(np.nanargmin(bics.round(6))), bics.shape[1])
        return cls(mixture(x, count + 1, list(SHAPES)[place], seed, task), bics)

    def plot(self) -> PlotSpec:
        lines = tuple(Line(np.arange(1.0, len(own) + 1), own, group=i) for i, own in enumerate(self.bics))
        axes = Axis("Number of clusters", whole=True), Axis("BIC")
        return PlotSpec(*axes, lines, None, "Shape", tuple(SHAPES.values()), "Lower is better.")

    def table(self) -> Table:
        shapes, counts = np.nonzero(~np.isnan(self.bics))
        names = [f"{count + 1}, {list(SHAPES.values())[shape]}" for shape, count in zip(shapes, counts, strict=True)]
        order = np.argsort(self.bics[shapes, counts].round(6), stable=True)[:10]
        rows, columns = [(names[i],) * 2 for i in order], [(BIC, self.bics[shapes, counts][order])]
        return Table.of("models", "Best mixtures", "Clusters and shape", rows, columns)

    def doubts(self) -> list[Notice]:
        each = np.fmin.reduce(self.bics, axis=0)
        rivals = [str(i + 1) for i in np.flatnonzero(each < np.nanmin(each) + _CLEAR_BIC)]
        text = f"By BIC, {words.listing(rivals, 'or')} clusters fit about as well."
        rival = Notice(
            code="unstable_clusters", level="borderline", title="The number is unsure", text=text, plot="bic"
        )
        text = "The search was still improving when it was stopped. Try fewer clusters."
        unsettled = Notice(code="not_converged", level="note", title="The search did not settle", text=text)
        return [rival] * (len(rivals) > 1) + [unsettled] * (not self.model.converged_)


def _labelled(options: ShapeOptions, context: Context) -> tuple[Measures, Floats, Ints, _Mixture | None]:
    if len(options.columns) > _MOST_COLUMNS:
        raise UserError(f"This takes at most {_MOST_COLUMNS} columns. Boil them down with principal components first.")
    task = context.task.part(0.1, 0.9)
    measures, x = measure(context.data, options.columns, options.scale, context.task.part(0, 0.1))
    cases, firsts = measures.each_case(x, _MOST_ROWS[options.method], _METHODS[options.method])
    with openmp_threads(len(cases) > _CHOSEN_ON):
        if _is_mixture(options):
            found = _Mixture.of(x[cases], options.clusters, context.seed, task)
            return measures, x, found.model.predict(x), found
        search = dense_regions if options.method == "density" else tree_pieces
        return measures, x, search(x[cases], options.smallest_of(len(cases)), task)[firsts], None


@one_thread()
def run(options: ShapeOptions, context: Context) -> Result:
    measures, x, raw, mixed = _labelled(options, context)
    placed, rows = raw >= 0, measures.rows
    # With no dense region apart from the rest, there is one cloud.
    placed |= not placed.any()
    kinds, labels = np.unique(raw[placed], return_inverse=True)
    if (count := len(kinds)) > _MOST_CLUSTERS:
        raise UserError(f"This gives over {_MOST_CLUSTERS} clusters. Raise “Smallest cluster”.")
    # A stray is drawn as an excluded row is.
    inner = replace(
        measures, rows=replace(rows, used=rows.used[placed], excluded=np.union1d(rows.excluded, rows.used[~placed]))
    )
    labels = np.argsort(order_by_size(labels, count, inner.frequencies))[labels]
    found, points = shared.RowClusters.of(inner, x[placed], labels, count), x[placed]
    every = inner.each_case(points, _MOST_ROWS["mixture"], "")[0]
    sample = every[at_most(shared.SILHOUETTE_SAMPLE, len(every), context.seed)]
    widths = silhouettes(Space.of(points[sample]).square(), labels[sample])
    checks = _separation(found, widths, points[sample], labels[sample], mixed)
    strays, (agreement, agreement_tables) = measures.cases - inner.cases, found.agreement(options.known_groups)
    lead = shared.headline(found.sizes, measures.noun, checks)
    lead = lead if count > 1 else f"This method finds no separate clusters among the {measures.noun}s."
    how = f"A cluster needed {words.count(options.smallest_of(measures.cases), measures.noun)}."
    if mixed:
        chosen = "the shape" if options.clusters else "the number and the shape"
        how = f"BIC chose {chosen}: {SHAPES[mixed.model.covariance_type]}."
    stray = Notice(
        code="strays",
        level="note",
        title="In no cluster",
        text=f"These are drawn as crosses: {context.data.name_rows(rows.used[~placed])}.",
        packed_row_ids=pack_ids(context.data.row_ids[rows.used[~placed]]),
    )
    findings = Findings(
        sentences=(
            *headed(lead, f"Left over as strays: {words.count(strays, measures.noun)}." * bool(strays)),
            *agreement,
            *found.sentences(),
        ),
        context=(how, measures.small_print()),
        notices=(*checks, *(mixed.doubts() if mixed else []), *[stray] * bool(strays), *measures.notices),
        tables=(
            found.profiles_table(),
            shared.sizes_table(found.sizes, labels[sample], widths),
            *agreement_tables,
            *([mixed.table()] if mixed else []),
        ),
    )
    if not mixed:
        return Result(findings, tuple(found.plots(panel=0)), (found.offer(),))

    def certainty() -> Column:
        return measures.column("Certainty", mixed.model.predict_proba(measures.matrix(Task())).max(axis=1))

    plots = (*found.plots(panel=0), PlotOffer("bic", "BIC by number", lambda _: mixed.plot(), 1))
    return Result(findings, plots, (found.offer(), ColumnOffer("certainty", "Certainty of the cluster", certainty)))


def _separation(
    found: shared.RowClusters, widths: Floats, points: Floats, labels: Ints, mixed: _Mixture | None
) -> list[Notice]:
    """The silhouette supposes round clusters, so a low one only casts doubt."""
    checks = shared.separation(widths, found.sizes, found.measures, points, labels)
    check = partial(Notice, code="weak_clusters", plot="clusters")
    if all(each.level == "passed" for each in checks):
        return [check(level="passed", title=each.title, text=each.text) for each in checks]
    why = "One lopsided cloud is also fitted by several." if mixed else "That is usual for long or curved ones too."
    text = (
        f"The average silhouette is {words.fixed(widths.mean(), 2)}, with no clear gap between some. {why} See the map."
    )
    return [check(level="borderline", title="The clusters may not be real", text=text)]


def script(options: ShapeOptions, context: Context) -> Script:
    measures, _, _, mixed = _labelled(options, context)
    smallest, r = options.smallest_of(measures.cases), ["# This method is in the Python script."]
    python = ["x = x.to_numpy()[np.lexsort(x.to_numpy()[:, :20].T.round(9))]"]
    if mixed:
        count, shape = mixed.model.n_components, mixed.model.covariance_type
        kind = {"spherical": "V", "tied": "E"}.get(shape, "V") if len(measures.names) == 1 else None
        kind = kind or {"spherical": "VII", "diag": "VVI", "tied": "EEE", "full": "VVV"}[shape]
        r = [
            "# mclust starts elsewhere, so it may end elsewhere.",
            "library(mclust)",
            f'summary(Mclust(x, {count}, "{kind}"))',
        ]
        python += [
            "from sklearn.mixture import GaussianMixture",
            f'model = GaussianMixture({count}, covariance_type="{shape}", n_init={STARTS},',
            f"    reg_covar=1e-4 * x.var(axis=0).mean(), random_state={context.seed % 2**32}).fit(x)",
            'print("bic:", model.bic(x))',
            "labels = model.predict(x)",
        ]
    elif options.method == "density":
        python += ["from sklearn.cluster import HDBSCAN", f"labels = HDBSCAN({smallest}, copy=True).fit_predict(x)"]
    else:
        python += [
            "from scipy.sparse import coo_array, csgraph",
            "from scipy.spatial import distance_matrix",
            "points, places = np.unique(x, axis=0, return_inverse=True)",
            "tree = csgraph.minimum_spanning_tree(distance_matrix(points, points)).tocoo()",
            "ends = np.eye(len(points))[tree.row] + np.eye(len(points))[tree.col]",
            "near = (ends @ ends.T @ ends @ ends.T > 0) & ~np.eye(len(ends), dtype=bool)",
            "limits = [2 * tree.data[each].mean() for each in near]",
            "kept = tree.data <= np.maximum(limits, np.quantile(tree.data, 0.9))",
            "graph = coo_array((tree.data[kept], (tree.row[kept], tree.col[kept])), tree.shape)",
            "labels = csgraph.connected_components(graph, False)[1][places]",
            f"labels[np.bincount(labels)[labels] < {smallest}] = -1",
        ]
    return on_matrix(
        options.columns, options.scale, r, [*python, 'print(pd.Series(labels).value_counts().to_frame("size"))']
    )


def methods(given: Settings) -> Iterator[str]:
    how = {
        "mixture": "a Gaussian mixture, whose covariance structure was chosen by BIC",
        "density": "HDBSCAN",
        "spanning_tree": "cutting the locally inconsistent edges of their minimum spanning tree (Zahn's method)",
    }[method := given["method"]]
    yield f"Rows were grouped on {given.text('columns')} by {how}."
    yield scaled_first(given)
    if method == "mixture":
        yield f"The number of components was {given['clusters'] or 'also chosen by BIC'}."
    else:
        yield f"The smallest cluster allowed was {given['smallest'] or 'a thirtieth of the rows, from 5 to 100'}."
    yield from given.said(known_groups="The clusters were compared with {}.")


ANALYSIS = Analysis(
    key="shaped_clusters",
    question="Find groups of any shape",
    method="Gaussian mixture, HDBSCAN",
    other_names="latent profiles, model-based, mclust, density-based, DBSCAN, minimum spanning tree",
    family=FAMILY,
    place=32,
    options=ShapeOptions,
    run=run,
    title=lambda options: title_of("Mixture" if _is_mixture(options) else "Clusters", options.columns),
    script=script,
    methods=methods,
    weights=("frequency",),
    sample={"columns": ["y", "x"], "known_groups": "group"},
)
