"""Works a profiler by mouse and keyboard. The plot follows each move, and the project changes once it is let go."""

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QToolTip

from core.errors import UserError
from widgets.basics import tooltip
from widgets.builder.editors.plain import typed_number
from widgets.plots.in_place import LineInPlace
from widgets.plots.profile import ProfileItem

if TYPE_CHECKING:
    from widgets.plots.canvas import PlotCanvas

_KEY = Qt.Key
_STEPS = {_KEY.Key_Left: -1, _KEY.Key_Right: 1}
_TURNS = {_KEY.Key_Up: -1, _KEY.Key_Down: 1}
_ENDS = {_KEY.Key_Home: 0, _KEY.Key_End: -1}
# An arrow key crosses a panel in about this many presses.
_PRESSES = 40


class Dials:
    def __init__(self, canvas: "PlotCanvas") -> None:
        self._canvas = canvas
        # The panel that the keys act on, and the position that it has been moved to but not yet let go at.
        self._current = 0
        self._held: float | None = None

    @property
    def items(self) -> list[ProfileItem]:
        return [mark for mark in self._canvas.marks if isinstance(mark, ProfileItem)]

    @property
    def _item(self) -> ProfileItem:
        return self.items[min(self._current, len(self.items) - 1)]

    def carry_over(self) -> None:
        """A new figure has come, perhaps in the middle of a move."""
        if self._held is not None and self.items:
            self._move(self._held)
        else:
            self._held = None

    def show_focus(self) -> None:
        for item in self.items:
            item.focused = item is self._item and self._canvas.hasFocus()

    def _under(self, at: QPointF) -> ProfileItem | None:
        near = (item for item in self.items if item.box.contains(at) or item.frame.area.contains(at))
        return next(near, None)

    def cursor_at(self, at: QPointF) -> Qt.CursorShape | None:
        if (item := self._under(at)) is None:
            return None
        if item.box.contains(at):
            return Qt.CursorShape.IBeamCursor
        return Qt.CursorShape.PointingHandCursor if item.frame.x.axis.categories else Qt.CursorShape.SizeHorCursor

    def press(self, at: QPointF) -> Callable[[QPointF, bool], object] | None:
        """The drag that starts here, if any."""
        if (item := self._under(at)) is None:
            return None
        self._current = self.items.index(item)
        if item.box.contains(at):
            return lambda _, done: self._type(self._item.profile.dial.text) if done else None
        scale, (low, high), step = item.frame.x, item.profile.x[[0, -1]], item.profile.dial.step

        def drag(at: QPointF, done: bool) -> None:
            if self.items:
                self._move(float(np.clip(_snapped(scale.value_at(at.x()), step), low, high)))
            if done:
                self.let_go()

        drag(at, False)
        return drag

    def _move(self, position: float) -> None:
        dial = self._item.profile.dial
        if position != dial.position:
            self._held = position
            self._canvas.follow(dial.plot_at(position))

    def let_go(self) -> None:
        held, self._held = self._held, None
        if held is not None and self.items:
            dial = self._item.profile.dial
            self._canvas.dial_turned.emit(dial.option, dial.value_at(held))

    def key_press(self, event: QKeyEvent) -> bool:
        """False if the key means nothing here."""
        if not self.items:
            return False
        key, item = _KEY(event.key()), self._item
        (low, high), dial = item.profile.x[[0, -1]].tolist(), item.profile.dial
        if key in _STEPS and item.frame.x.axis.categories:
            self._move(min(max(dial.position + _STEPS[key], low), high))
        elif key in _STEPS:
            fine = event.modifiers() & Qt.KeyboardModifier.ShiftModifier
            steps = 1 if fine else max(n for n in (1, 2, 5, 10) if n == 1 or n * dial.step * _PRESSES <= high - low)
            stride = dial.step * steps
            self._move(_snapped(dial.position + _STEPS[key] * stride, stride))
        elif key in _ENDS:
            self._move((low, high)[_ENDS[key]])
        elif key in _TURNS:
            self.let_go()
            self._current = (self.items.index(item) + _TURNS[key]) % len(self.items)
            self._canvas.viewport().update()
        elif key in (_KEY.Key_Return, _KEY.Key_Enter):
            self._type(dial.text)
        elif event.text() and event.text() in "0123456789-.,":
            self._type(dial.text).insert(event.text())
        else:
            return False
        return True

    def _type(self, text: str) -> LineInPlace:
        box, axis = self._item.box, self._item.frame.x.axis

        def typed(text: str) -> None:
            number = None if axis.categories or axis.dates else typed_number(text)
            try:
                if text and self.items:
                    self._move(self._item.profile.dial.read(text if number is None else number))
                    self.let_go()
            except UserError as error:
                QToolTip.showText(self._canvas.mapToGlobal(box.bottomLeft().toPoint()), tooltip(str(error)))

        return LineInPlace(self._canvas, box, text, typed, round(max(box.width() + 20, 90)))


def _snapped(position: float, step: float) -> float:
    return float(f"{round(position / step) * step:.14g}")
