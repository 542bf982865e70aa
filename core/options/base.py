"""The base of every options class. Its annotations drive the form, the checks, the recipe and the help."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import chain
from typing import Any, Self, get_type_hints

import msgspec
import numpy as np

from core import words
from core.data.column import Column
from core.data.dataset import Dataset
from core.errors import Incomplete, UserError
from core.options.fields import Field, Renaming, Slot, is_scale, scoring


@dataclass(frozen=True)
class Option:
    attribute: str
    recipe_name: str
    field: Field
    default: Any


class Value(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """Something that a recipe holds, and that has no form of its own."""

    def changed(self, **changes: Any) -> Self:
        return msgspec.structs.replace(self, **changes)


class Options(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True, dict=True):
    """Subclasses declare `name: Annotated[type, SomeField(...)] = default`."""

    @classmethod
    def form(cls) -> tuple[Option, ...]:
        return _form(cls)

    @classmethod
    def from_recipe(cls, raw: Mapping[str, Any]) -> Self:
        fields = {option.recipe_name: option.field for option in cls.form()}
        for field in fields.values():
            raw = field.gathered(raw)
        spelt_out = {name: fields[name].normalised(value) if name in fields else value for name, value in raw.items()}
        return decoded(spelt_out, cls)

    def to_recipe(self) -> dict[str, Any]:
        """Defaults are written too, so that a saved project does not change when they do."""
        # A stray NumPy number must not keep a project from being saved.
        return msgspec.to_builtins(self, enc_hook=np.generic.item)

    def changed(self, **changes: Any) -> Self:
        changed = msgspec.structs.replace(self, **changes)
        tidy = {o.attribute: o.field.tidied(getattr(changed, o.attribute), changed) for o in self.form()}
        return msgspec.structs.replace(changed, **tidy)

    def renamed(self, renaming: Renaming) -> Self:
        values = {o.attribute: o.field.renamed(getattr(self, o.attribute), self, renaming) for o in self.form()}
        return msgspec.structs.replace(self, **values)

    def applicable(self) -> list[tuple[Field, Any]]:
        return [(o.field, getattr(self, o.attribute)) for o in self.form() if o.field.applies(self)]

    def customised(self) -> list[Field]:
        """The fields that apply and are not at their defaults."""
        return [o.field for o in self.form() if o.field.applies(self) and getattr(self, o.attribute) != o.default]

    def columns_used(self) -> tuple[str, ...]:
        return self._columns_used

    @cached_property
    def _columns_used(self) -> tuple[str, ...]:
        """Kept, since there may be thousands, and they are asked for after every edit."""
        return tuple(dict.fromkeys(chain.from_iterable(field.columns(value) for field, value in self.applicable())))

    def scales_scored(self, data: Dataset) -> list[Column]:
        """The ordered scales that are in slots for numbers alone."""
        slots = [(field, value) for field, value in self.applicable() if isinstance(field, Slot) and field.takes_scores]
        names = dict.fromkeys(name for field, value in slots for name in field.columns(value) if name in data)
        return [data[name] for name in names if is_scale(data[name])]

    def reading(self, data: Dataset) -> Dataset:
        """The table with scores in place of those. They keep their labels, which a filter may name."""
        scored = {each.name: replace(each.scored, level_codes=scoring(each)) for each in self.scales_scored(data)}
        return replace(data, columns=tuple(scored.get(each.name, each) for each in data.columns)) if scored else data

    def check(self, data: Dataset) -> None:
        """Raises for the first thing that is wrong, or else for the first that is still to be filled in."""
        unfinished = []
        for field, value in self.applicable():
            try:
                field.check(value, self, data)
            except Incomplete as prompt:
                unfinished.append(prompt)
        if unfinished:
            raise unfinished[0]


@cache
def _form(options: type[Options]) -> tuple[Option, ...]:
    hints = get_type_hints(options, include_extras=True)
    declared = []
    for info in msgspec.structs.fields(options):
        default = info.default_factory() if callable(info.default_factory) else info.default
        fields = (each for each in getattr(hints[info.name], "__metadata__", ()) if isinstance(each, Field))
        declared += [Option(info.name, info.encode_name, field, default) for field in fields]
    return tuple(sorted(declared, key=lambda option: bool(option.field.section)))


_TYPE_WORDS = {
    "str": "text",
    "int": "a whole number",
    "float": "a number",
    "bool": "true or false",
    "array": "a list",
    "object": "names with values",
    "null": "nothing",
}


def decoded(raw: Any, wanted: Any) -> Any:
    """Plain JSON values as the type `wanted`, or a UserError naming the entry that does not fit."""
    try:
        return msgspec.convert(raw, wanted)
    except msgspec.ValidationError as error:
        fault, _, place = str(error).partition(" - at `$")
        where = words.quoted(place.strip(".`")) if place else "The recipe"
        if unknown := re.fullmatch(r"Object contains unknown field `(.*)`", fault, re.DOTALL):
            message = f"There is no setting called {words.quoted(unknown[1])}. Check its spelling."
        elif mismatch := re.fullmatch(r"Expected `([a-z |]+)`, got `([a-z]+)`", fault):
            kinds = words.listing([_TYPE_WORDS.get(kind, kind) for kind in mismatch[1].split(" | ")], "or")
            message = f"{where} should be {kinds}, not {_TYPE_WORDS.get(mismatch[2], mismatch[2])}."
        else:
            message = f"{where} cannot be used: {words.uncapitalised(fault)}."
        raise UserError(message) from None


def as_saved(value: Any, kind: Any = Any) -> Any:
    """As a project file would give it back: with lists for tuples, except where `kind` asks for those."""
    return msgspec.json.decode(msgspec.json.encode(value, enc_hook=np.generic.item), type=kind)
