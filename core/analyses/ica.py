"""Independent components: the separate signals that the columns are mixtures of."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from scipy import special

from core import words
from core.analysis import Analysis, Context
from core.analysis.result import Result
from core.analysis.settings import Settings
from core.arrays import Floats
from core.errors import UserError
from core.inference.methods import scaled_first
from core.inference.multivariate.matrix import measure
from core.inference.multivariate.options import FAMILY, ScoreOptions, title_of
from core.inference.multivariate.scores import Scores, check_axes, fewer_than_asked
from core.inference.multivariate.script import on_matrix, starting_from
from core.results.brevity import headed
from core.results.findings import Findings, PlotOffer
from core.results.notice import AddAnalysis, ChangeOptions, Notice, Remedy, warning
from core.results.plot import MOST_SYMBOLS, Axis, Layer, Line, PlotSpec, Points
from core.results.table import Heading, Table
from core.scripting.script import Script
from core.stats.multivariate.ica import unmixing
from core.stats.multivariate.pca import above_noise, largest_signs, principal_components

_MOST_SOURCES, _MOST_AUTOMATIC, _MOST_DESCRIBED, _MOST_TRACED = 100, 8, 4, 6
# Stricter than 0.05, since the search looks for whatever is least normal.
_NOT_NORMAL, _CLEARLY_NOT_NORMAL = 0.01, 0.0001


def run(options: ScoreOptions, context: Context) -> Result:
    if (options.components or 0) > _MOST_SOURCES:
        raise UserError(f"ICA can separate at most {_MOST_SOURCES} components. Ask for fewer.")
    task = context.task
    measures, x = measure(context.data, options.columns, options.scale, task.part(0, 0.1))
    found = principal_components(x, options.components or _MOST_AUTOMATIC, task.part(0.1, 0.2), measures.frequencies)
    automatic = found.rank if found.rank <= _MOST_AUTOMATIC else max(above_noise(found, measures.cases, x.shape[1]), 2)
    whitening = found.whitening()[:, : options.components or automatic]
    count = whitening.shape[1]
    check_axes(options, count)
    rotation, settled = unmixing(x @ whitening, measures.frequencies, context.seed, task.part(0.2, 1))
    mixing = (found.loadings[:, :count] * found.sds[:count]) @ rotation
    shares = np.sum(mixing**2, axis=0) / np.sum(found.sds**2)
    order = np.argsort(-shares, kind="stable")
    turned = np.diag(largest_signs(mixing))[:, order]
    scores = Scores.of(measures, x, "IC", whitening @ rotation @ turned, mixing @ turned, shares[order])
    skewness, kurtosis = _shapes(scores)
    columns = [
        (Heading("proportion", "Proportion", "The component's share of all the variation.", "ratio"), scores.shares),
        (Heading("skewness", "Skewness", "How lopsided its scores are; 0 for a bell shape.", "statistic"), skewness),
        (Heading("kurtosis", "Kurtosis", "Above 0 for spiky scores, and below 0 for flat.", "statistic"), kurtosis),
    ]
    rows = [(key, key) for key in scores.keys]
    lead = (
        f"The {words.count(len(measures.names), 'column')} are unmixed into {words.count(count, 'component')}, as "
        f"independent as can be found, which hold {words.percent(round(shares.sum(), 9))} of the variation."
    )
    separable = _separable(scores, skewness, kurtosis, settled)
    findings = Findings(
        sentences=(
            *headed(lead, "How they divide it is partly arbitrary." * (separable.level == "warning" or not settled)),
            *map(scores.meaning, range(min(count, _MOST_DESCRIBED))),
            *[f"Those are the largest. The table of loadings describes all {count}."] * (count > _MOST_DESCRIBED),
        ),
        context=(measures.small_print(),),
        notices=(
            separable,
            *[_unsettled(scores)] * (not settled),
            *fewer_than_asked(options.components, count),
            *measures.notices,
        ),
        tables=(
            Table.of("components", "Components", "Component", rows, columns, unfolded=True),
            scores.loadings_table(count, "How much the column rises when this component rises by one SD."),
        ),
    )
    traces = PlotOffer("traces", "Components, row by row", lambda _: _traces(scores), panel=1)
    maps = scores.plots(options, biplot_first=False)
    return Result(findings, (*maps[:2], traces, *maps[2:]), scores.offers(count))


def _unsettled(scores: Scores) -> Notice:
    text = "These components are one of many that fit about as well. Fewer components would be steadier."
    return _doubt("not_converged", "The search did not settle", text, scores)


def _doubt(code: str, title: str, text: str, scores: Scores) -> Notice:
    measures, fewer = scores.measures, len(scores.keys) - 1
    remedies: tuple[Remedy, ...] = (
        *[ChangeOptions(f"Ask for {fewer}", {"components": fewer, "across": 1, "up": 2})] * (fewer > 1),
        AddAnalysis("Use principal components", "pca", {"columns": list(measures.names), "scale": measures.scaled}),
    )
    return warning(code, title, text, "scores", remedies)


def _shapes(scores: Scores) -> tuple[Floats, Floats]:
    values, mean = scores.values[: scores.measures.count], scores.measures.mean
    variance = mean(squares := values * values)
    return mean(squares * values) / variance**1.5, mean(squares * squares) / variance**2 - 3


def _separable(scores: Scores, skewness: Floats, kurtosis: Floats, settled: bool) -> Notice:
    """Any mixture of normal signals is as independent as any other. Judged by Jarque and Bera's test."""
    p = special.chdtrc(2, scores.measures.cases / 6 * (skewness**2 + kurtosis**2 / 4))
    normal = [key for key, own in zip(scores.keys, p, strict=True) if own > _NOT_NORMAL]
    if len(normal) < 2:
        check = partial(Notice, code="not_separable", title="Separable", plot="scores")
        if not settled:
            return check(level="not_checked", text="The search did not settle.")
        if len(near := [key for key, own in zip(scores.keys, p, strict=True) if own > _CLEARLY_NOT_NORMAL]) > 1:
            text = f"{words.listing(near)} are close to a bell shape, so another sample could divide them otherwise."
            return check(level="borderline", title="Barely separable", text=text)
        text = "At most one component looks bell-shaped, which is what ICA needs to tell them apart."
        return check(level="passed", text=text)
    text = (
        f"{words.listing(normal)} are not clearly different from a bell shape. ICA cannot tell such signals apart, so "
        "how it divides them is arbitrary."
    )
    return _doubt("not_separable", "Some components are arbitrary", text, scores)


def _traces(scores: Scores) -> PlotSpec:
    rows, keys = scores.measures.rows.used, scores.keys[:_MOST_TRACED]
    values = scores.values[: len(rows), : len(keys)]
    heights = np.arange(len(keys))[:, None] - 0.45 * (values / np.abs(values).max(axis=0)).T
    layers: list[Layer] = [Line(rows + 1.0, own) for own in heights]
    if heights.size <= MOST_SYMBOLS:
        layers.append(Points(np.tile(rows + 1.0, len(keys)), heights.ravel(), np.tile(rows, len(keys)), faint=True))
    axes = Axis("Row", whole=True), Axis("", keys, inverted=True)
    return PlotSpec(*axes, tuple(layers), scores.measures.data.row_ids)


def script(options: ScoreOptions, context: Context) -> Script:
    measures, x = measure(context.data, options.columns, options.scale, context.task.part(0, 0))
    scores = np.array([offer.build().values[measures.rows.used] for offer in run(options, context).columns])
    count = len(scores)
    return starting_from("loadings", scores @ x / (len(x) - 1)) + on_matrix(
        options.columns,
        options.scale,
        r=(
            f"whitening <- fastICA::fastICA(x, {count}, maxit = 1)$K",
            f"start <- matrix(loadings, {count}, byrow = TRUE) %*% whitening",
            f"model <- fastICA::fastICA(x, {count}, w.init = start, tol = 1e-12, maxit = 1000)",
            f'colnames(model$S) <- paste0("IC", 1:{count})',
            "cov(x, scale(model$S))",
        ),
        python=(
            "from sklearn.decomposition import PCA, FastICA",
            f'axes = PCA({count}, svd_solver="full").fit(x)',
            "white = axes.transform(x) / axes.transform(x).std(axis=0)",
            f"start = loadings.reshape({count}, -1) @ axes.components_.T / np.sqrt(axes.explained_variance_)",
            "sources = FastICA(whiten=False, w_init=start, tol=1e-12, max_iter=1000).fit_transform(white)",
            "found = x.T @ (sources / sources.std(axis=0, ddof=1)) / (len(x) - 1)",
            'print(found.rename(columns=lambda k: f"IC{k + 1}"))',
        ),
    )


def methods(given: Settings) -> Iterator[str]:
    yield f"Independent components (FastICA) were extracted from {given.text('columns')}."
    yield scaled_first(given)


ANALYSIS = Analysis(
    key="ica",
    question="Separate mixed signals",
    method="independent components",
    other_names="ICA, source separation",
    family=FAMILY,
    place=50,
    options=ScoreOptions,
    run=run,
    title=lambda options: title_of("ICA", options.columns),
    script=script,
    methods=methods,
    weights=("frequency",),
    sample={"columns": ["y", "x", "z"], "colour": "x"},
)
