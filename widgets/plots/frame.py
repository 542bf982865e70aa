"""A panel's view at one moment, which maps whole arrays on any thread, and the base of the marks drawn in it."""

import os
from collections.abc import Callable, Hashable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Generic, TypeVar

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QImage, QPainter, QPolygonF, QTransform

from core.arrays import Array, Bools, Floats, Ints
from core.results.plot import Axis, Range
from widgets.plots.style import Style

T = TypeVar("T")

NO_ROWS: Ints = np.empty(0, np.intp)
_FAR = 1e6
_workers = ThreadPoolExecutor(min(max((os.cpu_count() or 1) - 1, 2), 4), "plot-images")


@dataclass(frozen=True)
class Scale:
    """`low` and `high` are logarithms on a log axis. They are drawn at the pixels `start` and `end`."""

    axis: Axis
    low: float
    high: float
    start: float
    end: float

    @property
    def length(self) -> float:
        return abs(self.end - self.start)

    @property
    def shown(self) -> Range:
        return self.value_at(self.start), self.value_at(self.end)

    def places(self, values: Any) -> Floats:
        """In the ViewBox's coordinates. What a log axis cannot show is infinitely far off."""
        with np.errstate(divide="ignore"):
            return np.log10(np.maximum(values, 0)) if self.axis.log else np.asarray(values, float)

    def near_places(self, values: Any) -> Floats:
        reach = (self.high - self.low) * _FAR / self.length
        return np.clip(self.places(values), self.low - reach, self.high + reach)

    def pixels(self, values: Any) -> Floats:
        placed = self.places(values) - self.low
        placed *= (self.end - self.start) / (self.high - self.low)
        placed += self.start
        return placed

    def near(self, values: Any) -> Floats:
        """As `pixels`, but never further off than a painter can cope with."""
        return np.clip(self.pixels(values), -_FAR, _FAR)

    def value_at(self, pixel: float) -> float:
        place = self.low + (pixel - self.start) / (self.end - self.start) * (self.high - self.low)
        return float(10 ** min(place, 300) if self.axis.log else place)

    def between(self, values: Floats, one: float, other: float) -> Bools:
        low, high = sorted((self.value_at(one), self.value_at(other)))
        return (values >= low) & (values <= high)


@dataclass(frozen=True)
class Frame:
    x: Scale
    y: Scale

    @property
    def area(self) -> QRectF:
        return QRectF(QPointF(self.x.start, self.y.start), QPointF(self.x.end, self.y.end)).normalized()

    def point(self, x: float, y: float) -> QPointF:
        return QPointF(float(self.x.near(x)), float(self.y.near(y)))


@dataclass(frozen=True, eq=False)
class Region:
    """A box, or a lasso within that box, in pixels."""

    box: QRectF
    lasso: QPolygonF | None = None

    @cached_property
    def _inside(self) -> Array:
        assert self.lasso is not None
        image = QImage(int(self.box.width()) + 2, int(self.box.height()) + 2, QImage.Format.Format_Grayscale8)
        image.fill(0)
        with QPainter(image) as painter:
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(Qt.GlobalColor.white)
            painter.drawPolygon(self.lasso.translated(-self.box.topLeft()), Qt.FillRule.WindingFill)
        return np.array(image.constBits()).reshape(image.height(), -1) > 0

    def holds(self, frame: Frame, x: Floats, y: Floats) -> Bools:
        box = self.box
        held = frame.x.between(x, box.left(), box.right()) & frame.y.between(y, box.top(), box.bottom())
        if self.lasso is not None:
            some = np.flatnonzero(held)
            across, down = frame.x.pixels(x[some]) - box.left(), frame.y.pixels(y[some]) - box.top()
            held[some] = self._inside[down.astype(np.intp), across.astype(np.intp)]
        return held


@dataclass(frozen=True, eq=False)
class Picked:
    """The selected rows. It is compared by identity, so it tells when the selection has changed."""

    mask: Bools


@dataclass(frozen=True, eq=False)
class RowList:
    """A mark's rows. Often they are simply the table's, in order, and then nothing need be looked up."""

    rows: Ints

    @cached_property
    def _in_order(self) -> bool:
        rows = self.rows
        return len(rows) > 0 and rows[0] == 0 and rows[-1] == len(rows) - 1 and bool(np.all(rows[1:] > rows[:-1]))

    def among(self, mask: Bools) -> Bools:
        return mask[: len(self.rows)] if self._in_order else mask.take(self.rows)

    def add_to(self, mask: Bools, which: Bools) -> None:
        if self._in_order:
            mask[: len(which)] |= which
        else:
            mask[self.rows.take(np.flatnonzero(which))] = True


@dataclass(frozen=True, eq=False)
class Sheet:
    """What marks paint with, in the pixels of the page."""

    painter: QPainter
    frame: Frame
    # Device pixels to each of the plot's.
    ratio: float
    for_file: bool
    # What labels must keep clear of.
    taken: list[QRectF]


@dataclass(frozen=True, eq=False)
class Hit:
    """What is under the pointer."""

    # In pixels; the nearest wins.
    distance: float
    rows: Callable[[], Ints]
    single: bool = False
    tip: str = ""
    opens: str = ""


class Slow(Generic[T]):
    """A value worked out on another thread. Until it is ready, the last one serves."""

    def __init__(self) -> None:
        self._key: Hashable = self
        self._value: T | None = None
        self._pending: tuple[Hashable, Future[T]] | None = None
        # While set, even what is wanted at once goes to the other thread.
        self.rehearsing = False

    @property
    def pending(self) -> bool:
        return self._pending is not None

    @property
    def futures(self) -> list[Future[T]]:
        return [self._pending[1]] if self._pending else []

    def collect(self) -> bool:
        """True if a new value has come."""
        if self._pending is None or not self._pending[1].done():
            return False
        (self._key, future), self._pending = self._pending, None
        self._value = future.result()
        return True

    def forget(self) -> None:
        if self._pending:
            self._pending[1].cancel()
        self._key, self._value, self._pending = self, None, None

    def get(self, key: Hashable, work: Callable[[], T], now: bool) -> T | None:
        self.collect()
        if key != self._key and now and not self.rehearsing:
            self._key, self._value = key, work()
        elif key != self._key and self._pending is None:
            self._pending = key, _workers.submit(work)
        return self._value


class Mark:
    """Mixed into the pyqtgraph item that draws one layer. Says which rows are where."""

    # Lower ones are drawn first.
    depth = 2
    slow: tuple[Slow[Any], ...] = ()
    picked: Picked | None = None
    # Items of its own that lie under it.
    parts: tuple[Any, ...] = ()
    frame: Frame

    def __init__(self, style: Style, *arguments: Any, **options: Any) -> None:
        self.style, self._bounds = style, QRectF()
        super().__init__(*arguments, **options)

    def place(self, frame: Frame, taken: list[QRectF]) -> None:
        """The view has changed."""
        self.frame, self._taken = frame, taken
        self._bounds = QRectF(QPointF(frame.x.low, frame.y.low), QPointF(frame.x.high, frame.y.high))
        self.follow(frame)

    def follow(self, frame: Frame) -> None:
        """Gives the item the data that this view needs."""

    def boundingRect(self: Any) -> QRectF:
        return self.mapRectFromParent(self._bounds)

    def paint(self, painter: QPainter, *_: Any) -> None:
        """In the page's pixels: in the view's units pens would not scale, and an SVG file would lose digits."""
        medium = self.style.medium
        painter.setWorldTransform(QTransform.fromScale(medium.scale, medium.scale))
        painter.setFont(self.style.small)
        self.draw(Sheet(painter, self.frame, medium.ratio, medium.for_file, self._taken))

    def draw(self, sheet: Sheet) -> None:
        raise NotImplementedError

    def headroom(self) -> tuple[float, float] | None:
        """A y, and the pixels that its text needs above that."""
        return None

    def hit(self, frame: Frame, at: QPointF) -> Hit | None:
        return None

    def ranks(self) -> Floats:
        """The keyboard visits its parts from the lowest of these up, and skips NaN."""
        return np.empty(0)

    def visit(self, place: int) -> tuple[QPointF, Hit]:
        raise NotImplementedError

    def select(self, frame: Frame, region: Region, mask: Bools) -> None:
        """Adds to the mask the rows that are in the region."""

    def rows_of(self, group: int, by_shape: bool) -> Ints:
        """The rows under an entry of the legend."""
        return NO_ROWS


class Drawn(Mark, pg.GraphicsObject):
    """A mark for which pyqtgraph has no item."""
