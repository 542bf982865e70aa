"""The box that a cell is typed in. Qt's own commits a turn of the event loop late, and so drops fast typing."""

from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtGui import QFocusEvent, QKeyEvent
from PySide6.QtWidgets import QLineEdit, QWidget

_KEY = Qt.Key
_LEAVING = (_KEY.Key_Return, _KEY.Key_Enter, _KEY.Key_Tab, _KEY.Key_Backtab, _KEY.Key_Up, _KEY.Key_Down)


class CellEditor(QLineEdit):
    # Carries the text, if it has changed.
    committed = Signal(str)
    # Carries the key that ended the edit, which also moves the cursor.
    left_by = Signal(object)
    wants_tab = True

    def __init__(self, table: QWidget, viewport: QWidget) -> None:
        super().__init__(viewport)
        self.setAccessibleName("Cell")
        self.setStyleSheet("border-radius: 0; padding: 0 4px;")
        self.setMaxLength(2**30)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.PreventContextMenu)
        self.hide()
        self.is_open = False
        self._table = table
        self._before: str | None = None

    def begin(self, text: str | None) -> None:
        """With None, what is typed replaces the cell, and the left and right arrows leave it."""
        self.setText(text or "")
        self.is_open, self._before = True, None if text is None else self.text()
        self.window().installEventFilter(self)
        self.show()
        # Keys that had to wait must not pull the cursor back from wherever the user has gone since.
        if self.window().focusWidget() in (self._table, None):
            self.setFocus()

    def end(self, keep: bool = True) -> None:
        if self.is_open:
            self.is_open = False
            self.window().removeEventFilter(self)
            if self.window().focusWidget() is self:
                self._table.setFocus()
            self.hide()
            if keep and self.text() != self._before:
                self.committed.emit(self.text())

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.ShortcutOverride:
            if event.key() == _KEY.Key_Escape:
                event.accept()
                return True
        elif isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress:
            sideways = self._before is None and event.key() in (_KEY.Key_Left, _KEY.Key_Right)
            if event.key() == _KEY.Key_Escape:
                self.end(keep=False)
                return True
            if sideways or event.key() in _LEAVING:
                self.end()
                self.left_by.emit(event)
                return True
        return super().event(event)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        self.end()

    def eventFilter(self, window: QObject, event: QEvent) -> bool:
        # Before the window looks for unsaved work.
        if event.type() == QEvent.Type.Close:
            self.end()
        return False
