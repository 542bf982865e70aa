"""The list of variables, and labels in place of names."""

from collections.abc import Callable
from functools import partial

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu

from app.commands.columns import ColumnCommands, Names
from app.workspace import Workspace
from core.project.table_edits import missing_codes, set_labels
from widgets.dialogs.variables import KIND, LEVELS, MISSING, NAME, ROLE, VariablesDialog


class VariablesCommands:
    def __init__(self, space: Workspace, columns: ColumnCommands, history: list[QAction]) -> None:
        self._space, self._session, self._columns, self._history = space, space.session, columns, history
        self.dialog: VariablesDialog | None = None
        add = partial(space.menus.add, when=lambda: space.session.data.columns)
        add(space.menus.data, "&Variables…", self.show_dialog, "Ctrl+U", "list-bullets")
        self.labels = add(space.menus.view, "Show &Labels in Place of Names", lambda: None)
        self.labels.setCheckable(True)
        self.labels.toggled.connect(space.table.show_labels)
        self.labels.toggled.connect(space.builder.columns.show_labels)
        space.more_of_view.append(lambda: {"labels": self.labels.isChecked()})
        self._session.replaced.connect(self._start_afresh)
        self._session.changed.connect(self._follow)

    def _start_afresh(self) -> None:
        self.labels.setChecked(self._session.view.get("labels") is True)
        if self.dialog:
            self.dialog.reject()

    def show_dialog(self) -> None:
        if not self.dialog:
            columns = self._columns
            fills = {NAME: columns.fill, KIND: columns.fill_kinds, ROLE: columns.fill_roles}
            asks = {LEVELS: columns.edit_levels, MISSING: columns.ask_for_code}
            self.dialog = VariablesDialog(
                self._space.window,
                {place: partial(self._with_selected, fill) for place, fill in fills.items()},
                {place: partial(self._with_selected, ask) for place, ask in asks.items()},
            )
            self.dialog.addActions(self._history)
            self.dialog.lines.typed.connect(self._type)
            self.dialog.labelled.connect(self._label)
            self.dialog.finished.connect(lambda: setattr(self, "dialog", None))
            self._follow()
            self.dialog.select(self._space.table.whole_columns or [self._space.table.current_column() or ""])
        self.dialog.show()
        self.dialog.raise_()
        self.dialog.activateWindow()

    def _follow(self) -> None:
        if self.dialog:
            self.dialog.show_data(self._session.data, missing_codes(self._session.table, self._session.data))

    def _with_selected(self, do: Callable[..., object], *menu: QMenu) -> None:
        names: Names = self.dialog.selected() if self.dialog else ()
        if names and self._space.is_free:
            do(names, *menu)

    def _type(self, name: str, place: int, text: str) -> None:
        if place != NAME:
            self._label({name: text})
        elif self._space.is_free_or_tells("The column was not renamed."):
            self._columns.rename(name, text)

    def _label(self, labels: dict[str, str]) -> None:
        self._session.apply("Set Labels", set_labels(self._session.data, labels))
