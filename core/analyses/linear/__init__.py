"""Linear regression."""

from functools import partial

import numpy as np

from core.analyses.linear import checks, sentences, tables
from core.analyses.linear.methods import methods
from core.analyses.linear.named_curve import with_named_curve
from core.analyses.linear.options import LinearOptions
from core.analyses.linear.script import script
from core.analyses.linear.term_tests import anova_table, comparison_table
from core.analysis import Analysis, Context
from core.analysis.result import Result
from core.arrays import Floats, Ints
from core.inference.checks.collinearity import redundancy_notices
from core.inference.checks.residual_plots import ResidualPlots
from core.inference.checks.reversal import reversal_notices
from core.inference.effects.plots import EffectPlots, coefficient_offers
from core.inference.effects.sentences import model_title
from core.inference.effects.surface import surface_offers
from core.inference.headline import answer_of
from core.inference.means.adjusted import adjusted_means
from core.inference.means.simple_effects import simple_effect_tables
from core.inference.regression.saved import RowValues, column_offers, influence_values
from core.inference.regression.tables import correlation_tables, influence_table
from core.models.linear import LinearFit
from core.results.findings import ColumnOffer, Findings, PlotOffer
from core.task import Task

_MOST_LEFT_OUT = 12


def run(options: LinearOptions, context: Context) -> Result:
    task, confidence = context.task, options.confidence
    fit, rows = options.fitted(context.data, task.part(0, 0.5))
    scale = fit.scale
    means = adjusted_means(fit, options, scale, confidence, rows.excluded, task)

    shown = [tables.prediction_table(fit, options, scale)] if options.predict else []
    shown += [*means.tables, tables.coefficients(fit, options)]
    comparison = None
    if options.compare_with is not None:
        shown.append(comparison := comparison_table(fit, options.compare_with, task.part(0.5, 0.55)))
    shown.append(tables.fit_table(fit, confidence, task))
    if fit.design.terms:
        shown.append(anova_table(fit, options.ss, confidence, task.part(0.55, 0.6)))
    shown += simple_effect_tables(fit, confidence, task)
    if not fit.design.sample:
        shown.append(influence_table(fit.design, fit.influence, tables.residual_columns(fit.influence)))
    check_tables, notices = checks.linear_checks(fit, options, context, task.part(0.6, 0.95))
    shown += [*tables.collinearity_tables(fit), *correlation_tables(fit), *check_tables]
    findings = Findings(
        sentences=(),
        context=tuple(sentences.context(fit, scale, comparison)),
        notices=(
            *redundancy_notices(fit, fit.solution),
            *(with_named_curve(each, fit, context) for each in notices),
            *reversal_notices(fit, fit.solution, confidence, task),
            *means.notices,
            *rows.notices,
        ),
        tables=tuple(shown),
    )
    answer = answer_of(fit, options, shown, means)
    effects = EffectPlots(fit, rows.excluded, confidence, options.residual_lines).offers(answer.view)
    plots = (*answer.plots(effects, means), *_plots(fit, options, rows.excluded, task), *surface_offers(fit))
    return Result(answer.leading(findings), plots, _columns(fit), fit)


def _plots(fit: LinearFit, options: LinearOptions, excluded: Ints, task: Task) -> tuple[PlotOffer, ...]:
    excluded_fitted = fit.fitted_rows(excluded, task.part(0.95, 1))
    excluded_residuals = fit.outcome.column.values[excluded] - excluded_fitted
    if fit.weights:
        excluded_residuals *= np.sqrt(np.maximum(fit.weights.column.values[excluded], 0))
    return (
        *coefficient_offers(fit, options.confidence, tables.standardised(fit)),
        *ResidualPlots(fit, fit.fitted_values, fit.influence, excluded, excluded_fitted, excluded_residuals).offers(),
    )


def _columns(fit: LinearFit) -> tuple[ColumnOffer, ...]:
    influence, noun = fit.influence, fit.outcome.column.noun

    offered: list[RowValues] = [
        ("fitted", "Fitted values", f"Fitted {noun}", lambda: fit.fitted_values),
        ("residual", "Residuals", f"Residual {noun}", lambda: influence.residuals),
        ("studentized", "Studentized residuals", tables.STUDENTIZED.label, lambda: influence.studentized),
        ("leave_one_out", "Leave-one-out residuals", tables.LEAVE_ONE_OUT.label, lambda: influence.leave_one_out),
        *influence_values(influence),
    ]

    def without_each(place: int) -> Floats:
        pulls = fit.effect_influence(0, np.eye(fit.design.width)[place])
        return fit.coefficients.each.value[place] - pulls.dfbeta(Task()).change

    for place, (key, label) in enumerate(fit.design.names if fit.design.width <= _MOST_LEFT_OUT else ()):
        if fit.coefficients.kept[place] and not fit.design.sample:
            name = f"{label} without the row"
            offered.append((f"without:{key}", f"Coefficient of {name}", name, partial(without_each, place)))
    return column_offers(fit.design, offered)


def title(options: LinearOptions) -> str:
    return model_title(options.outcome or "", options.terms) or "Linear regression"


ANALYSIS = Analysis(
    key="linear",
    question="Explain a number",
    method="linear regression",
    other_names=(
        "regression, multiple regression, least squares, OLS, lm, line of best fit, slope, trend line, R "
        "squared, polynomial, interaction, moderation"
    ),
    family="Explain",
    place=0,
    options=LinearOptions,
    run=run,
    title=title,
    script=script,
    methods=methods,
    weights=("frequency", "sampling"),
    sample={"outcome": "y", "terms": ["x", "group", ["x", "group"]]},
)
