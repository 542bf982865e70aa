"""A table that is typed in as a spreadsheet is."""

from bisect import bisect_left
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QEvent, QItemSelectionModel, QModelIndex, Qt, QTimer, Signal
from PySide6.QtGui import QFocusEvent, QInputMethodEvent, QKeyEvent, QMouseEvent
from PySide6.QtWidgets import QApplication, QTableView

from core.arrays import Bools
from widgets.builder.column_list import Index
from widgets.table.cell_editor import CellEditor
from widgets.table.model import DataModel

_KEY, _HELD = Qt.Key, Qt.KeyboardModifier
_EDITING = (_KEY.Key_F2, _KEY.Key_Delete, _KEY.Key_Backspace)
_RETRY_MS = 10
_MOVE = QTableView.CursorAction
_ARROWS = {
    _MOVE.MoveUp: (True, -1),
    _MOVE.MoveDown: (True, 1),
    _MOVE.MoveLeft: (False, -1),
    _MOVE.MoveRight: (False, 1),
}


@dataclass(frozen=True)
class _OnCells:
    do: Callable[[], object]

    def __call__(self) -> None:
        self.do()


class Grid(QTableView):
    # Carries the line, the place and the text.
    typed = Signal(int, int, str)
    clear_wanted = Signal()
    # Keys have begun to wait, or have all arrived.
    waiting_changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.source = DataModel(self)
        self.is_editable = True
        # False while the table on screen is about to become another. Typing then waits, and none of it is lost.
        self.is_ready: Callable[[], bool] = lambda: True
        self._edited = (0, 0)
        self.editor = CellEditor(self, self.viewport())
        self.editor.committed.connect(lambda text: self.typed.emit(*self._edited, text))
        self.editor.left_by.connect(self._press)
        # Where a run of Tabs began, which is where Enter returns to.
        self._first_place: int | None = None
        # Keys, and the commands that were given after them.
        self._waiting: deque[QKeyEvent | Callable[[], object]] = deque()
        self._retry = QTimer(self, interval=_RETRY_MS)
        self._retry.timeout.connect(self._catch_up)
        self.setEditTriggers(QTableView.EditTrigger.NoEditTriggers)
        self.setTabKeyNavigation(False)
        self.doubleClicked.connect(lambda _: self.edit_cell())
        self.pressed.connect(lambda _: setattr(self, "_first_place", None))

    def go_to(self, line: int, place: int) -> None:
        index = self.source.index(min(max(line, 0), self.source.rowCount() - 1), place)
        self.selectionModel().setCurrentIndex(index, QItemSelectionModel.SelectionFlag.ClearAndSelect)
        self.scrollTo(index)

    def edit_cell(self, replacing: bool = False) -> None:
        if self.is_editable and self.is_ready():
            self._edited = max(self.currentIndex().row(), 0), max(self.currentIndex().column(), 0)
            self.go_to(*self._edited)
            self._place_editor()
            self.editor.begin(None if replacing else self.source.text_at(*self._edited))

    @property
    def is_behind(self) -> bool:
        """Whether keys have been typed that have not yet reached a cell."""
        return bool(self._waiting)

    def awaits(self, do: Callable[[], object]) -> bool:
        return do in self._waiting

    def after_typing(self, do: Callable[[], object]) -> None:
        """At once, unless keys are waiting. Either way, all that was typed before is in the project by then."""
        if self._waiting:
            self._waiting.append(do)
        else:
            self.editor.end()
            do()

    def when_ready(self, do: Callable[[], object]) -> None:
        """For a command on the cells, which waits for the table just as a key does."""
        if self.is_ready():
            do()
        else:
            self._wait(_OnCells(do))

    def _wait(self, item: QKeyEvent | _OnCells) -> None:
        self._waiting.append(item)
        if not self._retry.isActive():
            self._retry.start()
            self.waiting_changed.emit()

    def drop_typing(self) -> None:
        """Commands that came after it still follow."""
        self._waiting = deque(each for each in self._waiting if not isinstance(each, QKeyEvent | _OnCells))
        self.editor.end(keep=False)

    def repaint_all(self) -> None:
        for part in (self, self.horizontalHeader(), self.verticalHeader()):
            part.viewport().update()

    def updateGeometries(self) -> None:
        super().updateGeometries()
        if self.editor.is_open:
            self._place_editor()

    def _place_editor(self) -> None:
        self.editor.setGeometry(self.visualRect(self.source.index(*self._edited)))

    def currentChanged(self, current: Index, previous: Index) -> None:
        self.editor.end()
        super().currentChanged(current, previous)
        self.viewport().update()

    @property
    def wants_tab(self) -> bool:
        """In a run of typing, Tab goes to the next cell. Otherwise it leaves, so as not to trap the keyboard."""
        return bool(self._waiting) or self._first_place is not None

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.KeyPress and isinstance(event, QKeyEvent) and self.wants_tab:
            self.keyPressEvent(event)
            return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self._waiting or ((_is_writing(event) or event.key() in _EDITING) and not self.is_ready()):
            self._wait(QKeyEvent(event.type(), event.key(), event.modifiers(), event.text()))
        elif not self.editor.is_open:
            self._press(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        # Keys that are waiting belong where the cursor is. And a right click asks for the menu of what is selected.
        if not self._waiting and event.button() != Qt.MouseButton.RightButton:
            super().mousePressEvent(event)

    def inputMethodEvent(self, event: QInputMethodEvent) -> None:
        if not self.editor.is_open and (event.commitString() or event.preeditString()):
            self.edit_cell(replacing=True)
            QApplication.sendEvent(self.editor, event)

    def _catch_up(self) -> None:
        while self._waiting:
            if not isinstance(first := self._waiting[0], QKeyEvent):
                self.editor.end()
            if isinstance(first, QKeyEvent | _OnCells) and not (self.editor.is_open or self.is_ready()):
                return
            self._waiting.popleft()
            if isinstance(first, QKeyEvent):
                self.editor.event(first) if self.editor.is_open else self._press(first)
            else:
                # What it does in turn comes before the keys that were typed after it.
                later, self._waiting = self._waiting, deque()
                try:
                    first()
                finally:
                    self._waiting += later
        self._retry.stop()
        self.waiting_changed.emit()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        if self._waiting and not self.editor.is_open:  # As it would end an edit that had begun.
            self._waiting.append(self.editor.end)

    def _press(self, event: QKeyEvent) -> None:
        key, held = event.key(), event.modifiers()
        line, place = max(self.currentIndex().row(), 0), max(self.currentIndex().column(), 0)
        if key in (_KEY.Key_Tab, _KEY.Key_Backtab):
            self._first_place = place if self._first_place is None else self._first_place
            self.go_to(line, self._beside(place, 1 if key == _KEY.Key_Tab else -1))
        elif key in (_KEY.Key_Return, _KEY.Key_Enter):
            place, self._first_place = place if self._first_place is None else self._first_place, None
            self.go_to(line + (-1 if held & _HELD.ShiftModifier else 1), place)
        elif key == _KEY.Key_F2:
            self.edit_cell()
        elif key in (_KEY.Key_Delete, _KEY.Key_Backspace):
            self.clear_wanted.emit()
        elif key == _KEY.Key_Space and held & _HELD.ControlModifier:
            self.selectColumn(place)
        elif key == _KEY.Key_Space and held & _HELD.ShiftModifier:
            self.selectRow(line)
        elif _is_writing(event):
            self.edit_cell(replacing=True)
            self.editor.insert(event.text())
        elif key != _KEY.Key_Shift:
            self._first_place = None
            super().keyPressEvent(event)

    def moveCursor(self, action: QTableView.CursorAction, held: Qt.KeyboardModifier) -> QModelIndex:
        """With Ctrl, an arrow goes to the edge of a run of filled cells, as in a spreadsheet."""
        source, data, now = self.source, self.source.dataset, self.currentIndex()
        if not (held & _HELD.ControlModifier and action in _ARROWS and now.isValid() and len(data)):
            return super().moveCursor(action, held)
        (is_down, way), line, place = _ARROWS[action], min(now.row(), len(data) - 1), now.column()
        if is_down:
            column, rows = source.column_at(place), source.rows_at(np.arange(len(data)))
            filled = np.zeros(len(data), bool) if column is None else ~column.blank[rows]
            return source.index(_edge(filled, line, way), place)
        places = [each for each in range(len(data.columns)) if not self.isColumnHidden(each)] or [place]
        filled = np.array([bool(source.text_at(line, each)) for each in places])
        return source.index(now.row(), places[_edge(filled, min(bisect_left(places, place), len(places) - 1), way)])

    def _beside(self, place: int, way: int) -> int:
        others = range(place + way, self.source.columnCount() if way > 0 else -1, way)
        return next((other for other in others if not self.isColumnHidden(other)), place)


def _edge(filled: Bools, start: int, way: int) -> int:
    """The last filled cell of this run, or else the next filled one, or else the end."""
    ahead = filled[start::way]
    in_run = len(ahead) > 1 and ahead[:2].all()
    stops = np.flatnonzero(ahead[1:] != in_run)
    return start + way * (int(stops[0]) + (not in_run) if len(stops) else len(ahead) - 1)


def _is_writing(event: QKeyEvent) -> bool:
    # Windows reports AltGr as Ctrl with Alt.
    control, alt = (bool(event.modifiers() & key) for key in (_HELD.ControlModifier, _HELD.AltModifier))
    return bool(event.text().strip()) and event.text().isprintable() and (alt or not control)
