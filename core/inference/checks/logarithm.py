"""The remedy of modelling a logarithm."""

from typing import Any

from core import words
from core.data.dataset import Dataset
from core.models.linear import LinearFit
from core.models.scale import Scale
from core.results.notice import ChangeOptions


def log_remedies(fit: LinearFit, scale: Scale) -> tuple[ChangeOptions, ...]:
    """For faults that a logarithm often mends, where it can be taken and would change the outcome's shape."""
    low, high = fit.outcome.extent
    return (ChangeOptions("Use the log", {"log": "take"}),) if not scale.log_base and 0 < 3 * low < high else ()


def log_step(data: Dataset, outcome: str) -> tuple[str, tuple[dict[str, Any], ...]]:
    """For an analysis that cannot take the log itself: the name of a new column, and the step that makes it."""
    name = words.unused_name(f"log {outcome}", data.names)
    return name, ({"step": "transform", "column": outcome, "function": "log", "name": name},)
