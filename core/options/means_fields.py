"""Fields that say which of a model's groups to compare. They read the options called `terms` and `means`."""

from typing import Any

import msgspec

from core import words
from core.data.column import Kind
from core.data.dataset import Dataset
from core.errors import UserError
from core.options.fields import Field, NameField, NamesField, Renaming
from core.options.model_fields import ByColumnField
from core.options.terms import columns_in


class Contrast(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    # By a group's level, or its levels joined by "|". A group left out has no weight.
    weights: dict[str, float] = {}
    name: str = ""


def _refuse_outsider(field: Field, name: str, options: Any) -> None:
    if name not in columns_in(options.terms):
        raise UserError(
            f"{field.label} names {words.quoted(name)}, which is not in the model. Add it to the terms first."
        )


class ModelColumnsField(NamesField):
    """`tuple[str, ...]`: some of the columns among the terms."""

    def normalised(self, raw: Any) -> Any:
        return [raw] if isinstance(raw, str) else raw

    def tidied(self, value: tuple[str, ...], options: Any) -> tuple[str, ...]:
        return tuple(name for name in value if name in columns_in(options.terms))

    def check(self, value: tuple[str, ...], options: Any, data: Dataset) -> None:
        for name in value:
            _refuse_outsider(self, name, options)


class GroupsField(ModelColumnsField):
    """Only categories."""

    def check(self, value: tuple[str, ...], options: Any, data: Dataset) -> None:
        super().check(value, options, data)
        for name in value:
            if data[name].kind is not Kind.CATEGORY:
                raise UserError(
                    f"{words.quoted(name)} holds {data[name].kind.noun}, so it has no groups to give means for. "
                    f"Treat it as categories, or take it out of {self.label}."
                )


class InterestField(NameField):
    """`str | None`: a column among the terms."""

    def tidied(self, value: str | None, options: Any) -> str | None:
        return value if value in columns_in(options.terms) else None

    def check(self, value: str | None, options: Any, data: Dataset) -> None:
        if value is not None:
            _refuse_outsider(self, value, options)


class WithinField(InterestField):
    """One that the means are not by."""

    def tidied(self, value: str | None, options: Any) -> str | None:
        return None if value in options.means else super().tidied(value, options)

    def check(self, value: str | None, options: Any, data: Dataset) -> None:
        super().check(value, options, data)
        if value is not None and value in options.means:
            raise UserError(f"Groups of {words.quoted(value)} cannot be compared within itself. Choose another column.")


class ValuesField(ByColumnField):
    """`dict[str, tuple[float, ...]]`: values of numbers among the terms."""

    def tidied(self, value: dict[str, Any], options: Any) -> dict[str, Any]:
        return {name: values for name, values in super().tidied(value, options).items() if values}

    def check(self, value: dict[str, tuple[float, ...]], options: Any, data: Dataset) -> None:
        for name, values in value.items():
            _refuse_outsider(self, name, options)
            if not all(abs(each) < 1e100 for each in values):
                raise UserError(f"A value of {words.quoted(name)} in {self.label} is too large. Change it.")


class ContrastsField(Field):
    """`tuple[Contrast, ...]`."""

    def renamed(self, value: tuple[Contrast, ...], options: Any, renaming: Renaming) -> tuple[Contrast, ...]:
        names = options.means or columns_in(options.terms)

        def key(old: str) -> str:
            if len(options.means) > 1:
                return "|".join(map(renaming.level, names, old.split("|")))
            return next((new for name in names if (new := renaming.level(name, old)) != old), old)

        def weights(old: dict[str, float]) -> dict[str, float]:
            merged: dict[str, float] = {}
            for group, weight in old.items():
                merged[key(group)] = merged.get(key(group), 0) + weight
            return merged

        return tuple(Contrast(weights(contrast.weights), contrast.name) for contrast in value)
