"""What a generalized linear model found, in chances, counts and amounts, never in log-odds."""

import math
from dataclasses import replace

import numpy as np

from core import words
from core.analyses.glm.fit import GlmFit
from core.analyses.glm.likelihood_fit import LikelihoodFit
from core.arrays import Array
from core.design.variable import Variable
from core.means.scale import LinkScale
from core.regression.effects import Effect
from core.regression.sentences import (
    ADD_COLUMNS,
    circumstance,
    closing_sentences,
    effect_sentences,
    inseparable,
    more_to_see,
    open_ends,
)
from core.results.table import Table
from core.stats.estimates import Estimates

_MOST_LEVELS, _MOST_SETTINGS = 5, 2


def unsettled(fit: LikelihoodFit) -> list[str]:
    at_edge = "The best fit lies at the edge of what its link allows, so no sound intervals can be given."
    return {
        "converged": [at_edge] * fit.optimum.at_edge,
        "separated": [
            f"In some rows the model can tell {fit.options.outcome} for certain, so not every effect "
            "has a size that the data can fix."
        ],
        "not_converged": ["The fit did not settle, so there are no estimates to report."],
    }[fit.optimum.status]


def findings(fit: GlmFit) -> list[str]:
    if not fit.settled:
        return unsettled(fit)
    if not fit.predictors:
        return [overall(fit.scale, fit.coefficients.each, fit.options.confidence)]
    return [*unsettled(fit), *filter(None, effect_sentences(fit, lambda effect: _effect_sentence(fit, effect)))]


def overall(scale: LinkScale, found: Estimates, confidence: float) -> str:
    low, high = found.interval(confidence)
    return f"Overall, the {scale.average} {scale.noun} is {scale.level(found.value[0], low[0], high[0], confidence)}."


def context(fit: LikelihoodFit, model: str, more: list[str], comparison: Table | None) -> list[str]:
    sentences = [f"This is {model}."]
    if not fit.predictors:
        return [*sentences, ADD_COLUMNS]
    if np.isfinite(fit.explained):
        share = words.percent(round(fit.explained, 6))
        sentences.append(
            f"Across {words.count(len(fit.design.rows), 'row')}, it accounts for {share} of the deviance, or misfit."
        )
    return [*sentences, *more, *closing_sentences(comparison)]


def model_name(fit: GlmFit, reason: str) -> str:
    link, options = fit.model.link, fit.options
    name = f"{'an' if fit.family.name[0] in 'aeiou' else 'a'} {fit.family.name} model with the {link.name} link"
    if fit.family.key == "binomial" and link.key == "logit":
        name = "a logistic regression"
    elif fit.family.key == "poisson" and link.key == "log" and is_table_of_counts(fit):
        name = "a log-linear (Poisson) model"
    name += " by Firth's method" * options.firth + reason
    return name + (f". The event is {words.quoted(fit.observed.labels[0])}" if fit.single_trials else "")


def is_table_of_counts(fit: GlmFit) -> bool:
    """Whether each row is a different combination of several categories."""
    variables = fit.design.variables.values()
    if len(variables) < 2 or fit.options.exposure or not all(variable.is_category for variable in variables):
        return False
    return len(fit.design.rows) <= math.prod(len(variable.codes) for variable in variables)


def amounts(scale: LinkScale, variable: Variable, values: Array, found: Estimates, confidence: float) -> str:
    """ "0.58% (95% CI 0.43% to 0.78%) where balance is 1,000 and 59% (…) where it is 2,000"."""
    clauses: list[str] = []
    for at, value, low, high in zip(values, found.value, *found.interval(confidence), strict=True):
        if not np.isnan(value):
            where = f"where {'it' if clauses else variable.column.noun} is {variable.column.spoken(at)}"
            clauses.append(f"{scale.level(value, low, high, confidence)} {where}")
    return words.listing(clauses)


def held_typical(fit: LikelihoodFit, spoken_of: set[str]) -> str:
    others = [other for other in fit.predictors if other.name not in spoken_of]
    if len(others) > 2:
        return ", at typical values of the other columns"
    settings = [
        f"{other.column.noun} {'set to' if other.is_category else 'at'} {other.column.spoken(other.typical)}"
        for other in others
    ]
    return f", with {words.listing(settings)}" if others else ""


def _effect_sentence(fit: GlmFit, effect: Effect) -> str:
    variable, design, scale, confidence = effect.variable, fit.design, fit.scale, fit.options.confidence
    if np.isnan(effect.differences.value).all():
        if fit.optimum.status == "separated":
            return ""
        return inseparable(variable)
    if variable.is_category:
        values = variable.model_codes[:_MOST_LEVELS]
    else:
        values = np.array(
            variable.landmarks(*((0.1, 0.5, 0.9) if design.highest_power(variable.name) > 1 else (0.1, 0.9)))
        )
    settings = list({tuple(each.at.items()): each.at for each in effect.comparisons}.values())[:_MOST_SETTINGS]
    clauses = []
    for at in settings:
        found = fit.predict(design.typical_frame(len(values), {**at, variable.name: values}), len(values))
        partners = [
            f"{design.variables[n].column.noun} is {design.variables[n].column.spoken(v)}" for n, v in at.items()
        ]
        found = replace(found, se=found.se * np.nan) if fit.optimum.at_edge else found
        if told := amounts(scale, variable, values, found, confidence):
            clauses.append(told + (f", when {words.listing(partners)}" if at else ""))
    held = held_typical(fit, {variable.name, *settings[0]})
    sentence = f"The {scale.average} {scale.noun} is {'; '.join(clauses)}{held}. " if clauses else ""
    if fit.optimum.at_edge:
        return sentence.strip()
    # Said of three levels or more, the ratios would bury the amounts that they repeat.
    repeats = variable.is_category and len(values) > 2 and clauses
    sentence += (changes := "" if repeats else _changes(fit, effect))
    against = f" from {variable.column.spoken(values[0])}" if variable.is_category else ""
    open_where = f"Where an interval includes {'1' if scale.link.key == 'logit' else 'zero'}"
    if repeats and not np.any(effect.differences.p < 1 - confidence):
        return f"{sentence}The data leave open whether the others differ{against}.{more_to_see(effect)}"
    return sentence.strip() + open_ends(
        effect, confidence, open_where if changes else f"For some of the differences{against}"
    )


def _changes(fit: GlmFit, effect: Effect) -> str:
    """On the links that give a change a plain meaning."""
    scale, confidence, found = fit.scale, fit.options.confidence, effect.differences
    if scale.line and not scale.ratio:
        return ""
    clauses = []
    for comparison, value, low, high in zip(effect.comparisons, found.value, *found.interval(confidence), strict=True):
        if np.isnan(value):
            continue
        if scale.link.key == "logit":
            size, interval = _times(*scale.ratios(np.array([value, low, high])), confidence=confidence)
            where = circumstance(fit, effect.variable, comparison, than="as")
        else:
            size, interval = scale.difference(value, low, high, confidence)
            where = circumstance(fit, effect.variable, comparison)
        clauses.append(f"{size} {where} ({interval})")
    return f"{'The odds are' if scale.link.key == 'logit' else 'It is'} {'; '.join(clauses)}."


def _times(*ratio_and_ends: float, confidence: float) -> tuple[str, str]:
    _, low, high = ratio_and_ends
    digits = min(2 + words.decimals_for(1 - low / high if 0 < high < math.inf else 1, 1), 5)
    ratio, least, most = (words.number(each, digits) for each in ratio_and_ends)
    return (
        "about as high" if ratio == "1" else f"{ratio} times as high",
        f"{words.percent(confidence, 6)} CI {least} to {most}",
    )
