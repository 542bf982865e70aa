"""k-means and fuzzy k-means."""

from collections.abc import Iterator
from functools import partial
from typing import Annotated

import numpy as np

from core import words
from core.analysis import Analysis, Context
from core.analysis.result import Result
from core.analysis.settings import Settings
from core.arrays import Floats
from core.inference.methods import of_clusters
from core.inference.multivariate import clusters as shared
from core.inference.multivariate.matrix import Measures, measure
from core.inference.multivariate.options import (
    FAMILY,
    Clusters,
    Scale,
    columns_field,
    count_field,
    known_groups_field,
    title_of,
)
from core.inference.multivariate.script import on_matrix, starting_from
from core.inference.regression.options import MORE
from core.options.base import Options
from core.options.fields import NumberField
from core.results.brevity import headed
from core.results.findings import ColumnOffer, Findings, PlotOffer
from core.results.notice import ChangeOptions, Notice, warning
from core.results.plot import PlotSpec
from core.results.table import Heading, Table
from core.scripting.script import Script
from core.stats.cluster.distances import Space
from core.stats.cluster.fuzzy import fuzzy_kmeans
from core.stats.cluster.kmeans import kmeans, starts_for
from core.stats.cluster.partitions import order_by_size, silhouettes
from core.stats.cluster.starts import Split
from core.stats.multivariate.pca import compacted
from core.stats.summary import some_cases
from core.task import Task

_MOST_STARTS, _FUZZY_STARTS, _TRIAL_STARTS, _MOST_OFFERED = 1000, 30, 10, 20
_SAME_SPLIT, _ALIKE, _BLURRED, _FEWEST_TO_COMPARE = 0.9, 0.75, 0.05, 10


class KMeansOptions(Options, frozen=True, kw_only=True):
    columns: Annotated[tuple[str, ...], columns_field("Columns", "The numbers on which rows are compared.", 1)] = ()
    clusters: Clusters = None
    scale: Scale = True
    known_groups: Annotated[str | None, known_groups_field()] = None
    fuzziness: Annotated[
        float | None,
        NumberField(
            "Fuzziness",
            "Lets each row belong partly to every cluster. 2 is usual; nearer 1 is sharper.",
            1.01,
            10,
            placeholder="Not fuzzy",
            section=MORE,
        ),
    ] = None
    starts: Annotated[
        int | None,
        count_field(
            "Starts",
            "How many random starts to try. The best is kept.",
            _MOST_STARTS,
            placeholder="Automatic",
            section=MORE,
        ),
    ] = None


def run(options: KMeansOptions, context: Context) -> Result:
    task, seed, fuzziness = context.task, context.seed, options.fuzziness
    measures, x = measure(context.data, options.columns, options.scale, task.part(0, 0.1))
    most, points = shared.most_clusters(x, options.clusters, "row", task), compacted(x)
    counts, cases = measures.frequencies, measures.cases
    sample = some_cases(shared.SILHOUETTE_SAMPLE, len(x), seed, counts)
    trials = _Trials(points[sample], most, seed)
    count = options.clusters or shared.best_count(trials.results(task.part(0.1, 0.3))[1])
    starts = options.starts or min(starts_for(cases, count), _FUZZY_STARTS if fuzziness else _MOST_STARTS)
    search = partial(fuzzy_kmeans, fuzziness=fuzziness) if fuzziness else kmeans
    split = search(points, count, starts=starts, seed=seed, task=task.part(0.3, 0.9), counts=counts)
    order = order_by_size(split.labels, count, counts)
    labels, total = np.argsort(order)[split.labels], (cases - 1) * np.sum((measures.sds / measures.units) ** 2)
    memberships = None if split.memberships is None else split.memberships[order]
    if memberships is None or not fuzziness:
        found = shared.RowClusters.of(measures, x, labels, count)
    else:
        pulls = memberships**fuzziness * (1 if counts is None else counts)
        found = shared.RowClusters(measures, labels, pulls @ x / pulls.sum(axis=1, keepdims=True).clip(1e-300))
    widths = silhouettes(Space.of(points[sample]).square(), labels[sample])
    agreement, agreement_tables = found.agreement(options.known_groups)
    told, fit, blur = _hard_fit(split, total) if memberships is None else _fuzzy_fit(split, memberships, measures)
    fit += [
        (shared.SILHOUETTE, widths.mean() if count > 1 else np.nan),
        (Heading("starts", "Starts", "How many random starts were tried.", "count"), starts),
    ]
    chosen = [] if options.clusters else shared.why_this_many(count, most)
    separation = shared.separation(widths, found.sizes, measures, points[sample], labels[sample])
    findings = Findings(
        sentences=(
            *headed(shared.headline(found.sizes, measures.noun, separation), told),
            *agreement,
            *found.sentences(),
        ),
        context=(*chosen, measures.small_print()),
        notices=(*separation, *_steadiness(split, starts, count), *blur, *measures.notices),
        tables=(
            found.profiles_table(),
            shared.sizes_table(found.sizes, labels[sample], widths),
            *agreement_tables,
            Table.of("fit", "Fit", "", [("model", "This split")], fit, sideways=True),
        ),
    )
    choosing = (
        PlotOffer(
            "silhouette", "Silhouette by number", lambda t: shared.silhouette_plot(trials.results(t)[1], count), 1
        ),
        PlotOffer("elbow", "Elbow plot", lambda t: _elbow_plot(trials.results(t)[0], count), panel=1),
    )
    return Result(findings, (*found.plots(panel=0), *choosing), (found.offer(), *_offers(measures, memberships)))


class _Trials:
    """Quick splits of a sample into 1, 2, 3… clusters, made once if anything asks."""

    def __init__(self, points: Floats, most: int, seed: int) -> None:
        self._points, self._most, self._seed = points, most, seed
        self._results: tuple[Floats, Floats] | None = None

    def results(self, task: Task) -> tuple[Floats, Floats]:
        """For each number, the sum of squares within clusters and the average silhouette."""
        if self._results is None:
            distances, most = Space.of(self._points).square(), self._most
            splits = [
                kmeans(self._points, count + 1, _TRIAL_STARTS, self._seed, task.share(count, most))
                for count in range(most)
            ]
            widths = [silhouettes(distances, split.labels).mean() for split in splits]
            self._results = np.array([split.objective for split in splits]), np.array(widths)
        return self._results


_Fit = tuple[str, list[tuple[Heading, float]], list[Notice]]


def _hard_fit(split: Split, total: float) -> _Fit:
    between = max(total - split.objective, 0)
    cells = [
        (Heading("within_ss", "Within SS", "Summed squared distances from rows to their own centre."), split.objective),
        (Heading("between_ss", "Between SS", "The part of the total that the clusters account for."), between),
        (Heading("total_ss", "Total SS", "Summed squared distances from rows to the overall mean."), total),
    ]
    return f"The split accounts for {words.percent(round(between / total, 12))} of the variation.", cells, []


def _fuzzy_fit(split: Split, memberships: Floats, measures: Measures) -> _Fit:
    count, coefficient = len(memberships), float(measures.mean(np.sum(memberships**2, axis=0)))
    sharpness = "From 1/k, when every row is shared equally, to 1, when none is shared."
    cells = [
        (Heading("objective", "Objective", "Squared distances to centres, weighted by membership."), split.objective),
        (Heading("partition_coefficient", "Partition coefficient", sharpness, "ratio"), coefficient),
    ]
    told = (
        f"On average a row belongs {words.percent(float(measures.mean(memberships.max(axis=0))))} to its own cluster."
    )
    if count == 1 or count * coefficient - 1 > _BLURRED * (count - 1):
        return told, cells, []
    text = "Every row belongs almost equally to all clusters, as often happens with many columns."
    remedy = ChangeOptions("Not fuzzy", {"fuzziness": None})
    advice = "Lower the fuzziness, under More options."
    return told, cells, [warning("too_fuzzy", "Too fuzzy", text, "clusters", (remedy,), advice)]


def _steadiness(split: Split, starts: int, count: int) -> list[Notice]:
    fewer = (ChangeOptions(f"Try {count - 1} clusters", {"clusters": count - 1}),) * (count > 2)
    if not split.converged:
        text = "The centres were still moving when the search was stopped."
        return [
            warning("not_converged", "The search did not settle", text, "clusters", fewer, advice="Try fewer clusters.")
        ]
    check = partial(Notice, code="unstable_clusters", title="Steady", plot="clusters")
    if split.rival_agreement >= _SAME_SPLIT and starts < _FEWEST_TO_COMPARE:
        return [check(level="not_checked", text="There were too few starts to compare.")] * (count > 1)
    if split.rival_agreement >= _SAME_SPLIT:
        text = f"None of the {words.whole(starts)} starts gave a clearly different split that fits about as well."
        return [check(level="passed", text=text)] * (count > 1)
    if split.rival_agreement >= _ALIKE:
        text = "Another start fits almost as well, and puts some rows near the borders in other clusters."
        return [check(level="borderline", title="The borders could move", text=text)]
    text = (
        "Another start gave a different split that fits almost as well (agreement "
        f"{words.fixed(split.rival_agreement, 2)}, where 1 is the same). So which rows go together is uncertain."
    )
    return [warning("unstable_clusters", "The clusters change from start to start", text, "clusters", fewer)]


def _offers(measures: Measures, memberships: Floats | None) -> list[ColumnOffer]:
    shown = enumerate([] if memberships is None else memberships[:_MOST_OFFERED], 1)
    return [measures.offer(f"Membership {i}", f"Membership of cluster {i}", own) for i, own in shown]


def _elbow_plot(squares: Floats, chosen: int) -> PlotSpec:
    caption = "Look for the bend after which more clusters gain little."
    return shared.by_count_plot("Variation within clusters (%)", 100 * squares / (squares[0] or 1), 1, chosen, caption)


def script(options: KMeansOptions, context: Context) -> Script:
    measures, x = measure(context.data, options.columns, options.scale, context.task.part(0, 0))
    labels = run(options, context).columns[0].build().values[measures.rows.used]
    centres = np.array([x[labels == label].mean(axis=0) for label in np.unique(labels)])
    r = [f"start <- matrix(centres, {len(centres)}, byrow = TRUE)"]
    python = [
        "from sklearn.cluster import KMeans",
        f"model = KMeans({len(centres)}, init=centres.reshape({len(centres)}, -1), n_init=1, tol=0).fit(x)",
        'print("Within-cluster sum of squares:", model.inertia_)',
        'print(pd.DataFrame({"size": np.bincount(model.labels_)}))',
        "print(pd.DataFrame(model.cluster_centers_, columns=x.columns))",
    ]
    if options.fuzziness:
        r += [
            f"model <- e1071::cmeans(x, start, 5000, m = {options.fuzziness}, control = list(reltol = 1e-14))",
            'model[c("centers", "size")]',
            "c(objective = nrow(x) * model$withinerror, partition_coefficient = mean(rowSums(model$membership^2)))",
        ]
        python = ["# scikit-learn has no fuzzy k-means: the R script gives it."]
    else:
        r += [
            f'model <- kmeans(x, {"start" if centres.size > 1 else 1}, iter.max = 100, algorithm = "Lloyd")',
            'model[c("centers", "size", "tot.withinss", "betweenss")]',
        ]
    return starting_from("centres", centres) + on_matrix(options.columns, options.scale, r, python)


def methods(given: Settings) -> Iterator[str]:
    return of_clusters(given, "k-means, keeping the best of several starts")


ANALYSIS = Analysis(
    key="kmeans",
    question="Sort rows into groups",
    method="k-means",
    other_names="cluster, clustering, cluster analysis, segments, fuzzy",
    family=FAMILY,
    place=20,
    options=KMeansOptions,
    run=run,
    title=lambda options: title_of("k-means", options.columns),
    script=script,
    methods=methods,
    weights=("frequency",),
    sample={"columns": ["y", "x", "z"], "clusters": 3, "known_groups": "group"},
)
