"""Fields that describe a regression model. Those that refer to its terms read the option called `terms`."""

from collections.abc import Mapping
from typing import Any

from core import words
from core.data.column import Kind
from core.data.dataset import Dataset
from core.errors import UserError
from core.options.fields import Field, Renaming, Slot
from core.options.terms import (
    MOST_SPLINE_DF,
    USUAL_SPLINE_DF,
    Bases,
    Terms,
    basis_label,
    columns_in,
    has_term,
    term_label,
    with_columns,
)

Case = dict[str, float | str]


class ByColumnField(Field):
    """A dict that says something of some of the columns among the terms."""

    def renamed(self, value: dict[str, Any], options: Any, renaming: Renaming) -> dict[str, Any]:
        return renaming.values(value)

    def tidied(self, value: dict[str, Any], options: Any) -> dict[str, Any]:
        return {name: each for name, each in value.items() if name in columns_in(options.terms)}


class _OfTerms(Field):
    def normalised(self, raw: Any) -> Any:
        if not isinstance(raw, list):
            return raw
        terms = [[term] if isinstance(term, str | dict) else term for term in raw]
        if any(isinstance(part, dict) for term in terms if isinstance(term, list) for part in term):
            raise UserError(
                "This analysis takes no spline or log among its terms. Give it a computed column, or a power."
            )
        return terms

    def renamed(self, value: Terms | None, options: Any, renaming: Renaming) -> Terms | None:
        return value and tuple(tuple(map(renaming.column, term)) for term in value)

    def in_words(self, value: Terms | None) -> str:
        return words.long_listing(map(term_label, value or ()))


class TermsField(Slot, _OfTerms):
    """`Terms`: columns, their interactions and their powers."""

    def columns(self, value: Terms) -> tuple[str, ...]:
        return columns_in(value)

    def adding(self, value: Terms, names: list[str]) -> Terms:
        return with_columns(value, names)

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


class BasesField(ByColumnField):
    """`Bases`. A recipe may write them in its terms: `{"log": "dose"}`, `{"spline": "age", "df": 4}`."""

    def gathered(self, recipe: Mapping[str, Any]) -> Mapping[str, Any]:
        found: dict[str, Any] = {}

        def plain(part: Any) -> Any:
            match part:
                case list():
                    return [plain(each) for each in part]
                case {"log": str(name)} if len(part) == 1:
                    basis: Any = "log"
                case {"spline": str(name)} if part.keys() <= {"spline", "df"}:
                    basis = part.get("df", USUAL_SPLINE_DF)
                case dict():
                    raise UserError('Write a curved term as {"log": "dose"} or {"spline": "age", "df": 4}.')
                case str(name):
                    basis = None
                case _:
                    return part
            if found.setdefault(name, basis) != basis:
                raise UserError(
                    f"{words.quoted(name)} is written in two ways among the terms. Give it the same log or spline in "
                    "all of them, or use a computed column for one."
                )
            return name

        terms = {key: plain(recipe[key]) for key in ("terms", "compare_with") if isinstance(recipe.get(key), list)}
        bases, own = {name: basis for name, basis in found.items() if basis is not None}, recipe.get("bases", {})
        return {**recipe, **terms, "bases": own | bases} if bases and isinstance(own, dict) else recipe

    def in_words(self, value: Bases) -> str:
        return words.long_listing(basis_label(name, b) + f" with {b} df" * (b != "log") for name, b in value.items())

    def check(self, value: Bases, options: Any, data: Dataset) -> None:
        for name, basis in self.tidied(value, options).items():
            if data[name].kind is Kind.CATEGORY or (basis == "log" and data[name].kind is Kind.DATE):
                raise UserError(
                    f"{words.quoted(name)} does not hold plain numbers, so it has no "
                    f"{'log' if basis == 'log' else 'spline'}. Turn that off under “Curve”."
                )
            if basis != "log" and not 2 <= basis <= MOST_SPLINE_DF:
                raise UserError(f"A spline has from 2 to {MOST_SPLINE_DF} degrees of freedom, not {basis}.")


class PlainTermsField(TermsField):
    """For a method that finds interactions and curves for itself."""


class SmallerModelField(_OfTerms):
    """`Terms | None`: some of the model's terms."""

    def tidied(self, value: Terms | None, options: Any) -> Terms | None:
        return None if value is None else tuple(term for term in value if has_term(options.terms, term))

    def check(self, value: Terms | None, options: Any, data: Dataset) -> None:
        for term in value or ():
            if not has_term(options.terms, term):
                raise UserError(
                    f"The smaller model has {words.quoted(term_label(term))}, which this model lacks. "
                    "Add it to this model or take it out of the smaller one."
                )


class ReferencesField(ByColumnField):
    """`dict[str, str]`: for a category among the terms, the level that the others are compared with."""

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
