"""Draws more points than a painter could, as an image. A lone point stays as visible as in a small plot."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from PySide6.QtGui import QImage

from core.arrays import Array, Bools, Floats, Ints
from widgets.plots.frame import Frame, Scale

_RADIUS, _LONE_OPACITY = 2.3, 0.5
_MOST_COUNTED = 1 << 15


@dataclass(frozen=True, eq=False)
class Binned:
    """Points on a grid over the frame, with `ratio` cells to a pixel."""

    x: Floats
    y: Floats
    frame: Frame
    ratio: float
    # How many points each counts as.
    counts: Floats | None = None

    @cached_property
    def shape(self) -> tuple[int, int]:
        return max(round(self.frame.y.length * self.ratio), 1), max(round(self.frame.x.length * self.ratio), 1)

    @cached_property
    def cells(self) -> Ints:
        """Each point's cell, in the grid with a rim added that takes all the points outside it."""

        def along(values: Floats, scale: Scale, count: int) -> Floats:
            ends = (1, count + 1) if scale.start < scale.end else (count + 1, 1)
            placed = Scale(scale.axis, scale.low, scale.high, *ends).pixels(values)
            return np.floor(np.fmin(np.fmax(placed, 0, out=placed), count + 1, out=placed), out=placed)

        (height, width), cells = self.shape, np.empty(len(self.x), np.intp)
        for start in range(0, len(cells), 1 << 15):  # In pieces that stay in the processor's cache.
            part = slice(start, start + (1 << 15))
            down, across = along(self.y[part], self.frame.y, height), along(self.x[part], self.frame.x, width)
            cells[part] = down * (width + 2) + across
        return cells

    def image(self, which: Bools | None, rgb: Array) -> QImage:
        """`rgb` is one colour, or one for each point: then the last point to cover a cell colours it."""
        padded = self.shape[0] + 2, self.shape[1] + 2
        chosen = None if which is None else np.flatnonzero(which)
        cells = self.cells if chosen is None else self.cells.take(chosen)
        each = self.counts if self.counts is None or chosen is None else self.counts.take(chosen)
        tallies = np.bincount(cells, each, padded[0] * padded[1]).reshape(padded)[1:-1, 1:-1]
        counts = _spread(tallies.clip(max=_MOST_COUNTED).astype(np.int32), _RADIUS * self.ratio, np.add)
        most = min(max(int(counts.max()), 9), _MOST_COUNTED)
        opacity = np.append(0, _LONE_OPACITY + (1 - _LONE_OPACITY) * np.log(np.arange(1, most + 1)) / math.log(most))
        pixels = ((opacity * 255).astype(np.uint32) << 24).take(counts, mode="clip")
        if len(rgb) > 1:
            last = np.zeros(padded[0] * padded[1], np.int32)
            last[cells] = np.arange(len(cells)) if chosen is None else chosen
            rgb = rgb.take(_spread(last.reshape(padded)[1:-1, 1:-1], _RADIUS * self.ratio, np.maximum))
        pixels |= rgb
        image = QImage(pixels.data, self.shape[1], self.shape[0], QImage.Format.Format_ARGB32)
        return image.convertToFormat(QImage.Format.Format_ARGB32_Premultiplied)


def _spread(grid: Array, radius: float, combine: np.ufunc) -> Array:
    """Each cell combined with those within the radius of it."""
    spread, wide, reached = np.zeros_like(grid), grid.copy(), 0
    for down in range(int(radius), -1, -1):
        while (reached + 1) ** 2 + down**2 <= radius**2:
            reached += 1
            combine(wide[:, reached:], grid[:, :-reached], out=wide[:, reached:])
            combine(wide[:, :-reached], grid[:, reached:], out=wide[:, :-reached])
        if down:
            combine(spread[down:], wide[:-down], out=spread[down:])
            combine(spread[:-down], wide[down:], out=spread[:-down])
    return combine(spread, wide, out=spread)
