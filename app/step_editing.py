"""Runs a step's dialog: its previews, the file that it may need, and the edit that it ends in."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from app.workspace import Workspace
from core.data.dataset import Dataset
from core.data.readers import SUFFIXES, ReadChoices, Reading, preview_file, read_file
from core.errors import message_for
from core.fingerprint import new_id
from core.project import edits
from core.project.opening import starting_on_the_last_table
from core.project.preview import preview
from core.steps.base import Step
from core.steps.combine import FileStep
from core.steps.live import Computed
from core.steps.several import Several
from core.task import Task
from widgets.basics import Combo, Text, column, push_button, row
from widgets.dialogs.files import choose_file_to_open
from widgets.steps.dialog import StepDialog

_PREVIEW, _READING = "preview", "other-file"


def choose_data_file(space: Workspace, parent: QWidget, title: str, chosen: Callable[[Path], object]) -> None:
    source = space.session.project.ancestry(space.session.table_id)[-1].source.path
    choose_file_to_open(parent, title, Path(source).parent if source else Path.cwd(), "Data", SUFFIXES, chosen)


class StepEditing(QObject):
    """Lives as long as its dialog. A step without an id is a new one."""

    def __init__(self, space: Workspace, step: Step) -> None:
        super().__init__()
        self._space, self._is_new = space, not step.id
        self._tables: tuple[Dataset, ...] = ()
        step = step.changed(id=step.id or new_id())
        if isinstance(step, Computed) and step.name == step.usual_name():
            step = step.changed(name="")
        self.dialog = StepDialog(space.window, step, self._file_bar(step) if isinstance(step, FileStep) else None)
        self.setParent(self.dialog)
        self.dialog.columns.show_labels(space.table.source.shows_labels)
        self.dialog.preview_wanted.connect(self._preview)
        self.dialog.chosen.connect(self._put)
        self.dialog.finished.connect(lambda _: space.runner.cancel(_PREVIEW, _READING))
        self.dialog.open()
        self._preview()

    def _preview(self) -> None:
        session = self._space.session
        work = partial(preview, session.engine, session.project, session.table_id, self.dialog.step, self._tables)
        self._space.runner.submit(_PREVIEW, work, self.dialog.show_preview, self._fail)

    def _fail(self, error: Exception) -> None:
        self.dialog.say(message_for(error), failed=True)

    def _put(self, step: Step) -> None:
        if self._is_new and isinstance(step, Computed | Several):
            self._space.table.reveal_new_column()
        label = step.dialog_title if self._is_new else "Edit Step"
        table = self._space.session.table_id
        if self._is_new and step.reshapes:
            edit = edits.together(edits.derive_table(table, step), starting_on_the_last_table)
        else:
            edit = edits.put_step(step, *self._tables, table=table)
        self._space.session.apply(label, edit)

    def _file_bar(self, step: FileStep) -> QWidget:
        self._name, self._sheet, bar = Text(step.file or "None yet"), Combo("Sheet"), QWidget()
        self._sheet.textActivated.connect(lambda sheet: self.read(self._path, ReadChoices(sheet=sheet)))
        choose = push_button(
            "Choose…", lambda: choose_data_file(self._space, self.dialog, step.dialog_title, self.read)
        )
        choose.setAutoDefault(False)
        line = row(self._name, choose, grows=self._name)
        bar.setLayout(column(Text("File", bold=True), line, self._sheet, spacing=3))
        self._sheet.hide()
        return bar

    def read(self, path: Path, choices: ReadChoices | None = None) -> None:
        self._path, choices = path, choices or ReadChoices()

        def work(task: Task) -> tuple[Dataset, Reading]:
            return read_file(path, choices, task), preview_file(path, choices, task, rows=1)

        def advance(fraction: float) -> None:
            self.dialog.say(f"Reading {path.name}… {fraction:.0%}", failed=False)

        self._space.runner.submit(_READING, work, partial(self._take, choices), self._fail, advance)

    def _take(self, choices: ReadChoices, answer: tuple[Dataset, Reading]) -> None:
        (table, reading), step = answer, self.dialog.step
        assert isinstance(step, FileStep)
        self._tables, sheets = (table,), list(reading.sheets)
        self._name.setText(self._path.name)
        self._sheet.offer(sheets, sheets.index(reading.choices.sheet) if reading.choices.sheet in sheets else -1)
        self._sheet.setVisible(len(sheets) > 1)
        step = step.changed(file=self._path.name, read=choices, table=table.version)
        self.dialog.change(step.suited_to(self._space.session.data, table))
