"""The panels around an open project, kept in step with the session."""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

from PySide6.QtWidgets import QApplication, QMainWindow, QStackedWidget

from app.layout import Layout
from app.menus import Menus
from app.plot_docks import PlotDocks
from app.runner import CHORES, Runner
from app.session import Session
from app.settings import Settings
from core.analysis import catalogue
from core.data.dataset import Dataset
from core.errors import message_for
from core.project import edits
from core.project.document import Edit
from core.project.project import Project
from core.project.saved_columns import outdated_columns
from core.steps.base import Step
from core.steps.scope import Scope
from core.task import Task
from widgets.basics import Text, column, framed
from widgets.builder.panel import BuilderPanel
from widgets.dialogs.messages import tell
from widgets.outline import Outline
from widgets.progress import ProgressStrip
from widgets.results.panel import ResultsPanel
from widgets.selection import RowSelection
from widgets.steps.panel import StepsPanel
from widgets.table.view import DataTable
from widgets.welcome import Welcome

T = TypeVar("T")

_REFUSED = "That cannot be done."
_ROWS_AT_ONCE = 100_000


class Workspace:
    """Everything that a group of commands may need."""

    def __init__(self, window: QMainWindow, settings: Settings) -> None:
        self.window, self.settings = window, settings
        self.runner = Runner(window)
        self.session = Session(self.runner, window)
        self.selection = RowSelection(window)
        self.builder, self.table = BuilderPanel(), DataTable(self.selection)
        self.menus = Menus(window, self.table.after_typing)
        self.welcome, self.results = Welcome(), ResultsPanel()
        self.plots = PlotDocks(window, self.session, self.selection)
        self.steps, self.outline = StepsPanel(), Outline()
        # Groups of commands add their strips above and below the table.
        self.around_table = column(self.table, margins=2, spacing=2, grows=self.table)
        data = framed("card", self.around_table)
        self.layout = Layout(window, self.builder, data, self.steps, self.outline, self.plots)
        self.pages = QStackedWidget()
        self.pages.addWidget(self.welcome)
        window.setCentralWidget(self.pages)
        self.pages.addWidget(self.results)
        self._counts, self._progress = Text(role="muted"), ProgressStrip()
        self._counts.setWordWrap(False)
        self._counts.setContentsMargins(8, 0, 8, 0)
        window.statusBar().addWidget(self._counts, 1)
        window.statusBar().addPermanentWidget(self._progress)
        self._names: tuple[str, ...] = ()
        # What groups of commands add to the view that a project saves.
        self.more_of_view: list[Callable[[], dict[str, Any]]] = []
        self._connect()

    def _connect(self) -> None:
        session, results = self.session, self.results
        session.replaced.connect(self.selection.clear)
        session.replaced.connect(_close_popups)
        session.changed.connect(self._show_project)
        session.result_changed.connect(self._show_result)
        session.progressed.connect(results.progress.advance)
        session.refused.connect(lambda message: tell(self.window, _REFUSED, message))
        self.selection.changed.connect(lambda _: self.menus.refresh())
        self.table.waiting_changed.connect(self.menus.refresh)
        self.builder.edited.connect(session.apply)
        results.progress.cancelled.connect(session.stop)
        results.update_wanted.connect(session.update)
        results.tabs.chosen.connect(lambda entry_id: self.table.after_typing(partial(session.show_entry, entry_id)))
        results.rows_chosen.connect(self.selection.select_ids)
        self._progress.cancelled.connect(self._cancel_chore)

    def run_chore(self, doing: str, work: Callable[[Task], T], done: Callable[[T], object], failure: str) -> None:
        """Work such as opening or saving, with progress and Cancel in the status bar. Commands wait their turn."""

        def finish(then: Callable[[], object]) -> None:
            self._progress.stop()
            self.menus.refresh()
            then()

        self._progress.start(doing)
        self.runner.submit(
            CHORES,
            work,
            lambda answer: finish(lambda: done(answer)),
            lambda error: finish(lambda: tell(self.window, failure, message_for(error))),
            self._progress.advance,
        )
        self.menus.refresh()

    def add_step(self, step: Step, *snapshots: Dataset) -> None:
        self.try_and_apply(step.describe(), edits.put_step(step, *snapshots, table=self.session.table_id))

    def apply_across_tables(self, label: str, edit: Edit, then: Callable[[], object]) -> None:
        """For an edit that carries rows up to the tables that this one is made from, which takes a pass over each."""
        session, project = self.session, self.session.project

        def edited(after: Project) -> None:
            session.apply(label, (lambda _: after) if session.project is project else edit)
            then()

        if session.data.lineage and len(session.data.lineage.made) > _ROWS_AT_ONCE and self.is_free:
            self.run_chore(f"{label}…", lambda _: edit(project), edited, _REFUSED)
        else:
            edited(edit(project))

    def try_and_apply(self, label: str, edit: Edit) -> None:
        """If a step could then not be done, it is refused and the project stays as it was."""
        engine, project, table_id = self.session.engine, self.session.project, self.session.table_id

        def trial(task: Task) -> Dataset:
            return engine.prepare_whole(edit(project), task, table_id)

        def tried(_: Dataset) -> None:
            # Undo may have taken the table away in the meantime.
            if any(table.id == table_id for table in self.session.project.tables):
                self.session.apply(label, edit)

        self.run_chore(f"{label}…", trial, tried, _REFUSED)

    def is_free_or_tells(self, failure: str) -> bool:
        """For a chore whose command stays enabled. Starting would cancel what is running, which may be a save."""
        if not (free := self.is_free):
            tell(self.window, failure, "Wait for the work shown in the status bar to finish, and try again.")
        return free

    def advance_work(self) -> list[Callable[[], object]]:
        """Short jobs that build hidden parts before they are first needed."""
        first = next(iter(catalogue().values()))
        return [
            partial(self.builder.form_for, first.options),
            partial(self.builder.form_for, Scope),
            *(each.panel.make_canvas for each in self.plots.docks),
            # The first painting is the slowest, since it loads fonts, icons and styles.
            *(widget.grab for widget in (*self.layout.docks, self.results)),
        ]

    @property
    def is_free(self) -> bool:
        return not self.runner.is_busy(CHORES)

    def is_open_and_free(self) -> bool:
        return self.session.is_open and self.is_free

    @property
    def at_rest(self) -> bool:
        return not self.runner.is_busy() and not self.plots.busy

    def say(self, text: str) -> None:
        self.window.statusBar().showMessage(text, 4000)

    def capture_view(self) -> dict[str, Any]:
        return {
            "analysis": self.session.entry_id,
            "layout": self.layout.capture(),
            "plots": {entry: list(keys) for entry, keys in self.plots.choices.items()},
            "unfolded": dict(self.results.unfolded),
            **{key: value for part in self.more_of_view for key, value in part().items()},
        }

    def _cancel_chore(self) -> None:
        self.runner.cancel(CHORES)
        self._progress.stop()
        self.menus.refresh()

    def _show_project(self) -> None:
        session, data = self.session, self.session.data
        if data.names != self._names:
            self._names = data.names
            _close_popups()
        self.results.tabs.show_entries(session.project, session.entry_id)
        self.results.show_looks(session.entry_id, session.entry.table_looks if session.entry else {})
        self.builder.show_entry(session.entry, session.analysis_data)
        self.builder.preparation.show_entry(session.entry, session.project.tables)
        self.table.show_data(data, outdated_columns(session.project, data) if session.data_is_current else set())
        self.selection.follow(data.row_ids)
        self._counts.setText(data.size_in_words() if data.columns else "")
        self.menus.refresh()

    def _show_result(self) -> None:
        self.results.show_state(self.session.state)
        self.menus.refresh()


def _close_popups() -> None:
    """A menu that was opened while work was under way may be about columns or analyses that have gone."""
    while popup := QApplication.activePopupWidget():
        popup.hide()
