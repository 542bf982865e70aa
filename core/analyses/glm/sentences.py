"""What a generalized linear model found, in chances, counts and amounts, never in log-odds."""

import math
from dataclasses import replace
from itertools import compress

import numpy as np

from core import words
from core.analyses.glm.options import AnyGlm, Glm
from core.arrays import Array
from core.design.variable import Variable
from core.inference.effects.comparisons import Effect
from core.inference.effects.sentences import (
    changes,
    closing_sentences,
    effect_sentences,
    inseparable,
    more_to_see,
    open_ends,
    setting,
)
from core.models.scale import LinkScale
from core.results.table import Table
from core.stats.estimates import Estimates

_MOST_LEVELS, _MOST_SETTINGS, _MOST_HELD = 5, 2, 4


def unsettled(fit: AnyGlm) -> list[str]:
    at_boundary = "The best fit lies at the edge of what its link allows, so no sound intervals can be given."
    return {
        "converged": [at_boundary] * fit.optimum.at_boundary,
        "separated": [
            f"In some rows the model can tell {fit.options.outcome} for certain, so not every effect "
            "has a size that the data can fix."
        ],
        "not_converged": ["The fit did not settle, so there are no estimates to report."],
    }[fit.optimum.status]


def findings(fit: Glm) -> list[str]:
    if not fit.converged:
        return unsettled(fit)
    if not fit.predictors:
        return [overall(fit.scale, fit.coefficients.each, fit.options.confidence)]
    return [*unsettled(fit), *filter(None, effect_sentences(fit, lambda effect: _effect_sentence(fit, effect)))]


def overall(scale: LinkScale, found: Estimates, confidence: float) -> str:
    low, high = found.interval(confidence)
    return f"Overall, the {scale.average} {scale.noun} is {scale.level(found.value[0], low[0], high[0], confidence)}."


def context(fit: AnyGlm, model: str, more: list[str], comparison: Table | None) -> list[str]:
    sentences = [*_held_typical(fit), f"This is {model}."]
    if not fit.predictors:
        return sentences
    if np.isfinite(fit.explained):
        share = words.percent(round(fit.explained, 6))
        rows = fit.design.size_in_words
        cases = f" ({words.number(fit.cases)} cases)" * (fit.cases != fit.design.cases)
        sentences.append(f"Across {rows}{cases}, it accounts for {share} of the deviance, or misfit.")
    return [*sentences, *more, *closing_sentences(comparison)]


def model_name(fit: Glm, reason: str) -> str:
    link, options = fit.model.link, fit.options
    name = f"{'an' if fit.family.name[0] in 'aeiou' else 'a'} {fit.family.name} model with the {link.name} link"
    if fit.family.key == "binomial" and link.key == "logit":
        name = "a logistic regression"
    elif fit.family.key == "poisson" and link.key == "log" and is_table_of_counts(fit):
        name = "a log-linear (Poisson) model"
    name += " by Firth's method" * options.firth + reason
    return name + (f". The event is {words.quoted(fit.observed.labels[0])}" if fit.single_trials else "")


def is_table_of_counts(fit: Glm) -> bool:
    """Whether each row is a different combination of several categories."""
    variables = fit.design.variables.values()
    if len(variables) < 2 or fit.options.exposure or not all(variable.is_category for variable in variables):
        return False
    return fit.design.cases <= math.prod(len(variable.codes) for variable in variables)


def amounts(scale: LinkScale, variable: Variable, values: Array, found: Estimates, confidence: float) -> str:
    """ "0.58% (95% CI 0.43% to 0.78%) where balance is 1,000 and 59% (…) where it is 2,000"."""
    clauses: list[str] = []
    for at, value, low, high in zip(values, found.value, *found.interval(confidence), strict=True):
        if not np.isnan(value):
            where = f"where {'it' if clauses else variable.column.noun} is {variable.column.spoken(at)}"
            clauses.append(f"{scale.level(value, low, high, confidence)} {where}")
    return words.listing(clauses)


def _held_typical(fit: AnyGlm) -> list[str]:
    if len(fit.predictors) < 2 or not fit.converged:
        return []
    held = "numbers at their average and categories at their commonest level"
    if len(fit.predictors) <= _MOST_HELD:
        held = words.listing([f"{each.column.noun} {each.column.spoken(each.typical)}" for each in fit.predictors])
    return [f"In the sentences on each column, those not named are held at typical values: {held}."]


def _effect_sentence(fit: Glm, effect: Effect) -> str:
    variable, scale, confidence = effect.variable, fit.scale, fit.options.confidence
    if np.isnan(effect.differences.value).all():
        return "" if fit.optimum.status == "separated" else inseparable(variable)
    if fit.optimum.at_boundary:
        return _amounts_sentences(fit, effect, intervals=False)
    many_levels, change = variable.is_category and len(variable.codes) > 2, _change_sentence(fit, effect)
    # Among several columns, one interval for each is as much as can be read.
    told = _amounts_sentences(fit, effect, intervals=many_levels or not change or len(fit.predictors) == 1)
    # Said of three levels or more, the ratios would bury the amounts that they repeat.
    if many_levels and told:
        return told + _open_levels(effect, confidence) + more_to_see(effect)
    where = f"Where an interval includes {'1' if scale.link.key == 'logit' else 'zero'}"
    return f"{told} {change}".strip() + open_ends(effect, confidence, where if change else "For some of these")


def _amounts_sentences(fit: Glm, effect: Effect, intervals: bool) -> str:
    """One for each setting of the columns that it interacts with."""
    variable, design, scale = effect.variable, fit.design, fit.scale
    if variable.is_category:
        values = variable.model_codes[:_MOST_LEVELS]
    else:
        values = np.array(
            variable.landmarks(*((0.1, 0.5, 0.9) if design.highest_power(variable.name) > 1 else (0.1, 0.9)))
        )
    told: list[str] = []
    for at in list({tuple(each.at.items()): each.at for each in effect.comparisons}.values())[:_MOST_SETTINGS]:
        found = fit.linear_predictor(design.typical_frame(len(values), {**at, variable.name: values}), len(values))
        found = found if intervals else replace(found, se=found.se * np.nan)
        if clauses := amounts(scale, variable, values, found, fit.options.confidence):
            subject = "it" if told else f"the {scale.average} {scale.noun}"
            told.append(words.capitalised(f"{f'{setting(fit, at)}, ' if at else ''}{subject} is {clauses}."))
    return " ".join(told)


def _open_levels(effect: Effect, confidence: float) -> str:
    column, unclear = effect.variable.column, effect.differences.p >= 1 - confidence
    against = words.quoted(column.spoken(effect.comparisons[0].start))
    if not np.any(effect.differences.p < 1 - confidence):
        return f" The data leave open whether the others differ from {against}."
    if not unclear.any():
        return ""
    levels = words.quoted_listing(column.spoken(each.end) for each in compress(effect.comparisons, unclear))
    which = "some of these" if effect.comparisons[0].at else levels
    return f" Against {column.noun} {against}, the data leave the direction open for {which}."


def _change_sentence(fit: Glm, effect: Effect) -> str:
    """On the links that give a change a plain meaning."""
    scale, confidence = fit.scale, fit.options.confidence
    if scale.line and not scale.ratio:
        return ""
    if scale.link.key == "logit":
        return f"{words.capitalised(changes(fit, effect, 'the odds are', scale.times, confidence, than='as'))}."
    return f"{words.capitalised(changes(fit, effect, 'it is', scale.difference, confidence))}."
