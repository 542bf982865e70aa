"""Modelling the logarithm of the outcome."""

import math
from typing import Any

import numpy as np

from core import words
from core.analyses.linear.fit import LinearFit
from core.arrays import Ints
from core.data.dataset import Dataset
from core.errors import UserError
from core.means.scale import Scale
from core.results.notice import ChangeOptions

_BASES = {"no": 0, "take": 1, "is_ln": 1, "is_log10": math.log(10), "is_log2": math.log(2)}


def on_scale(data: Dataset, outcome: str, log: str, rows: Ints) -> tuple[Dataset, Scale]:
    """The data with the column to model, and how to speak of that."""
    column = data[outcome]
    if log == "take":
        if len(unfit := rows[column.values[rows] <= 0]):
            raise UserError(
                f"{words.quoted(outcome)} is zero or negative in {data.name_rows(unfit)}, so it has no logarithm. "
                "Model it as it is, or exclude those rows."
            )
        name = f"log {outcome}" if f"log {outcome}" not in data else words.unused_name(f"log({outcome})", data.names)
        column = column.changed(name=name, values=np.log(np.where(column.values > 0, column.values, np.nan)))
        data = data.with_column(column)
    return data, Scale(column, _BASES[log])


def log_remedies(fit: LinearFit, scale: Scale) -> tuple[ChangeOptions, ...]:
    """For faults that a logarithm often mends, where it can be taken and would change the outcome's shape."""
    low, high = fit.outcome.extent
    return (ChangeOptions("Use the log", {"log": "take"}),) if not scale.log_base and 0 < 3 * low < high else ()


def log_step(data: Dataset, outcome: str) -> tuple[str, tuple[dict[str, Any], ...]]:
    """For an analysis that cannot take the log itself: the name of a new column, and the step that makes it."""
    name = words.unused_name(f"log {outcome}", data.names)
    return name, ({"step": "transform", "column": outcome, "function": "log", "name": name},)
