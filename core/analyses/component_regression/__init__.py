"""Partial least squares and principal component regression."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from core import words
from core.analyses.component_regression.options import ComponentOptions
from core.analyses.component_regression.script import script, tuned
from core.analyses.component_regression.study import Study
from core.analysis import Analysis, Context, study_key
from core.analysis.result import Result
from core.analysis.settings import Settings
from core.arrays import Floats
from core.design.wide import design_for
from core.inference.methods import ONE_SE, cross_validation
from core.inference.regression.saved import column_offers
from core.inference.validation import report
from core.inference.validation.options import FAMILY
from core.models.regularized import RegularizedFit
from core.results.brevity import headed
from core.results.findings import Findings, PlotOffer
from core.results.notice import Notice
from core.results.plot import Axis, Bars, Handle, Line, PlotSpec, Points
from core.results.table import Heading, Table
from core.stats.one_thread import one_thread
from core.task import Task

_MOST_SHOWN, _MOST_TOLD, _MOST_BARS = 10, 3, 30


@one_thread()
def run(options: ComponentOptions, context: Context) -> Result:
    design, rows = design_for(context.data, options.outcomes, options)
    key = study_key(options.changed(components=options.most_tried, choose="best"), context)
    study = report.kept_study(key, design, lambda: Study.of(options, design, context.seed, context.task))
    count, fit, most = study.count(options), study.fit(options), len(study.found.variances)
    held = words.percent(round(study.shares[:count].sum(), 9))
    # Those predicted best come first.
    order = np.argsort(study.errors[:, count] / study.errors[:, 0].clip(1e-300), kind="stable")
    sentences = []
    for place in order[:_MOST_TOLD].tolist():
        miss = report.miss_sentence(study.outcomes[place], study.errors[place, count], study.errors[place, 0])
        sentences += [miss, report.strongest(fit, study.spread, place)]
    if len(order) > _MOST_TOLD:
        sentences.insert(1, f"Of the {len(order)} outcomes, the {_MOST_TOLD} that are predicted best are described.")
    uses = (
        f"The model uses {words.count(count, 'component')}, holding {held} of the variation in the "
        f"{words.count(len(study.spread), 'predictor')}."
    )
    notices = [report.skill_check(study.curve, study.curve.mean[count], "validation", len(study.spread))]
    if options.components is None:
        notices += report.simpler(study.curve.choice(True, 1), count, "component")
    if count < (options.components or 0):
        text = f"These rows and columns give only {words.count(count, 'component')}."
        notices.append(Notice(code="fewer_components", level="note", title="Fewer components", text=text))
    how = "set by you, and assessed" if options.components else f"chosen from 1 to {most}"
    how += f" by {report.validation_in_words(study.curve, design)}"
    findings = Findings(
        sentences=(*headed(uses, sentences[0]), *filter(None, sentences[1:])),
        context=(f"Fitted to {design.size_in_words}, with the predictors scaled. The number was {how}.",),
        detail=(report.flattery("the number"),) * (options.components is None),
        notices=(*notices, *design.constant_notices(study.spread), *rows.notices),
        tables=_tables(study, fit, count),
    )
    handle = Handle(
        count, "components", lambda x: int(np.clip(round(x), 1, most)), words.count(count, "component"), lasting=True
    )
    axis = Axis("Components", whole=True)
    curve = report.curve_plot(axis, np.arange(most + 1.0), study.curve, "Share not predicted", handle)
    plots = [PlotOffer("validation", "Cross-validation", lambda _: curve), *report.observed_offers(fit)]
    plots += [PlotOffer("scores", "Scores", partial(_scores_plot, study))] * (most > 1)
    plots.append(PlotOffer("loadings", "Loadings", lambda _: _loadings_plot(study, count)))
    method = options.method.upper()
    scores = [
        (f"score_{i + 1}", f"Scores on component {i + 1}", f"{method} {i + 1}", partial(study.scores, i, Task()))
        for i in range(min(count, _MOST_SHOWN))
    ]
    columns = (*report.fitted_columns(fit), *column_offers(design, scores))
    in_force = options.changed(keep_together=design.together)
    return Result(findings, tuple(plots), columns, fit, in_force, keeps_alive=study)


def _tables(study: Study, fit: RegularizedFit, count: int) -> tuple[Table, ...]:
    found, names, shares = study.found, study.design.coefficient_names, study.shares
    numbered = [(str(i),) * 2 for i in range(len(shares) + 1)]

    def by_outcome(about: str, lines: Floats) -> list[tuple[Heading, Floats]]:
        headings = (Heading(each.name, each.name, about, "loose") for each in study.outcomes)
        return list(zip(headings, lines, strict=True))

    about = "The change in this outcome's prediction for one more unit of the predictor, with the others held equal."
    coefficients = by_outcome(about, np.column_stack([fit.intercepts, fit.betas]))
    explained = np.cumsum(np.mean(found.y_loadings**2 / study.y_variance, axis=1) * found.variances)
    r2 = Heading("r2", "R²", "The share of an outcome's variation fitted so far, averaged over outcomes.", "ratio")
    variance = [
        (Heading("proportion", "Proportion", "The component's share of the predictors' variation.", "ratio"), shares),
        (Heading("cumulative", "Cumulative", "The share of this and all earlier ones.", "ratio"), np.cumsum(shares)),
        (r2, explained),
    ]
    errors = by_outcome("The root of the mean squared miss on held-out rows.", np.sqrt(study.errors))
    about = "How much the scaled predictor goes with the component."
    loadings = [
        (Heading(str(i + 1), f"Component {i + 1}", about, "ratio"), line)
        for i, line in enumerate(found.loadings[: min(count, _MOST_SHOWN)])
    ]
    some = f"The first {_MOST_SHOWN} components." if count > _MOST_SHOWN else ""
    return (
        Table.of(
            "coefficients",
            "Coefficients",
            "Predictor",
            names,
            coefficients,
            note=report.NO_P_VALUES,
            unfolded=len(names) <= 40,
        ),
        Table.of("variance", "Variance explained", "Component", numbered[1:], variance),
        Table.of("rmsep", "Error of prediction (RMSEP)", "Components", numbered, errors),
        Table.of("loadings", "Loadings", "Predictor", names[1:], loadings, note=some),
    )


def _scores_plot(study: Study, task: Task) -> PlotSpec:
    points = Points(study.scores(0, task.part(0, 0.5)), study.scores(1, task.part(0.5, 1)), study.design.rows)
    across, up = (Axis(f"Component {i + 1} ({words.percent(study.shares[i])})") for i in (0, 1))
    caption = "Rows that lie close have similar predictors."
    return PlotSpec(across, up, (points,), study.design.data.row_ids, caption=caption)


def _loadings_plot(study: Study, count: int) -> PlotSpec:
    lines, at = study.found.loadings[: min(count, _MOST_TOLD)], np.arange(float(len(study.spread)))
    legend = tuple(f"Component {i + 1}" for i in range(len(lines)))
    if len(at) > _MOST_BARS:
        curves = tuple(Line(at + 1, line, group=i) for i, line in enumerate(lines))
        return PlotSpec(Axis("Predictor, in order", whole=True), Axis("Loading"), curves, legend=legend)
    edges = np.linspace(-0.4, 0.4, len(lines) + 1)
    bars = tuple(
        Bars(at + edges[i], at + edges[i + 1], line.clip(max=0), line.clip(0), group=i) for i, line in enumerate(lines)
    )
    names = tuple(label for _, label in study.design.predictor_names)
    return PlotSpec(Axis("", categories=names), Axis("Loading"), bars, legend=legend)


def methods(given: Settings) -> Iterator[str]:
    method = "Partial least squares" if given["method"] == "pls" else "Principal component"
    yield f"{method} regression was used to predict {given.text('outcomes')} from {given.text('terms')}, standardised."
    if given["components"]:
        yield f"The number of components was set to {given['components']}, and assessed by {cross_validation(given)}."
    else:
        how = ONE_SE if given["choose"] == "one_se" else "by"
        yield f"The number of components was chosen {how} {cross_validation(given)}."


ANALYSIS = Analysis(
    key="component_regression",
    question="Predict from blends of columns",
    method="PLS, principal component regression",
    other_names="partial least squares, PCR, chemometrics",
    family=FAMILY,
    place=30,
    options=ComponentOptions,
    run=run,
    title=lambda options: report.title_of(options.method.upper(), options.outcomes),
    script=script,
    tuned=tuned,
    weights=("frequency",),
    methods=methods,
    sample={"outcomes": ["y", "count"], "columns": ["x", "z", "group"]},
)
