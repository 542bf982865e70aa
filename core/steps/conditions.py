"""The conditions that a filter is built from, for the project or for one analysis."""

import operator
from collections.abc import Sequence
from typing import Any, Literal

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from core import words
from core.arrays import Bools
from core.data.cells.measures import Cells, measures_in
from core.data.cells.rules import Rules, as_cell
from core.data.cells.text import flags
from core.data.column import Column, Kind
from core.data.dataset import Dataset
from core.errors import Incomplete, UserError
from core.options.fields import ChoiceField, Renaming, Slot

Match = Literal["all", "any"]
TESTS = {
    "is": "is",
    "is_not": "is not",
    "above": "is above",
    "at_least": "is at least",
    "below": "is below",
    "at_most": "is at most",
    "between": "is between",
    "contains": "contains",
    "does_not_contain": "does not contain",
    "blank": "is blank",
    "not_blank": "is not blank",
}
_ORDERINGS = {"above": operator.gt, "at_least": operator.ge, "below": operator.lt, "at_most": operator.le}
_SEARCHES = ("contains", "does_not_contain")


def tests_for(kind: Kind) -> list[str]:
    """The likeliest first."""
    if kind in (Kind.NUMBER, Kind.DATE):
        return [*_ORDERINGS, "between", "is", "is_not", "blank", "not_blank"]
    return ["is", "is_not", *_SEARCHES, "blank", "not_blank"]


class Condition(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """`is` and `is_not` take any number of values, and `between` two, which are both included."""

    column: str
    test: str = "is"
    values: tuple[str | int | float, ...] = ()

    @property
    def values_needed(self) -> int:
        return {"blank": 0, "not_blank": 0, "between": 2}.get(self.test, 1)

    @property
    def texts(self) -> list[str]:
        return [as_cell(value) for value in self.values]

    def __str__(self) -> str:
        values = words.listing(self.texts, "and" if self.test == "between" else "or") if self.values_needed else ""
        return f"{words.quoted(self.column)} {TESTS.get(self.test, self.test)} {values}".rstrip()

    def renamed(self, renaming: Renaming) -> "Condition":
        values = self.values
        if self.test in ("is", "is_not") and self.column in renaming.levels:
            values = tuple(dict.fromkeys(renaming.level(self.column, text) for text in self.texts))
        return Condition(renaming.column(self.column), self.test, values)

    def check(self, column: Column) -> None:
        name = words.quoted(column.name)
        if self.test not in tests_for(column.kind):
            if column.doubt:
                raise UserError(column.doubt.text)
            raise UserError(
                f"{name} holds {column.kind.noun}, so the test cannot be {words.quoted(self.test)}. "
                f"Choose {words.listing(tests_for(column.kind), 'or', most=9)}."
            )
        if len(self.values) < self.values_needed or (self.values_needed and "" in self.values):
            raise Incomplete(f"Finish the condition: {name} {TESTS[self.test]} what?")
        if len(self.values) > self.values_needed and self.test not in ("is", "is_not"):
            raise UserError(f"{name} {TESTS[self.test]} takes {words.count(self.values_needed, 'value')}, not more.")
        if column.is_measured:
            self._numbers(column)

    def _numbers(self, column: Column) -> list[float]:
        return [measure_in(value, column.kind) if isinstance(value, str) else value for value in self.values]

    def passing(self, column: Column) -> Bools:
        """A blank passes only `blank`."""
        if not self.values_needed:
            return column.blank if self.test == "blank" else ~column.blank
        found = self._among_measures(column) if column.is_measured else self._among_words(column)
        return (~found if self.test in ("is_not", "does_not_contain") else found) & ~column.blank

    def _among_measures(self, column: Column) -> Bools:
        values, limits = column.values, self._numbers(column)
        # A date without a time stands for its whole day.
        if column.kind is Kind.DATE and not any(limit % 1 for limit in limits):
            values = np.floor(values)
        if self.test == "between":
            return compared(operator.ge, values, min(limits)) & compared(operator.le, values, max(limits))
        found = np.zeros(len(values), bool)
        for limit in limits:
            found |= compared(_ORDERINGS.get(self.test, operator.eq), values, limit)
        return found

    def _among_words(self, column: Column) -> Bools:
        cells = column.text if column.kind is Kind.TEXT else pa.array(column.levels, pa.string())
        if self.test in _SEARCHES:
            found = flags(pc.match_substring(cells, self.texts[0], ignore_case=True))
        else:
            found = flags(pc.is_in(cells, pa.array(self.texts, pa.string())))
        return found if column.kind is Kind.TEXT else np.append(found, False)[column.values]


def measure_in(text: str, kind: Kind) -> float:
    """The number or date that the text spells, if there is just one."""
    found = measures_in(Cells.of(pa.array([text], pa.string())), kind, Rules(), requested=True)
    value = np.nan if found.misfit.any() or found.is_doubtful else float(found.column("").values[0])
    if np.isnan(value):
        fault = "can be read in two ways" if len(found.readings) > 1 else f"is not a {kind}"
        raise UserError(f"{words.quoted(text)} {fault}. Write it like {'2024-01-31' if kind is Kind.DATE else 1250.5}.")
    return value


def compared(comparison: Any, left: Any, right: Any) -> Bools:
    """Numbers that differ only by rounding error, as 0.1 + 0.2 and 0.3 do, count as equal."""
    return comparison(np.where(np.abs(left - right) <= 9e-16 * np.abs(right), right, left), right)


def rows_passing(data: Dataset, conditions: Sequence[Condition], match: Match) -> Bools:
    passing = np.full(len(data), match == "all" or not conditions)
    combine = np.logical_and if match == "all" else np.logical_or
    for condition in conditions:
        combine(passing, condition.passing(data[condition.column]), out=passing)
    return passing


def in_words(conditions: Sequence[Condition], match: Match) -> str:
    return f" {'and' if match == 'all' else 'or'} ".join(map(str, conditions))


def absent_levels(data: Dataset, conditions: Sequence[Condition]) -> str:
    """A misspelt level would otherwise quietly match nothing."""
    return " ".join(
        f"{words.quoted(each.column)} has no level {words.quoted_listing(absent, 'or')}."
        for each in conditions
        if data[each.column].kind is Kind.CATEGORY and each.test in ("is", "is_not")
        if (absent := sorted(set(each.texts) - set(data[each.column].levels)))
    )


class ConditionsField(Slot):
    """`tuple[Condition, ...]`."""

    def columns(self, value: tuple[Condition, ...]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(condition.column for condition in value))

    def renamed(self, value: tuple[Condition, ...], options: Any, renaming: Renaming) -> tuple[Condition, ...]:
        return tuple(condition.renamed(renaming) for condition in value)

    def check(self, value: tuple[Condition, ...], options: Any, data: Dataset) -> None:
        if len(value) < self.fewest:
            raise Incomplete("Add a condition that rows must meet.")
        for condition in value:
            condition.check(data[condition.column])


def match_field(conditions: str, section: str = "") -> ChoiceField:
    """For options whose conditions are in the attribute of that name."""
    return ChoiceField(
        "Keep a row if it meets",
        "Whether a row must meet every condition, or only one of them.",
        {"all": "All the conditions", "any": "Any of the conditions"},
        section=section,
        applies=lambda options: len(getattr(options, conditions)) > 1,
    )
