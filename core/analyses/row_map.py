"""A map of the rows: multidimensional scaling, t-SNE, kernel PCA or a self-organising map."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Annotated

import numpy as np
from scipy.spatial.distance import cdist

from core import words
from core.analysis import Analysis, Context
from core.analysis.result import Result
from core.analysis.settings import Settings
from core.arrays import Floats
from core.errors import UserError
from core.inference.methods import scaled_first
from core.inference.multivariate.matrix import Measures, measure
from core.inference.multivariate.options import FAMILY, columns_field, title_of
from core.inference.multivariate.scores import points_plot
from core.inference.multivariate.script import on_matrix
from core.inference.regression.tables import fit_measures
from core.options.base import Options
from core.options.fields import ANY_KIND, ChoiceField, ColumnField, FlagField, NumberField
from core.parallel import unstoppable
from core.results.brevity import headed
from core.results.findings import Findings, PlotOffer
from core.results.notice import ChangeOptions, Notice, warning
from core.results.plot import Axis, Band, Labels, Line, PlotSpec, Rule
from core.results.table import Heading
from core.scripting.code import listed, number
from core.scripting.script import Script
from core.stats.multivariate import maps
from core.stats.one_thread import openmp_threads
from core.stats.sampling import at_most, jitter
from core.task import Task

_METHODS = {
    "mds": "Multidimensional scaling",
    "nonmetric": "Non-metric scaling",
    "tsne": "t-SNE",
    "kernel_pca": "Kernel PCA",
    "som": "Self-organising map",
}
_DISTANCES = {
    "euclidean": "Euclidean",
    "cityblock": "Manhattan",
    "braycurtis": "Bray-Curtis, for counts",
    "given": "The columns are distances",
}
_MOST_ROWS = {"mds": 5000, "nonmetric": 1000, "tsne": 20_000, "kernel_pca": 5000, "som": 200_000}
_CAVEATS = {
    "tsne": "Only who is next to whom has meaning. The sizes of clumps and the gaps between them have none.",
    "kernel_pca": "Far-apart rows are squeezed together, so a distance on this map is not one in the data.",
    "som": (
        "Neighbouring cells are alike, but a step across the grid is no fixed distance. Rows are scattered in "
        "their cell."
    ),
}
_FEWEST, _MOST_COLUMNS, _JUDGED_ON, _MOST_NAMED, _FAITHFUL, _ROUGH = 5, 5000, 500, 40, 0.9, 0.7


class MapOptions(Options, frozen=True, kw_only=True):
    columns: Annotated[tuple[str, ...], columns_field("Columns", "The numbers on which rows are compared.", 2)] = ()
    colour: Annotated[
        str | None, ColumnField("Colour by", "Colours or names the rows.", ANY_KIND, fewest=0, only_shown=True)
    ] = None
    method: Annotated[
        str, ChoiceField("Method", "Scaling keeps distances as well as it can. The others keep neighbours.", _METHODS)
    ] = "mds"
    distance: Annotated[
        str, ChoiceField("Distance", "How unlike two rows are.", _DISTANCES, applies=lambda options: options.is_scaling)
    ] = "euclidean"
    perplexity: Annotated[
        float,
        NumberField(
            "Perplexity",
            "About how many neighbours each row heeds. It is lowered to a third of the rows.",
            2,
            200,
            applies=lambda options: options.method == "tsne",
        ),
    ] = 30
    scale: Annotated[
        bool,
        FlagField(
            "Scale the columns", "Gives every column the same spread.", applies=lambda options: not options.is_raw
        ),
    ] = True

    @property
    def is_scaling(self) -> bool:
        return self.method in ("mds", "nonmetric")

    @property
    def metric(self) -> str:
        return self.distance if self.is_scaling else "euclidean"

    @property
    def is_raw(self) -> bool:
        return self.metric in ("braycurtis", "given")

    def perplexity_for(self, cases: int) -> float:
        return min(self.perplexity, (cases - 1) / 3)


def _values(options: MapOptions, context: Context) -> tuple[Measures, Floats]:
    if len(options.columns) > _MOST_COLUMNS:
        raise UserError(f"A map takes at most {words.whole(_MOST_COLUMNS)} columns. Choose the most useful ones first.")
    measures, x = measure(
        context.data, options.columns, options.scale and not options.is_raw, context.task.part(0, 0.1)
    )
    if measures.cases < _FEWEST or len(measures.names) < 2:
        raise UserError(f"A map needs {_FEWEST} rows, and two of {words.quoted_listing(options.columns)} must vary.")
    if not options.is_raw:
        return measures.without_excluded(), x
    x = np.column_stack([context.data[name].values[measures.rows.used] for name in measures.names])
    if options.metric == "given" and (x.shape != x.T.shape or not np.allclose(x, x.T) or np.diag(x).any()):
        raise UserError(
            "A table of distances needs a column for each row, in the same order, with 0 on the diagonal and the same "
            "numbers on both sides of it. Correct it, or choose another “Distance”."
        )
    if x.min() < 0 or not x.any(axis=1).all():
        raise UserError("For this distance, no value may be negative and no row all zeros. Choose another “Distance”.")
    return replace(measures.without_excluded(), notices=measures.rows.notices), x


def run(options: MapOptions, context: Context) -> Result:
    (measures, x), task, method = _values(options, context), context.task, options.method
    cases, firsts = measures.each_case(x, _MOST_ROWS[method], _METHODS[method])

    def distances(some: np.ndarray) -> Floats:
        return x[some][:, some] if options.metric == "given" else cdist(x[some], x[some], options.metric)

    side = int(np.clip(np.sqrt(5 * np.sqrt(len(cases))), 3, 20))
    with unstoppable(task, len(cases) > _JUDGED_ON), openmp_threads(len(cases) > _JUDGED_ON):
        if method == "som":
            places = 1.0 + np.column_stack(divmod(maps.self_organised(x[cases], side, task.part(0.1, 0.9))[0], side))
        elif method == "tsne":
            places = maps.tsne(x[cases], options.perplexity_for(len(cases)), context.seed)
        elif method == "kernel_pca":
            places = maps.kernel_places(distances(cases))
        else:
            places = maps.scaled(distances(cases), method == "nonmetric")
    some = at_most(_JUDGED_ON, len(cases), context.seed)
    real, drawn = distances(cases[some]), places[some]
    (kept, r), places = maps.faithfulness(real, drawn), places[firsts]
    lead = f"The map places {words.count(measures.cases, measures.noun)} so that alike ones are near each other."
    fact = f"Of a row's nearest neighbours on it, {words.percent(kept)} are its nearest in the data."
    if options.is_scaling and np.isfinite(r):
        fact = f"Its distances have a rank correlation of {words.fixed(r, 2)} with the real ones."
    columns = [
        (Heading("r", "Rank correlation", "Between distances on the map and in the data.", "ratio"), r),
        (Heading("neighbours", "Neighbours kept", "Of each row's nearest, up to ten.", "percent"), 100 * kept),
    ]
    findings = Findings(
        sentences=headed(lead, fact, _CAVEATS.get(method, "Its axes have no meaning of their own.")),
        context=(measures.small_print(),),
        notices=(*_check(r, options), *measures.notices),
        tables=(fit_measures(columns, f"Judged on a sample of {_JUDGED_ON} rows." * (len(some) < len(cases))),),
    )
    plots = (
        PlotOffer("map", _METHODS[method], partial(_map, measures, places, options, side)),
        PlotOffer("shepard", "Real and mapped distances", lambda _: _shepard(real, drawn), 1),
    )
    return Result(
        findings, plots, tuple(measures.offer(f"Map {i + 1}", f"Place on axis {i + 1}", places[:, i]) for i in (0, 1))
    )


def _check(r: float, options: MapOptions) -> list[Notice]:
    if not options.is_scaling or np.isnan(r):
        return []
    check = partial(Notice, code="distorted_map", plot="shepard")
    if r >= _FAITHFUL:
        return [check(level="passed", title="Faithful map", text="Two dimensions hold the distances well.")]
    text = "Two dimensions cannot hold these distances, so some rows that look near each other are not."
    if r >= _ROUGH:
        return [check(level="borderline", title="A rough map", text=text)]
    remedies = (ChangeOptions("Keep neighbours instead", {"method": "tsne"}),) * (not options.is_raw)
    return [warning("distorted_map", "A distorted map", text, "shepard", remedies)]


def _map(measures: Measures, places: Floats, options: MapOptions, side: int, _: Task) -> PlotSpec:
    (x, y), ids, is_grid = places.T, measures.data.row_ids[measures.rows.used], options.method == "som"
    if is_grid:
        x, y = x + 0.35 * jitter(ids), y + 0.35 * jitter(ids * ids + 7)
    names = measures.data.label_column
    spec = points_plot(
        measures, ("Dimension 1", x), ("Dimension 2", y), None if options.colour == names else options.colour
    )
    if names and len(x) <= _MOST_NAMED:
        spec = spec.adding(Labels(x, y, tuple(map(measures.row_label, range(len(x))))))
    rules = (Rule(at + 0.5, upright) for at in range(side + 1) for upright in (False, True) if is_grid)
    return replace(spec.adding(*rules), caption=_CAVEATS.get(options.method, "Near rows are alike."))


def _shepard(real: Floats, places: Floats) -> PlotSpec:
    above = np.triu_indices(len(real), 1)
    order = np.argsort(real[above])
    parts = np.array_split(order, min(20, len(order)))
    x, mapped = np.array([real[above][each].mean() for each in parts]), cdist(places, places)[above]
    low, middle, high = np.array([np.quantile(mapped[each], [0.1, 0.5, 0.9]) for each in parts]).T
    caption = "For pairs of rows: the median, and the band that holds four in five. A narrow, rising band is faithful."
    return PlotSpec(
        Axis("Distance in the data"), Axis("On the map"), (Band(x, low, high), Line(x, middle)), caption=caption
    )


def script(options: MapOptions, context: Context) -> Script:
    metric, method, cases = options.metric, options.method, _values(options, context)[0].cases
    apart = {
        "given": ("as.dist(x)", "x.to_numpy()"),
        "braycurtis": (
            'dist(x, "manhattan") / as.dist(outer(rowSums(x), rowSums(x), "+"))',
            'cdist(x, x, "braycurtis")',
        ),
        "cityblock": ('dist(x, "manhattan")', 'cdist(x, x, "cityblock")'),
        "euclidean": ("dist(x)", "cdist(x, x)"),
    }[metric]
    kernel = "np.exp(-((apart / np.median(apart[apart > 0])) ** 2))" if method == "kernel_pca" else "-(apart**2) / 2"
    r = [f"apart <- {apart[0]}", "places <- cmdscale(apart)"]
    python = ["from scipy import stats", "from scipy.spatial.distance import cdist, pdist, squareform"]
    python += ["from sklearn import decomposition, manifold", f"apart = {apart[1]}"]
    python.append(f'places = decomposition.KernelPCA(2, kernel="precomputed").fit_transform({kernel})')
    if method == "kernel_pca":
        r[1] = "places <- cmdscale(sqrt(2 - 2 * exp(-(apart / median(apart[apart > 0]))^2)))"
    elif method == "nonmetric":
        r += [
            "# R searches in another way, so its map differs a little.",
            "places <- MASS::isoMDS(apart + 1e-9, places)$points",
        ]
        python.append("places = manifold.smacof(apart, metric=False, init=places, n_init=1)[0]")
    elif method == "tsne":
        given = f"perplexity={number(options.perplexity_for(cases))}, random_state={context.seed % 2**32}"
        python[-1] = f"places = manifold.TSNE({given}).fit_transform(x)  # The least rounding changes this map."
    elif method == "som":
        python[-1:] = [
            "side, x = int(np.clip(np.sqrt(5 * np.sqrt(len(x))), 3, 20)), x.to_numpy()",
            "grid, start = np.indices((side, side)).reshape(2, -1).T, decomposition.PCA(2).fit(x)",
            "centres = (4 * grid / (side - 1) - 2) * start.singular_values_ / len(x) ** 0.5 @ start.components_",
            f"for reach in np.geomspace(side / 2, 0.5, {maps.EPOCHS}):",
            '    pull = np.exp(-cdist(grid, grid[cdist(x, centres).argmin(axis=1)], "sqeuclidean") / (2 * reach**2))',
            "    centres = pull @ x / pull.sum(axis=1, keepdims=True)",
            "places = grid[cdist(x, centres).argmin(axis=1)] + 1",
        ]
    r += ["head(places)", 'c(r = cor(c(apart), c(dist(places)), method = "spearman"))']
    r = ["# This method is in the Python script."] if method in ("tsne", "som") else r
    python += ["print(places[:6])", 'print("r:", stats.spearmanr(squareform(apart, checks=False), pdist(places))[0])']
    if not options.is_raw:
        return on_matrix(options.columns, options.scale, r, python)
    names = listed(options.columns)
    return Script((f"x <- as.matrix(na.omit(data[c({names})]))", *r), (f"x = data[[{names}]].dropna()", *python))


def methods(given: Settings) -> Iterator[str]:
    how = {
        "mds": "classical multidimensional scaling",
        "nonmetric": "non-metric multidimensional scaling (SMACOF)",
        "tsne": f"t-SNE, with a perplexity of at most {given.text('perplexity')}",
        "kernel_pca": "kernel PCA, with a Gaussian kernel as wide as the median distance",
        "som": "a batch self-organising map on a square grid",
    }[given["method"]]
    name = {"euclidean": "Euclidean", "cityblock": "Manhattan", "braycurtis": "Bray-Curtis"}.get(given["distance"])
    yield f"Rows were mapped from {given.text('columns')} by {how}{f' of {name} distances' * bool(name)}."
    if given["scale"] is not None:
        yield scaled_first(given)


ANALYSIS = Analysis(
    key="row_map",
    question="Map rows by how alike they are",
    method="MDS, t-SNE, kernel PCA",
    other_names="multidimensional scaling, NMDS, principal coordinates, PCoA, ordination, self-organising map, SOM",
    family=FAMILY,
    place=34,
    options=MapOptions,
    run=run,
    title=lambda options: title_of("Map", options.columns),
    script=script,
    methods=methods,
    weights=("frequency",),
    sample={"columns": ["y", "x", "z"], "colour": "group"},
)
