"""Does by keyboard what the mouse does in a plot: moves its draggable line, and selects one mark after another."""

from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent, QTextDocumentFragment
from PySide6.QtWidgets import QToolTip

from core.arrays import Floats
from widgets.plots.box import Panel
from widgets.plots.frame import Hit
from widgets.plots.labels import HandleItem
from widgets.spoken import announce

if TYPE_CHECKING:
    from widgets.plots.canvas import PlotCanvas

_KEY, _HELD = Qt.Key, Qt.KeyboardModifier
# Across, and up.
ARROWS = {_KEY.Key_Left: (-1, 0), _KEY.Key_Right: (1, 0), _KEY.Key_Up: (0, 1), _KEY.Key_Down: (0, -1)}
_PAGES = {_KEY.Key_PageDown: 1, _KEY.Key_PageUp: -1}
# An arrow key takes a line across the plot in at most this many presses.
_PRESSES = 40


class Keys:
    def __init__(self, canvas: "PlotCanvas") -> None:
        self._canvas = canvas
        # The mark and the place in it that was last visited, and what is there.
        self._visited: tuple[int, int] | None = None
        self._hit: Hit | None = None
        # Where the line has been moved to, until the plot of that comes.
        self._moved: float | None = None

    def start_afresh(self) -> None:
        self._visited = self._hit = self._moved = None

    def key_press(self, event: QKeyEvent) -> bool:
        """False if the key means nothing here."""
        key, held = _KEY(event.key()), event.modifiers()
        shifted = bool(held & _HELD.ShiftModifier)
        if key in _PAGES:
            self._visit(_PAGES[key], shifted)
            return True
        if key in (_KEY.Key_Return, _KEY.Key_Enter) and self._hit and self._hit.opens:
            self._canvas.plot_wanted.emit(self._hit.opens)
            return True
        for panel in self._canvas.figure.panels if key in ARROWS and not held & _HELD.ControlModifier else ():
            for mark in panel.marks:
                if isinstance(mark, HandleItem) and (way := ARROWS[key][not mark.handle.upright]):
                    self._nudge(panel, mark, way if mark.handle.upright else -way, shifted)
                    return True
        return False

    def _nudge(self, panel: Panel, item: HandleItem, way: int, finely: bool) -> None:
        """Goes a stride, or as much further as it takes to change the option."""
        handle = item.handle
        scale = panel.frame.x if handle.upright else panel.frame.y
        position = handle.position if self._moved is None else self._moved
        (low, high), value = sorted((scale.start, scale.end)), handle.value_at(position)
        start = float(np.clip(scale.near(position), low, high))
        first = np.clip(start + way * (1 if finely else scale.length / _PRESSES), low, high)
        for pixel in np.arange(first, (high if way > 0 else low) + way / 2, way).tolist():
            if (new := handle.value_at(scale.value_at(pixel))) != value:
                self._moved = scale.value_at(pixel)
                self._canvas.handle_dragged.emit(handle, new, True)
                return

    def _visit(self, way: int, adding: bool) -> None:
        marks = [(mark, ranks) for mark in self._canvas.marks if len(ranks := mark.ranks())]
        number, place = self._visited or (min(way, 0), -1)
        for _ in range(len(marks) + 1) if marks else ():
            mark, ranks = marks[number := number % len(marks)]
            if (place := _following(ranks, place, way)) >= 0:
                at, self._hit = mark.visit(place)
                self._visited = number, place
                self._canvas.choose(self._hit.rows(), adding)
                self._canvas.describe(self._hit, self._canvas.mapToGlobal(at.toPoint()))
                announce(self._canvas, QTextDocumentFragment.fromHtml(QToolTip.text()).toPlainText())
                return
            number += way


def _following(ranks: Floats, place: int, way: int) -> int:
    """The place that comes next by rank, without sorting them all; ties go by place. -1 is before and after all."""
    ranks = ranks * way
    later = np.isfinite(ranks)
    if place >= 0:
        tied = (ranks == ranks[place]) & ((np.arange(len(ranks)) - place) * way > 0)
        later &= (ranks > ranks[place]) | tied
    places = np.flatnonzero(later & (ranks == ranks.min(where=later, initial=np.inf)))
    return int(places[min(way, 0)]) if len(places) else -1
