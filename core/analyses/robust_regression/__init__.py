"""Robust and quantile regression."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from core import words
from core.analyses.robust_regression.options import RobustOptions
from core.analyses.robust_regression.script import script
from core.analysis import Analysis, Context
from core.analysis.result import Result
from core.analysis.settings import Settings
from core.inference.checks.added_terms import AddedTerms
from core.inference.checks.any_model import form_checks, on_cases
from core.inference.checks.cases import refitted
from core.inference.checks.collinearity import redundancy_notices
from core.inference.checks.grouping import as_term_or_clusters, grouping_check
from core.inference.checks.logarithm import log_column_remedies
from core.inference.checks.pulling import pulling_check
from core.inference.checks.residual_plots import named_points
from core.inference.checks.serial import row_before, serial_check
from core.inference.checks.spread import spread_check
from core.inference.effects.plots import EffectPlots, coefficient_offers
from core.inference.effects.sentences import closing_sentences, model_title
from core.inference.headline import answer_of
from core.inference.methods import of_design, on_terms
from core.inference.regression.saved import RowValues, column_offers
from core.inference.regression.tables import coefficient_table, fit_measures, rows_used
from core.models.robust import RobustFit, fit_robust
from core.results.findings import Findings, PlotOffer
from core.results.notice import ChangeOptions, Notice, pack_ids, warning
from core.results.plot import Axis, PlotSpec, Rule
from core.results.table import Heading
from core.task import Task

_NAMES = {"huber": "Huber's M-estimator", "bisquare": "Tukey's bisquare M-estimator"}
_SCALE = Heading("scale", "Robust SD", "The residuals' spread, from their median size.", "estimate")
_LITTLE_WEIGHT, _FEWEST_BEYOND, _FALSE_GROUPING = 0.5, 5, 0.005


def run(options: RobustOptions, context: Context) -> Result:
    task, confidence, (design, rows) = context.task, options.confidence, options.design(context.data)
    fit = fit_robust(design, options.outcome or "", options.method, options.quantile, task.part(0, 0.8))
    weights, noun = fit.solution.weights, fit.outcome.column.noun
    model = f"This is a quantile regression, for the {fit.scale.average} {noun}."
    if weights is not None:
        model = f"This is a robust regression ({_NAMES[fit.method]}), in which rows far from the fit count for less."
    checks = on_cases(fit, partial(_checks, options, context.seed, task.part(0.8, 1)), task.part(0.8, 0.8))
    answer = answer_of(fit, options, ())
    findings = Findings(
        sentences=(),
        context=(model, *closing_sentences(None) * bool(fit.predictors)),
        notices=(*_about_fit(fit), *redundancy_notices(fit, fit.basis.least_squares), *checks, *rows.notices),
        tables=(
            coefficient_table(fit, confidence, "none", [], ""),
            fit_measures([rows_used(design), *[(_SCALE, fit.solution.scale)] * (weights is not None)]),
        ),
    )
    plots = (
        *EffectPlots(fit, rows.excluded, confidence, False).offers(answer.view),
        *coefficient_offers(fit, confidence),
        PlotOffer("residuals", "Residuals against fitted", partial(_residual_plot, fit), panel=1),
    )
    offered: list[RowValues] = [
        ("fitted", "Fitted values", f"Fitted {noun}", lambda: fit.fitted_rows(design.rows, Task())),
        ("residual", "Residuals", f"Residual {noun}", lambda: fit.residuals(Task())),
    ]
    if weights is not None:
        offered.append(("weight", "Robust weights", "Robust weight", lambda: weights))
    return Result(answer.leading(findings), plots, column_offers(design, offered), fit)


def _about_fit(fit: RobustFit) -> Iterator[Notice]:
    design, weights = fit.design, fit.solution.weights
    if not fit.converged:
        text, other = (
            "The search did not end at a best fit, so these numbers may be off.",
            {"method": "quantile", "quantile": 0.5},
        )
        yield warning(
            "not_converged", "The fit did not settle", text, "residuals", (ChangeOptions("Fit the median", other),)
        )
    if weights is None and (beyond := design.cases * min(fit.share, 1 - fit.share)) < _FEWEST_BEYOND * design.width:
        text = f"Only about {words.count(round(beyond), 'row')} lie beyond this quantile, so its intervals are rough."
        yield Notice(code="few_rows", level="note", title="Few rows beyond the line", text=text, plot="residuals")
    if weights is not None and len(far := np.flatnonzero(weights < _LITTLE_WEIGHT)):
        rows = design.rows[far[np.argsort(weights[far])]]
        text = f"Under half of the usual weight goes to {design.data.name_rows(rows)}."
        ids = pack_ids(design.data.row_ids[rows])
        yield Notice(
            code="downweighted",
            level="note",
            title="Far rows count for less",
            text=text,
            plot="residuals",
            packed_row_ids=ids,
        )


def _checks(options: RobustOptions, seed: int, task: Task, fit: RobustFit) -> list[Notice]:
    """On the scores, which a stray row cannot swell."""
    design, own, every = fit.design, fit.solution, np.arange(len(fit.design.rows))
    if not fit.predictors:
        return []
    pulls = np.linalg.norm(fit.moves(np.diag(np.diag(own.covariance) ** -0.5)), axis=1)
    bisquare = (ChangeOptions("Set far rows aside", {"method": "bisquare"}),) * (fit.method != "bisquare")
    smooth = fit
    if fit.method == "bisquare" and own.weights is not None:
        # Given more terms the bisquare would set other rows aside, and find a curve in the rest.
        smooth = refitted(replace(fit, method="huber"), design.on_rows(design.rows[own.weights > 0.1]), task) or fit
    found = form_checks(AddedTerms(smooth, task), [pulling_check(fit, pulls, "residuals", bisquare, task)])
    more = [
        grouping_check(
            design,
            own.scores,
            options.columns_used(),
            _FALSE_GROUPING,
            partial(as_term_or_clusters, design, clusters=False),
        ),
        serial_check(fit, own.scores, partial(row_before, fit)),
    ]
    if own.weights is not None:
        median = (ChangeOptions("Fit the median", {"method": "quantile", "quantile": 0.5}),)
        residuals, fitted = fit.residuals(task) / own.scale, fit.fitted_rows(design.rows, task)
        more.append(spread_check(fit, residuals.clip(-3, 3), fitted, every, median, log_column_remedies(fit), seed))
    return [*found, *filter(None, more)]


def _residual_plot(fit: RobustFit, task: Task) -> PlotSpec:
    x, y = fit.fitted_rows(fit.design.rows, task), fit.residuals(task)
    layers = (Rule(0), *named_points(fit.design, x, y, np.abs(y)))
    caption = "Rows far from zero have little say in this fit. Look for a curve or a funnel among the rest."
    return PlotSpec(
        Axis(f"Fitted {fit.outcome.column.title}"), Axis("Residual"), layers, fit.design.data.row_ids, caption=caption
    )


def methods(given: Settings) -> Iterator[str]:
    model = f"regression of {given['outcome']}{on_terms(given)} was fitted"
    if given["method"] == "quantile":
        yield f"A quantile {model} at the {words.percent(given['quantile'], 6)} quantile, with Powell's kernel errors."
    else:
        yield f"A robust {model} with {_NAMES[given['method']]}, tuned to 95% efficiency, and the MAD as scale."
    yield from of_design(given)


ANALYSIS = Analysis(
    key="robust_regression",
    question="Explain a number despite stray rows",
    method="robust or quantile regression",
    other_names="median regression, Huber, bisquare, M-estimator, rlm, rq, least absolute deviations, resistant",
    family="Explain",
    place=5,
    options=RobustOptions,
    run=run,
    title=lambda options: (
        f"{model_title(options.outcome, options.terms)}, robustly" if options.outcome else "Robust regression"
    ),
    script=script,
    methods=methods,
    weights=("frequency",),
    sample={"outcome": "y", "terms": ["x", "group"]},
)
