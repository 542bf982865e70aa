"""Undo and Redo."""

from PySide6.QtGui import QKeySequence

from app.workspace import Workspace
from widgets.basics import button_text, tooltip


class HistoryCommands:
    def __init__(self, space: Workspace) -> None:
        session = self._session = space.session
        menus = space.menus
        self.undo = menus.add(menus.edit, "&Undo", lambda: session.document.undo(), "Ctrl+Z", "arrow-u-up-left")
        self.redo = menus.add(menus.edit, "&Redo", lambda: session.document.redo(), picture="arrow-u-up-right")
        self.redo.setShortcuts([QKeySequence("Ctrl+Shift+Z"), QKeySequence("Ctrl+Y")])
        menus.edit.addSeparator()
        menus.toolbar.addSeparator()
        menus.add_to_toolbar(self.undo, "Undo")
        menus.add_to_toolbar(self.redo, "Redo")
        # Keys that are waiting may bring something to undo, and an Undo that is waiting something to redo.
        menus.enable(self.undo, lambda: session.document.undo_label is not None or space.table.is_behind)
        menus.enable(self.redo, lambda: session.document.redo_label is not None or space.table.is_behind)
        session.changed.connect(self._show_labels)
        self._show_labels()

    def _show_labels(self) -> None:
        document = self._session.document
        for action, verb, label in ((self.undo, "Undo", document.undo_label), (self.redo, "Redo", document.redo_label)):
            action.setText(f"&{verb} {button_text(label or '')}".strip())
            action.setToolTip(tooltip(f"{verb} {label or ''}"))
