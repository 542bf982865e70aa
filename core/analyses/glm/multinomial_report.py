"""What a multinomial model found, in chances."""

from dataclasses import replace
from functools import partial

import numpy as np
from scipy import special

from core import words
from core.analyses.glm import sentences, tables
from core.analyses.glm.classifying import roc_plot
from core.analyses.glm.multinomial_means import adjusted_chances
from core.analyses.glm.multinomial_rows import MultinomialRows
from core.analyses.glm.options import MultinomialGlm
from core.analyses.glm.settling import enough_events, missing_category, settling
from core.analyses.glm.term_tests import comparison_table, term_table
from core.analysis.result import Result
from core.arrays import Array, Floats, Ints
from core.data.column import Column, Kind
from core.design.variable import Variable
from core.inference.checks.collinearity import redundancy_notices
from core.inference.effects.curves import MOST_LEVELS_DRAWN, prediction_offers
from core.inference.effects.ratios import step_ratios, steps_note, with_ratios
from core.inference.effects.sentences import MOST_COLUMNS, if_no_terms, untold
from core.inference.means.report import MeansReport
from core.inference.regression.cases import Cases
from core.inference.regression.saved import column_offers
from core.inference.regression.tables import Columns, coding_note, interval_columns
from core.models.base import Predictions
from core.options.terms import term_key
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
    tests = term_table(fit, task.part(0.3, 0.8)) if design.terms else None
    shown += filter(None, [tests])
    rows = MultinomialRows.of(fit, seed, task.part(0.8, 0.95)) if fit.optimum.status == "converged" else None
    shown += [rows.table(task.part(0.95, 1))] if rows and not design.sample else []
    method = " by Firth's method" * options.firth
    model = f"a multinomial logistic model{method}{reason}, with {words.quoted(fit.levels[0])} as the baseline"
    findings = Findings(
        sentences=(*_sentences(fit, tests), *means.sentences),
        context=tuple(sentences.context(fit, model, [], comparison)),
        advice=if_no_terms(fit),
        notices=(
            settling(fit, partial(missing_category, fit)),
            *redundancy_notices(fit.equations[0], fit.problem.basis),
            *enough_events(fit, fit.totals, fit.levels),
            *(rows.notices(task.part(1, 1)) if rows else ()),
        ),
        tables=tuple(shown),
    )
    plots = prediction_offers(fit, options.confidence)
    if fit.converged and fit.predictors:
        plots.append(PlotOffer("roc", "ROC curves", partial(_roc, fit), panel=1))
    columns = _columns(fit)
    if rows:
        plots += rows.plots()
        columns += column_offers(design, rows.columns())
    return Result(findings, tuple(plots), columns, fit)


def _along(fit: MultinomialGlm, variable: Variable, values: Array) -> list[Estimates]:
    return fit.log_odds(fit.design.typical_frame(len(values), {variable.name: values}), len(values))


def _left_open(fit: MultinomialGlm, variable: Variable, tests: Table) -> str:
    """The widest gap among many always looks like something, so the column's tests say whether it is."""
    found = [tests.value(term_key(term), "p") for term in fit.design.terms if variable.name in term]
    if any(p is None or float(p) < 1 - fit.options.confidence for p in found):
        return ""
    return f" The data leave open whether the chances differ with {variable.column.noun} at all."


def _sentences(fit: MultinomialGlm, tests: Table | None) -> list[str]:
    """For each column, the category whose chance it moves most."""
    confidence, told = fit.options.confidence, []
    if tests is None or not fit.predictors:
        each = fit.log_odds({}, 1)[:MOST_COLUMNS]
        return [sentences.overall(fit.scales[level], own, confidence) for level, own in enumerate(each)]
    for variable in fit.predictors:
        values = variable.codes if variable.is_category else np.array(variable.landmarks(0.1, 0.9))
        each = _along(fit, variable, values)
        ranges = [np.fmax.reduce(own) - np.fmin.reduce(own) for own in (special.expit(own.value) for own in each)]
        if not np.any(np.array(ranges) > 0):
            continue
        level = int(np.nanargmax(ranges))
        found, scale = each[level], fit.scales[level]
        ends = np.sort([np.nanargmin(found.value), np.nanargmax(found.value)])
        amounts = sentences.amounts(
            scale, variable, values[ends], Estimates(found.value[ends], found.se[ends], fit.logits[0].df), confidence
        )
        told.append((ranges[level], f"The chance {scale.noun} is {amounts}.{_left_open(fit, variable, tests)}"))
    kept = sorted(told, reverse=True)[:MOST_COLUMNS]
    return [*sentences.unsettled(fit), *(text for size, text in told if (size, text) in kept), *untold(len(told))]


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


def _commonest(fit: MultinomialGlm) -> Ints:
    return np.sort(largest(fit.totals, MOST_LEVELS_DRAWN))


def _roc(fit: MultinomialGlm, task: Task) -> PlotSpec:
    rows, rankings, drawn = fit.design.rows, [], _commonest(fit)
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
