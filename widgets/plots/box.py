"""One panel of a plot: a ViewBox that holds its marks."""

from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QLineF, QRectF
from PySide6.QtGui import QPainter

from core.results.plot import HeatMap, PlotSpec, Range
from widgets.plots.frame import Frame, Scale
from widgets.plots.marks import marks_for
from widgets.plots.style import Style


class Panel(pg.ViewBox):
    """On a log axis, the view's coordinates are logarithms."""

    def __init__(self, spec: PlotSpec, style: Style) -> None:
        super().__init__(enableMenu=False, defaultPadding=0)
        self.spec, self.inks, self.marks = spec, style, marks_for(spec.layers, style)
        across = spec if style.spec.matrix or style.spec.own_x else style.spec
        up = spec if style.spec.matrix else style.spec
        self._axes = across.x, up.y
        self.whole: list[Range] = [
            tuple(np.log10(ends).tolist()) if axis.log else ends
            for axis, ends in zip(self._axes, (across.ranges[0], up.ranges[1]), strict=True)
        ]
        # The values that have a tick, along x and y.
        self.ticked: list[list[float]] = [[], []]
        self._taken: list[QRectF] = []
        self.take_frame()
        self.setMinimumSize(2, 2)
        self.disableAutoRange()
        self.invertX(across.x.inverted)
        self.invertY(up.y.inverted)
        limits: dict[str, float] = {}
        for name, axis, (low, high) in zip("xy", self._axes, self.whole, strict=True):
            # Past these, floats run out of digits or of range.
            far = max(abs(low), abs(high))
            widest = max(far, 200) if axis.log else max(far, min(far * 1e3, 1e200))
            limits |= {f"{name}Min": -widest, f"{name}Max": widest}
            limits[f"min{name.upper()}Range"] = min(far * 1e-11, high - low)
        self.setLimits(**limits)
        for mark in self.marks:
            self.addItem(mark, ignoreBounds=True)

    def setGeometry(self, area: QRectF) -> None:
        """On whole pixels, so that images of points stay sharp."""
        super().setGeometry(QRectF(round(area.x()), round(area.y()), round(area.width()), round(area.height())))

    def boundingRect(self) -> QRectF:
        return self.rect()

    def show_range(self, side: int, ends: Range) -> None:
        if list(ends) != self.viewRange()[side]:
            (self.setYRange if side else self.setXRange)(*ends, padding=0)

    def linkedViewChanged(self, view: pg.ViewBox | None, axis: int) -> None:
        """Linked panels show the very same range. pyqtgraph would line them up by their places on the screen."""
        if view is not None:
            self.show_range(axis, view.viewRange()[axis])

    def take_frame(self) -> None:
        area, (across, up) = self.geometry(), self.viewRange()
        x, y = (area.left(), area.right()), (area.bottom(), area.top())
        self.frame = Frame(
            Scale(self._axes[0], across[0], across[1], *((x[1], x[0]) if self.xInverted() else x)),
            Scale(self._axes[1], up[0], up[1], *((y[1], y[0]) if self.yInverted() else y)),
        )

    def place_marks(self) -> None:
        self.take_frame()
        for mark in self.marks:
            mark.place(self.frame, self._taken)

    def paint(self, painter: QPainter, *_: Any) -> None:
        """The grid. Its marks are painted next."""
        self._taken.clear()
        area, style = self.rect(), self.inks
        if not style.look.grid or style.spec.matrix or any(isinstance(layer, HeatMap) for layer in self.spec.layers):
            return
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        painter.setPen(style.hairline(style.theme.grid))
        for side, scale in enumerate((self.frame.x, self.frame.y)):
            pixels = scale.pixels(self.ticked[side]) - (self.y() if side else self.x())
            for at in () if scale.axis.categories else pixels.tolist():
                painter.drawLine(QLineF(0, at, area.right(), at) if side else QLineF(at, 0, at, area.bottom()))
