"""The composer's list whose lines are ticked and moved, and its box for text."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QDropEvent, QFocusEvent, QKeyEvent
from PySide6.QtWidgets import QHBoxLayout, QListWidget, QListWidgetItem, QPlainTextEdit

from widgets.basics import one_line, row, tool_button, tooltip
from widgets.icons import icon

_PAUSE_MS = 700
_TICKS = {True: Qt.CheckState.Checked, False: Qt.CheckState.Unchecked}


@dataclass(frozen=True)
class Line:
    text: str
    picture: str
    # None for a line with no box to tick.
    ticked: bool | None = None


class OrderedList(QListWidget):
    """It only asks for changes, and shows what it is then given."""

    ticked = Signal(int, bool)
    # From one place to another.
    moved = Signal(int, int)

    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setProperty("role", "boxed")
        self.setDragDropMode(QListWidget.DragDropMode.InternalMove)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setUniformItemSizes(True)
        self._lines: list[Line] = []
        self.itemChanged.connect(lambda item: self.ticked.emit(self.row(item), item.checkState() == _TICKS[True]))

    def arrows(self) -> QHBoxLayout:
        up = tool_button("", "arrow-up", lambda: self._step(-1), "Move up (Alt+Up)")
        return row(up, tool_button("", "arrow-down", lambda: self._step(1), "Move down (Alt+Down)"), spacing=0)

    def show_lines(self, lines: Sequence[Line], current: int) -> None:
        self.blockSignals(True)
        while self.count() > len(lines):
            self.takeItem(self.count() - 1)
        for place, line in enumerate(lines):
            if place == self.count():
                self.addItem(QListWidgetItem())
            elif line == self._lines[place]:
                continue
            item = self.item(place)
            item.setText(one_line(line.text, 120))
            item.setToolTip(tooltip(one_line(line.text, 400)))
            item.setIcon(icon(line.picture))
            item.setData(Qt.ItemDataRole.CheckStateRole, None if line.ticked is None else _TICKS[line.ticked])
        self._lines = list(lines)
        self.setCurrentRow(min(current, len(lines) - 1))
        self.blockSignals(False)

    def _step(self, by: int) -> None:
        if self.currentRow() >= 0 and 0 <= self.currentRow() + by < self.count():
            self.moved.emit(self.currentRow(), self.currentRow() + by)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.modifiers() & Qt.KeyboardModifier.AltModifier and event.key() in (Qt.Key.Key_Up, Qt.Key.Key_Down):
            self._step(-1 if event.key() == Qt.Key.Key_Up else 1)
        else:
            super().keyPressEvent(event)

    def dropEvent(self, event: QDropEvent) -> None:
        old, at = self.currentRow(), event.position().toPoint()
        under = self.indexAt(at)
        gap = under.row() + (at.y() > self.visualRect(under).center().y()) if under.isValid() else self.count()
        event.setDropAction(Qt.DropAction.IgnoreAction)
        event.ignore()
        self.setState(QListWidget.State.NoState)
        self.moved.emit(old, gap - (gap > old))


class TextBox(QPlainTextEdit):
    """Hands over what is typed after a pause, so that Undo takes back a phrase at a time."""

    def __init__(self, name: str, hint: str, lines: int, typed: Callable[[str], object]) -> None:
        super().__init__(placeholderText=hint, tabChangesFocus=True)
        self.setAccessibleName(name)
        if lines:
            self.setFixedHeight(lines * self.fontMetrics().lineSpacing() + 14)
        self._typed, self._pause = typed, QTimer(self, singleShot=True, interval=_PAUSE_MS)
        self._pause.timeout.connect(lambda: typed(self.toPlainText()))
        self.textChanged.connect(self._pause.start)

    def show_text(self, text: str) -> None:
        if not self._pause.isActive() and text != self.toPlainText():
            self.setPlainText(text)
            self._pause.stop()

    def finish(self) -> None:
        if self._pause.isActive():
            self._pause.stop()
            self._typed(self.toPlainText())

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self.finish()
        super().focusOutEvent(event)
