"""The line under the table that finds a cell or a column."""

from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QWidget

from widgets.basics import Text, row, search_box, tool_button


class FindBar(QWidget):
    # Carries 1 for the next match, -1 for the one before, and 0 for the first.
    wanted = Signal(int)
    closed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.line, self.outcome = search_box("Find in the table", "Find a value or a column"), Text(role="muted")
        self.line.textEdited.connect(lambda _: self.wanted.emit(0))
        back = tool_button("", "caret-up", lambda: self.wanted.emit(-1), "Previous match")
        on = tool_button("", "caret-down", lambda: self.wanted.emit(1), "Next match")
        close = tool_button("", "x", self._close, "Stop finding")
        self.setLayout(line := row(self.line, back, on, self.outcome, close, margins=2, spacing=4))
        line.setStretch(0, 1)
        line.setStretch(3, 1)
        self.hide()

    def begin(self) -> None:
        self.show()
        self.line.setFocus()
        self.line.selectAll()

    def _close(self) -> None:
        self.closed.emit()
        self.hide()

    def event(self, event: QEvent) -> bool:
        is_escape = isinstance(event, QKeyEvent) and event.key() == Qt.Key.Key_Escape
        if is_escape and event.type() == QEvent.Type.ShortcutOverride:
            event.accept()
            return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.wanted.emit(-1 if event.modifiers() & Qt.KeyboardModifier.ShiftModifier else 1)
        elif event.key() == Qt.Key.Key_Escape:
            self._close()
        else:
            super().keyPressEvent(event)
