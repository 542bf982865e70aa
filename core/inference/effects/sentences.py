"""The parts of sentences that regressions share."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from core import words
from core.arrays import Floats
from core.data.column import with_unit
from core.design.design import Design
from core.design.variable import Variable
from core.inference.effects.comparisons import Comparison, Effect, effect_of, natural_step
from core.models.base import Model, Predictions
from core.models.equation import Equation
from core.models.scale import LinkScale, Scale, chances
from core.options.terms import Terms, columns_in
from core.results.gap import DIRECTION_OPEN
from core.results.table import Table
from core.stats.estimates import Estimates

_MOST_COMPARISONS, _MOST_AMOUNTS, _MOST_SETTINGS = 4, 5, 2
_PLURAL_UNITS = "seconds minutes hours days weeks months years miles degrees points pounds".split()  # noqa: SIM905
_MOST_HELD = 3


def model_title(outcome: str, terms: Terms) -> str:
    by = words.named_or_counted(columns_in(terms), "predictors")
    return f"{outcome} by {by}" if outcome and by else outcome


@dataclass(frozen=True, eq=False)
class Effects:
    """The effects of any model that has equations, in words: never on the scale of a link."""

    fit: Model
    confidence: float

    @property
    def equation(self) -> Equation:
        return self.fit.equations[0]

    @property
    def subject(self) -> str:
        return self.equation.outcome.column.noun if self.fit.levels else self.equation.scale.subject

    @property
    def is_of_average(self) -> bool:
        """Whether the subject is the bare outcome, and so needs "on average"."""
        return not self.fit.predicts_chances and self.subject == self.equation.scale.noun

    @property
    def has_sizes(self) -> bool:
        """Whether a difference in the linear predictor has a plain meaning, as a difference or a ratio."""
        scale = self.equation.scale
        return len(self.fit.equations) == 1 and self.fit.has_wald_intervals and bool(scale.ratio or not scale.line)

    @property
    def has_amounts(self) -> bool:
        """Whether predictions say something that differences do not."""
        return self.fit.predicts_chances or isinstance(self.equation.scale, LinkScale)

    def sized(self, value: float, low: float, high: float, named: bool) -> tuple[str, str]:
        """("about 121 g higher", "95% CI 78 to 163"), with the field's name for a ratio if `named`."""
        scale = self.equation.scale
        size, interval = (scale.times if scale.times_subject else scale.difference)(value, low, high, self.confidence)
        if named and scale.ratio not in ("", "Ratio"):
            ratio, least, most = scale.ratios(np.array([value, low, high])).tolist()
            interval = (
                f"{scale.ratio.lower()} {', '.join(words.ratio_with_interval(ratio, least, most, self.confidence))}"
            )
        return size, interval

    def changes(self, effect: Effect, named: bool = False, again: bool = False) -> str:
        """A clause with each comparison. What they all share is said once. `again` is for a subject already named."""
        fit, variable, found, first = self.equation, effect.variable, effect.differences, effect.comparisons[0]
        column, several, times = variable.column, len(effect.comparisons) > 1, fit.scale.times_subject
        opening = ""
        places = [circumstance(fit, variable, each, "as" if times else "than") for each in effect.comparisons]
        if several and len({(each.start, each.end) for each in effect.comparisons}) == 1:
            opening = f"{circumstance(fit, variable, replace(first, at={}), 'rather than')}, "
            places = [setting(fit, each.at) for each in effect.comparisons]
        elif several and variable.is_category:
            opening = f"compared with rows where {column.noun} is {column.spoken(first.start)}, "
            places = [f"for {column.spoken(each.end)} {setting(fit, each.at)}".strip() for each in effect.comparisons]
        clauses = []
        for where, value, low, high in zip(places, found.value, *found.interval(self.confidence), strict=True):
            if not np.isnan(value):
                size, interval = self.sized(value, low, high, named)
                clauses.append(f"{size} {where} ({interval})")
        subject = times or f"{'it' if again else self.subject} is"
        subject = "the odds are" if again and times and self.fit.outcome_kind == "yes_no" else subject
        return f"{opening}{subject} {words.listing(clauses)}" if clauses else ""

    def predicted(self, variable: Variable, values: Sequence[float], at: Mapping[str, float]) -> Predictions:
        frame = self.fit.design.held_frame(len(values), {**at, variable.name: np.array(values)})
        return self.fit.predictions(frame, len(values), self.confidence)

    def telling_line(self, ranges: Floats) -> int:
        """Of an outcome's levels, the highest if they have an order, or else the one that moves most."""
        return len(ranges) - 1 if self.fit.outcome_kind == "ordered" else int(np.nan_to_num(ranges).argmax())

    def amount(self, found: Predictions, line: int, place: int, interval: bool = False) -> str:
        """ "0.58% (95% CI 0.43% to 0.78%)"."""
        value, low, high = (float(each[line, place]) for each in (found.value, *(found.average or [found.value] * 2)))
        scale, ends = self.fit.scales[line], [low, high] * (interval and low < high)
        if self.fit.predicts_chances:
            middle, *told = chances(value, *ends)
            return middle + f" ({words.percent(self.confidence, 6)} CI {' to '.join(told)})" * (len(set(told)) > 1)
        if ends:
            return Scale(scale.original()).level(value, low, high, self.confidence)
        return with_unit(words.number(round(value, 7)), scale.noun_and_unit[1])

    def amounts(
        self, variable: Variable, values: Sequence[float], at: Mapping[str, float], intervals: bool, again: bool = False
    ) -> str:
        """ "the chance of default is 0.58% where balance is 1,000 and 59% where it is 2,000". Of many, the extremes."""
        found, column = self.predicted(variable, values, at), variable.column
        line = self.telling_line(np.fmax.reduce(found.value, axis=1) - np.fmin.reduce(found.value, axis=1))
        if not len(known := np.flatnonzero(np.isfinite(own := found.value[line]))):
            return ""
        if len(known) > _MOST_AMOUNTS or (self.fit.levels and variable.is_category):
            known = np.unique(known[[own[known].argmin(), own[known].argmax()]])
        clauses = [
            f"{self.amount(found, line, i, intervals)} where {'it' if n else column.noun} is {column.spoken(values[i])}"
            for n, i in enumerate(known.tolist())
        ]
        scale = self.fit.scales[line]
        subject = "it" if again and not self.fit.levels else f"the {scale.average} {scale.noun}"
        return f"{subject} is {words.listing(clauses)}"

    def without_size(self, effect: Effect) -> str:
        """The sentence for an effect that has no estimate, or is exactly nil; else nothing."""
        noun, found = effect.variable.column.noun, effect.differences
        if np.isnan(found.value).all() and len(self.fit.equations) == 1:
            if self.equation.coefficients.separation is not None:
                return f"The data set no limit to the effect of {noun}, so it has no estimate."
            return f"The data cannot separate {noun} from the other columns in the model."
        # In a perfect fit, what is left of no difference is rounding error with an interval of no width.
        if not self.has_amounts and np.all(np.abs(found.value) + found.se < 1e-12 * self.equation.outcome.spread):
            return f"On average, {self.subject} does not differ with {noun}{held_equal(self.equation, effect)}."
        return ""

    def sentence(self, variable: Variable, shaped: bool = True) -> str:
        """All that is told of one column. Unless `shaped`, that it is a curve has been said."""
        fit, effect = self.equation, effect_of(self.equation, variable, _MOST_COMPARISONS)
        if unknown := self.without_size(effect):
            return unknown
        curved, told = fit.design.is_curved(variable.name), []
        if curved and shaped:
            told.append(f"The relation with {variable.column.noun} is fitted as a curve.")
        if self.has_sizes:
            clause = f"{self.changes(effect)}{held_equal(fit, effect)}."
            told.append(f"On average, {clause}" if self.is_of_average else words.capitalised(clause))
            told[-1] += _open_ends(effect, self.confidence, "1" if fit.scale.times_subject else "zero")
        if self.has_amounts:
            for at in list({tuple(each.at.items()): each.at for each in effect.comparisons}.values())[:_MOST_SETTINGS]:
                if clause := self.amounts(variable, variable.span(curved), at, intervals=not self.has_sizes):
                    held = held_at(self.fit, {variable.name, *at})
                    where = " and ".join(filter(None, [setting(fit, at) if at else "", held and f"with {held}"]))
                    told.append(words.capitalised(f"{f'{where}, ' * bool(where)}{clause}."))
        return " ".join(told)


def held_at(fit: Model | Equation, told: Collection[str]) -> str:
    """ "block at 1 and age at 40.2": where a prediction holds the columns that it is neither for nor averaged over."""
    frame = fit.design.held_frame(1, dict.fromkeys(told, 0))
    held = [each for each in fit.predictors if each.name not in told and each.name in frame]
    if len(held) > _MOST_HELD:
        return "the other columns at their mean or commonest level"
    return words.listing([f"{each.column.noun} at {each.spoken_typical}" for each in held])


def overall(scale: Scale, found: Estimates, confidence: float, design: Design) -> str:
    """For a model with no terms."""
    low, high = found.interval(confidence)
    level = scale.level(found.value[0], low[0], high[0], confidence)
    return f"Across {design.size_in_words}, the {scale.average} {scale.noun} is {level}."


def if_no_terms(fit: Model) -> tuple[str, ...]:
    return () if fit.predictors else ("Add columns to “Explain with” to see what goes with higher or lower values.",)


def closing_sentences(comparison: Table | None) -> list[str]:
    sentences = []
    if comparison and (p := comparison.value(comparison.row_keys[-1], "p")) is not None:
        verdict = "It fits better than" if float(p) < 0.05 else "The data do not clearly favour it over"
        sentences.append(f"{verdict} the smaller model ({words.p_statement(float(p))}).")
    return [*sentences, "Without random assignment, this shows association and not cause."]


def _open_ends(effect: Effect, confidence: float, nil: str) -> str:
    """Sentences to follow an effect, on what it leaves open and what is left out."""
    lows, highs = effect.differences.interval(confidence)
    open_directions, known, text = np.count_nonzero((lows <= 0) & (highs >= 0)), np.count_nonzero(~np.isnan(lows)), ""
    is_cut = effect.total > len(effect.comparisons)
    if open_directions == known and not is_cut:
        text = DIRECTION_OPEN
    elif open_directions:
        text = f" Where an interval includes {nil}, the data leave the direction open."
    return text + f" These are the {known} largest of {words.whole(effect.total)} such differences." * is_cut


def circumstance(fit: Equation, variable: Variable, comparison: Comparison, than: str = "than") -> str:
    column = variable.column
    start, end = column.spoken(comparison.start), column.spoken(comparison.end)
    if variable.is_category or (variable.is_binary and (comparison.start, comparison.end) == variable.extent):
        change = f"where {column.noun} is {end} {than} where it is {start}"
    elif fit.design.is_curved(variable.name):
        change = f"at {column.noun} {end} {than} at {start}"
    else:
        change = each_step(variable)
    return f"{change} {setting(fit, comparison.at)}".strip()


def setting(fit: Equation | Model, at: Mapping[str, float]) -> str:
    """ "when sex is Male and age is 40", or nothing."""
    columns = [fit.design.variables[name].column for name in at]
    clauses = [f"{column.noun} is {column.spoken(at[column.name])}" for column in columns]
    return f"when {words.listing(clauses)}" if at else ""


def each_step(variable: Variable) -> str:
    if variable.basis == "log":
        return f"for each doubling of {variable.column.noun}"
    return f"for each extra {one_step(variable)}"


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
