"""The table's menus, the strips around it, and what a project remembers of how it was viewed."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import msgspec
from PySide6.QtCore import QPoint, Qt, QTimer
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu

from app.commands.files import FileCommands
from app.commands.table_editing import TableEditing
from app.commands.table_looking import TableLooking
from app.commands.table_notices import TableNotices
from app.workspace import Workspace
from core.data.dataset import FIRST_TABLE
from widgets.basics import pop_up

_KEY = QKeySequence.StandardKey
# The least share of the window's height that the table takes when it is being typed from nothing.
_ROOMY = 0.42


class _View(msgspec.Struct):
    sort: list[tuple[str, bool]] = []
    hidden: list[str] = []
    dismissed: list[str] = []


class TableCommands:
    def __init__(self, space: Workspace, files: FileCommands, of_selection: Sequence[QAction]) -> None:
        self._space, self._session, self._table = space, space.session, space.table
        self._has_made_room, self._of_selection = False, of_selection
        space.more_of_view.append(self._capture_view)
        self.editing, self.looking = TableEditing(space, files), TableLooking(space)
        self.notices = TableNotices(space, files.importing.reread_action, self._make_room, self._give_room_back)
        around = space.around_table
        around.insertWidget(around.indexOf(self._table), self.notices.banner)
        around.addWidget(self.looking.banner)
        around.addWidget(self.looking.find_bar)
        self._add_actions()
        self._table.cell_menu_wanted.connect(self._offer)
        # By table id, how each was last viewed.
        self._views: dict[str, _View] = {}
        self._session.replaced.connect(self._start_afresh)
        self._session.turned.connect(self._turn_from)

    def _add_actions(self) -> None:
        menus, editing, session, model = self._space.menus, self.editing, self._session, self._table.source
        can_edit = self._space.is_open_and_free

        def is_settled() -> bool:
            return editing.is_ready and session.data_is_current

        def on_cells(do: Callable[..., object], *arguments: object) -> Callable[[], object]:
            return partial(self._table.when_ready, partial(do, *arguments))

        def can_insert() -> bool:
            return can_edit() and model.order is None

        def can_delete() -> bool:
            return is_settled() and self._space.selection.count > 0

        menus.edit.addSeparator()
        add = partial(menus.add, menus.edit)
        self._of_cells = [
            add("Cu&t", partial(editing.copy, cut=True), _KEY.Cut, "scissors", is_settled),
            add("&Copy", editing.copy, _KEY.Copy, "copy", is_settled),
            add("Copy with &Names", partial(editing.copy, with_names=True), when=is_settled),
            add("&Paste", on_cells(editing.paste), _KEY.Paste, "clipboard-text", can_edit),
            add("C&lear Cells\tDel", on_cells(editing.clear), when=can_edit),
        ]
        menus.edit.addSeparator()
        self._of_rows = [
            add("Insert Rows &Above", on_cells(editing.insert_rows, False), "Ctrl+I", when=can_insert),
            add("Insert Rows &Below", on_cells(editing.insert_rows, True), "Ctrl+Shift+I", when=can_insert),
            add("&Delete Rows", editing.delete_rows, "Ctrl+Del", "trash", can_delete),
        ]
        for action in (*self._of_cells, *self._of_rows):
            # Other panels have their own uses for these keys.
            action.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
            self._table.addAction(action)
        menus.edit.addSeparator()
        add("&Find in the Table…", self.looking.begin_finding, _KEY.Find, "magnifying-glass", lambda: session.is_open)

    def _offer(self, at: QPoint) -> None:
        def fill(menu: QMenu) -> None:
            for group in (self._of_selection, self._of_cells, self._of_rows):
                menu.addActions(group)
                menu.addSeparator()

        pop_up(self._space.window, at, fill)

    def _view(self) -> _View:
        return _View(self.looking.keys, sorted(self._table.hidden), sorted(self.notices.dismissed))

    def _capture_view(self) -> dict[str, Any]:
        views = self._views | {self._session.table_id: self._view()}
        return msgspec.to_builtins({"table": views.pop(FIRST_TABLE, _View()), "tables": views})

    def _start_afresh(self) -> None:
        session = self._session
        try:
            self._views = msgspec.convert(session.view.get("tables", {}), dict[str, _View])
            self._views[FIRST_TABLE] = msgspec.convert(session.view.get("table", {}), _View)
        except msgspec.ValidationError:
            self._views = {}
        self._show_view()
        # A saved project comes with its own layout.
        self._has_made_room = bool(session.view)
        if self._table.source.is_sheet:
            self._make_room()

    def _turn_from(self, table_id: str) -> None:
        self._views[table_id] = self._view()
        self._show_view()

    def _show_view(self) -> None:
        session, view = self._session, self._views.get(self._session.table_id, _View())
        self._table.start_afresh(session.is_open and session.table.is_typed)
        self.looking.start_afresh(view.sort, view.hidden)
        self.notices.dismissed = set(view.dismissed)

    def _make_room(self) -> None:
        """Once for each file, so that a message over the table does not leave it without rows."""
        window, layout, banner = self._space.window, self._space.layout, self.notices.banner

        def grow() -> None:
            for_message = layout.usual_table_height + banner.heightForWidth(self._table.width())
            layout.lend_to_table(for_message if banner.isVisible() else round(window.height() * _ROOMY))

        if not self._has_made_room:
            self._has_made_room = True
            QTimer.singleShot(0, window, grow)

    def _give_room_back(self) -> None:
        if not self._session.table.is_typed:
            self._space.layout.take_back_from_table()
