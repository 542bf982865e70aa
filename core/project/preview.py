"""What a step would do, as text that a dialog can show at once."""

from dataclasses import dataclass, replace

import numpy as np

from core import words
from core.data.column import Column, Kind
from core.data.dataset import Dataset
from core.design.weights import with_weights_checked
from core.errors import Incomplete, UserError
from core.project.engine import Engine
from core.project.project import Project
from core.steps.base import Step, StepContext
from core.steps.edit_columns import MoveColumns
from core.steps.live import Computed
from core.steps.several import Several
from core.steps.study import SetWeight
from core.task import Task

_FIRST_ROWS, _LAST_ROWS, _MOST_COLUMNS = 80, 20, 40


@dataclass(frozen=True)
class Sample:
    names: tuple[str, ...] = ()
    # The places of the columns that are new, and of those that hold numbers or dates.
    new: frozenset[int] = frozenset()
    measured: frozenset[int] = frozenset()
    row_numbers: tuple[int, ...] = ()
    columns: tuple[tuple[str, ...], ...] = ()


@dataclass(frozen=True, eq=False)
class Preview:
    # The data that the step starts from.
    before: Dataset
    sample: Sample
    message: str
    choices: tuple[str, ...]
    # The step as it should be put in the project, or None if it cannot be done.
    step: Step | None
    # True if it is wrong, and not just unfinished.
    failed: bool = False


def preview(
    engine: Engine, project: Project, table_id: str, step: Step, snapshots: tuple[Dataset, ...], task: Task
) -> Preview:
    """The step replaces the one with its id, or else goes last. Any later steps are not tried."""
    table = project.table(table_id)
    earlier = table.steps[: table.place_of(step.id)]
    project = replace(project, snapshots={**project.snapshots, **{each.version: each for each in snapshots}})
    before, choices = engine.prepare(project.with_table(table_id, steps=earlier), task, table_id), tuple[str, ...]()
    try:
        if before.failure:
            raise UserError(f"{before.failure.text} Edit or remove that step first.")
        step = with_free_name(step, before)
        choices = step.choices(before, StepContext(project.snapshots, task))
        step.check(before)
        after = engine.prepare(project.with_table(table_id, steps=(*earlier, step)), task, table_id, strict=True)
        if isinstance(step, SetWeight):
            with_weights_checked(after)
    except UserError as error:
        failed = not isinstance(error, Incomplete)
        return Preview(before, _sample(step, before, before), str(error), choices, None, failed)
    said = " ".join(note.text for note in after.notes if note.step_id == step.id)
    if not said and step.column_made():
        said = f"It adds {words.quoted(step.column_made())}, which holds {after[step.column_made()].kind.noun}."
    elif isinstance(step, Several):
        said = f"It adds {words.quoted_listing(after.names[len(before.names) :])}. {said}"
    return Preview(before, _sample(step, before, after), said or step.describe(), choices, step)


def with_free_name(step: Step, data: Dataset) -> Step:
    """A computed column that is left to name itself gets a number if that name is taken."""
    if isinstance(step, Computed) and not step.name and step.usual_name() in data:
        return step.changed(name=words.unused_name(step.usual_name(), data.names))
    return step


def _sample(step: Step, before: Dataset, after: Dataset) -> Sample:
    new = [name for name in after.names if name not in before]
    used = [name for name in step.columns_used() if name in after]
    names = list(after.names)
    if new and not step.reshapes and (used or isinstance(step, Computed | Several)):
        names = [*used[: _MOST_COLUMNS // 2], *new]
    elif used and not new and not step.reshapes and not isinstance(step, MoveColumns):
        names = list(dict.fromkeys([*used, *names]))
    elif len(names) > _MOST_COLUMNS:
        names = names[: _MOST_COLUMNS // 2] + names[-_MOST_COLUMNS // 2 :]
    passing = np.flatnonzero(~after.filtered_out)
    rows = np.concatenate([passing[:_FIRST_ROWS], passing[_FIRST_ROWS:][-_LAST_ROWS:]]).tolist()
    columns = [after[name] for name in names[:_MOST_COLUMNS]]
    return Sample(
        tuple(column.name for column in columns),
        frozenset(place for place, column in enumerate(columns) if column.name not in before),
        frozenset(place for place, column in enumerate(columns) if column.is_measured),
        tuple(row + 1 for row in rows),
        tuple(tuple(_shown(column, row) for row in rows) for column in columns),
    )


def _shown(column: Column, row: int) -> str:
    if column.kind is Kind.NUMBER and not column.blank[row] and column.values[row] % 1:
        return f"{column.values[row]:.7g}"
    return column.cell(row)[:80]
