"""
Reads the data as it was opened, and takes it through the project's steps.

Plainfit does filters and computed columns again after later edits. A script runs once from top to bottom, so they are
held back until something needs them, and written a second time only if what they use has changed since.
"""

import re
from contextlib import suppress
from dataclasses import replace

import numpy as np

from core import words
from core.arrays import among
from core.data.dataset import Dataset
from core.errors import UserError
from core.export.scripts.computed import Marks, Setting, computing
from core.export.scripts.conditions import passing
from core.export.scripts.editing import editing
from core.export.scripts.formulas import NoTranslation
from core.export.scripts.reshaping import reshaping
from core.fingerprint import fingerprint
from core.project.exclusion import rows_by_reason
from core.project.project import Project
from core.project.stage import Stage
from core.project.table import Table
from core.scripting.cells import change, reconcile, stored
from core.scripting.page import Page
from core.scripting.values import Code
from core.steps.base import Step, StepContext
from core.steps.combine import FileStep
from core.steps.edit_columns import DeleteColumns
from core.steps.filter import Filter
from core.steps.live import Computed, LiveStep
from core.steps.reshape import Reshape
from core.steps.several import Several
from core.task import Task


def write_preparation(page: Page, project: Project, data: Dataset, task: Task, passing_as: str = "") -> None:
    """
    Leaves the table's rows in use in `data`, and all that pass its filters in `passing_as`. If the table is made from
    another, the script's `data` must hold the passing rows of that one.
    """
    table = project.table(data.table)
    if data.lineage:
        preparation = _Preparation(page, project, table, Stage.following(data.lineage.parent, task), task)
    else:
        preparation = _Preparation(page, project, table, Stage(table.source.data), task)
        preparation.read_source()
    preparation.write(passing_as)


def write_own_steps(page: Page, project: Project, data: Dataset, steps: tuple[Step, ...], task: Task) -> None:
    """The script's `data` holds the rows that pass the table's filters, and is left with those in use."""
    start = Stage.following(data, task).data.without({step.column_made() for step in steps})
    own = tuple(step.changed(id=str(place)) for place, step in enumerate(steps))
    unexplained = Project(snapshots=project.snapshots)
    start = replace(start, lineage=None)
    _Preparation(
        page, unexplained, Table(steps=own, excluded=start.row_ids[start.excluded]), Stage(start), task
    ).write()


def _deleted_unused(table: Table) -> set[str]:
    """Columns that were deleted, perhaps for privacy, and that no step needs. They stay out of the file."""
    unused, deleted = set(table.source.data.names), set[str]()
    doomed = {name for step in table.steps if isinstance(step, DeleteColumns) for name in step.columns} & unused
    doomed -= set(table.source.data.study.columns)
    for step in table.steps:
        if isinstance(step, DeleteColumns):
            deleted |= doomed.intersection(step.columns)
        doomed = {name for name in doomed if not step.reshapes and not step.mentions(name)}
    return deleted


def _suit_dplyr(*tables: Dataset) -> bool:
    """It refuses or changes names such as ... and x...2."""
    return not any(re.fullmatch(r"\.\.(\.|\d+)|.*\.\.\.\d+|\.value", name) for table in tables for name in table.names)


class _Preparation:
    def __init__(self, page: Page, project: Project, table: Table, start: Stage, task: Task) -> None:
        self._page, self._project, self._table, self._task = page, project, table, task
        self._context = StepContext(project.snapshots, task.part(1, 1))
        self._stage = start
        # The columns that Plainfit has and the script has not.
        self._absent = _deleted_unused(table)
        # For each computed column that the script has, what it was worked out from.
        self._written: dict[str, str] = {}

    def read_source(self) -> None:
        self._page.begin("The data, as it was opened")
        self._read(self._held(self._stage.data), "data")

    def write(self, passing_as: str = "") -> None:
        for step in self._task.each(self._table.steps):
            self._take(step, fingerprint(self._stage.data.version, step.digest))
        marks = self._catch_up(for_rows=True)
        if passing_as:
            self._page.begin("With the excluded rows, for what is made from this table")
            r, python = ("[keep, , drop = FALSE]", "[keep].reset_index(drop=True)") if marks.keep else ("", ".copy()")
            self._page.add(f"{passing_as} <- data{r}", f"{passing_as} = data{python}")
        self._keep(marks.in_use)

    def _read(self, data: Dataset, label: str) -> None:
        if data.columns:
            self._page.read(data.columns, label, "data")
        else:
            rows = len(data)
            self._page.add(
                f"data <- data.frame(row.names = seq_len({rows}))", f"data = pd.DataFrame(index=range({rows}))"
            )

    def _held(self, data: Dataset) -> Dataset:
        return data.without(self._absent)

    def _take(self, step: Step, version: str) -> None:
        after = self._stage.after(step, self._context, self._table.excluded, version)
        if not step.changes_cells:
            self._page.begin(step.describe())
        elif isinstance(step, LiveStep | Several):
            self._absent |= set(after.data.names) - set(self._stage.data.names)
        elif isinstance(step, Reshape):
            self._reshape(step, self._keep_rows_for(step), after.data)
        else:
            if after.paused > self._stage.paused or self._stage.has_live_column_of(step):
                self._catch_up(for_rows=False)
                after = self._stage.after(step, self._context, self._table.excluded, version)
            self._edit(step, after.data)
        self._stage = after

    def _reshape(self, step: Step, before: Dataset, after: Dataset) -> None:
        self._page.begin(step.describe())
        self._absent, self._written = set(), {}
        with suppress(NoTranslation):
            if _suit_dplyr(before, after):
                return reshaping(step, self._page, before, after)
        return self._as_made(after)

    def _as_made(self, data: Dataset) -> None:
        self._page.say("R and Python would not give quite the same, so this is the table that Plainfit made.")
        self._read(data, "table")

    def _edit(self, step: Step, after: Dataset) -> None:
        page, before = self._page, self._stage.data
        # A join follows later changes to its keys, which the step itself knows nothing of.
        own = step.apply(before, self._context) if self._stage.joins else after
        page.begin(step.describe())
        lengths, held = (len(page.r), len(page.python)), self._held(before)
        self._absent &= set(after.names)
        if isinstance(step, FileStep) and not _suit_dplyr(before, after):
            self._as_made(self._held(own))
        else:
            editing(step, page, held, self._held(own))
        if own is not after:
            reconcile(page, self._held(own), self._held(after))
        if lengths == (len(page.r), len(page.python)):
            del page.r[-2:], page.python[-2:]

    def _keep(self, test: Code) -> None:
        if test.r:
            self._page.begin("Only the rows in use go on")
            self._page.keep_rows(test)

    def _keep_rows_for(self, step: Reshape) -> Dataset:
        marks, data = self._catch_up(for_rows=True), self._stage.data
        if np.any((taken := step.rows_taken(data)) != data.in_use):
            self._page.say("Excluded rows that make new rows by themselves go on, to be excluded there.")
            if not taken.all():
                self._page.keep_rows(self._flags(~taken).within("!{}", "~{}"))
        else:
            self._keep(marks.in_use)
        return data

    def _catch_up(self, for_rows: bool) -> Marks:
        """Writes the live steps that the script lacks, and if `for_rows` all the filters."""
        self._stage = stage = self._stage.settled(self._context, self._table.excluded)
        data = stage.data.unfiltered()
        stale = [each for each in stage.live if isinstance(each.step, Computed) and not each.paused]
        stale = [each for each in stale if self._written.get(each.step.id) != each.inputs]
        needs_rows = for_rows or any(each.step.reads_rows() for each in stale)
        marks = Marks(excluded=needs_rows and bool(data.excluded.any()))
        if marks.excluded:
            self._page.begin("Rows excluded by hand")
            for reason, rows in rows_by_reason(self._project, replace(data, table=self._table.id)).items():
                if reason:
                    self._page.say(f"{words.capitalised(replace(data, label_column=None).name_rows(rows))}: {reason}")
            flags = self._flags(data.excluded)
            self._page.add(f"excluded <- {flags.r}", f"excluded = {flags.python}")
        for live, step in stage.in_order():
            if isinstance(step, Filter) and needs_rows:
                self._page.begin(step.describe())
                if live.left_out is None:
                    test, data = passing(data, step.conditions, step.match), step.apply(data, self._context)
                elif (out := among(data.row_ids, live.left_out)).any():
                    test, data = self._flags(out).within("!{}", "~{}"), data.keeping(~out)
                else:
                    continue
                test = test.within("keep & ({})", "keep & ({})") if marks.keep else test
                self._page.add(f"keep <- {test.r}", f"keep = {test.python}")
                marks = replace(marks, keep=True)
            elif isinstance(step, Computed) and any(live is each for each in stale):
                self._compute(step, data, marks)
                self._written[step.id] = live.inputs
        return marks

    def _flags(self, flags: np.ndarray) -> Code:
        rows = self._page.rows(np.flatnonzero(flags))
        return rows.within("seq_len(nrow(data)) %in% {}", "data.index.to_series().isin({})")

    def _compute(self, step: Computed, data: Dataset, marks: Marks) -> None:
        page, name = self._page, step.column_made()
        others = data.without({name})
        page.begin(step.describe())
        self._absent.discard(name)
        with suppress(NoTranslation, UserError):
            made = step.apply(others, self._context)[name]
            page.assign(name, computing(step, Setting(page, others, marks, made)))
            # Later steps may have changed it, as by ordering its levels.
            change(page, made, data[name])
            return
        page.say("R and Python would not give quite the same, so these are Plainfit's values.")
        stored(page, data[name])
