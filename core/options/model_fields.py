"""Fields that describe a regression model. Those that refer to its terms read the option called `terms`."""

from collections.abc import Mapping
from typing import Any

from core import words
from core.data.column import Kind
from core.data.dataset import Dataset
from core.errors import UserError
from core.options.fields import Field, Renaming, Slot
from core.options.terms import Terms, columns_in, same_term, term_label, with_columns

Case = dict[str, float | str]


def _spelt_out(raw: Any) -> Any:
    return [[term] if isinstance(term, str) else term for term in raw] if isinstance(raw, list) else raw


def _renamed_terms(terms: Terms, renaming: Renaming) -> Terms:
    return tuple(tuple(map(renaming.column, term)) for term in terms)


def _in_model(values: Mapping[str, Any], options: Any) -> dict[str, Any]:
    return {name: value for name, value in values.items() if name in columns_in(options.terms)}


class TermsField(Slot):
    """`Terms`: columns, their interactions and their powers."""

    def normalised(self, raw: Any) -> Any:
        return _spelt_out(raw)

    def columns(self, value: Terms) -> tuple[str, ...]:
        return columns_in(value)

    def adding(self, value: Terms, names: list[str]) -> Terms:
        return with_columns(value, names)

    def renamed(self, value: Terms, options: Any, renaming: Renaming) -> Terms:
        return _renamed_terms(value, renaming)

    def in_words(self, value: Terms) -> str:
        return words.long_listing(map(term_label, value))

    def check(self, value: Terms, options: Any, data: Dataset) -> None:
        super().check(value, options, data)
        for term in value:
            if not term:
                raise UserError(f"A term in {self.label} names no column. Remove it.")
            for name in term:
                if term.count(name) > 1 and data[name].kind is Kind.CATEGORY:
                    raise UserError(
                        f"{words.quoted(name)} holds categories, which have no powers. "
                        f"Remove the term {words.quoted(term_label(term))}."
                    )


class SmallerModelField(Field):
    """`Terms | None`: some of the model's terms."""

    def normalised(self, raw: Any) -> Any:
        return _spelt_out(raw)

    def renamed(self, value: Terms | None, options: Any, renaming: Renaming) -> Terms | None:
        return None if value is None else _renamed_terms(value, renaming)

    def tidied(self, value: Terms | None, options: Any) -> Terms | None:
        return None if value is None else tuple(term for term in value if self._has(options, term))

    def in_words(self, value: Terms | None) -> str:
        return words.long_listing(map(term_label, value or ()))

    def check(self, value: Terms | None, options: Any, data: Dataset) -> None:
        for term in value or ():
            if not self._has(options, term):
                raise UserError(
                    f"The smaller model has {words.quoted(term_label(term))}, which this model lacks. "
                    "Add it to this model or take it out of the smaller one."
                )

    @staticmethod
    def _has(options: Any, term: tuple[str, ...]) -> bool:
        return any(same_term(term, own) for own in options.terms)


class ReferencesField(Field):
    """`dict[str, str]`: for a category among the terms, the level that the others are compared with."""

    def renamed(self, value: dict[str, str], options: Any, renaming: Renaming) -> dict[str, str]:
        return renaming.values(value)

    def tidied(self, value: dict[str, str], options: Any) -> dict[str, str]:
        return _in_model(value, options)

    def check(self, value: dict[str, str], options: Any, data: Dataset) -> None:
        for name, level in value.items():
            if data[name].kind is Kind.CATEGORY and level not in data[name].levels:
                raise UserError(
                    f"{words.quoted(name)} has no level {words.quoted(level)} to compare the others with. "
                    f"Choose {words.quoted_listing(data[name].levels, 'or')}."
                )


class CasesField(Field):
    """`tuple[Case, ...]`: typed-in values of the model's columns."""

    def renamed(self, value: tuple[Case, ...], options: Any, renaming: Renaming) -> tuple[Case, ...]:
        return tuple(renaming.values(case) for case in value)

    def tidied(self, value: tuple[Case, ...], options: Any) -> tuple[Case, ...]:
        wanted = {*columns_in(options.terms), getattr(options, "exposure", None)}
        return tuple({name: given for name, given in case.items() if name in wanted} for case in value)

    def check(self, value: tuple[Case, ...], options: Any, data: Dataset) -> None:
        for name in (name for case in value for name in case):
            data[name]
