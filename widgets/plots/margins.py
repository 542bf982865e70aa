"""Tables under and beside a plot's one panel. They follow its zoom."""

from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QPainter

from core import words
from core.results.margins import AtRisk, SideColumns
from widgets.plots.axis import set_thickness
from widgets.plots.box import Panel
from widgets.plots.shortening import shortened

_GAP, _MOST_SHARE, _MOST_FOR_NAMES = 10, 0.45, 0.22
_LEFT, _CENTRE, _RIGHT = (
    each | Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextDontClip
    for each in (Qt.AlignmentFlag.AlignLeft, Qt.AlignmentFlag.AlignHCenter, Qt.AlignmentFlag.AlignRight)
)


class _Margin(pg.GraphicsWidget):
    def __init__(self, panel: Panel) -> None:
        super().__init__()
        self._panel, self._style = panel, panel.inks

    def _write(self, painter: QPainter, x: float, y: float, align: int, text: str) -> None:
        painter.drawText(QRectF(x, y, 0.01, 0.01).translated(-self.pos()), align, text)


class RiskTable(_Margin):
    """Its names reach into the room that the y axis has."""

    def __init__(self, panel: Panel) -> None:
        super().__init__(panel)
        self._table = next((layer for layer in panel.spec.layers if isinstance(layer, AtRisk)), None)
        self._names: list[str] = []
        # The least room that the y axis must have for those.
        self.indent = 0.0

    def fit(self, room: QSizeF) -> None:
        """It is left out where it would crowd out the plot."""
        style, names = self._style, self._table.names if self._table else ()
        height = style.line * (len(names) + 1) + 2
        names = names if height < _MOST_SHARE * room.height() else ()
        self._names = list(shortened(list(names), [_MOST_FOR_NAMES * room.width()] * len(names), style.metrics))
        self.indent = max(map(style.width, self._names), default=0) + _GAP - style.line if names else 0
        set_thickness(self, False, height if names else 0)

    def lines(self) -> list[list[tuple[float, str]]]:
        """For each group, the pixel and the text of its count at each tick."""
        table, ticks = self._table, np.array([at for at in self._panel.ticked[0] if at >= 0])
        if not (table and self._names):
            return []
        each = zip(table.times, table.counts, strict=True)
        counts = (np.append(own, 0)[np.searchsorted(times, ticks)] for times, own in each)
        pixels, written = self._panel.frame.x.pixels(ticks).tolist(), self._style.medium.numbers
        return [[(x, written(words.whole(n))) for x, n in zip(pixels, line, strict=True)] for line in counts]

    def paint(self, painter: QPainter, *_: Any) -> None:
        if not (self._table and (lines := self.lines())):
            return
        style, left, top = self._style, self.geometry().left(), self.geometry().top() + self._style.line / 2
        painter.setFont(style.small)
        painter.setPen(QColor(style.theme.text))
        self._write(painter, left, top, _LEFT, self._table.title)
        for group, (name, cells) in enumerate(zip(self._names, lines, strict=True)):
            y, end = top + (group + 1) * style.line, left + max(map(style.width, self._names))
            self._write(painter, end, y, _RIGHT, name)
            for x, text in cells:
                half = style.width(text) / 2
                x = min(max(x, end + half + 4), self.geometry().right() + _GAP - half) if x > end else -np.inf
                if x - half > end + 2:
                    self._write(painter, x, y, _CENTRE, text)
                    end = x + half


class SideTable(_Margin):
    def __init__(self, panel: Panel) -> None:
        super().__init__(panel)
        self._all = next((layer.columns for layer in panel.spec.layers if isinstance(layer, SideColumns)), ())
        self._ends = np.empty(0)

    def fit(self, room: QSizeF) -> None:
        """As many columns as leave the plot its share."""
        ends = np.cumsum([max(map(self._style.width, column)) + _GAP for column in self._all])
        self._ends = ends[ends < _MOST_SHARE * room.width()]
        set_thickness(self, True, self._ends.max(initial=0))

    def paint(self, painter: QPainter, *_: Any) -> None:
        scale = self._panel.frame.y
        painter.setFont(self._style.small)
        painter.setPen(QColor(self._style.theme.text))
        # Only the lines that have room for their names.
        for end, column in zip(self._ends, self._all, strict=False):
            for line in self._panel.ticked[1]:
                self._write(painter, self.geometry().left() + end, float(scale.pixels(line)), _RIGHT, column[int(line)])
