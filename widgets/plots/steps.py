"""A curve in steps, with its band and the rows that lie on it."""

from functools import partial

import numpy as np
from PySide6.QtCore import QLineF, QPointF, Qt

from core.arrays import Bools, Floats, Ints
from core.results.steps import Steps
from widgets.plots.frame import NO_ROWS, Drawn, Frame, Hit, Region, Sheet, Slow
from widgets.plots.style import Style, draw_symbols, faded, pen, polygon

_STROKE, _PICK_RADIUS, _MOST_AT_ONCE = 3.5, 6, 50_000


class StepsItem(Drawn):
    def __init__(self, steps: Steps, style: Style) -> None:
        super().__init__(style)
        self._steps = steps
        self.slow = (Slow[Floats](),)

    def _heights(self, times: Floats) -> Floats:
        return self._steps.heights[np.searchsorted(self._steps.times, times, "right") - 1]

    def _telling(self, sheet: Sheet, times: Floats) -> Ints:
        """Of rising times, the last in each pixel, and those just out of view."""
        edges = np.linspace(sheet.frame.x.low, sheet.frame.x.high, int(sheet.frame.x.length * sheet.ratio) + 2)
        ends = np.searchsorted(times, 10**edges if sheet.frame.x.axis.log else edges, "right")
        return np.unique(np.concatenate([[0], ends - 1, ends[-1:]]).clip(0, len(times) - 1))

    def _chosen(self, mask: Bools) -> Floats:
        return np.unique(self._steps.row_times[mask[self._steps.rows]])

    def draw(self, sheet: Sheet) -> None:
        painter, frame, steps, style = sheet.painter, sheet.frame, self._steps, self.style
        colour, some = style.colour(steps.group), self._telling(sheet, steps.times)
        x = frame.x.near(steps.times[some]).repeat(2)[1:]
        if steps.band is not None:
            band = np.where(np.isnan(steps.band[:, some]), steps.heights[some], steps.band[:, some])
            low, high = frame.y.near(band).repeat(2, axis=1)[:, :-1]
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(faded(colour, 0.15))
            painter.drawPolygon(polygon(np.append(x, x[::-1]), np.append(low, high[::-1])))
        painter.setPen(style.stroke(steps.group, colour, 1.6))
        painter.drawPolyline(polygon(x, frame.y.near(steps.heights[some]).repeat(2)[:-1]))
        if steps.marked is not None:
            places = zip(frame.x.near(steps.marked), frame.y.near(self._heights(steps.marked)), strict=True)
            painter.setPen(pen(colour, 1.1))
            painter.drawLines([QLineF(x, y - _STROKE, x, y + _STROKE) for x, y in places])
        if self.picked:
            now = sheet.for_file or len(steps.rows) <= _MOST_AT_ONCE
            times = self.slow[0].get(self.picked, partial(self._chosen, self.picked.mask), now)
            if times is not None and len(times):
                times = times[self._telling(sheet, times)]
                draw_symbols(painter, frame.x.near(times), frame.y.near(self._heights(times)), 0, 7, colour)

    def hit(self, frame: Frame, at: QPointF) -> Hit | None:
        steps, reach = self._steps, [frame.x.value_at(at.x() + side * _PICK_RADIUS) for side in (-1, 1)]
        near = slice(*np.searchsorted(steps.times, reach).clip(min=1))
        gaps = np.hypot(frame.x.pixels(steps.times[near]) - at.x(), frame.y.pixels(steps.heights[near]) - at.y())
        if not gaps.min(initial=np.inf) <= _PICK_RADIUS:
            return None
        rows = steps.rows[steps.row_times == steps.times[near][gaps.argmin()]]
        return Hit(float(gaps.min()), lambda: rows, single=len(rows) == 1)

    def ranks(self) -> Floats:
        return self._steps.row_times

    def visit(self, place: int) -> tuple[QPointF, Hit]:
        time = self._steps.row_times[[place]]
        return self.frame.point(time[0], self._heights(time)[0]), Hit(0, lambda: self._steps.rows[[place]], single=True)

    def select(self, frame: Frame, region: Region, mask: Bools) -> None:
        steps = self._steps
        mask[steps.rows[region.holds(frame, steps.row_times, self._heights(steps.row_times))]] = True

    def rows_of(self, group: int, by_shape: bool) -> Ints:
        return self._steps.rows if group == self._steps.group and not by_shape else NO_ROWS
