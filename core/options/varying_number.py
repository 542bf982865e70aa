"""A number whose meaning depends on the other options."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from typing import Any

from core.options.fields import NumberField


@dataclass(frozen=True, eq=False)
class VaryingNumberField(NumberField):
    _: KW_ONLY
    # Given the options, what the form calls it.
    caption: Callable[[Any], str]

    def label_in(self, options: Any) -> str:
        return self.caption(options)
