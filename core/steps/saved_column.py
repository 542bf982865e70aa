"""A column saved from a result or a selection. It is a snapshot, so an analysis can use it without making a cycle."""

from typing import ClassVar

import numpy as np

from core import words
from core.arrays import Bools, Ints
from core.data.column import Column, Kind
from core.data.dataset import Dataset
from core.data.stacking import picked
from core.errors import UserError
from core.steps.base import Step, StepContext
from core.steps.live import left_blank


class _Snapshot(Step, frozen=True, kw_only=True):
    name: str
    # The project's table that holds the values by row id.
    table: str

    def tables_used(self) -> tuple[str, ...]:
        return (self.table,)

    def apply(self, data: Dataset, context: StepContext) -> Dataset:
        data.check_unused(self.name)
        if self.table not in context.tables:
            raise UserError("Its values are kept in a project file, not in a recipe. Run the project instead.")
        rows = context.tables[self.table].rows_of(data.row_ids)
        column = picked(context.tables[self.table].columns[0], rows).changed(name=self.name, origin=self.id)
        return data.with_column(column).noting(self.id, left_blank(data, rows < 0, "no value was saved for that row"))


class SavedColumn(_Snapshot, frozen=True, kw_only=True):
    key: ClassVar[str] = "saved_column"

    # Which analysis made it, which of its columns it is, and the analysis's inputs at the time.
    analysis: str
    output: str
    inputs: str

    def describe(self) -> str:
        return f"Add {words.quoted(self.name)} from a result"


class SelectionColumn(_Snapshot, frozen=True, kw_only=True):
    key: ClassVar[str] = "selection_column"

    def describe(self) -> str:
        return f"Save the selection as {words.quoted(self.name)}"


def selection_step(name: str, row_ids: Ints, selected: Bools) -> tuple[SelectionColumn, Dataset]:
    snapshot = Dataset.of([Column(name, Kind.CATEGORY, selected.astype(np.int32), ("no", "yes"))], row_ids)
    return SelectionColumn(name=name, table=snapshot.version), snapshot
