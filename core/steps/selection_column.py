"""A column that says which rows were selected."""

from typing import ClassVar

import numpy as np

from core import words
from core.arrays import Bools, Ints
from core.data.column import Column, Kind
from core.data.dataset import Dataset
from core.steps.base import Step, StepContext
from core.steps.saved_column import with_snapshot


class SelectionColumn(Step, frozen=True, kw_only=True):
    key: ClassVar[str] = "selection_column"

    name: str
    # The project's table that holds the values by row id.
    table: str

    def describe(self) -> str:
        return f"Save the selection as {words.quoted(self.name)}"

    def tables_used(self) -> tuple[str, ...]:
        return (self.table,)

    def apply(self, data: Dataset, context: StepContext) -> Dataset:
        return with_snapshot(data, context, self.table, self.name, self.id)


def selection_step(name: str, row_ids: Ints, selected: Bools) -> tuple[SelectionColumn, Dataset]:
    snapshot = Dataset.of([Column(name, Kind.CATEGORY, selected.astype(np.int32), ("no", "yes"))], row_ids)
    return SelectionColumn(name=name, table=snapshot.version), snapshot
