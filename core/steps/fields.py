"""Kinds of field that only preparation steps have."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from core import words
from core.data.dataset import Dataset
from core.errors import Incomplete, UserError
from core.options.fields import Field, NamesField, Renaming
from core.steps.formula.syntax import columns_in, parse, renamed_formula


@dataclass(frozen=True, eq=False)
class TicksField(Field):
    """`tuple[str, ...]`: one or more of the keys of `choices`."""

    choices: Mapping[str, str]

    def check(self, value: tuple[str, ...], options: Any, data: Dataset) -> None:
        if unknown := [key for key in value if key not in self.choices]:
            known = words.listing(list(self.choices), "or", most=20)
            raise UserError(f"{self.label} cannot include {words.quoted(unknown[0])}. Choose {known}.")
        if not value:
            raise Incomplete(f"Tick something under {words.quoted(self.label)}.")


class RecodingField(Field):
    """`dict[str, str]`: new values for some of those in the step's columns."""

    def renamed(self, value: dict[str, str], options: Any, renaming: Renaming) -> dict[str, str]:
        return {
            renaming.level(name, old): new for name in options.columns_used() for old, new in value.items()
        } or value


class SubsetField(NamesField):
    """`tuple[str, ...]`: some of the columns in the option called `columns`."""

    def tidied(self, value: tuple[str, ...], options: Any) -> tuple[str, ...]:
        return tuple(name for name in options.columns if name in value)

    def check(self, value: tuple[str, ...], options: Any, data: Dataset) -> None:
        if strays := [name for name in value if name not in options.columns]:
            raise UserError(
                f"{self.label} has {words.quoted(strays[0])}, which is not among the columns. Add it there."
            )


class KeysField(Field):
    """`tuple[tuple[str, str], ...]`: each a column of the table, and the column of the file that it must match."""

    def normalised(self, raw: Any) -> Any:
        keys = [raw] if isinstance(raw, str) else raw
        return [[key, key] if isinstance(key, str) else key for key in keys] if isinstance(keys, list) else keys

    def columns(self, value: tuple[tuple[str, str], ...]) -> tuple[str, ...]:
        return tuple(own for own, _ in value)

    def renamed(self, value: tuple[tuple[str, str], ...], options: Any, renaming: Renaming) -> Any:
        return tuple((renaming.column(own), theirs) for own, theirs in value)


class FormulaField(Field):
    """`str`."""

    def columns(self, value: str) -> tuple[str, ...]:
        return columns_in(value)

    def renamed(self, value: str, options: Any, renaming: Renaming) -> str:
        return renamed_formula(value, renaming)

    def check(self, value: str, options: Any, data: Dataset) -> None:
        parse(value)
        for name in columns_in(value):
            try:
                data[name]
            except UserError as error:
                hint = 'Put text in "quotes", and a name with spaces in [brackets].'
                raise UserError(f"{error} {hint}") from None
