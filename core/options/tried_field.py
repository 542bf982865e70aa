"""A field that picks among the models tried for an outcome."""

from core.options.base import Options
from core.options.fields import Field

MOST_COMPARED = 8


class TriedField(Field):
    """`tuple[int, ...]`: models of the options' `outcome`, counted from 1. The engine hands over all of them."""


def asks_for_tried(options: Options) -> bool:
    return any(isinstance(option.field, TriedField) for option in options.form())


def numbers_compared(ticked: tuple[int, ...], count: int) -> list[int]:
    """Those ticked, or else the latest."""
    return sorted({number for number in ticked if 1 <= number <= count}) or [*range(1, count + 1)][-MOST_COMPARED:]
