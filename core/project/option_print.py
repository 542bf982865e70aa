"""An analysis's options as a fingerprint takes them, so that a new option calls no saved column outdated."""

from functools import cache

import msgspec

import resources
from core.options.base import Options


@cache
def _always_counted() -> dict[str, str]:
    """By analysis or "scope", the options of formats 1 to 3, whose fingerprints count them even at their defaults."""
    return msgspec.json.decode((resources.FOLDER / "format-3-options.json").read_bytes())


def printed_options(options: Options, key: str) -> msgspec.Struct:
    counted = _always_counted().get(key, "").split()
    changed = [
        o.recipe_name
        for o in options.form()
        if o.recipe_name not in counted and getattr(options, o.attribute) != o.default
    ]
    values = options.to_recipe()
    return _in_order((*counted, *changed))(*map(values.get, (*counted, *changed)))


@cache
def _in_order(names: tuple[str, ...]) -> type[msgspec.Struct]:
    """A fingerprint sorts a dict's keys, and keeps a struct's as they are."""
    return msgspec.defstruct("Printed", names)
