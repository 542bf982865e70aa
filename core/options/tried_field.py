"""A field that picks among the models tried for an outcome."""

from typing import Any

from core.options.fields import Field

MOST_COMPARED = 8


class TriedField(Field):
    """`tuple[int, ...]`: models of the options' `outcome`, counted from 1. The engine hands over all of them."""


def outcome_compared(options: Any) -> str | None:
    """None unless they are the options of such a comparison."""
    return options.outcome if any(isinstance(option.field, TriedField) for option in options.form()) else None


def numbers_compared(ticked: tuple[int, ...], count: int) -> list[int]:
    """Those ticked, or else the latest."""
    return sorted({number for number in ticked if 1 <= number <= count}) or [*range(1, count + 1)][-MOST_COMPARED:]
