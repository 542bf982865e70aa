"""The marks that stand for no rows: lines, bands, stems, intervals and rules."""

from dataclasses import replace
from functools import cached_property, partial
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPaintEngine, QPainterPath, QPen

from core.arrays import Floats
from core.results.plot import Band, Handle, Intervals, Line, Rule, Stems
from widgets.plots.frame import Frame, Mark, Sheet, Slow
from widgets.plots.style import Style, draw_strokes, draw_symbols, faded, pen

# A longer line is drawn thin, and one longer still as the outline of what it covers.
_MOST_BOLD, _MOST_EXACT = 300, 5000
_MOST_JOINED, _MOST_TURNS, _CROWDED, _BEADS = 200, 30, 500, 5


def _in_view(frame: Frame, x: Floats) -> slice:
    """Of an ordered x, with one more at each end."""
    first, last = np.searchsorted(x, sorted(frame.x.shown))
    return slice(max(first - 1, 0), last + 1)


def _envelope(frame: Frame, x: Floats, low: Floats, high: Floats) -> tuple[Floats, Floats, Floats]:
    """The least and the greatest in each column of pixels, for an ordered x."""
    part = _in_view(frame, x)
    if len(x[part]) <= _MOST_EXACT:
        return x[part], low[part], high[part]
    cuts = [frame.x.value_at(pixel) for pixel in np.arange(frame.x.start, frame.x.end + 1)]
    starts = np.unique(np.append(0, np.searchsorted(x[part], cuts)).clip(max=len(x[part]) - 1))
    at = x[part][starts]
    # A break that is wider than a column stays a break.
    broken = np.logical_or.reduceat(np.isnan(low[part]), starts)[:-1] & (np.diff(frame.x.near(at)) > 2)
    columns = np.array([at, np.fmin.reduceat(low[part], starts), np.fmax.reduceat(high[part], starts)])
    return tuple(np.insert(columns, np.flatnonzero(broken) + 1, np.nan, axis=1))


class _Curve(Mark, pg.PlotCurveItem):
    def getPath(self) -> QPainterPath:
        return self.sceneTransform().map(super().getPath())

    def draw(self, sheet: Sheet) -> None:
        pg.PlotCurveItem.paint(self, sheet.painter, None, None)


def pen_for(line: Line, style: Style) -> QPen:
    if line.role == "guide":
        return pen(style.theme.faint, 1, Qt.PenStyle.DashLine)
    if line.role == "member":
        return style.pen(faded(style.colour(line.group), 0.55))
    if line.role == "overall":
        own = style.look.colours.get(style.spec.legend[line.group or 0])
        return style.pen(own or style.theme.text, 1 if style.spec.panels else 3)
    colour = QColor(style.theme.series[5]) if line.role == "trend" else style.colour(line.group)
    return style.stroke(line.group, colour, 1 if len(line.x) > _MOST_BOLD else 1.6 if line.role == "trend" else 2)


class LineItem(_Curve):
    def __init__(self, line: Line, style: Style, crowd: int) -> None:
        super().__init__(style, antialias=True, connect="finite")
        # A fitted line would be lost among many points of its own colour.
        self._set_off = crowd > _CROWDED and line.role not in ("guide", "member") and len(line.x) <= _MOST_BOLD
        self._line, self.depth = line, 0 if line.role == "guide" else 3
        self._colour = pen_for(line, style).color()
        self.slow = (Slow[tuple[Floats, Floats, Floats]](),)

    @cached_property
    def _ordered(self) -> tuple[Floats, Floats] | None:
        x, y = self._line.x, self._line.y
        known = ~np.isnan(x)
        # A break that has no x of its own takes that of the point before it.
        x = x if known.all() else x[np.maximum.accumulate(np.where(known, np.arange(len(x)), known.argmax()))]
        return (x, y) if np.all(x[1:] >= x[:-1]) else None

    def follow(self, frame: Frame) -> None:
        line, style = self._line, self.style
        x, y = line.x, line.y
        if len(x) > _MOST_EXACT and self._ordered:
            x, y = (values[_in_view(frame, self._ordered[0])] for values in self._ordered)
        self._covered = partial(_envelope, frame, x, y, y) if len(x) > _MOST_EXACT and self._ordered else None
        if self._covered:
            return
        if len(x) == 2:  # A log axis bends a straight line.
            x, y = np.linspace(x[0], x[1], 100), np.linspace(y[0], y[1], 100)
        self.setPen(stroke := pen_for(replace(line, x=x, y=y), style))
        self.setShadowPen(pen(faded(style.theme.base, 0.85), stroke.widthF() + 3) if self._set_off else None)
        known = np.isfinite(frame.x.places(x) + frame.y.places(y))
        self.setData(frame.x.near_places(x), np.where(known, frame.y.near_places(y), np.nan))

    def _piecewise(self, sheet: Sheet) -> None:
        """Qt takes seconds to smooth one long, jagged path that is over a pixel wide."""
        x, y = pg.transformCoordinates(self.sceneTransform(), np.array(self.getData()))
        stroke = QPen(self.opts["pen"])
        stroke.setCapStyle(Qt.PenCapStyle.RoundCap if len(x) <= _MOST_BOLD else Qt.PenCapStyle.SquareCap)
        sheet.painter.setPen(stroke)
        draw_strokes(sheet.painter, x[:-1], y[:-1], x[1:], y[1:])

    def draw(self, sheet: Sheet) -> None:
        if self._covered is None:
            plain = self.opts["pen"].style() == Qt.PenStyle.SolidLine and not self._set_off
            in_pixels = sheet.painter.paintEngine().type() == QPaintEngine.Type.Raster
            slow = len(self.xData) > _MOST_JOINED or np.count_nonzero(np.diff(np.diff(self.yData) > 0)) > _MOST_TURNS
            (self._piecewise if plain and in_pixels and slow else super().draw)(sheet)
        elif covered := self.slow[0].get(sheet.frame, self._covered, sheet.for_file):
            self._columns(sheet, self._colour, *covered)
        if self.style.beaded and (group := self._line.group) is not None:
            self._bead(sheet, group)

    def _bead(self, sheet: Sheet, group: int) -> None:
        """Each group's beads are a little further along, so that they do not cover one another."""
        line, style = self._line, self.style
        shares = (np.arange(_BEADS) + (group + 0.5) / len(style.spec.legend)) / _BEADS
        some = (shares * len(line.x)).astype(np.intp)
        x, y = sheet.frame.x.near(line.x[some]), sheet.frame.y.near(line.y[some])
        known, shape = np.isfinite(x + y), style.shape(group)
        for size, colour in ((10, QColor(style.theme.base)), (7.5, self._colour)):
            draw_symbols(sheet.painter, x[known], y[known], shape, size, colour)

    @staticmethod
    def _columns(sheet: Sheet, colour: QColor, x: Floats, low: Floats, high: Floats) -> None:
        x, low, high = sheet.frame.x.near(x), sheet.frame.y.near(low), sheet.frame.y.near(high)
        sheet.painter.setPen(pen(colour))
        draw_strokes(sheet.painter, x, low + 0.5, x, high - 0.5)
        draw_strokes(sheet.painter, x[:-1], (low + high)[:-1] / 2, x[1:], (low + high)[1:] / 2)


class BandItem(Mark, pg.FillBetweenItem):
    depth = 0

    def __init__(self, band: Band, style: Style) -> None:
        edges = (pg.PlotCurveItem(connect="finite") for _ in range(2))
        super().__init__(style, *edges, brush=faded(style.colour(band.group), 0.16))
        self._sides = band.x, band.low, band.high

    def follow(self, frame: Frame) -> None:
        x, low, high = _envelope(frame, *self._sides) if len(self._sides[0]) > _MOST_EXACT else self._sides
        for curve, y in zip(self.curves, (low, high), strict=True):
            curve.setData(frame.x.near_places(np.where(np.isnan(low + high), np.nan, x)), frame.y.near_places(y))

    def draw(self: Any, sheet: Sheet) -> None:
        sheet.painter.fillPath(self.sceneTransform().map(self.path()), self.brush())


class StemsItem(_Curve):
    depth = 0

    def __init__(self, stems: Stems, style: Style) -> None:
        super().__init__(style, antialias=True, connect="pairs", pen=pen(style.theme.faint))
        known = ~np.isnan(stems.x + stems.start + stems.end)
        self._ends = stems.x[known].repeat(2), np.column_stack([stems.start, stems.end])[known].ravel()

    def follow(self, frame: Frame) -> None:
        self.setData(frame.x.near_places(self._ends[0]), frame.y.near_places(self._ends[1]))


class IntervalsItem(Mark, pg.ErrorBarItem):
    depth = 3

    def __init__(self, intervals: Intervals, style: Style, over_marks: bool) -> None:
        super().__init__(style)
        self._intervals = intervals
        plain = intervals.group is None and (over_marks or not intervals.lying)
        self._colour = QColor(style.theme.text) if plain else style.colour(intervals.group)

    def follow(self, frame: Frame) -> None:
        intervals = self._intervals
        across, along = (frame.y, frame.x) if intervals.lying else (frame.x, frame.y)
        room = across.length / max(len(intervals.position), 1)
        self._half = float(np.clip(room / 4, 1.5, 4)) * self.style.look.point_size
        ends = np.array([across.near_places(intervals.position), *along.near_places([intervals.low, intervals.high])])
        at, low, high = ends[:, np.isfinite(ends).all(axis=0)]
        names = ("y", "x", "left", "right") if intervals.lying else ("x", "y", "bottom", "top")
        beam = 2 * self._half * (across.high - across.low) / across.length
        self.setData(beam=beam, **dict(zip(names, (at, low, 0, high - low), strict=True)))
        self.drawPath()

    def draw(self, sheet: Sheet) -> None:
        painter, intervals, corner = sheet.painter, self._intervals, QPointF(self._half, self._half)
        painter.strokePath(self.sceneTransform().map(self.path), self.style.pen(self._colour, min(self._half, 1.6)))
        painter.setPen(pen(self.style.theme.base, 0.8))
        painter.setBrush(self._colour)
        x, y = (intervals.position, intervals.estimate)[:: -1 if intervals.lying else 1]
        centres = np.array([sheet.frame.x.near(x), sheet.frame.y.near(y)])[:, ~np.isnan(x + y)]
        if self.style.patterned and intervals.group is not None:
            shape = self.style.shape(intervals.group)
            for rim, colour in ((2.5, QColor(self.style.theme.base)), (0.5, self._colour)):
                draw_symbols(painter, centres[0], centres[1], shape, 2 * self._half + rim, colour)
        else:
            painter.drawRects([QRectF(centre - corner, centre + corner) for centre in map(QPointF, *centres.tolist())])


class RuleItem(Mark, pg.InfiniteLine):
    depth = 3

    def __init__(self, rule: Rule | Handle, style: Style, width: float = 1) -> None:
        super().__init__(style, angle=90 * rule.upright, pen=pen(style.theme.muted, width, Qt.PenStyle.DashLine))
        self.position, self.upright = rule.position, rule.upright

    def follow(self, frame: Frame) -> None:
        self.setValue(float((frame.x if self.upright else frame.y).near_places(self.position)))

    def line(self) -> QLineF:
        """In the page's pixels, from the top or the right."""
        area, at = self.frame.area, float((self.frame.x if self.upright else self.frame.y).near(self.position))
        return QLineF(at, area.top(), at, area.bottom()) if self.upright else QLineF(area.right(), at, area.left(), at)

    def draw(self, sheet: Sheet) -> None:
        bounds = self.boundingRect()
        sheet.painter.setPen(self.pen)
        sheet.painter.drawLine(self.sceneTransform().map(QLineF(bounds.left(), 0, bounds.right(), 0)))
