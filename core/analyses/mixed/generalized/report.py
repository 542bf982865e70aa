"""Gathers what a generalized mixed model has to show."""

from dataclasses import replace
from functools import partial

import numpy as np

from core import words
from core.analyses.mixed.generalized import tables
from core.analyses.mixed.generalized.averaged import Averaged
from core.analyses.mixed.generalized.checks import ZEROS, count_chances, glmm_checks
from core.analyses.mixed.generalized.gee import gee_table
from core.analyses.mixed.generalized.setup import Setup
from core.analyses.mixed.likelihood_tests import random_tests_table
from core.analyses.mixed.plots import GroupPlots
from core.analyses.mixed.saved import effect_values
from core.analyses.mixed.sentences import slope_sentences
from core.analyses.mixed.structure import layout_sentence, structure_notices
from core.analyses.mixed.tables import correlation_tables, effects_table
from core.analysis import Context
from core.analysis.result import Result
from core.data.column import Column, Kind
from core.inference.checks.collinearity import redundancy_notices
from core.inference.checks.residual_plots import named_points, quantile_plot
from core.inference.checks.reversal import reversal_notices
from core.inference.effects.plots import EffectPlots, View, coefficient_offers
from core.inference.effects.sentences import closing_sentences
from core.inference.headline import answer_of
from core.inference.means.adjusted import adjusted_means
from core.inference.means.report import MeansReport
from core.inference.means.simple_effects import simple_effect_tables
from core.inference.regression.saved import RowValues, column_offers
from core.models.generalized_mixed import GlmmFit
from core.models.scale import Scale
from core.results.findings import Findings, PlotOffer
from core.results.notice import Notice
from core.results.plot import Axis, Intervals, Line, PlotSpec, Rule
from core.stats.smooth import trend
from core.task import Task

_MOST_COUNTS = 20
_RESIDUAL = "Quantile residual"


def generalized_result(setup: Setup, context: Context) -> Result:
    task, rows, confidence = context.task, setup.rows, setup.options.confidence
    fit = setup.fit(task.part(0, 0.35))
    options = setup.options.changed(family=fit.options.family, row_effects=fit.options.row_effects)
    shown, means, still = [tables.coefficients(fit, confidence)], MeansReport(), task.part(0.35, 0.35)
    if fit.converged:
        means = adjusted_means(fit, options, fit.scale, confidence, rows.excluded, still)
        shown[:0] = means.tables
        shown[:0] = [tables.prediction_table(fit, options.predict, confidence)] if options.predict else []
        shown += [gee_table(fit, confidence, still)] if options.population_average else []
        shown += tables.test_tables(fit, options.ss, options.compare_with, task.part(0.35, 0.75))
        shown += [tables.variances(fit), *correlation_tables(fit), tables.fit_table(fit)]
        shown += simple_effect_tables(fit, confidence, task.part(0.75, 0.75))
        shown += [random_tests_table(fit, partial(fit.lesser, fit.design), task.part(0.75, 0.9))]
        shown += [effects_table(fit, confidence)]
    answer = answer_of(fit, options, shown, means)
    lead = answer.view or next((View(fit.design.variables[name]) for name in means.by), None)
    averaged, basis = Averaged(fit, lead, confidence), fit.plain.problem.basis
    comparison = next((table for table in shown if table.key == "model_comparison"), None)
    findings = Findings(
        sentences=tuple(_group_sentences(fit)) * fit.converged,
        context=(
            *[averaged.sentence()] * fit.converged,
            _model_name(fit, setup.reason),
            layout_sentence(fit.random, fit.design),
            *closing_sentences(comparison) * bool(fit.predictors),
        ),
        notices=(
            *setup.left_out,
            *structure_notices(fit.random, options.random, fit.design.terms),
            *redundancy_notices(fit, basis),
            *reversal_notices(fit, basis, confidence, task.part(0.9, 0.9)),
            *[_widened(fit)] * (options != setup.options),
            *glmm_checks(fit, options, task.part(1, 1)),
            *means.notices,
            *rows.notices,
        ),
        tables=tuple(shown if not fit.converged else [*shown[:-1], averaged.table(), shown[-1]]),
    )
    effects = answer.plots(EffectPlots(fit, rows.excluded, confidence, False).offers(answer.view), means)
    plots = (
        *(replace(offer, build=partial(_of_typical, fit, offer)) for offer in effects),
        *averaged.offers(),
        *GroupPlots(fit, confidence, rows.excluded).group_offers(),
        *coefficient_offers(fit, confidence),
        PlotOffer("residuals", "Residuals against fitted", partial(_residuals, fit, context.seed), panel=1),
        PlotOffer("qq", "Normal Q-Q of residuals", partial(_quantiles, fit, context.seed), panel=2),
        *[PlotOffer(ZEROS, "Counts seen and expected", partial(_counts, fit), panel=1)] * (not fit.of_chances),
    )
    noun = fit.outcome.column.noun
    saved: list[RowValues] = [
        ("fitted", "Fitted values", f"Fitted {noun}", lambda: fit.fitted_values),
        ("overall", "Fitted values for a typical group", f"Typical {noun}", lambda: fit.response(fit.overall_linear)),
        ("pearson", "Pearson residuals", "Pearson residual", lambda: fit.rows.pearson),
        *effect_values(fit),
    ]
    return Result(answer.leading(findings), plots, column_offers(fit.design, saved), fit, in_force=options)


def _model_name(fit: GlmmFit, reason: str) -> str:
    name = "logistic" if fit.of_chances else "negative binomial" if fit.shape else "Poisson"
    why = f", chosen because {words.quoted(fit.options.outcome or '')} {reason}" * bool(reason)
    return f"This is a {name} mixed model{why}."


def _group_sentences(fit: GlmmFit) -> list[str]:
    sizes = [
        f"{words.number(np.sqrt(variance), 2)} from one {each.term.label} to another"
        for each, variance in zip(fit.random, fit.group_variances, strict=True)
    ]
    line = "log-odds vary" if fit.of_chances else f"log of the {tables.quantity(fit)} varies"
    sentence = (
        f"The {line} with an SD of about {words.listing(sizes)} (ICC {words.percent(round(tables.icc(fit), 4))})."
    )
    return [sentence, *slope_sentences(fit, Scale(Column("", Kind.NUMBER, np.empty(0))))]


def _widened(fit: GlmmFit) -> Notice:
    how = "gives each row an effect of its own" if fit.of_chances else "is negative binomial"
    text = (
        f"Even within groups, {words.quoted(fit.options.outcome or '')} seems to spread more than a "
        f"{fit.plain.family.name} model allows (overdispersion). So the model {how}, which widens the intervals."
    )
    return Notice(
        code="overdispersed", level="note", title="Intervals allow for extra spread", text=text, plot="residuals"
    )


def _of_typical(fit: GlmmFit, offer: PlotOffer, task: Task) -> PlotSpec:
    spec = offer.build(task)
    return replace(spec, caption=f"For a typical {fit.typical_unit}. {spec.caption}")


def _residuals(fit: GlmmFit, seed: int, task: Task) -> PlotSpec:
    x, y = fit.response(fit.overall_linear), fit.rows.quantile_residuals(1, seed)
    layers = (Rule(0), Line(*trend(x, y), role="trend"), *named_points(fit.design, x, y, np.abs(y)))
    axes = Axis(f"Fitted {tables.quantity(fit)} for a typical {fit.typical_unit}"), Axis(_RESIDUAL)
    caption = "Look for an even band around zero, with no curve or funnel."
    return PlotSpec(*axes, layers, fit.design.data.row_ids, caption=caption)


def _quantiles(fit: GlmmFit, seed: int, task: Task) -> PlotSpec:
    return quantile_plot(fit.design, _RESIDUAL, fit.rows.quantile_residuals(1, seed))


def _counts(fit: GlmmFit, task: Task) -> PlotSpec:
    seen = fit.plain.model.seen
    most = int(min(seen.y.max(), _MOST_COUNTS))
    x = np.arange(most + 1.0)
    found = np.bincount(np.minimum(seen.y, most + 1).round().astype(int), seen.totals).astype(float)
    layers = (
        Intervals(x, found[: most + 1], 0 * x, found[: most + 1], group=0),
        Line(x, count_chances(fit, most), group=1),
    )
    axes = Axis(fit.design.data[fit.options.outcome or ""].title, whole=True), Axis("Rows")
    caption = "With excess zeros, the first bar stands well above the line."
    return PlotSpec(*axes, layers, fit.design.data.row_ids, "", ("Seen", "Expected"), caption)
