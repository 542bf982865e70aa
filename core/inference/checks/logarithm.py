"""The remedy of taking a logarithm."""

from typing import Any

import numpy as np

from core import words
from core.data.column import Kind
from core.data.dataset import Dataset
from core.design.variable import Variable
from core.models.equation import Equation
from core.results.notice import ChangeOptions


def log_remedies(fit: Equation) -> tuple[ChangeOptions, ...]:
    """For faults that a logarithm often mends, where it can be taken and would change the outcome's shape."""
    low, high = fit.outcome.extent
    return (ChangeOptions("Use the log", {"log": "take"}),) if not fit.scale.log_base and 0 < 3 * low < high else ()


def log_column_remedies(fit: Equation) -> tuple[ChangeOptions, ...]:
    """For an analysis that cannot take the log itself."""
    name, steps = log_step(fit.design.data, fit.outcome.name)
    return (ChangeOptions("Use the log", {"outcome": name}, steps),) * (fit.outcome.extent[0] > 0)


def log_step(data: Dataset, column: str, add: float = 0) -> tuple[str, tuple[dict[str, Any], ...]]:
    """The name of a new column, and the step that makes it."""
    name = words.unused_name(f"log({data[column].noun} + {add:g})" if add else f"log {column}", data.names)
    step = {"step": "transform", "column": column, "function": "log", "name": name}
    return name, (step | {"add": add} if add else step,)


def is_lopsided(number: Variable, extremely: bool = False) -> bool:
    """Whether it is an amount whose largest values lie many times as far above the middle as the rest lie below."""
    if number.column.kind is not Kind.NUMBER or number.extent[0] < 0:
        return False
    low, middle, high = np.quantile(number.values, [0.02, 0.5, 0.98])
    return bool(high > 10 * low and high - middle > (50 if extremely else 2.5) * (middle - low) > 0)
