"""Data read under the user's choices, with the doubts that they settled while looking at its first rows."""

from collections.abc import Sequence

from msgspec.structs import replace

from core.data.dataset import Dataset
from core.errors import UserError
from core.fingerprint import new_id
from core.steps.base import StepContext
from core.steps.set_column import SetColumn
from core.task import Task


def settled(data: Dataset, settlements: Sequence[SetColumn], task: Task) -> tuple[Dataset, tuple[SetColumn, ...]]:
    """With the settlements that hold. Where the later rows defeat one, the column simply keeps its doubt."""
    held = []
    for step in settlements:
        try:
            data = step.apply(data, StepContext({}, task))
        except UserError:
            continue
        held.append(replace(step, id=new_id()))
    return data, tuple(held)
