"""The ticks and titles around a panel. Their text is wrapped, turned, shortened or thinned until it fits."""

import math
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainter, QTextOption
from PySide6.QtWidgets import QGraphicsTextItem, QSizePolicy

from core import words
from core.plots.ticks import Ticks, clock_ticks, date_ticks, log_ticks, number_ticks
from core.results.paths import Paths
from widgets.basics import one_line
from widgets.plots.frame import Scale
from widgets.plots.shortening import shortened
from widgets.plots.style import Style

_TICK, _GAP, _MOST_LINES, _MOST_STEPS = 4, 3, 4, 100
_SLANT = math.sqrt(0.5)
_ALIGN = Qt.AlignmentFlag


def set_thickness(item: Any, upright: bool, thickness: float) -> None:
    """Along its length, it takes whatever room the layout gives it."""
    (item.setMinimumWidth if upright else item.setMinimumHeight)(math.ceil(thickness))
    (item.setMaximumWidth if upright else item.setMaximumHeight)(math.ceil(thickness))
    policy = QSizePolicy.Policy
    item.setSizePolicy(*(policy.Preferred, policy.Ignored)[:: 1 if upright else -1])


class Title(pg.GraphicsWidget):
    """A plot's or an axis's title, on up to two lines. pyqtgraph's LabelItem does not wrap, and reads HTML."""

    def __init__(self, text: str, style: Style, upright: bool = False, heading: bool = False) -> None:
        super().__init__()
        self._text, self._upright, self._heading, self._room = one_line(text, 300), upright, heading, 0.0
        self.label = QGraphicsTextItem(self)
        self.label.setFont(style.heading if heading else style.font)
        self.label.setDefaultTextColor(QColor(style.theme.text))
        self.label.setRotation(-90 * upright)
        option = QTextOption(_ALIGN.AlignLeft if heading else _ALIGN.AlignHCenter)
        option.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
        self.label.document().setDefaultTextOption(option)
        self.label.document().setDocumentMargin(0)
        self.fit(1000)

    @property
    def area(self) -> QRectF:
        return self.geometry()

    def change(self, text: str) -> None:
        self._text, room, self._room = one_line(text, 300), self._room, 0.0
        self.fit(room)

    def fit(self, room: float, settling: bool = False) -> None:
        """While `settling` it gives no room back, or it and the other axis's names could trade room for ever."""
        if room == self._room or (settling and room > self._room):
            return
        self._room, metrics = room, QFontMetricsF(self.label.font())
        self.label.setTextWidth(room)
        for lines in (2, 1.7, 1.4, 1):
            self.label.setPlainText(metrics.elidedText(self._text, Qt.TextElideMode.ElideRight, room * lines))
            if (height := self.label.boundingRect().height()) < 2.6 * metrics.height():
                break
        set_thickness(self, self._upright, height + _GAP + (4 if self._heading else 2) if self._text else 0)

    def resizeEvent(self, event: Any) -> None:
        self.label.setTextWidth(self.height() if self._upright else self.width())
        self.label.setY(self.height() if self._upright else 0 if self._heading else _GAP + 2)


@dataclass(frozen=True)
class Ruler:
    """The ticks of one axis, for any panel of this length."""

    ticks: Ticks
    # How far from the panel their text reaches.
    thickness: float
    slanted: bool = False


def ruler_for(scale: Scale, side: int, style: Style, most_thickness: float) -> Ruler:
    """Side 0 is the bottom, and 1 the left."""
    if scale.axis.categories:
        return _named(scale, side, style, most_thickness)
    low, high = scale.shown
    most = scale.length / (style.line * (2.3 if side else 3.6))
    for _ in range(4):
        if scale.axis.dates:
            ticks = date_ticks(low, high, most)
        elif scale.axis.clock:
            ticks = clock_ticks(low, high, most, scale.axis.clock == "time_of_day")
        else:
            ticks = log_ticks(low, high, most) if scale.axis.log else number_ticks(low, high, most, scale.axis.whole)
        if side or sum(style.width(text) + style.line for _, text in ticks) < scale.length * 1.1:
            break
        most *= 0.6
    step, is_plain = style.look.axis(side).step, not (scale.axis.dates or scale.axis.clock or scale.axis.log)
    if step and is_plain and 1 <= (high - low) / step <= _MOST_STEPS:
        counts = range(math.ceil(low / step), math.floor(high / step) + 1)
        ticks = [(at * step, words.exact(at * step)) for at in counts]
    ticks = [(at, style.medium.numbers(text)) for at, text in ticks]
    return _ruler([(at, text.replace("\n", " ")) for at, text in ticks] if side else ticks, side, style)


def _ruler(ticks: Ticks, side: int, style: Style) -> Ruler:
    sizes = (style.width(text) if side else style.line * (text.count("\n") + 1) for _, text in ticks)
    return Ruler(ticks, max(sizes, default=0) + _TICK + _GAP if any(text for _, text in ticks) else 0)


def _named(scale: Scale, side: int, style: Style, most_thickness: float) -> Ruler:
    axis = scale.axis
    places = axis.places or range(len(axis.categories))
    ticks = [(at, name) for at, name in zip(places, axis.categories, strict=True) if scale.low <= at <= scale.high]
    unit = scale.length / (scale.high - scale.low)
    gaps = [unit * (b - a) for (a, _), (b, _) in pairwise(ticks)]
    room = min(gaps, default=scale.length)
    if not side and room > style.line:
        lines = min(max(int(most_thickness / style.line), 1), _MOST_LINES)
        # Level text is the easier to read, so it wins unless it would cut words that slanted text could show.
        longest = max((style.width(word) for _, name in ticks for word in name.split()), default=0)
        if min(longest, most_thickness / _SLANT) <= room - 5:
            return _ruler(_shortened(ticks, [room - 5] * len(ticks), lines, style), side, style)
    spaced: Ticks = []
    for at, name in ticks:
        if not spaced or unit * (at - spaced[-1][0]) >= style.line * (0.85 if side else 1.15):
            spaced.append((at, name))
    if side:
        lines = 2 if room > 2.3 * style.line else 1
        return _ruler(_shortened(spaced, [most_thickness] * len(spaced), lines, style), side, style)
    # Slanted text runs to the left of its tick, where the first ones have little room.
    rooms = (min(most_thickness, scale.start + unit * (at - scale.low) - style.line / 2) / _SLANT for at, _ in spaced)
    spaced = _shortened(spaced, list(rooms), 1, style)
    longest = max((style.width(text) for _, text in spaced), default=0)
    return Ruler(spaced, (longest + style.line) * _SLANT + _TICK + _GAP, slanted=True)


def _shortened(ticks: Ticks, rooms: list[float], most_lines: int, style: Style) -> Ticks:
    texts = shortened([name for _, name in ticks], rooms, style.metrics, most_lines)
    return [(at, text) for (at, _), text in zip(ticks, texts, strict=True)]


class PlotAxis(pg.AxisItem):
    def __init__(self, panel: pg.ViewBox, side: int, style: Style) -> None:
        self.panel, self.side, self._style, self._ruler = panel, side, style, Ruler([], 0)
        stroke = style.hairline(style.theme.faint if style.look.inks == "usual" else style.theme.text)
        super().__init__("left" if side else "bottom", stroke, style.theme.muted, stroke, showValues=False)
        self.enableAutoSIPrefix(False)
        self.setStyle(
            tickFont=style.small,
            tickLength={"outside": _TICK, "inside": -_TICK, "none": 0}[style.look.ticks],
            tickAlpha=255,
            hideOverlappingLabels=40,
        )
        self.linkToView(panel)
        panel.geometryChanged.connect(self._follow_panel)
        self.linkedViewChanged(panel)
        self.show_ruler(self._ruler, 2 * style.line)

    def show_ruler(self, ruler: Ruler, thickness: float) -> None:
        frame, self._ruler = self.panel.frame, ruler
        places = (frame.y if self.side else frame.x).places([value for value, _ in ruler.ticks])
        self.setTicks([[(place, "") for place in places.tolist() if ruler.thickness]])
        (self.setWidth if self.side else self.setHeight)(max(math.ceil(thickness), 1))

    def setGeometry(self, cell: QRectF) -> None:
        """Right against its panel, even where its cell starts after a gap."""
        panel = self.panel.geometry()
        beside = QRectF(panel.left() - cell.width(), panel.top(), cell.width(), panel.height())
        super().setGeometry(beside if self.side else QRectF(panel.left(), panel.bottom(), panel.width(), cell.height()))

    def _follow_panel(self) -> None:
        self.setGeometry(self.geometry())

    def paint(self, painter: QPainter, *_: Any) -> None:
        """Not through pyqtgraph's cached picture, which is scaled by the screen's resolution."""
        if (specs := self.generateDrawSpecs(painter)) is None:
            return
        panel, style = self.panel, self._style
        area, scale = self.mapRectFromScene(panel.frame.area), panel.frame.y if self.side else panel.frame.x
        start = self.y() if self.side else self.x()
        ticks = [(float(scale.pixels(value)) - start, text) for value, text in self._ruler.ticks]
        bare = style.spec.panels or any(isinstance(layer, Paths) for layer in style.spec.layers)
        stroke = Qt.PenStyle.NoPen if bare else self.pen()
        line = stroke, area.bottomLeft(), area.topLeft() if self.side else area.bottomRight()
        self.drawPicture(painter, line, specs[1], [] if self._ruler.slanted else self._level(ticks, area))
        painter.setClipping(False)
        for at, text in ticks if self._ruler.slanted else ():
            painter.save()
            painter.translate(QPointF(at, area.bottom() + _TICK + _GAP + 2))
            painter.rotate(-45)
            painter.drawText(QRectF(0, -style.line / 2, -style.width(text), style.line).normalized(), text)
            painter.restore()

    def _level(self, ticks: Ticks, area: QRectF) -> list[tuple[QRectF, Qt.AlignmentFlag, str]]:
        """Text at the ends is nudged to stay by its panel, and any that would touch the last is left out."""
        style, texts, last = self._style, [], QRectF()
        reach = 3 if style.spec.panels else 10
        for at, text in ticks:
            width, height = style.width(text), style.line * (text.count("\n") + 1)
            if self.side:
                top = max(min(at - height / 2, area.bottom() + reach - height), area.top() - reach + 2)
                box = QRectF(area.left() - _TICK - _GAP - width, top, width, height)
            else:
                least = area.left() - (reach if style.spec.panels else min(30, self.x()))
                left = max(min(at - width / 2, area.right() + reach - width), least)
                box = QRectF(left, area.bottom() + _TICK + 1, width, height)
            if not last.intersects(box.adjusted(-2, 0.1 * style.line, 2, -0.1 * style.line)):
                texts.append((last := box, _ALIGN.AlignRight if self.side else _ALIGN.AlignHCenter, text))
        return texts
