"""The open project, and the data and the result that follow from it."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from app.runner import Runner
from core.data.dataset import Dataset
from core.data.readers import ReadChoices
from core.data.step import Step
from core.data.steps.set_column import SetColumn
from core.errors import Incomplete, UserError, message_for
from core.project.document import Document, Edit
from core.project.engine import Engine, inputs_of
from core.project.file import SavedProject
from core.project.importing import settled
from core.project.opening import open_source
from core.project.other_source import source_like, swapped_source
from core.project.preview import Preview, preview
from core.project.project import Entry, Project
from core.results.result import Findings, Result
from core.task import Task
from widgets.results.state import ResultState, Status

_LANE = "results"
_NO_ANALYSIS = "There is no analysis yet. Choose one from New Analysis."


class Session(QObject):
    # A project was opened or closed.
    replaced = Signal()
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
        self.data = saved.project.source.data
        self.state = ResultState(Status.PROMPT)
        self.engine = Engine()
        self._last_seen: dict[str, Findings] = dict(saved.findings)
        self._seen_in: dict[str, str] = {}
        self._prepared_for: Project | None = None
        self._inputs: tuple[str, str] | None = None
        self._entries = saved.project.entries
        ids = [entry.id for entry in self._entries]
        self.entry_id = wanted if (wanted := saved.view.get("analysis")) in ids else next(iter(ids), None)
        self.replaced.emit()
        self.update()

    @property
    def project(self) -> Project:
        return self.document.project

    @property
    def name(self) -> str:
        return (self.path or Path(self.project.source.path or "Untitled")).stem

    @property
    def entry(self) -> Entry | None:
        return self.project.entry(self.entry_id)

    @property
    def data_is_current(self) -> bool:
        now, then = self.project, self._prepared_for
        return (
            then is not None and now.source is then.source and now.steps is then.steps and now.excluded is then.excluded
        )

    def apply(self, label: str, edit: Edit) -> None:
        try:
            self.document.apply(label, edit)
        except UserError as error:
            self.refused.emit(str(error))

    def show_entry(self, entry_id: str) -> None:
        if entry_id != self.entry_id:
            self.entry_id = entry_id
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
        return self.data_is_current and self._seen_in[entry.id] == inputs_of(self.project, entry, self.data)

    def result_of(self, entry: Entry) -> Callable[[Task], Result]:
        """Work for the runner that gives any analysis's result, on the data as it is now."""
        return partial(self.engine.analyse, self.project, entry, self.data)

    def trial_of(self, edit: Edit) -> Callable[[Task], Dataset]:
        """Work for the runner that gives the data as the edit would leave it, and raises if a step would fail."""
        engine, project = self.engine, self.project
        return lambda task: engine.prepare_whole(edit(project), task)

    def preview_of(self, step: Step, tables: tuple[Dataset, ...]) -> Callable[[Task], Preview]:
        return partial(preview, self.engine, self.project, step, tables)

    def swap_for(
        self, path: Path, choices: ReadChoices | None, settlements: Sequence[SetColumn]
    ) -> Callable[[Task], tuple[Project, list[str]]]:
        """Work for the runner that gives the project on that file's data, and a report on what carried over."""
        engine, project = self.engine, self.project

        def swap(task: Task) -> tuple[Project, list[str]]:
            part = task.part(0, 0.6)
            source = source_like(project.source, path, part) if choices is None else open_source(path, choices, part)
            first = settled(source.data, settlements, task.part(0.6, 0.6))[1]
            return swapped_source(project, source, engine, task.part(0.6, 1), first)

        return swap

    def stop(self) -> None:
        if self.state.status is Status.WORKING:
            self.runner.cancel(_LANE)
            self._inputs = None
            self._show(replace(self.state, status=Status.STOPPED))

    def update(self) -> None:
        self.changed.emit()
        if self.data_is_current:
            self._analyse()
            return
        self._inputs = None
        self._show_working()
        work, done = partial(_prepared, self.engine, self.project), partial(self._take_data, self.project)
        self.runner.submit(_LANE, work, done, self._fail, self.progressed.emit)

    def _follow_edit(self) -> None:
        """Brings into view the analysis that an edit, Undo or Redo has added or changed."""
        old, new = self._entries, self.project.entries
        self._entries = new
        touched = [entry.id for entry in new if entry not in old]
        if len(touched) == 1:
            self.entry_id = touched[0]
        elif self.entry is None:
            place = next((i for i, entry in enumerate(old) if entry.id == self.entry_id), 0)
            self.entry_id = new[min(place, len(new) - 1)].id if new else None
        self.update()

    def _take_data(self, project: Project, data: Dataset) -> None:
        self.data, self._prepared_for = data, project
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


def _prepared(engine: Engine, project: Project, task: Task) -> Dataset:
    data = engine.prepare(project, task)
    # Worked out now, on the worker, because the window asks for it at once.
    _ = data.rows_version, data.in_use
    return data
