"""An outcome column as a family sees it, or the reason why it cannot."""

from dataclasses import dataclass
from typing import Any, Protocol, Self, TypeVar

import numpy as np

from core import words
from core.arrays import Bools, Floats, Ints
from core.data.column import Column, Kind
from core.data.dataset import Dataset
from core.design.design import refuse_constant_outcome, refuse_extreme
from core.design.variable import Variable
from core.errors import UserError
from core.models.families import Family
from core.models.scale import event_words, rate_column
from core.stats.glm.families import Observed


class GlmSpec(Protocol):
    """What a generalized model is fitted by. An analysis's options have these, among others."""

    @property
    def outcome(self) -> str | None: ...
    @property
    def family(self) -> str | None: ...
    @property
    def link(self) -> str | None: ...
    @property
    def event(self) -> str | None: ...
    @property
    def baseline(self) -> str | None: ...
    @property
    def trials(self) -> str | None: ...
    @property
    def failures(self) -> str | None: ...
    @property
    def out_of(self) -> str | None: ...
    @property
    def exposure(self) -> str | None: ...
    @property
    def weights(self) -> str | None: ...
    @property
    def firth(self) -> bool: ...
    def changed(self, **changes: Any) -> Self: ...


SpecT = TypeVar("SpecT", bound=GlmSpec)


@dataclass(frozen=True, eq=False)
class Outcome:
    # What the model predicts, for every row of the table: a yes or no, a share, a rate or an amount.
    column: Column
    seen: Observed
    # For a yes/no outcome: the words after "the chance", and what an event and a non-event are called.
    chance_of: str = ""
    labels: tuple[str, str] = ("", "")


def prior_weights(data: Dataset, rows: Ints, name: str | None) -> Floats:
    if name is None:
        return np.ones(len(rows))
    weights = Variable.of(data[name], rows)
    refuse_extreme(weights)
    return weights.values


def counted_cases(data: Dataset, rows: Ints, name: str | None) -> Floats | None:
    """The weights of rows that each have one outcome, if they can be numbers of cases."""
    weights = data[name].values[rows] if name else np.ones(1)
    return weights if 1 < weights.max() < 1e12 and not np.any(weights % 1) else None


def indicator(column: Column, code: int) -> Column:
    """1 where a category has that level, and 0 where it has another."""
    name = f"Chance that {column.noun} is {column.levels[code]}"
    return Column(name, Kind.NUMBER, np.where(column.blank, np.nan, column.values == code))


def trials_of(data: Dataset, options: GlmSpec) -> Column | None:
    if not options.failures:
        return data[options.trials] if options.trials else None
    successes, failures = data[options.outcome or ""], data[options.failures]
    return Column(f"{successes.noun} + {failures.noun}", Kind.NUMBER, successes.values + failures.values)


def outcome_of(data: Dataset, rows: Ints, options: GlmSpec, family: Family) -> Outcome:
    variable = Variable.of(data[options.outcome or ""], rows)
    column, y, weights = variable.column, variable.values, prior_weights(data, rows, options.weights)

    def refuse(faulty: Bools, fault: str, way_out: str, name: str = column.name) -> None:
        if faulty.any():
            raise UserError(f"{words.quoted(name)} is {fault} in {data.name_rows(rows[faulty])}. {way_out}")

    if variable.is_category and (not family.of_chances or options.out_of):
        way_out = (
            f"Empty “{'Trials' if options.trials else 'Failures'}”"
            if options.out_of
            else "Choose the binomial or the multinomial family"
        )
        raise UserError(
            f"{words.quoted(column.name)} holds categories, not counts or amounts. {way_out}, or choose a column of "
            "numbers."
        )
    if variable.is_category:
        return yes_or_no(variable, options.event, weights)
    refuse_extreme(variable)
    cannot = f"The {family.name} family cannot take that:"
    if family.key != "gaussian":
        refuse(y < 0, "negative", f"{cannot} correct the data, or choose the Gaussian family.")
    if not family.distribution.discrete and family.key != "gaussian":
        refuse(y == 0, "zero", f"{cannot} choose quasi-Poisson, which allows zeros.")
    if family.distribution.discrete and not family.quasi:
        # As in R, a share whose weight is its number of trials is a count too.
        counted = y * weights if family.of_chances and not options.out_of and np.any(y % 1) else y
        other = "quasi-binomial" if family.of_chances else "quasi-Poisson or gamma"
        refuse(_fractional(counted), "not a whole number", f"{cannot} choose {other}.")

    name = options.out_of or options.exposure
    if name is None:
        refuse_constant_outcome(variable)
        if not family.of_chances:
            return Outcome(column, Observed(y, weights))
        way_out = (
            "If it counts successes, put the number of tries in “Trials”. If it holds codes, treat it as categories."
        )
        refuse(y > 1, "above 1, so not a yes or no,", way_out)
        if np.any(y % 1):
            return Outcome(
                column,
                Observed(y, weights, None if family.quasi else weights),
                f"of {column.noun}",
                ("Success", "Failure"),
            )
        return yes_or_no(variable, options.event, weights)

    if options.failures:
        refuse(data[name].values[rows] < 0, "negative", "Correct the data, or exclude such rows.", name)
    sizes = Variable.of(data[name] if (trials := trials_of(data, options)) is None else trials, rows)
    refuse_extreme(sizes)
    refuse(sizes.values <= 0, "zero or negative", "Correct the data, or exclude such rows.", sizes.name)
    if not y.any():
        refuse_constant_outcome(variable)
    if options.exposure:
        return Outcome(rate_column(column, sizes.column), Observed(y, weights, offset=np.log(sizes.values)))
    refuse(
        _fractional(sizes.values) & (not family.quasi),
        "not a whole number",
        "Correct it, or choose quasi-binomial.",
        name,
    )
    refuse(
        y > sizes.values, f"more than {words.quoted(name)}", "Successes cannot outnumber trials: check the two columns."
    )
    if np.all(y == sizes.values):
        raise UserError(
            f"{words.quoted(column.name)} equals {words.quoted(sizes.name)} in every row used, so "
            "there is nothing to explain."
        )
    ratios = rate_column(column, sizes.column).values
    share = Column(f"{column.noun} as a share of {sizes.column.noun}", Kind.NUMBER, ratios)
    seen = Observed(ratios[rows], weights * sizes.values, sizes.values)
    return Outcome(
        share,
        seen,
        f"of counting as {words.quoted(column.noun)}",
        (column.noun, data[name].noun if options.failures else f"Not {column.noun}"),
    )


def _fractional(values: Floats) -> Bools:
    return np.abs(values - np.rint(values)) > 1e-3


def yes_or_no(variable: Variable, event: str | None, weights: Floats) -> Outcome:
    """Of a category, or of zeros and ones. With no `event` named, it is the second level."""
    column, name = variable.column, words.quoted(variable.name)
    refuse_constant_outcome(variable)
    codes = {column.spoken(code): code for code in variable.codes} if variable.is_category else {"0": 0, "1": 1}
    if event is None and len(codes) > 2:
        raise UserError(
            f"{name} has {words.whole(len(codes))} categories, not two. Choose one under “Event” to compare it "
            "with all the "
            "rest, or choose the multinomial family."
        )
    event = list(codes)[1] if event is None else event
    if event not in codes:
        raise UserError(
            f"{name} is never {words.quoted(event)} in the rows used. Under “Event”, choose "
            f"{words.quoted_listing(codes, 'or')}."
        )
    values = np.where(column.blank, np.nan, column.values == codes[event])
    other = next(level for level in codes if level != event) if len(codes) == 2 else f"Not {event}"
    seen, said = Observed((variable.values == codes[event]).astype(float), weights), event_words(column, event)
    return Outcome(Column(f"Chance {said}", Kind.NUMBER, values), seen, said, (event, other))
