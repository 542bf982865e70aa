"""Fields for a choice among pictures, and for settings of a curve's parameters."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from core import words
from core.arrays import Floats
from core.data.dataset import Dataset
from core.errors import UserError
from core.options.fields import ChoiceField, Field
from core.task import Task


@dataclass(frozen=True, eq=False)
class Picture:
    """Its line and points are x and y, on any scale."""

    choice: str
    note: str
    line: tuple[Floats, Floats]
    points: tuple[Floats, Floats] | None = None


@dataclass(frozen=True, eq=False)
class GalleryField(ChoiceField):
    # Given the options and the table, the best first. It may take a second.
    pictures: Callable[[Any, Dataset, Task], Sequence[Picture]]


@dataclass(frozen=True, eq=False)
class OfParameters(Field):
    # Given the options, each parameter's label by its key.
    parameters: Callable[[Any], Mapping[str, str]]

    def check(self, value: Any, options: Any, data: Dataset) -> None:
        known = self.parameters(options)
        if known and (unknown := [name for name in value if name not in known]):
            raise UserError(
                f"This curve has no parameter called {words.quoted(unknown[0])}. Under {words.quoted(self.label)}, "
                f"use {words.quoted_listing(known, 'or')}."
            )


class ParameterValuesField(OfParameters):
    """`dict[str, float]`."""

    def tidied(self, value: dict[str, float], options: Any) -> dict[str, float]:
        return {name: at for name, at in value.items() if name in self.parameters(options)}

    def check(self, value: dict[str, float], options: Any, data: Dataset) -> None:
        super().check(value, options, data)
        if not all(map(math.isfinite, value.values())):
            raise UserError(f"{words.quoted(self.label)} takes only finite numbers.")


class ParameterTicksField(OfParameters):
    """`tuple[str, ...]`."""

    def tidied(self, value: tuple[str, ...], options: Any) -> tuple[str, ...]:
        return tuple(name for name in value if name in self.parameters(options))
