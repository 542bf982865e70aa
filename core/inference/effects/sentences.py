"""The parts of sentences that regressions share."""

from collections.abc import Callable, Mapping
from dataclasses import replace

import numpy as np

from core import words
from core.data.column import with_unit
from core.design.variable import Variable
from core.inference.effects.comparisons import Comparison, Effect, effect_of, natural_step
from core.models.base import Model
from core.models.equation import Equation
from core.models.scale import Scale
from core.options.terms import Terms, columns_in
from core.results.gap import DIRECTION_OPEN
from core.results.table import Table

# From a difference, its two ends and the confidence level: ("about 121 g higher", "95% CI 78 to 163").
Sized = Callable[[float, float, float, float], tuple[str, str]]

MOST_COLUMNS, _MOST_COMPARISONS = 6, 4
_PLURAL_UNITS = (
    "seconds",
    "minutes",
    "hours",
    "days",
    "weeks",
    "months",
    "years",
    "miles",
    "degrees",
    "points",
    "pounds",
)


def model_title(outcome: str, terms: Terms) -> str:
    by = words.listing(columns_in(terms), most=2)
    return f"{outcome} by {by}" if outcome and by else outcome


def effect_sentences(fit: Equation, tell: Callable[[Effect], str]) -> list[str]:
    effects = [effect_of(fit, variable, _MOST_COMPARISONS) for variable in fit.predictors]
    told = sorted(effects, key=lambda effect: -effect.strength)[:MOST_COLUMNS]
    return [*(tell(effect) for effect in effects if effect in told), *untold(len(effects))]


def average_sentences(fit: Equation, scale: Scale, confidence: float) -> list[str]:
    """The findings of a model whose effects add up on the outcome's own scale, or on its logarithm."""
    if fit.predictors:
        return effect_sentences(fit, lambda effect: _average_change(fit, scale, effect, confidence))
    each = fit.coefficients.each
    low, high = each.interval(confidence)
    level = scale.level(each.value[0], low[0], high[0], confidence)
    return [f"Across {fit.design.size_in_words}, the {scale.average} {scale.noun} is {level}."]


def _average_change(fit: Equation, scale: Scale, effect: Effect, confidence: float) -> str:
    variable, found = effect.variable, effect.differences
    # In a perfect fit, what is left of no difference is rounding error with an interval of no width.
    if np.all(np.abs(found.value) + found.se < 1e-12 * fit.outcome.spread):
        return f"On average, {scale.noun} does not differ with {variable.column.noun}{held_equal(fit, effect)}."
    told = changes(fit, effect, f"{scale.noun} is", scale.difference, confidence)
    if not told:
        return inseparable(variable)
    sentence = f"On average, {told}{held_equal(fit, effect)}."
    if not variable.is_category and fit.design.highest_power(variable.name) > 1:
        sentence = f"The relation with {variable.column.noun} is fitted as a curve. {sentence}"
    return sentence + open_ends(effect, confidence)


def changes(fit: Equation, effect: Effect, subject: str, sized: Sized, confidence: float, than: str = "than") -> str:
    """An effect's comparisons after `subject`, such as "weight is". What they all share is said once, before it."""
    variable, found, first = effect.variable, effect.differences, effect.comparisons[0]
    column, several = variable.column, len(effect.comparisons) > 1
    opening, places = "", [circumstance(fit, variable, each, than) for each in effect.comparisons]
    if several and len({(each.start, each.end) for each in effect.comparisons}) == 1:
        opening = f"{circumstance(fit, variable, replace(first, at={}), 'rather than')}, "
        places = [setting(fit, each.at) for each in effect.comparisons]
    elif several and variable.is_category:
        opening = f"compared with rows where {column.noun} is {column.spoken(first.start)}, "
        places = [f"for {column.spoken(each.end)} {setting(fit, each.at)}".strip() for each in effect.comparisons]
    clauses = []
    for where, value, low, high in zip(places, found.value, *found.interval(confidence), strict=True):
        if not np.isnan(value):
            size, interval = sized(value, low, high, confidence)
            clauses.append(f"{size} {where} ({interval})")
    return f"{opening}{subject} {words.listing(clauses)}" if clauses else ""


def if_no_terms(fit: Model) -> tuple[str, ...]:
    return () if fit.predictors else ("Add columns to “Explain with” to see what goes with higher or lower values.",)


def inseparable(variable: Variable) -> str:
    return f"The data cannot separate {variable.column.noun} from the other columns in the model."


def untold(columns: int) -> list[str]:
    rest = columns - MOST_COLUMNS
    return [f"These are the {MOST_COLUMNS} clearest columns. The other {words.whole(rest)} are under Coefficients."] * (
        rest > 0
    )


def closing_sentences(comparison: Table | None) -> list[str]:
    sentences = []
    if comparison and (p := comparison.value(comparison.row_keys[-1], "p")) is not None:
        verdict = "It fits better than" if float(p) < 0.05 else "The data do not clearly favour it over"
        sentences.append(f"{verdict} the smaller model ({words.p_statement(float(p))}).")
    return [*sentences, "This shows what goes together, not what causes what."]


def open_ends(effect: Effect, confidence: float, where: str = "Where an interval includes zero") -> str:
    """Sentences to follow an effect, on what it leaves open."""
    lows, highs = effect.differences.interval(confidence)
    open_directions, text = np.count_nonzero((lows <= 0) & (highs >= 0)), ""
    if open_directions == np.count_nonzero(~np.isnan(lows)):
        text = DIRECTION_OPEN
    elif open_directions:
        text = f" {where}, the data leave the direction open."
    return text + more_to_see(effect)


def more_to_see(effect: Effect) -> str:
    return " The plot and the coefficients give the rest." * (effect.total > len(effect.comparisons))


def circumstance(fit: Equation, variable: Variable, comparison: Comparison, than: str = "than") -> str:
    column = variable.column
    start, end = column.spoken(comparison.start), column.spoken(comparison.end)
    if variable.is_category:
        change = f"where {column.noun} is {end} {than} where it is {start}"
    elif fit.design.highest_power(variable.name) > 1:
        change = f"at {column.noun} {end} {than} at {start}"
    else:
        change = f"for each extra {one_step(variable)}"
    return f"{change} {setting(fit, comparison.at)}".strip()


def setting(fit: Equation | Model, at: Mapping[str, float]) -> str:
    """ "when sex is Male and age is 40", or nothing."""
    columns = [fit.design.variables[name].column for name in at]
    clauses = [f"{column.noun} is {column.spoken(at[column.name])}" for column in columns]
    return f"when {words.listing(clauses)}" if at else ""


def one_step(variable: Variable) -> str:
    """ "week of age", "100 lb of weight"; and "day" rather than "unit of days"."""
    column, step = variable.column, natural_step(variable)
    noun, unit = column.noun_and_unit
    if step != 1:
        return f"{with_unit(words.number(step), 'percentage points' if unit == '%' else unit)} of {noun}"
    if not unit and noun.lower() in _PLURAL_UNITS:
        return noun.lower()[:-1]
    one = "percentage point" if unit == "%" else unit[:-1] if unit.lower() in _PLURAL_UNITS else unit
    return f"{one or 'unit'} of {noun}"


def held_equal(fit: Equation, effect: Effect) -> str:
    spoken_of = {effect.variable.name, *effect.comparisons[0].at}
    others = [other.column.noun for other in fit.predictors if other.name not in spoken_of]
    if len(others) > 3:
        return ", among rows alike in the other columns"
    return f", among rows with the same {words.listing(others)}" if others else ""
