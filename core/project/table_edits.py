"""Edits made in the table. A run of typing grows the steps that it began, and does not add one for each cell."""

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import TypeVar

from msgspec.structs import replace as changed

from core import words
from core.arrays import Ints
from core.data.cells.rules import Rules, as_cell
from core.data.dataset import Dataset
from core.fingerprint import new_id
from core.project import edits
from core.project.document import Edit
from core.project.table import Table
from core.steps.base import Step
from core.steps.edit_cells import LONG_RUN, EditCells, Typed
from core.steps.edit_columns import InsertColumns, RenameColumn
from core.steps.edit_rows import DeleteRows, InsertRows
from core.steps.live import LiveStep
from core.steps.set_column import ColumnFacts
from core.steps.set_columns import SetColumns

StepT = TypeVar("StepT", bound=Step)


def _end(table: Table, shown: Dataset, passing: tuple[type[Step], ...] = ()) -> int:
    """How many steps lie behind the table on screen, less any of the kinds `passing` at their end."""
    end = table.place_of(shown.failure.step_id) if shown.failure else len(table.steps)
    while end and isinstance(table.steps[end - 1], passing):
        end -= 1
    return end


def _of_steps(shown: Dataset, change: Callable[[Table], tuple[Step, ...]]) -> Edit:
    return lambda project: project.with_table(shown.table, steps=change(project.table(shown.table)))


def _inserted(table: Table, place: int, step: Step) -> tuple[Step, ...]:
    return (*table.steps[:place], changed(step, id=new_id()), *table.steps[place:])


def _replaced(table: Table, old: Step, new: Step) -> tuple[Step, ...]:
    return tuple(new if step is old else step for step in table.steps)


def typed_in(table: Table, shown: Dataset, name: str, ids: Collection[int]) -> EditCells | None:
    """The step in which all of these cells were typed, if nothing has changed the column since."""
    for step in reversed(table.steps[: _end(table, shown)]):
        if isinstance(step, EditCells):
            rows = set(step.columns[name].rows) if name in step.columns else set()
            if not rows.isdisjoint(ids):
                return step if rows.issuperset(ids) else None
        elif step.reshapes or (not isinstance(step, LiveStep) and step.mentions(name)):
            return None
    return None


def edit_cells(shown: Dataset, cells: Mapping[str, Mapping[int, str]], rules: Rules) -> Edit:
    """`cells` are by column name, and then by row id."""
    columns = {name: Typed.of(typed) for name, typed in cells.items()}

    def edit(table: Table) -> tuple[Step, ...]:
        end, name = _end(table, shown), next(iter(cells))
        run = table.steps[end - 1] if end else None
        if isinstance(run, EditCells) and run.size > LONG_RUN:
            run = None
        if len(cells) == 1 and name in shown and shown[name].suspicion:
            # A slip is mended where it was made. Filters and computed columns cannot follow a column past it.
            run = typed_in(table, shown, name, cells[name]) or run
        if isinstance(run, EditCells):
            joined = {name: run.columns[name].then(new) for name, new in columns.items() if name in run.columns}
            return _replaced(table, run, changed(run, columns=run.columns | columns | joined))
        step = EditCells(columns=columns, decimal_mark=rules.decimal_mark, date_order=rules.date_order, times=True)
        return _inserted(table, end, step)

    return _of_steps(shown, edit)


def mend(shown: Dataset, step: Step) -> Edit:
    """Puts it before the step that fails for want of it."""
    return _of_steps(shown, lambda table: _inserted(table, _end(table, shown), step))


def _growing(shown: Dataset, step: StepT, grown: Callable[[StepT], Step | None], *passing: type[Step]) -> Edit:
    """Adds the step, unless the last but for those `passing` is of its kind, and can be `grown` in its place."""

    def edit(table: Table) -> tuple[Step, ...]:
        end = _end(table, shown, passing)
        if end and isinstance(run := table.steps[end - 1], type(step)) and (longer := grown(run)):
            return _replaced(table, run, longer)
        return _inserted(table, end, step)

    return _of_steps(shown, edit)


def insert_rows(shown: Dataset, ids: Sequence[int], below: int | None) -> Edit:
    def grown(run: InsertRows) -> Step | None:
        at = run.rows.index(below) + 1 if below in run.rows else 0
        return changed(run, rows=(*run.rows[:at], *ids, *run.rows[at:])) if at or below == run.below else None

    return _growing(shown, InsertRows(rows=tuple(ids), below=below), grown, EditCells)


def delete_rows(shown: Dataset, ids: Ints) -> Edit:
    return _growing(shown, DeleteRows().adding(ids), lambda run: run.adding(ids))


def add_columns(shown: Dataset, names: Sequence[str]) -> Edit:
    """At the right, as typing past the last column does."""

    def grown(run: InsertColumns) -> Step | None:
        return changed(run, names=(*run.names, *names)) if run.before is None else None

    return _growing(shown, InsertColumns(names=tuple(names)), grown, EditCells, InsertRows)


def set_labels(shown: Dataset, labels: Mapping[str, str]) -> Edit:
    def grown(run: SetColumns) -> Step | None:
        columns = tuple(dict.fromkeys([*run.columns, *labels]))
        return changed(run, columns=columns, labels={**run.labels, **labels}) if run.labels else None

    return _growing(shown, SetColumns(columns=tuple(labels), labels=dict(labels)), grown)


def missing_codes(table: Table, shown: Dataset) -> dict[str, list[str]]:
    """For each column, the codes that its file or the table's steps treat as blank."""

    def span(*ends: str | float | None) -> str:
        return " to ".join(dict.fromkeys("any" if end is None else as_cell(end) for end in ends))

    stated: dict[str, list[str]] = {}
    for step in table.steps:
        if (renaming := step.renaming()) and renaming.columns:
            stated = {renaming.column(name): codes for name, codes in stated.items()}
        elif isinstance(step, ColumnFacts) and step.missing:
            stated |= {name: [*stated.get(name, ()), *map(as_cell, step.missing)] for name in step.columns_used()}
    declared = {each.name: [span(*run) for run in each.codebook.missing] for each in shown.columns if each.codebook}
    return {name: [*dict.fromkeys(declared.get(name, []) + stated.get(name, []))] for name in declared | stated}


def first_row_as_names(shown: Dataset) -> Edit:
    """For those who type the names into a new sheet as they would in a spreadsheet."""
    taken, renamings = set(shown.names), []
    for column in shown.columns:
        if (name := " ".join(column.cell(0).split())) and name != column.name:
            taken.add(name := words.unused_name(name, taken))
            renamings.append(edits.put_step(RenameColumn(column=column.name, name=name), table=shown.table))
    # Cleared first, so that the names leave no levels behind.
    cleared = edit_cells(shown, {name: {int(shown.row_ids[0]): ""} for name in shown.names}, Rules())
    return edits.together(cleared, delete_rows(shown, shown.row_ids[:1]), *renamings)
