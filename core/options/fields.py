"""
The kinds of field that an options class is annotated with.

A field says how its value is labelled, checked and renamed. The window has one editor for each kind.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any

import msgspec

from core import words
from core.data.column import Column, Kind
from core.data.dataset import Dataset
from core.errors import Incomplete, UserError

NUMBERS = (Kind.NUMBER,)
CATEGORIES = (Kind.CATEGORY,)
PREDICTORS = (Kind.NUMBER, Kind.CATEGORY, Kind.DATE)
ANY_KIND = tuple(Kind)
# Other choices may start with someone's name.
_COMMON_WORD = re.compile(r"^(After|Against|All|An?|As|By|Each|Either|Every|In|No|None|One|Rows|The|Two|With)\b")


def is_scale(column: Column) -> bool:
    return column.ordered and column.kind is Kind.CATEGORY


def scoring(scale: Column) -> tuple[tuple[str, float], ...]:
    return tuple(zip(scale.levels, scale.scores.tolist(), strict=True))


@dataclass(frozen=True)
class Renaming:
    """Old to new names of columns, and of the levels of columns (keyed by the column's old name)."""

    columns: Mapping[str, str]
    levels: Mapping[str, Mapping[str, str]]

    def column(self, name: str) -> str:
        return self.columns.get(name, name)

    def level(self, column: str, level: Any) -> Any:
        return self.levels.get(column, {}).get(level, level)

    def values(self, by_column: Mapping[str, Any]) -> dict[str, Any]:
        return {self.column(name): self.level(name, value) for name, value in by_column.items()}


@dataclass(frozen=True, eq=False)
class Field:
    label: str
    help: str
    _: KW_ONLY
    # The folded part of the form that holds it; empty for the part always shown.
    section: str = ""
    # It changes what is drawn or listed and no number, so the methods of a report do not mention it.
    only_shown: bool = False
    # Given the options. A field that does not apply is hidden and not checked.
    applies: Callable[[Any], bool] = lambda options: True
    # Given the options and the data. One that does not matter for these kinds of column is only hidden.
    matters: Callable[[Any, Dataset], bool] = lambda options, data: True

    def label_in(self, options: Any) -> str:
        return self.label

    def normalised(self, raw: Any) -> Any:
        """Spells out any shorthand that a recipe may use."""
        return raw

    def gathered(self, recipe: Mapping[str, Any]) -> Mapping[str, Any]:
        """The whole recipe, with what other options' shorthand says of this one moved to it."""
        return recipe

    def columns(self, value: Any) -> tuple[str, ...]:
        """The columns whose cells the value asks for."""
        return ()

    def renamed(self, value: Any, options: Any, renaming: Renaming) -> Any:
        return value

    def tidied(self, value: Any, options: Any) -> Any:
        """The value without what an edit to another field has left meaningless."""
        return value

    def check(self, value: Any, options: Any, data: Dataset) -> None:
        """Raises UserError if the value cannot be used."""

    def in_words(self, value: Any) -> str:
        """The value as the middle of a sentence has it."""
        if isinstance(value, msgspec.Struct):
            value = msgspec.structs.asdict(value)
        if isinstance(value, Mapping):
            return ", ".join(f"{key} = {text}" for key, each in value.items() if (text := self.in_words(each)))
        if isinstance(value, tuple):
            return words.long_listing(map(self.in_words, value))
        return "" if value is None else words.number(value, 6) if isinstance(value, float) else str(value)


@dataclass(frozen=True, eq=False)
class Slot(Field):
    """A field that columns are dropped on."""

    kinds: tuple[Kind, ...] = ANY_KIND
    _: KW_ONLY
    fewest: int = 1

    @property
    def takes_scores(self) -> bool:
        return Kind.NUMBER in self.kinds and Kind.CATEGORY not in self.kinds

    def takes(self, column: Column) -> bool:
        return (column.scored if self.takes_scores else column).kind in self.kinds

    def adding(self, value: Any, names: list[str]) -> Any:
        raise NotImplementedError

    def check(self, value: Any, options: Any, data: Dataset) -> None:
        names = self.columns(value)
        wanted = words.listing([kind.noun for kind in self.kinds], "or")
        for column in (data[name] for name in names):
            if not self.takes(column) and column.doubt:
                raise UserError(column.doubt.text)
            if not self.takes(column):
                raise UserError(
                    f"{words.quoted(column.name)} holds {column.kind.noun}, but {self.label} takes {wanted}. "
                    "Choose another column, or change this one's kind from its heading in the table."
                )
        if len(names) < self.fewest:
            what = "a column" if self.fewest == 1 else f"at least {self.fewest} columns"
            what += f" of {wanted}" * (len(self.kinds) < len(Kind))
            raise Incomplete(f"Put {what} in {words.quoted(self.label)}: click that box, and choose.")


class NameField(Field):
    """`str | None`: the name of a column."""

    def renamed(self, value: str | None, options: Any, renaming: Renaming) -> str | None:
        return None if value is None else renaming.column(value)


class NamesField(Field):
    """`tuple[str, ...]`: the names of columns."""

    def renamed(self, value: tuple[str, ...], options: Any, renaming: Renaming) -> tuple[str, ...]:
        return tuple(map(renaming.column, value))


class ColumnField(Slot, NameField):
    """`str | None`. With `fewest=0` it may stay empty."""

    def columns(self, value: str | None) -> tuple[str, ...]:
        return () if value is None else (value,)

    def adding(self, value: str | None, names: list[str]) -> str:
        return names[0]


class ColumnsField(Slot, NamesField):
    """`tuple[str, ...]`."""

    def normalised(self, raw: Any) -> Any:
        return [raw] if isinstance(raw, str) else raw

    def columns(self, value: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(value))

    def adding(self, value: tuple[str, ...], names: list[str]) -> tuple[str, ...]:
        return tuple(dict.fromkeys([*value, *names]))


class FlagField(Field):
    """`bool`."""


class TextField(Field):
    """`str`."""


@dataclass(frozen=True, eq=False)
class ChoiceField(Field):
    """One of the keys of `choices`, whose values are what the form shows."""

    choices: Mapping[Any, str]

    def in_words(self, value: Any) -> str:
        return _COMMON_WORD.sub(lambda word: word[0].lower(), self.choices.get(value, ""))

    def check(self, value: Any, options: Any, data: Dataset) -> None:
        if value not in self.choices:
            known = words.listing([str(key) for key in self.choices if key is not None], "or", most=20)
            raise UserError(f"{self.label} cannot be {words.quoted(str(value))}. Choose {known}.")


@dataclass(frozen=True, eq=False)
class NumberField(Field):
    """`float` or `int` from `low` to `high`; `| None` if it has a `placeholder` saying what empty means."""

    low: float = -float("inf")
    high: float = float("inf")
    _: KW_ONLY
    whole: bool = False
    # Stored as a share, shown as a percentage.
    percentage: bool = False
    placeholder: str = ""

    def in_words(self, value: float | None) -> str:
        return words.percent(value, 6) if self.percentage and value is not None else super().in_words(value)

    def check(self, value: float | None, options: Any, data: Dataset) -> None:
        if value is not None and not self.low <= value <= self.high:
            limits = f"{words.number(self.low, 6)} and {words.number(self.high, 6)}"
            raise UserError(f"{self.label} is {words.number(value, 6)}, but must be between {limits}.")


@dataclass(frozen=True, eq=False)
class SuitedField(ChoiceField):
    """One of the choices that suit the options and the data, the best first. None, or an unsuited one, means that."""

    suited: Callable[[Any, Dataset], Sequence[str]]
