"""Principal components."""

from collections.abc import Iterator
from typing import Annotated

import numpy as np

from core import words
from core.analyses.pca.geometry import geometry_offers, rebuilt_offers
from core.analysis import Analysis, Context
from core.analysis.result import Result
from core.analysis.settings import Settings
from core.arrays import Floats
from core.errors import UserError
from core.inference.methods import scaled_first
from core.inference.multivariate.items import (
    MOST_ROTATED,
    ROTATIONS,
    hiding_field,
    rotated_by,
    rotated_tables,
    rotation_script,
)
from core.inference.multivariate.matrix import Measures, measure
from core.inference.multivariate.options import FAMILY, ScoreOptions, title_of
from core.inference.multivariate.scores import Scores, check_axes, fewer_than_asked
from core.inference.multivariate.script import on_matrix
from core.inference.regression.options import MORE
from core.options.fields import ChoiceField
from core.results.brevity import headed
from core.results.findings import Findings, PlotOffer
from core.results.plot import Axis, Bars, Layer, Line, PlotSpec, Rule
from core.results.table import Heading, Table
from core.scripting.script import Script
from core.stats.factors.rotation import rotate
from core.stats.multivariate.pca import Components, above_noise, oja, principal_components

_MOST_SUGGESTED, _MOST_DESCRIBED, _LISTED, _MOST_IN_SCREE, _MOST_FOR_BIPLOT = 10, 4, 20, 30, 30
_MOST_OF_IT, _MOST_FOR_OJA = 0.8, 200
# A higher running total would flatten the bars of the scree plot.
_MOST_TOTAL_OVER_FIRST = 4


class ComponentOptions(ScoreOptions, frozen=True, kw_only=True):
    rotation: Annotated[
        str, ChoiceField("Rotation", "Turns the components so that each column loads on few of them.", ROTATIONS)
    ] = "none"
    hide_below: Annotated[float, hiding_field(applies=lambda options: options.rotation != "none")] = 0.3
    solver: Annotated[
        str,
        ChoiceField(
            "Solver",
            "Oja's rule learns the same components step by step, as a neuron would. It is slower.",
            {"exact": "Exact", "oja": "Oja's rule"},
            section=MORE,
        ),
    ] = "exact"


def run(options: ComponentOptions, context: Context) -> Result:
    measures, x = measure(context.data, options.columns, options.scale, context.task.part(0, 0.4))
    wanted = max(options.components or _MOST_SUGGESTED, options.across, options.up)
    found = principal_components(x, wanted, context.task.part(0.4, 1), measures.frequencies)
    available, shares, suggested = len(found.sds), found.shares, above_noise(found, measures.cases, x.shape[1])
    check_axes(options, available)
    count = min(options.components or int(np.clip(suggested, 2, _MOST_SUGGESTED)), available)
    if options.solver == "oja":
        found = _by_oja(found, x, measures, min(max(count, options.across, options.up), found.rank), context)
    rotated: list[Table] = []
    if options.rotation == "none":
        loadings = found.loadings[:, : max(count, options.across, options.up)]
        scores = Scores.of(measures, x, "PC", loadings, loadings, shares)
        about = "The column's weight in this component, from −1 to 1."
    else:
        count, total = min(count, found.rank), float(np.sum(found.sds**2))
        if count > MOST_ROTATED:
            raise UserError(f"At most {MOST_ROTATED} components can be rotated. Ask for fewer, or for no rotation.")
        check_axes(options, count)
        turned = rotate(found.loadings[:, :count] * found.sds[:count], options.rotation)
        weights, about = np.linalg.pinv(turned.pattern).T, "How much the column rises for one SD of this component."
        scores = Scores.of(measures, x, "RC", weights, turned.pattern, turned.variances / total)
        hidden = options.hide_below * options.scale
        rotated = rotated_tables(measures.names, scores.keys, turned, hidden, "component", total)
    described = min(count, found.rank, _MOST_DESCRIBED)
    # That all the components hold all the variation is no finding.
    told = count if options.components or count < available or rotated else max(suggested, 1)
    first = f"The first {told} components hold" if told > 1 else "The first component holds"
    held = words.percent(round(shares[:told].sum(), 9))
    lead = f"{first} {held} of the variation in the {words.count(len(measures.names), 'column')}"
    lead += "." if suggested else ", which is not clearly more than if the columns were unrelated."
    meanings = list(map(scores.meaning, range(described)))
    findings = Findings(
        sentences=(
            *headed(lead, *meanings[:1]),
            *meanings[1:],
            *[f"The table of loadings describes all {count}."] * (count > _MOST_DESCRIBED),
        ),
        context=(_suggestion(found, suggested), measures.small_print()),
        notices=(*scores.deciding_row(described), *fewer_than_asked(options.components, available), *measures.notices),
        tables=(
            *rotated,
            _variance_table(found, max(count, _LISTED), x.size / len(x) * measures.cases / (measures.cases - 1)),
            scores.loadings_table(count, about),
        ),
    )
    scree = PlotOffer("scree", "Scree plot", lambda _: _scree_plot(found, suggested), panel=1)
    maps = scores.plots(options, biplot_first=len(measures.names) <= _MOST_FOR_BIPLOT)
    plots = (*maps[:2], scree, *maps[2:], *geometry_offers(scores, count, options.colour))
    return Result(findings, plots, (*scores.offers(count), *rebuilt_offers(scores, count)))


def _by_oja(found: Components, x: Floats, measures: Measures, count: int, context: Context) -> Components:
    if x.shape[1] > _MOST_FOR_OJA:
        raise UserError(f"Oja's rule takes at most {_MOST_FOR_OJA} columns. Choose the exact solver.")
    covariance = (x.T if measures.frequencies is None else x.T * measures.frequencies) @ x
    if (learnt := oja(covariance, count, context.seed, context.task)) is None:
        raise UserError(
            "Oja's rule did not settle, as two components are almost equal in size. Choose the exact solver."
        )
    return Components(found.sds, np.hstack([learnt, found.loadings[:, count:]]))


def _suggestion(found: Components, suggested: int) -> str:
    enough = 1 + int(np.searchsorted(np.cumsum(found.shares), _MOST_OF_IT))
    reach = f"It takes {words.count(enough, 'component')} to reach {words.percent(_MOST_OF_IT)}."
    if not suggested:
        return reach
    return (
        f"Suggested: keep {words.count(suggested, 'component')}, as the rest hold no more than they could if the "
        f"columns were unrelated and equally spread. {reach}"
    )


def _variance_table(found: Components, most: int, width: float) -> Table:
    left = np.append(np.cumsum(found.sds[::-1] ** 2)[-2::-1], 0)[:most]
    about = "The typical miss of a cell rebuilt from this and all earlier ones: in SDs, if the columns are scaled."
    sds, shares = found.sds[:most], found.shares[:most]
    columns = [
        (Heading("sd", "SD", "The standard deviation of the rows' scores on the component."), sds),
        (Heading("variance", "Variance", "The square of that, also called the eigenvalue."), sds**2),
        (Heading("proportion", "Proportion", "The component's share of all the variation.", "ratio"), shares),
        (Heading("cumulative", "Cumulative", "The share of this and all earlier ones.", "ratio"), np.cumsum(shares)),
        (Heading("rmse", "Rebuilding error", about), np.sqrt(left / width)),
    ]
    rows = [(f"PC{i + 1}",) * 2 for i in range(len(sds))]
    note = f"The first {len(sds)} of {words.whole(len(found.sds))}." if len(sds) < len(found.sds) else ""
    return Table.of("variance", "Variance explained", "Component", rows, columns, note=note, unfolded=len(sds) <= 10)


def _scree_plot(found: Components, suggested: int) -> PlotSpec:
    shares = 100 * found.shares[:_MOST_IN_SCREE]
    at, running = np.arange(1.0, len(shares) + 1), np.cumsum(shares)
    tips = tuple(
        f"PC{i + 1}: {words.number(share)}%\nCumulative: {words.number(running[i])}%" for i, share in enumerate(shares)
    )
    layers: list[Layer] = [Bars(at - 0.4, at + 0.4, 0 * shares, shares, tips=tips)]
    captions = []
    if running[-1] < _MOST_TOTAL_OVER_FIRST * shares[0]:
        layers.append(Line(at, running, role="trend"))
        captions.append("The line is the running total.")
    if 0 < suggested < len(shares):
        layers.append(Rule(suggested + 0.5, upright=True))
        captions.append("The suggested components are left of the dashes.")
    return PlotSpec(Axis("Component", whole=True), Axis("Variation (%)"), tuple(layers), caption=" ".join(captions))


def script(options: ComponentOptions, context: Context) -> Script:
    unrotated = _unrotated_script(options)
    if options.rotation == "none" or (k := len(run(options, context).findings.table("factors").row_keys)) < 2:
        return unrotated
    loadings = Script(
        (f"loadings <- model$rotation[, 1:{k}] %*% diag(model$sdev[1:{k}])",),
        (f"loadings = model.components_[:{k}].T * model.explained_variance_[:{k}] ** 0.5",),
    )
    return unrotated + loadings + rotation_script(options.rotation, "RC")


def _unrotated_script(options: ScoreOptions) -> Script:
    return Script.saying("A component's sign is arbitrary, so it may be the opposite of Plainfit's.") + on_matrix(
        options.columns,
        options.scale,
        r=("model <- prcomp(x)", "rbind(sd = model$sdev, proportion = proportions(model$sdev^2))", "model$rotation"),
        python=(
            "from sklearn.decomposition import PCA",
            'model = PCA(svd_solver="full").fit(x)',
            'print(pd.DataFrame({"sd": model.explained_variance_**0.5, "share": model.explained_variance_ratio_}))',
            "print(pd.DataFrame(model.components_.T, x.columns).rename(columns=lambda k: f'PC{k + 1}'))",
        ),
    )


def methods(given: Settings) -> Iterator[str]:
    if (rotation := given["rotation"]) == "none":
        yield f"Unrotated principal components were extracted from {given.text('columns')}."
    else:
        yield f"The leading principal components of {given.text('columns')} were {rotated_by(rotation)}."
    yield scaled_first(given)


ANALYSIS = Analysis(
    key="pca",
    question="Boil many columns down to a few",
    method="principal components",
    other_names="PCA, dimension reduction, biplot, scree, loadings",
    family=FAMILY,
    place=10,
    options=ComponentOptions,
    run=run,
    title=lambda options: title_of("PCA", options.columns),
    script=script,
    methods=methods,
    weights=("frequency",),
    sample={"columns": ["y", "x", "z"], "colour": "group"},
)
