"""Partial least squares and principal component regression."""

from dataclasses import dataclass
from functools import partial
from typing import Annotated
from weakref import WeakValueDictionary

import msgspec
import numpy as np

from core import words
from core.analysis import Analysis, Context, Script
from core.arrays import Floats
from core.data.column import Column
from core.errors import UserError
from core.options.base import Options
from core.options.fields import NUMBERS, ChoiceField, ColumnsField
from core.prediction import report
from core.prediction.design import ManyDesign, design_for, folds_for
from core.prediction.model import Equations, PredictiveResult, blocks_of, study_key
from core.prediction.options import FAMILY, RULES, Folds, ManyTerms, Together
from core.prediction.script import Tuned, predictors, python_fit, with_folds
from core.regression.options import MORE
from core.regression.saved import column_offers
from core.results.notice import Notice
from core.results.plot import Axis, Bars, Handle, Line, PlotSpec, Points
from core.results.result import Findings, PlotOffer, Result
from core.results.table import Heading, Table
from core.stats.predicting import latent
from core.stats.predicting.folds import Curve
from core.stats.predicting.one_thread import one_thread
from core.stats.predicting.training import SquaresFolds
from core.structure.options import MOST_COMPONENTS, count_field
from core.task import Task

_METHODS = {"pls": "Partial least squares (PLS)", "pcr": "Principal components (PCR)"}
_IN_R = {"pls": "kernelpls", "pcr": "svdpc"}
_VALIDATIONS = {"folds": "In folds", "leave_one_out": "Leave out one row at a time"}
# Principal components ignore the outcome, so more of them are needed.
_MOST_TRIED = {"pls": 20, "pcr": 200}
_MOST_LEFT_OUT, _MOST_SHOWN, _MOST_TOLD, _MOST_BARS = 10_000, 10, 3, 30


class ComponentOptions(Options, frozen=True, kw_only=True):
    method: Annotated[
        str,
        ChoiceField(
            "Method", "PLS blends the columns to suit the outcomes. PCR blends them without looking at those.", _METHODS
        ),
    ] = "pls"
    outcomes: Annotated[tuple[str, ...], ColumnsField("Outcomes", "One or more numbers to predict.", NUMBERS)] = ()
    terms: ManyTerms = msgspec.field(default=(), name="columns")
    components: Annotated[
        int | None,
        count_field(
            "Components",
            "How many blends to predict from. Left empty, cross-validation chooses.",
            MOST_COMPONENTS,
            placeholder="Automatic",
        ),
    ] = None
    choose: Annotated[
        str,
        ChoiceField(
            "Automatic number",
            "The best predicts best. The simplest within one standard error of it has fewer components.",
            RULES,
            applies=lambda options: options.components is None,
        ),
    ] = "best"
    validation: Annotated[
        str, ChoiceField("Cross-validation", "How rows are held out to measure the error.", _VALIDATIONS, section=MORE)
    ] = "folds"
    folds: Folds = 10
    keep_together: Together = None

    @property
    def most_tried(self) -> int:
        return max(_MOST_TRIED[self.method], self.components or 0)


@dataclass(frozen=True, eq=False)
class _Study:
    design: ManyDesign
    seed: int
    outcomes: tuple[Column, ...]
    centre: Floats
    spread: Floats
    y_mean: Floats
    y_variance: Floats
    found: latent.Latent
    # Mean squared errors on held-out rows: a line for each outcome, from no components up.
    errors: Floats
    # Of all outcomes together, each as a share of its variance.
    curve: Curve

    @classmethod
    def of(cls, options: ComponentOptions, design: ManyDesign, seed: int, task: Task) -> "_Study":
        outcomes, count = tuple(design.data[name] for name in dict.fromkeys(options.outcomes)), len(design.rows)
        one_by_one = options.validation == "leave_one_out"
        if one_by_one and count > _MOST_LEFT_OUT:
            raise UserError(
                f"Leaving out one row at a time is for up to {_MOST_LEFT_OUT:,} rows. Cross-validate in folds."
            )
        training = design.training(outcomes, task)
        dealt = folds_for(design.data, design.rows, count if one_by_one else options.folds, seed, options.keep_together)
        folds = SquaresFolds(training, dealt, task.part(0, 0.5))
        whole, extract = folds.whole, latent.partial if options.method == "pls" else latent.principal
        found = extract(whole, min(options.most_tried, len(whole.spread), count - 1), task)
        if not (most := len(found.variances)):
            names = words.quoted_listing(options.outcomes)
            raise UserError(f"No column has any straight-line relation with {names}. Choose other columns.")
        totals = np.empty((len(folds.sizes), len(outcomes), most + 1))
        for fold, (rest, score) in enumerate(folds.splits(task)):
            task.progress(0.5 + 0.5 * fold / len(totals))
            own = extract(rest, min(most, rest.count - 1), task)
            for place, mean in enumerate(rest.y_mean):
                totals[fold, place] = score(*rest.unscaled(mean, own.slopes(place, most)), place)
        units = np.where(whole.y_variance > 0, whole.y_variance, 1)[:, None]
        curve, errors = Curve.of((totals / units).mean(axis=1), folds.sizes), totals.sum(axis=0) / count
        return cls(
            design, seed, outcomes, whole.centre, whole.spread, whole.y_mean, whole.y_variance, found, errors, curve
        )

    def count(self, options: ComponentOptions) -> int:
        return min(options.components or self.curve.choice(options.choose == "one_se", 1), len(self.found.variances))

    def equations(self, options: ComponentOptions) -> Equations:
        count, refit = self.count(options), partial(_refit, options, self.seed)
        slopes = self.found.y_loadings[:count].T @ self.found.weights[:count] / self.spread
        intercepts = self.y_mean - slopes @ self.centre
        return Equations(self.design, self.outcomes, intercepts, slopes, refit, options.components is not None)

    def scores(self, component: int, task: Task) -> Floats:
        design, weights = self.design, self.found.weights[component] / self.spread
        blocks = blocks_of(design, design.frame(design.rows), len(design.rows), task)
        scores = np.concatenate([weights @ lines for lines in blocks]) - weights @ self.centre
        # As in R, whose standard deviations divide by one less than the rows.
        return scores * np.sqrt(1 - 1 / len(scores))

    @property
    def shares(self) -> Floats:
        """Of the predictors' variation, for each component."""
        return np.sum(self.found.loadings**2, axis=1) * self.found.variances / np.isfinite(self.spread).sum()


def _refit(options: ComponentOptions, seed: int, design: ManyDesign, task: Task) -> Equations:
    return _Study.of(options, design, seed, task).equations(options)


_studies: WeakValueDictionary[str, _Study] = WeakValueDictionary()


@one_thread()
def run(options: ComponentOptions, context: Context) -> Result:
    design, rows = design_for(context.data, options.outcomes, options.terms, options.keep_together)
    key = study_key(options.changed(components=options.most_tried, choose="best"), context)
    if (study := _studies.get(key)) is None:
        study = _studies[key] = _Study.of(options, design, context.seed, context.task)
    count, equations, most = study.count(options), study.equations(options), len(study.found.variances)
    held = words.percent(round(study.shares[:count].sum(), 9))
    sentences = [
        f"The model uses {words.count(count, 'component')}, holding {held} of the variation in the "
        f"{words.count(len(study.spread), 'predictor')}."
    ]
    for place, outcome in enumerate(study.outcomes[:_MOST_TOLD]):
        miss = report.miss_sentence(outcome, study.errors[place, count], study.errors[place, 0])
        sentences.append(f"{miss} {report.strongest(equations, study.spread, place)}".strip())
    notices = [report.skill_check(study.curve, study.curve.mean[count], "validation")]
    if options.components is None:
        notices += report.simpler(study.curve.choice(True, 1), count, "component")
    if count < (options.components or 0):
        text = f"These rows and columns give only {words.count(count, 'component')}."
        notices.append(Notice(code="fewer_components", level="note", title="Fewer components", text=text))
    how = (
        "set by you"
        if options.components
        else f"chosen from 1 to {most} by {study.curve.folds:,}-fold cross-validation"
    )
    findings = Findings(
        sentences=tuple(sentences),
        context=(
            f"Fitted to {words.count(len(rows.used), 'row')}, with the predictors scaled. The number was {how}.",
            *[report.flattery("the number")] * (options.components is None),
        ),
        notices=(*notices, *design.constant_notices(study.spread), *rows.notices),
        tables=_tables(study, equations, count),
    )
    handle = Handle(
        count, "components", lambda x: int(np.clip(round(x), 1, most)), words.count(count, "component"), lasting=True
    )
    curve = report.curve_plot(
        Axis("Components", whole=True), np.arange(most + 1.0), study.curve, "Share not predicted", handle
    )
    plots = [PlotOffer("validation", "Cross-validation", lambda _: curve), *report.observed_offers(equations)]
    plots += [PlotOffer("scores", "Scores", partial(_scores_plot, study))] * (most > 1)
    plots.append(PlotOffer("loadings", "Loadings", lambda _: _loadings_plot(study, count)))
    scores = [
        (
            f"score_{i + 1}",
            f"Scores on component {i + 1}",
            f"{options.method.upper()} {i + 1}",
            partial(study.scores, i, Task()),
        )
        for i in range(min(count, _MOST_SHOWN))
    ]
    columns = (*report.fitted_columns(equations), *column_offers(design, scores))
    return PredictiveResult(findings, tuple(plots), columns, equations=equations, study=study)


def _tables(study: _Study, equations: Equations, count: int) -> tuple[Table, ...]:
    found, names, shares = study.found, study.design.coefficient_names, study.shares
    numbered = [(str(i),) * 2 for i in range(len(shares) + 1)]

    def by_outcome(about: str, lines: Floats) -> list[tuple[Heading, Floats]]:
        return [
            (Heading(each.name, each.name, about, "loose"), line)
            for each, line in zip(study.outcomes, lines, strict=True)
        ]

    about = "The change in this outcome's prediction for one more unit of the predictor, with the others held equal."
    coefficients = by_outcome(about, np.column_stack([equations.intercepts, equations.slopes]))
    explained = np.cumsum(np.mean(found.y_loadings**2 / study.y_variance, axis=1) * found.variances)
    variance = [
        (Heading("proportion", "Proportion", "The component's share of the predictors' variation.", "ratio"), shares),
        (Heading("cumulative", "Cumulative", "The share of this and all earlier ones.", "ratio"), np.cumsum(shares)),
        (
            Heading("r2", "R²", "The share of an outcome's variation fitted so far, averaged over outcomes.", "ratio"),
            explained,
        ),
    ]
    errors = by_outcome("The root of the mean squared miss on held-out rows.", np.sqrt(study.errors))
    loadings = [
        (
            Heading(
                str(i + 1), f"Component {i + 1}", "How much the scaled predictor goes with the component.", "ratio"
            ),
            line,
        )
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


def _scores_plot(study: _Study, task: Task) -> PlotSpec:
    points = Points(study.scores(0, task.part(0, 0.5)), study.scores(1, task.part(0.5, 1)), study.design.rows)
    across, up = (Axis(f"Component {i + 1} ({words.percent(study.shares[i])})") for i in (0, 1))
    return PlotSpec(
        across, up, (points,), study.design.data.row_ids, caption="Rows that lie close have similar predictors."
    )


def _loadings_plot(study: _Study, count: int) -> PlotSpec:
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


def tuned(options: ComponentOptions, context: Context) -> Tuned:
    design = design_for(context.data, options.outcomes, options.terms, options.keep_together)[0]
    r = (
        "fit <- function(x, y, components) {",
        f'  model <- pls::mvr(y ~ x, ncomp = components, scale = TRUE, method = "{_IN_R[options.method]}")',
        "  drop(coef(model, intercept = TRUE)) / c(1, model$scale)",
        "}",
    )
    if options.method == "pls":
        library = "from sklearn.cross_decomposition import PLSRegression"
        body = ["model = PLSRegression(components, scale=False, tol=1e-20, max_iter=10_000).fit(z, y)"]
        body.append("level, slopes = y.mean(axis=0), model.coef_.T.reshape(-1, *y.shape[1:])")
    else:
        library = "from sklearn.decomposition import PCA"
        body = ['axes = PCA(components, svd_solver="full").fit(z).components_.T']
        body.append("level, slopes = y.mean(axis=0), axes @ np.linalg.lstsq(z @ axes, y - y.mean(axis=0))[0]")
    return Tuned(
        predictors(design, list(dict.fromkeys(options.outcomes)), options.keep_together)
        + Script(r, (library, python_fit("components", *body))),
        lambda rows, task: _Study.of(options, rows, context.seed, task).count(options),
    )


def script(options: ComponentOptions, context: Context) -> Script:
    design = design_for(context.data, options.outcomes, options.terms, options.keep_together)[0]
    study, rows = _Study.of(options, design, context.seed, context.task), design.rows
    wanted = len(rows) if options.validation == "leave_one_out" else options.folds
    folds = folds_for(design.data, rows, wanted, context.seed, options.keep_together)
    count, most = study.count(options), min(len(study.found.variances), len(rows) - np.bincount(folds).max() - 1)
    r = (
        "library(pls)",
        f'tried <- pls::mvr(y ~ x, ncomp = {most}, scale = TRUE, method = "{_IN_R[options.method]}",',
        '  validation = "CV", segments = split(seq_along(folds), folds))',
        "pls::explvar(tried) / 100",
        'pls::RMSEP(tried, estimate = "CV", intercept = FALSE)',
        f"fit(x, y, components = {count})",
    )
    python = (
        f"for components in range(1, {most + 1}):",
        "    misses = np.empty(y.shape)",
        "    for held in (folds == fold for fold in np.unique(folds)):",
        "        found = fit(x[~held], y[~held], components)",
        "        misses[held] = y[held] - found[0] - x[held] @ found[1:]",
        '    print(components, "RMSEP", np.sqrt(np.mean(misses**2, axis=0)))',
        f"print(pd.DataFrame(fit(x, y, components={count}), names))",
    )
    return tuned(options, context).lines + with_folds(folds) + Script(r, python)


ANALYSIS = Analysis(
    key="component_regression",
    question="Predict from blends of columns",
    method="PLS, principal component regression",
    family=FAMILY,
    place=30,
    options=ComponentOptions,
    run=run,
    title=lambda options: report.title_of(options.method.upper(), options.outcomes),
    script=script,
    sample={"outcomes": ["y", "count"], "columns": ["x", "z", "group"]},
)
