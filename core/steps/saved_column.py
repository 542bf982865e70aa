"""A column saved from a result. It is a snapshot, so an analysis can use it without making a cycle."""

from typing import ClassVar

from core import words
from core.data.dataset import Dataset
from core.data.stacking import picked
from core.errors import UserError
from core.steps.base import Step, StepContext
from core.steps.live import left_blank


class SavedColumn(Step, frozen=True, kw_only=True):
    key: ClassVar[str] = "saved_column"

    name: str
    # The project's table that holds the values by row id.
    table: str
    # Which analysis made it, which of its columns it is, and the analysis's inputs at the time.
    analysis: str
    output: str
    inputs: str

    def describe(self) -> str:
        return f"Add {words.quoted(self.name)} from a result"

    def tables_used(self) -> tuple[str, ...]:
        return (self.table,)

    def apply(self, data: Dataset, context: StepContext) -> Dataset:
        return with_snapshot(data, context, self.table, self.name, self.id)


def with_snapshot(data: Dataset, context: StepContext, table: str, name: str, step_id: str) -> Dataset:
    data.check_unused(name)
    if table not in context.tables:
        raise UserError("Its values are kept in a project file, not in a recipe. Run the project instead.")
    rows = context.tables[table].rows_of(data.row_ids)
    column = picked(context.tables[table].columns[0], rows).changed(name=name, origin=step_id)
    return data.with_column(column).noting(step_id, left_blank(data, rows < 0, "no value was saved for that row"))
