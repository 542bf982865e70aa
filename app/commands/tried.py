"""Keeping the models that the user settles on, comparing them, and returning to one."""

from functools import partial

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QMenu

from app.workspace import Workspace
from core.analysis import analysis_named
from core.options.models import outcomes_of
from core.options.tried_field import outcome_compared
from core.project import edits, tried
from core.project.project import Entry, Tried
from widgets.basics import add_item, filled_on_show, menu_button
from widgets.builder.editors.tried import Listed, TriedEditor
from widgets.icons import icon

# Long enough to read a result's first sentence, and longer than the pause between two columns.
SETTLED_MS = 4000
_MOST_LISTED = 15


class TriedCommands:
    def __init__(self, space: Workspace) -> None:
        self._space, self._session = space, space.session
        self._editor: TriedEditor | None = None
        self.timer = QTimer(space.window, singleShot=True, interval=SETTLED_MS)
        self.timer.timeout.connect(self._keep_when_free)
        menu = space.menus.analysis.addMenu(icon("clock-counter-clockwise"), "&Models Tried")
        filled_on_show(menu, self._fill)
        space.menus.enable(menu.menuAction(), lambda: self._outcome)
        tip = "Models tried: compare them, or return to one"
        self.button = menu_button("", "clock-counter-clockwise", self._fill, tip)
        space.results.bar.insertWidget(space.results.bar.count() - 1, self.button)
        self._session.changed.connect(self._show)
        self._session.result_changed.connect(self._wait)

    @property
    def _outcome(self) -> str | None:
        if (entry := self._session.entry) is None:
            return None
        return outcome_compared(entry.options) or next(iter(outcomes_of(entry.options)), None)

    @property
    def _models(self) -> list[Tried]:
        return tried.models_tried(self._session.project, self._session.table_id, self._outcome) if self._outcome else []

    def _wait(self) -> None:
        self.timer.start() if self._session.state.current_result else self.timer.stop()

    def _keep_when_free(self) -> None:
        """A save that is under way knows its project by identity."""
        self._keep() if self._space.is_free else self.timer.start()

    def _keep(self) -> None:
        """Outside Undo: a model that was tried and undone was still tried."""
        session = self._session
        if session.entry and session.state.current_result:
            session.document.amend(tried.record(session.project, session.entry))

    def _listed(self, model: Tried) -> Listed:
        holder = tried.holder_of(self._session.project, model)
        return Listed(tried.terms_in_words(model), tried.settings_in_words(model, self._session.data), not holder)

    def _fill(self, menu: QMenu) -> None:
        if self._space.is_free:
            self._keep()
        models = self._models
        add_item(menu, "Compare Side by Side", self._compare if models else None)
        menu.addSeparator()
        for number, model in [*enumerate(models, 1)][-_MOST_LISTED:]:
            holder = tried.holder_of(self._session.project, model)
            in_view = holder is not None and holder.id == self._session.entry_id
            text = f"{number}. {tried.in_full(model, self._session.data)}"
            add_item(menu, text, partial(self._return, number), None, in_view)

    def _compare(self) -> None:
        session, outcome = self._session, self._outcome
        analysis, entries = analysis_named("models_tried"), session.project.entries_of(session.table_id)
        if existing := next((entry for entry in entries if outcome_compared(entry.options) == outcome), None):
            session.show_entry(existing.id)
        else:
            entry = Entry(analysis, analysis.options(outcome=outcome), table=session.table_id)
            session.apply("Compare the Models Tried", edits.add_entry(entry))

    def _return(self, number: int) -> None:
        session, model = self._session, self._models[number - 1]
        before = session.table.excluded
        if not tried.holder_of(session.project, model):
            session.apply(f"Return to Model {number}", tried.return_to(model))
        if holder := tried.holder_of(session.project, model):
            session.show_entry(holder.id)
        if session.table.excluded is not before:
            self._space.say("The same rows are excluded as when this model was tried.")

    def _forget(self, number: int) -> None:
        if (entry := self._session.entry) and self._editor:
            ticked = tuple(each - (each > number) for each in self._editor.value if each != number)
            edit = edits.together(tried.forget(self._models[number - 1]), edits.set_options(entry.id, models=ticked))
            self._session.apply(f"Forget Model {number}", edit)

    def _show(self) -> None:
        self.button.setVisible(bool(self._outcome))
        for editor in self._space.builder.editors(TriedEditor).values():
            if editor is not self._editor:
                self._editor = editor
                editor.return_wanted.connect(self._return)
                editor.forget_wanted.connect(self._forget)
            editor.offer([self._listed(model) for model in self._models])
