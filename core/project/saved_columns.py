"""Adding a result's columns to the table, and telling when they are out of date."""

from core import words
from core.data.column import Column
from core.data.dataset import Dataset
from core.project import edits
from core.project.document import Edit
from core.project.engine import numbers_inputs
from core.project.project import Entry, Project
from core.project.table import Table
from core.results.findings import ColumnOffer
from core.steps.saved_column import SavedColumn


def save_column(project: Project, entry: Entry, data: Dataset, offer: ColumnOffer, over: SavedColumn | None) -> Edit:
    """Adds the offered column, or refreshes the one that `over` added."""
    column = offer.build()
    snapshot = Dataset.of([column], data.row_ids)
    step = SavedColumn(
        id=over.id if over else "",
        name=over.name if over else words.unused_name(column.name, data.names),
        table=snapshot.version,
        analysis=entry.id,
        output=offer.key,
        inputs=numbers_inputs(project, entry, data),
    )
    return edits.put_step(step, snapshot, table=entry.table)


def saving_step(table: Table, column: Column) -> SavedColumn | None:
    step = table.step(column.origin)
    return step if isinstance(step, SavedColumn) else None


def outdated_columns(project: Project, data: Dataset) -> set[str]:
    """The saved columns whose analysis would now give something else."""
    return {
        column.name
        for column in data.columns
        if column.origin
        and (step := saving_step(project.table(data.table), column))
        and (entry := project.entry(step.analysis))
        and entry.table == data.table
        and numbers_inputs(project, entry, data) != step.inputs
    }
