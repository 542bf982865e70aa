"""Lays out a whole plot. The screen and every exported file show one of these, so they look alike."""

import math
from collections.abc import Generator, Iterator
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt, Signal
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import QGraphicsScene

from core.arrays import Bools
from core.results.plot import PlotSpec, Range, Zoom
from core.results.profile import Profile
from widgets.plots.axis import PlotAxis, Ruler, Title, ruler_for
from widgets.plots.box import Panel
from widgets.plots.frame import Mark, Picked
from widgets.plots.legend import Legend
from widgets.plots.margins import RiskTable, SideTable
from widgets.plots.profile import ProfileItem, strip_height
from widgets.plots.shortening import shortened
from widgets.plots.style import Medium, Style

_MARGINS, _PANEL_GAP, _WIDE, _NARROW = (6, 8, 12, 6), 10, 1.25, 1.1
# The first line and column of panels, which come after the title and the legend, and the y axis and its title.
_FIRST = 2


class Figure(pg.GraphicsLayout):
    moved = Signal()

    def __init__(self, style: Style, panels: list[Panel], zoom: Zoom) -> None:
        super().__init__()
        self.spec = spec = style.spec
        self.look, self.style, self.panels, self.zoom = style.look, style, panels, zoom
        self.marks: list[Mark] = [mark for panel in self.panels for mark in panel.marks]
        self.legend, self.title = Legend(style), Title(spec.title, style, heading=True)
        self.axes = {"bottom": Title(spec.x.label, style), "left": Title(spec.y.label, style, upright=True)}
        self.under, self.beside = RiskTable(self.panels[0]), SideTable(self.panels[0])
        self._headrooms = [room for mark in self.marks if (room := mark.headroom())]
        has_strips = bool(spec.panels and not spec.matrix)
        self._strip = strip_height(style) if spec.own_x else round(style.line + 4) * has_strips
        self._axis_items: list[PlotAxis] = []
        self._arranged, self._laying_out, self._followed = (0, False), False, False
        self._laid_out_for: tuple[QSizeF, Zoom] | None = None
        self._trim = _Trim(self.panels, style, self._strip, self)
        self.setMinimumSize(1, 1)
        self.setContentsMargins(*_MARGINS)
        # Of the panels that share an axis, the first leads and the others are linked to it.
        self._leaders: dict[tuple[int, int], Panel] = {}
        for panel in self.panels:
            for side in (0, 1):
                if (leader := self._leaders.setdefault(self.axis_key(panel, side), panel)) is panel:
                    panel.show_range(side, panel.whole[side])
                    (panel.sigYRangeChanged if side else panel.sigXRangeChanged).connect(self._note_zoom)
                else:
                    panel.linkView(side, leader)
        self._unzoomed = {key: self._range(key) for key in self._leaders}

    @classmethod
    def in_steps(cls, style: Style, zoom: Zoom, size: QSizeF) -> Generator[None, None, "Figure"]:
        """Made and laid out a little at a time, since many panels at once would hold up the window."""
        panels = []
        for spec in style.spec.panels or (style.spec,):
            panels.append(Panel(spec, style))
            yield
        figure = cls(style, panels, zoom)
        yield from figure._layout_steps(size)
        return figure

    def axis_key(self, panel: Panel, side: int) -> tuple[int, int]:
        if self.spec.own_x and not side:
            return side, self.panels.index(panel)
        return side, divmod(self.panels.index(panel), self.spec.matrix)[1 - side] if self.spec.matrix else 0

    def follow(self, spec: PlotSpec) -> None:
        """Shows a profiler at other values. Making a new figure would be too slow for a drag."""
        look, y = self.look, self.spec.y
        for panel, own in zip(self.panels, spec.panels, strict=True):
            (item,) = (mark for mark in panel.marks if isinstance(mark, ProfileItem))
            (item.profile,) = (layer for layer in own.layers if isinstance(layer, Profile))
            if not panel.whole[0][0] <= item.profile.dial.position <= panel.whole[0][1]:
                panel.whole[0] = own.ranges[0]
            if look.y.low is None and look.y.high is None and not y.log:
                panel.whole[1] = spec.ranges[1]
        if look.title is None:
            self.title.change(spec.title)
        self._followed = True

    def panel_near(self, at: QPointF) -> Panel:
        def distance(panel: Panel) -> float:
            area = panel.frame.area
            return max(area.left() - at.x(), at.x() - area.right(), area.top() - at.y(), at.y() - area.bottom())

        return min(self.panels, key=distance)

    def show_selection(self, mask: Bools | None) -> None:
        picked = None if mask is None else Picked(mask)
        for mark in self.marks:
            mark.picked = picked

    def _range(self, key: tuple[int, int]) -> Range:
        low, high = self._leaders[key].viewRange()[key[0]]
        return low, high

    def _note_zoom(self) -> None:
        if not self._laying_out:
            self.zoom |= {key: ends for key, was in self._unzoomed.items() if (ends := self._range(key)) != was}
            self.moved.emit()

    def lay_out(self, size: QSizeF) -> None:
        """Tells the layout how much room each text needs at this size."""
        for _ in self._layout_steps(size):
            pass

    def _layout_steps(self, size: QSizeF) -> Iterator[None]:
        if (size, self.zoom) == self._laid_out_for and not self._followed:
            return
        self._followed = False
        resized = self._laid_out_for is None or size != self._laid_out_for[0]
        self._laid_out_for, self._laying_out = (size, dict(self.zoom)), True
        room = size - QSizeF(sum(_MARGINS[::2]), sum(_MARGINS[1::2]))
        if resized:
            yield from self._arrange(room)
            self.resize(size)
        # Ticks depend on the panels' size, and that on the room that the ticks and the wrapped titles take.
        for turn in range(5):
            yield
            self.layout.activate()
            yield
            self._set_ranges()
            self._fit_axes(room, settling=turn > 1)
            if self.layout.isActivated():
                break
        self.layout.activate()
        self._set_ranges()
        for panel in self.panels:
            yield
            panel.place_marks()
        self.legend.align_with(self._grid())
        self._laying_out = False

    def _arrange(self, room: QSizeF) -> Iterator[None]:
        self.title.fit(room.width())
        self.under.fit(room)
        self.beside.fit(room)
        beside, count = self.legend.fit(room - QSizeF(0, self.title.minimumHeight() + self._strip)), len(self.panels)
        left = room - (QSizeF(self.legend.minimumWidth(), 0) if beside else QSizeF(0, self.legend.minimumHeight()))
        # A profiler is read by heights, and each line of its panels loses some to a strip and an axis.
        wide, lost = (_NARROW, 2.5 * self._strip) if self.spec.own_x else (_WIDE, 0)
        columns = self.spec.matrix or max(
            range(1, count + 1), key=lambda n: min(left.width() / n / wide, left.height() / math.ceil(count / n) - lost)
        )
        if (columns, beside) == self._arranged:
            return
        self._arranged, grid, lines = (columns, beside), self.layout, math.ceil(count / columns)
        for index in reversed(range(grid.count())):
            grid.removeAt(index)
        for axis in self._axis_items:
            axis.hide()
            axis.deleteLater()
        # Panels with their own x axes have a line for those under each line of panels.
        stride = 1 + self.spec.own_x
        lines = stride * (lines - 1) + 1
        self._axis_items, right, under = [], _FIRST + columns, _FIRST + lines
        grid.addItem(self.title, 0, 0, 1, right + 2)
        grid.addItem(self.legend, *((_FIRST, right + 1, lines + 2, 1) if beside else (1, 0, 1, right)))
        grid.addItem(self.axes["left"], _FIRST, 0, lines, 1)
        grid.addItem(self.axes["bottom"], under + 1, _FIRST, 1, columns)
        grid.addItem(self.under, under + 2, 0, 1, right)
        grid.addItem(self.beside, _FIRST, right, lines, 1)
        for place, panel in enumerate(self.panels):
            yield
            line, column = _FIRST + stride * (place // columns), _FIRST + place % columns
            grid.addItem(panel, line, column)
            if place + columns >= count or self.spec.own_x:
                self._axis_items.append(PlotAxis(panel, 0, self.style))
                grid.addItem(self._axis_items[-1], line + 1, column, 1 if self.spec.own_x else under - line, 1)
            if column == _FIRST:
                self._axis_items.append(PlotAxis(panel, 1, self.style))
                grid.addItem(self._axis_items[-1], line, 1)
        gap = _PANEL_GAP * (0.6 if self.spec.matrix else 1)
        for column in range(grid.columnCount()):
            grid.setColumnSpacing(column, gap * (_FIRST <= column < right - 1))
        for line in range(grid.rowCount()):
            is_between = line in range(_FIRST + stride - 1, under - 1, stride)
            grid.setRowSpacing(line, (gap / stride + self._strip) * is_between)
        grid.setRowSpacing(0 if beside else 1, self._strip)

    def _set_ranges(self) -> None:
        for key, panel in self._leaders.items():
            side, (low, high), scale = key[0], panel.whole[key[0]], panel.frame.y
            for y, pixels in self._headrooms if side and not (scale.axis.limits or scale.axis.categories) else ():
                high = max(high, low + (float(scale.places(y)) - low) / max(1 - pixels / panel.height(), 0.25))
            panel.show_range(side, self.zoom.get(key, (low, high)))
            self._unzoomed[key] = (math.nan, math.nan) if key in self.zoom else self._range(key)
            panel.take_frame()

    def _fit_axes(self, room: QSizeF, settling: bool) -> None:
        rulers: dict[tuple[int, int], Ruler] = {}
        # Names never take more than they leave to the panels.
        free = room.width() - self.beside.minimumWidth() - self.legend.minimumWidth() * self._arranged[1]
        for_names = min(room.width() * 0.4, free / 2)
        for key, panel in self._leaders.items():
            scale, most = (panel.frame.y, for_names) if key[0] else (panel.frame.x, room.height() * 0.3)
            rulers[key] = ruler_for(scale, key[0], self.style, most / (2 if self.spec.own_x and not key[0] else 1))
        for panel in self.panels:
            panel.ticked = [[value for value, _ in rulers[self.axis_key(panel, side)].ticks] for side in (0, 1)]
        for axis in self._axis_items:
            thickness = max(ruler.thickness for key, ruler in rulers.items() if key[0] == axis.side)
            thickness = max(thickness, self.under.indent * axis.side)
            axis.show_ruler(rulers[self.axis_key(axis.panel, axis.side)], thickness)
        self.axes["bottom"].fit(self._grid().width())
        self.axes["left"].fit(self._grid().height(), settling)

    def _grid(self) -> QRectF:
        corners = self.panels[0], self.panels[self._arranged[0] - 1], self.panels[-1]
        return corners[0].geometry() | corners[1].geometry() | corners[2].geometry()


class _Trim(pg.GraphicsObject):
    """The outlines and names of several panels."""

    def __init__(self, panels: list[Panel], style: Style, strip: int, parent: Figure) -> None:
        super().__init__(parent)
        self._panels, self._style, self._strip = panels if style.spec.panels else [], style, strip

    def boundingRect(self) -> QRectF:
        return self.parentItem().boundingRect()

    def paint(self, painter: QPainter, *_: Any) -> None:
        style, align = self._style, Qt.AlignmentFlag
        painter.setFont(style.small)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        titles = [each.spec.title for each in self._panels]
        rooms = [each.frame.area.width() - 3 for each in self._panels]
        for panel, name in zip(self._panels, shortened(titles, rooms, style.metrics), strict=True):
            painter.setPen(style.hairline(style.theme.outline))
            painter.drawRect(area := panel.frame.area)
            if item := next((mark for mark in panel.marks if isinstance(mark, ProfileItem)), None):
                item.draw_strip(painter, panel.spec.title)
                continue
            if self._strip:
                area = QRectF(area.left(), area.top() - self._strip, area.width(), self._strip - 1)
                painter.fillRect(area, QColor(style.theme.hover))
            painter.setPen(QColor(style.theme.text))
            painter.drawText(area, align.AlignCenter if self._strip else align.AlignHCenter, name)


class FigureView(pg.GraphicsView):
    def __init__(self) -> None:
        super().__init__()
        # Marks cover whatever is in view, so an index of their places, or a repaint of a part, would gain nothing.
        self.scene().setItemIndexMethod(QGraphicsScene.ItemIndexMethod.NoIndex)
        self.setViewportUpdateMode(self.ViewportUpdateMode.NoViewportUpdate)
        self.setCacheMode(self.CacheModeFlag.CacheNone)
        self.setRenderHints(Medium.HINTS)

    def show_figure(self, figure: Figure) -> None:
        old, self.scene().dragItem = self.centralWidget, None
        self.setCentralItem(figure)
        self.setBackground(figure.style.theme.base)
        old.deleteLater()
