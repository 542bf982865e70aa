"""A profiler's panel: the prediction along one column, and the line and the box that set that column."""

import numpy as np
from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter

from core.arrays import Bools, Floats
from core.results.profile import Profile
from widgets.plots.frame import Drawn, Sheet
from widgets.plots.hatching import PATTERNS, hatch
from widgets.plots.style import SHAPES, Style, draw_strokes, draw_symbols, faded, pen, polygon

_KNOB, _MOST_SHADED = 9.5, 6


def _runs(wanted: Bools) -> list[slice]:
    edges = np.flatnonzero(np.diff(wanted, prepend=False, append=False)).tolist()
    return list(map(slice, edges[::2], edges[1::2]))


class ProfileItem(Drawn):
    def __init__(self, profile: Profile, style: Style) -> None:
        super().__init__(style)
        self.profile = profile
        # Whether the arrow keys would move it.
        self.focused = False

    def draw(self, sheet: Sheet) -> None:
        profile, painter, frame = self.profile, sheet.painter, sheet.frame
        x, lines = frame.x.near(profile.x), len(profile.estimate)
        at = int(np.searchsorted(profile.x, profile.dial.position))
        self._hatch(sheet, x)
        now = frame.y.near(profile.estimate[:, at])
        if lines == 1 and np.isfinite(now[0]):
            painter.setPen(pen(self.style.theme.faint, 1, Qt.PenStyle.DotLine))
            painter.drawLine(QLineF(frame.area.left(), now[0], frame.area.right(), now[0]))
        levels = bool(frame.x.axis.categories)
        if levels:
            gap = frame.x.length / (frame.x.high - frame.x.low)
            column = QRectF(x[at] - 0.36 * gap, frame.area.top(), 0.72 * gap, frame.area.height())
            painter.fillRect(column, faded(self.style.theme.accent, 0.13))
        else:
            painter.setPen(pen(self.style.theme.text, 1.2))
            painter.drawLine(QLineF(x[at], frame.area.top(), x[at], frame.area.bottom()))
        for line in range(lines):
            own = x + (line - (lines - 1) / 2) * min(9, 0.6 * gap / lines) if levels else x
            (self._levels if levels else self._curve)(sheet, own, line)
            self._dots(painter, own[[at]], now[[line]], _KNOB, line, profile.outside[[at]])

    def _colour(self, line: int) -> QColor:
        return self.style.colour(line if len(self.profile.estimate) > 1 else None)

    def _dots(self, painter: QPainter, x: Floats, y: Floats, size: float, line: int, hollow: Bools) -> None:
        known, shape = np.isfinite(y), line % SHAPES
        draw_symbols(painter, x[known], y[known], shape, size + 2, QColor(self.style.theme.base))
        for wanted, own in ((known & ~hollow, shape), (known & hollow, shape + SHAPES)):
            draw_symbols(painter, x[wanted], y[wanted], own, size, self._colour(line))

    def _hatch(self, sheet: Sheet, x: Floats) -> None:
        painter, area = sheet.painter, sheet.frame.area
        edges = np.concatenate([[area.left()], (x[1:] + x[:-1]) / 2, [area.right()]]).clip(area.left(), area.right())
        painter.setPen(pen(faded(self.style.theme.faint, 0.45)))
        for run in _runs(self.profile.outside):
            hatch(painter, np.array([[edges[run.start], edges[run.stop], area.top(), area.bottom()]]).T, PATTERNS[1])

    def _ends(self, sheet: Sheet, values: Floats) -> Floats:
        area = sheet.frame.area
        return sheet.frame.y.near(values).clip(area.top() - 20 * area.height(), area.bottom() + 20 * area.height())

    def _curve(self, sheet: Sheet, x: Floats, line: int) -> None:
        profile, painter, colour = self.profile, sheet.painter, self._colour(line)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(faded(colour, 0.17 if len(profile.intervals) == 1 else 0.12))
        for interval in profile.intervals if len(profile.estimate) <= _MOST_SHADED else ():
            low, high = (self._ends(sheet, end[line]) for end in interval)
            for run in _runs(np.isfinite(low + high)):
                painter.drawPolygon(polygon(np.append(x[run], x[run][::-1]), np.append(low[run], high[run][::-1])))
        y = self._ends(sheet, profile.estimate[line])
        known, outside = np.isfinite(y[1:] + y[:-1]), profile.outside[1:] | profile.outside[:-1]
        for wanted, stroke in ((~outside, pen(colour, 2.2)), (outside, pen(colour, 1.5, Qt.PenStyle.DashLine))):
            painter.setPen(stroke)
            for run in _runs(known & wanted):
                painter.drawPolyline(polygon(x[run.start : run.stop + 1], y[run.start : run.stop + 1]))

    def _levels(self, sheet: Sheet, x: Floats, line: int) -> None:
        profile, painter, y = self.profile, sheet.painter, self._ends(sheet, self.profile.estimate[line])
        for inner, interval in enumerate(reversed(profile.intervals)):
            painter.setPen(pen(faded(self._colour(line), 0.25), 6) if inner else pen(self._colour(line), 1.6))
            draw_strokes(painter, x, self._ends(sheet, interval[0][line]), x, self._ends(sheet, interval[1][line]))
        self._dots(painter, x, y, 6.5, line, profile.outside)

    @property
    def _strip(self) -> QRectF:
        area, height = self.frame.area, strip_height(self.style)
        return QRectF(area.left(), area.top() - height, area.width(), height - 3)

    @property
    def box(self) -> QRectF:
        """Above the panel, with the value in it."""
        strip = self._strip
        width = min(max(self.style.width(self.profile.dial.text) + 12, 40), 0.55 * strip.width())
        return strip.adjusted(strip.width() - width, 0, 0, 0)

    def draw_strip(self, painter: QPainter, name: str) -> None:
        style, box, align = self.style, self.box, Qt.AlignmentFlag
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(pen(style.theme.accent, 2) if self.focused else pen(style.theme.outline))
        painter.setBrush(QColor(style.theme.accent_soft))
        painter.drawRoundedRect(box.adjusted(0.5, 0.5, -0.5, -0.5), 4, 4)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        painter.setPen(QColor(style.theme.text))
        text = (str if self.frame.x.axis.categories else style.medium.numbers)(self.profile.dial.text)
        painter.drawText(box, align.AlignCenter, style.elided(text, box.width() - 4))
        rest = self._strip.adjusted(1, 0, -box.width() - 3, 0)
        painter.drawText(rest, align.AlignVCenter, style.elided(name, rest.width()))
        painter.setBrush(Qt.BrushStyle.NoBrush)


def strip_height(style: Style) -> int:
    return round(style.line + 8)
