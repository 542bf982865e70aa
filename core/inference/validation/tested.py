"""A model of any of the project's tables, as the engine hands it to an analysis that tests it on another."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from core.analysis import ModelSource
from core.data.column import Column
from core.data.dataset import Dataset
from core.task import Task


@dataclass(frozen=True)
class TestedModel(ModelSource):
    # The title of the table that it was fitted to, or nothing if that is the analysis's own.
    table: str
    # Those of the named columns that its steps make or change, worked out for other rows.
    prepared: Callable[[Sequence[str], Dataset, Task], dict[str, Column]]
