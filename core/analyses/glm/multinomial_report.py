"""What a multinomial model found, in chances."""

from dataclasses import replace
from functools import partial

import numpy as np

from core import words
from core.analyses.glm import sentences, tables
from core.analyses.glm.multinomial_means import adjusted_chances
from core.analyses.glm.multinomial_rows import MultinomialRows
from core.analyses.glm.options import MultinomialGlm
from core.analyses.glm.settling import enough_events, missing_category, settling
from core.analyses.glm.term_tests import comparison_table, term_table
from core.analysis.result import Result
from core.arrays import Floats
from core.data.column import Column, Kind
from core.inference.checks.collinearity import redundancy_notices
from core.inference.effects.curves import prediction_offers
from core.inference.effects.plots import MOST_LINES
from core.inference.effects.ratios import step_ratios, steps_note, with_ratios
from core.inference.effects.sentences import overall
from core.inference.headline import answer_of
from core.inference.means.report import MeansReport
from core.inference.regression.cases import Cases
from core.inference.regression.classifier_plots import roc_plot
from core.inference.regression.saved import column_offers
from core.inference.regression.tables import Columns, coding_note, interval_columns
from core.models.base import Predictions
from core.results.findings import ColumnOffer, Findings, PlotOffer
from core.results.plot import PlotSpec
from core.results.table import Table
from core.stats.estimates import Estimates
from core.stats.glm.classification import RocCurve
from core.stats.sampling import largest
from core.task import Task


def multinomial_result(fit: MultinomialGlm, reason: str, seed: int, task: Task) -> Result:
    options, design = fit.options, fit.design
    shown = [_predictions(fit)] if options.predict else []
    means = adjusted_chances(fit, task.part(0, 0)) if options.means and fit.converged else MeansReport()
    shown += [*means.tables, _coefficients(fit)]
    comparison = None if options.compare_with is None else comparison_table(fit, task.part(0, 0.3))
    shown += [*filter(None, [comparison]), tables.fit_table(fit, [], task)]
    shown += [term_table(fit, task.part(0.3, 0.8))] if design.terms else []
    rows = MultinomialRows.of(fit, seed, task.part(0.8, 0.95)) if fit.optimum.status == "converged" else None
    shown += [rows.table(task.part(0.95, 1))] if rows and not design.sample else []
    method = " by Firth's method" * options.firth
    model = f"a multinomial logistic model{method}{reason}, with {words.quoted(fit.levels[0])} as the baseline"
    findings = Findings(
        sentences=(),
        context=sentences.context(fit, model, [], comparison),
        detail=sentences.explained(fit),
        notices=(
            settling(fit, partial(missing_category, fit)),
            *redundancy_notices(fit.equations[0], fit.problem.basis),
            *enough_events(fit, fit.totals, fit.levels),
            *(rows.notices(task.part(1, 1)) if rows else ()),
        ),
        tables=tuple(shown),
    )
    answer = answer_of(fit, options, shown, means, _overall(fit))
    plots = prediction_offers(fit, options.confidence, answer.view)
    if fit.converged and fit.predictors:
        plots.append(PlotOffer("roc", "ROC curves", partial(_roc, fit), panel=1))
    columns = _columns(fit)
    if rows:
        plots += rows.plots()
        columns += column_offers(design, rows.columns())
    return Result(answer.leading(findings), tuple(plots), columns, fit)


def _overall(fit: MultinomialGlm) -> list[str]:
    each = () if fit.predictors or not fit.converged else zip(fit.scales, fit.log_odds({}, 1), strict=True)
    return [overall(scale, own, fit.options.confidence, fit.design) for scale, own in each]


def _coefficients(fit: MultinomialGlm) -> Table:
    confidence, each = fit.options.confidence, [logit.each for logit in fit.logits]
    found = Estimates(
        np.concatenate([own.value for own in each]), np.concatenate([own.se for own in each]), fit.logits[0].df
    )
    about = "The change in the log-odds of this category against the baseline, for one more of this term."
    rows = [(f"{level}|{key}", f"{level} · {label}") for level in fit.levels[1:] for key, label in fit.design.names]
    columns = with_ratios(found, "Odds ratio", confidence, about)
    steps = [
        f"{level} · {line}"
        for level, own in zip(fit.levels[1:], each, strict=True)
        for line in step_ratios(fit, own, confidence)
    ]
    note = f"Odds are of each category against {words.quoted(fit.levels[0])}. {coding_note(fit)}".strip()
    note += fit.equations[0].errors_note + steps_note("Odds ratio", steps)
    return Table.of("coefficients", "Coefficients", "Category · term", rows, columns, note=note, unfolded=True)


def _predictions(fit: MultinomialGlm) -> Table:
    cases, confidence = Cases.of(fit.design, fit.options.predict), fit.options.confidence
    found = Predictions.of(fit.scales, fit.log_odds(cases.frame, len(cases.labels)), confidence)
    middle, low, high = (each.T.ravel() for each in (found.value, *(found.average or ())))
    columns: Columns = [(tables.CHANCE, middle), *interval_columns(low, high, confidence)]
    rows = [
        (f"{i}|{level}", f"{label or 'Any row'} · {level}")
        for i, label in enumerate(cases.labels, 1)
        for level in fit.levels
    ]
    return cases.table(columns, "Chances run from 0 to 1.", rows)


def _roc(fit: MultinomialGlm, task: Task) -> PlotSpec:
    rows, rankings, drawn = fit.design.rows, [], np.sort(largest(fit.totals, MOST_LINES))
    chances = fit.predict_rows(rows, task)
    weights = fit.model.totals
    for level in drawn:
        task.check()
        events = weights * (fit.outcome.values == fit.outcome.model_codes[level])
        rankings.append(RocCurve.of(chances[level], chances[level], events, weights - events))
    legend = tuple(f"{fit.levels[level]} ({each.auc:.2f})" for level, each in zip(drawn, rankings, strict=True))
    caption = "Each category against all the rest, with its AUC. The nearer the top left corner, the better."
    return replace(roc_plot(rankings), legend=legend, caption=caption)


def _columns(fit: MultinomialGlm) -> tuple[ColumnOffer, ...]:
    rows = fit.design.rows

    def chance(level: int) -> Floats:
        return fit.predict_rows(rows, Task())[level]

    def likeliest() -> Column:
        codes = np.full(len(fit.design.data), -1, np.int32)
        codes[rows] = fit.outcome.model_codes[fit.predict_rows(rows, Task()).argmax(axis=0)]
        return Column(f"Likeliest {fit.outcome.name}", Kind.CATEGORY, codes, fit.outcome.column.levels)

    offered = [
        (f"chance:{name}", f"Chance of {name}", f"Chance {fit.scales[i].noun}", partial(chance, i))
        for i, name in enumerate(fit.levels)
    ]
    return (
        (ColumnOffer("fitted", "Likeliest category", likeliest), *column_offers(fit.design, offered))
        if fit.converged
        else ()
    )
