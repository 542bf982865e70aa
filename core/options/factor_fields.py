"""Fields that say which items measure which factors."""

from typing import Any

from core import words
from core.data.dataset import Dataset
from core.errors import Incomplete, UserError
from core.options.fields import Field, Renaming, Slot

Factors = dict[str, tuple[str, ...]]
Pairs = tuple[tuple[str, str], ...]


def items_of(factors: Factors) -> tuple[str, ...]:
    return tuple(dict.fromkeys(name for items in factors.values() for name in items))


def with_factor(factors: Factors, items: list[str]) -> Factors:
    return {**factors, words.unused_name(f"Factor {len(factors) + 1}", factors): tuple(items)}


class FactorsField(Slot):
    """`Factors`: each factor's items, by its name."""

    def columns(self, value: Factors) -> tuple[str, ...]:
        return items_of(value)

    def adding(self, value: Factors, names: list[str]) -> Factors:
        """Several columns make a new factor, and one joins the last."""
        if len(names) > 1 or not value:
            return with_factor(value, names)
        last = list(value)[-1]
        return {**value, last: tuple(dict.fromkeys([*value[last], *names]))}

    def renamed(self, value: Factors, options: Any, renaming: Renaming) -> Factors:
        return {factor: tuple(map(renaming.column, items)) for factor, items in value.items()}

    def in_words(self, value: Factors) -> str:
        return words.long_listing(f"{factor} ({words.long_listing(items)})" for factor, items in value.items())

    def check(self, value: Factors, options: Any, data: Dataset) -> None:
        super().check(value, options, data)
        for factor, items in value.items():
            if len(set(items)) < (fewest := 2 if len(value) > 1 else 3):
                raise Incomplete(f"Put at least {fewest} items in {words.quoted(factor)}, or remove it.")


class ItemPairsField(Field):
    """`Pairs` of the items in the option called `factors`."""

    def renamed(self, value: Pairs, options: Any, renaming: Renaming) -> Pairs:
        return tuple((renaming.column(one), renaming.column(other)) for one, other in value)

    def tidied(self, value: Pairs, options: Any) -> Pairs:
        return tuple(pair for pair in value if set(pair) <= set(items_of(options.factors)))

    def in_words(self, value: Pairs) -> str:
        return words.long_listing(f"{one} with {other}" for one, other in value)

    def check(self, value: Pairs, options: Any, data: Dataset) -> None:
        for pair in value:
            if len(set(pair) & set(items_of(options.factors))) < 2:
                raise UserError(f"{words.quoted_listing(pair)} in {self.label} are not two of the items. Remove them.")
