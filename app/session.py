"""The open project, the table and the analysis in view, and the data and the result that follow from them."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from app.runner import Runner
from core.analysis.result import Result
from core.data.dataset import FIRST_TABLE, Dataset
from core.data.design_roles import open_questions
from core.errors import Incomplete, UserError, message_for
from core.project.document import Document, Edit
from core.project.engine import Engine, inputs_of, stepped
from core.project.file import SavedProject
from core.project.project import Entry, Project
from core.project.table import Table
from core.results.findings import Findings
from core.steps.base import Step
from core.task import Task
from widgets.results.state import ResultState, Status

_LANE = "results"
_NO_ANALYSIS = "This table has no analysis yet. Choose one from New Analysis."


class Session(QObject):
    # A project was opened or closed.
    replaced = Signal()
    # Another table is in view. Comes before `changed`, and carries the id of the one that was.
    turned = Signal(str)
    # The project, the analysis in view or the data changed.
    changed = Signal()
    result_changed = Signal()
    progressed = Signal(float)
    # Carries the message of an edit that could not be made.
    refused = Signal(str)

    def __init__(self, runner: Runner, parent: QObject) -> None:
        super().__init__(parent)
        self.runner = runner
        self.open(None, None)

    def open(self, saved: SavedProject | None, path: Path | None) -> None:
        """`path` is where Save writes. With no project, the session is closed."""
        self.is_open, self.path = saved is not None, path
        saved = saved or SavedProject(Project())
        self.document = Document(saved.project, self._follow_edit)
        self.view, self.stamp = saved.view, saved.stamp
        self.state = ResultState(Status.PROMPT)
        self.engine = Engine()
        self._last_seen: dict[str, Findings] = dict(saved.findings)
        self._seen_in: dict[str, str] = {}
        # By table id: its data as last worked out, and the project that this was of.
        self._prepared: dict[str, tuple[Dataset, Project]] = {}
        # The data after an analysis's own steps, and what that was made from.
        self._own: tuple[Dataset, Dataset, tuple[Step, ...]] | None = None
        self._inputs: tuple[str, str] | None = None
        # By table id, the analysis that was last in view.
        self._last_in: dict[str, str] = {}
        project = self._before = saved.project
        entry = project.entry(saved.view.get("analysis")) or next(iter(project.entries), None)
        self.entry_id: str | None = entry.id if entry else None
        self.table_id = entry.table if entry else FIRST_TABLE
        self.data = self._data_to_show()
        self.replaced.emit()
        self.update()

    @property
    def project(self) -> Project:
        return self.document.project

    @property
    def name(self) -> str:
        return (self.path or Path(self.project.first.source.path or "Untitled")).stem

    @property
    def entry(self) -> Entry | None:
        return self.project.entry(self.entry_id)

    @property
    def table(self) -> Table:
        """The one in view. The analysis in view, if there is one, belongs to it."""
        return self.project.table(self.table_id)

    @property
    def data_is_current(self) -> bool:
        return self._current_data(self.table_id) is not None

    def _current_data(self, table_id: str) -> Dataset | None:
        data, then = self._prepared.get(table_id, (None, None))
        if then is None:
            return None
        pairs = zip(self.project.ancestry(table_id), then.ancestry(table_id), strict=True)
        return data if all(now.gives_the_data_of(was) for now, was in pairs) else None

    def _data_to_show(self) -> Dataset:
        """Until the table in view has been worked out."""
        if self.table_id in self._prepared:
            return self._prepared[self.table_id][0]
        data = self.table.source.data
        return data if data.table == self.table_id else replace(data, table=self.table_id)

    @property
    def analysis_data(self) -> Dataset:
        """As the analysis in view reads it."""
        return self._own[0] if self._own and self._has_own_data else self.data

    @property
    def _has_own_data(self) -> bool:
        return bool(self._own and self.entry and self._own[1] is self.data and self._own[2] == self.entry.steps)

    def apply(self, label: str, edit: Edit) -> None:
        try:
            self.document.apply(label, edit)
        except UserError as error:
            self.refused.emit(str(error))

    def show_entry(self, entry_id: str) -> None:
        if entry_id != self.entry_id and (entry := self.project.entry(entry_id)):
            self._look_at(entry.table, entry)

    def show_table(self, table_id: str) -> None:
        if table_id != self.table_id and self.project.has_table(table_id):
            self._look_at(table_id, None)

    def _look_at(self, table_id: str, entry: Entry | None) -> None:
        """With no entry, at the one that was last in view with that table."""
        own, was = self.project.entries_of(table_id), self.table_id
        self._last_in[was] = self.entry_id or ""
        entry = entry or max(own, key=lambda each: each.id == self._last_in.get(table_id), default=None)
        self.table_id, self.entry_id = table_id, entry.id if entry else None
        if table_id != was:
            self.data = self._data_to_show()
            self.turned.emit(was)
        self.update()

    def findings_to_save(self) -> dict[str, Findings]:
        """Those last seen, less any that later edits have outdated."""
        return {
            entry.id: self._last_seen[entry.id]
            for entry in self.project.entries
            if entry.id in self._last_seen and self._still_holds(entry)
        }

    def _still_holds(self, entry: Entry) -> bool:
        if entry.id not in self._seen_in:
            return self.document.undo_label is None
        data = self._current_data(entry.table)
        return data is not None and self._seen_in[entry.id] == inputs_of(self.project, entry, data)

    def result_of(self, entry: Entry) -> Callable[[Task], Result]:
        """Work for the runner that gives the result of any analysis of the table in view, as that is now."""
        return partial(self.engine.analyse, self.project, entry, self.data)

    def stop(self) -> None:
        if self.state.status is Status.WORKING:
            self.runner.cancel(_LANE)
            self._inputs = None
            self._show(replace(self.state, status=Status.STOPPED))

    def update(self) -> None:
        self.changed.emit()
        work: Callable[[Task], Dataset]
        if not self.data_is_current:
            work = partial(_prepared, self.engine, self.project, self.table_id)
            done = partial(self._take_data, self.project)
        elif self.entry and self.entry.steps and not self._has_own_data:
            work, done = partial(stepped, self.data, self.entry.steps), partial(self._take_own_data, self.entry.steps)
        else:
            self._analyse()
            return
        self._inputs = None
        self._show_working()
        self.runner.submit(_LANE, work, done, self._fail, self.progressed.emit)

    def _follow_edit(self) -> None:
        """Brings into view the table or the analysis that an edit, Undo or Redo has added or changed."""
        old, new = self._before, self.project
        self._before = new
        self._prepared = {table_id: each for table_id, each in self._prepared.items() if new.has_table(table_id)}
        table_id = next(table.id for table in (*old.ancestry(self.table_id), new.first) if new.has_table(table.id))
        added = [table.id for table in new.tables if not old.has_table(table.id)]
        altered = [t.id for t in new.tables if t.id not in added and not t.gives_the_data_of(old.table(t.id))]
        if added or (altered and not any(table.id in altered for table in new.ancestry(table_id))):
            table_id = (added or altered)[0]
        touched = [e for e in new.entries if e not in old.entries and (e.table == table_id or not altered)]
        if len(touched) == 1:
            self._look_at(touched[0].table, touched[0])
        elif self.entry and not (added or altered):
            self._look_at(self.entry.table, self.entry)
        elif self.entry and self.entry.table == table_id:
            self._look_at(table_id, self.entry)
        elif (gone := old.entry(self.entry_id)) and not self.entry and new.entries and not (added or altered):
            beside = new.entries[min(old.entries.index(gone), len(new.entries) - 1)]
            self._look_at(beside.table, beside)
        else:
            self._look_at(table_id, None)

    def _take_data(self, project: Project, data: Dataset) -> None:
        self.data, self._prepared[data.table] = data, (data, project)
        self.update()

    def _take_own_data(self, steps: tuple[Step, ...], data: Dataset) -> None:
        self._own = data, self.data, steps
        self.update()

    def _analyse(self) -> None:
        entry = self.entry
        if entry is None:
            self.runner.cancel(_LANE)
            self._inputs = None
            self._show(ResultState(Status.PROMPT, message=_NO_ANALYSIS))
            return
        inputs = entry.id, inputs_of(self.project, entry, self.data)
        if inputs != self._inputs:
            self._inputs = inputs
            self._show_working()
            done = partial(self._take_result, *inputs)
            self.runner.submit(_LANE, self.result_of(entry), done, self._fail, self.progressed.emit)

    def _show_working(self) -> None:
        if self.state.entry_id == self.entry_id:
            self._show(replace(self.state, status=Status.WORKING))
        else:
            self._show(ResultState(Status.WORKING, self.entry_id, self._last_seen.get(self.entry_id or "")))

    def _take_result(self, entry_id: str, inputs: str, result: Result) -> None:
        self._last_seen[entry_id], self._seen_in[entry_id] = result.findings, inputs
        self._show(ResultState(Status.CURRENT, entry_id, result.findings, result))

    def _fail(self, error: Exception) -> None:
        self._last_seen.pop(self.entry_id or "", None)
        status = Status.PROMPT if isinstance(error, Incomplete) else Status.FAILED
        self._show(ResultState(status, self.entry_id, message=message_for(error)))

    def _show(self, state: ResultState) -> None:
        self.state = state
        self.result_changed.emit()


def _prepared(engine: Engine, project: Project, table_id: str, task: Task) -> Dataset:
    data = engine.prepare(project, task, table_id)
    # Worked out now, on the worker, because the window asks for it at once.
    _ = data.rows_version, data.in_use, open_questions(data)
    return data
