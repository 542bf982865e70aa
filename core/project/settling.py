"""A result is worked out once, with its numbers' punctuation left open, and then read in any notation."""

from collections.abc import Callable
from dataclasses import fields, is_dataclass, replace
from functools import partial
from typing import Any, TypeVar

import msgspec

from core import words
from core.analysis.result import Result
from core.project.for_each import GroupedResult

T = TypeVar("T")
_NO_TEXT = {float, int, type(None)}


def settled_result(result: Result) -> Result:
    """In the notation now in force. Its plots and columns come in the one in force when they are built."""
    if words.notation() == words.UNSETTLED:
        return result

    def offers(old: tuple[Any, ...]) -> tuple[Any, ...]:
        return tuple(replace(settled(offer), build=partial(built_then_settled, offer.build)) for offer in old)

    if isinstance(result, GroupedResult):
        result = replace(result, groups=settled(result.groups))
    return replace(
        result, findings=settled(result.findings), plots=offers(result.plots), columns=offers(result.columns)
    )


def built_then_settled(build: Callable[..., T], *arguments: Any) -> T:
    """For work on a fitted model, which may hold text from when it was fitted."""
    with words.writing(words.UNSETTLED):
        built = build(*arguments)
    return settled(built)


def settled(value: Any) -> Any:
    """Plain values with every text in them settled. Whatever has none is returned itself."""
    if isinstance(value, str):
        return value if value.isascii() else words.settled(value)
    if type(value) is tuple and not (kinds := set(map(type, value))) <= _NO_TEXT:
        if kinds == {str} and "".join(value).isascii():
            return value
        changed = _changed(dict(enumerate(value)))
        return tuple(changed.get(place, each) for place, each in enumerate(value)) if changed else value
    if isinstance(value, dict):
        return value | changed if (changed := _changed(value)) else value
    if isinstance(value, msgspec.Struct):
        changed = _changed(msgspec.structs.asdict(value))
        return msgspec.structs.replace(value, **changed) if changed else value
    if is_dataclass(value) and not isinstance(value, type):
        changed = _changed({field.name: getattr(value, field.name) for field in fields(value) if field.init})
        return replace(value, **changed) if changed else value
    return value


def _changed(parts: dict[Any, Any]) -> dict[Any, Any]:
    return {key: new for key, old in parts.items() if (new := settled(old)) is not old}
