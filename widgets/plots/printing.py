"""Paints a plot on a page. Its scene lives on the window's thread, and what grows with the rows stays off it."""

import threading
import time
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future, wait
from functools import cache, partial
from typing import Any, TypeVar

import shiboken6
from PySide6.QtCore import QCoreApplication, QObject, QRectF, QSizeF, Qt, QThread, Signal, Slot
from PySide6.QtGui import QColor, QImage, QPainter

from core.arrays import Bools
from widgets.plots.export import Paint
from widgets.plots.figure import Figure, FigureView

T = TypeVar("T")

_TURN_SECONDS = 0.005
_making_courier = threading.Lock()


class _Courier(QObject):
    sent = Signal(object)

    @Slot(object)
    def deliver(self, errand: Callable[[], None]) -> None:
        errand()


@cache
def _courier(application: QCoreApplication) -> _Courier:
    courier = _Courier()
    courier.moveToThread(application.thread())
    courier.sent.connect(courier.deliver, Qt.ConnectionType.QueuedConnection)
    return courier


def on_window_thread(work: Callable[[], T]) -> T:
    application, answer = QCoreApplication.instance(), Future[T]()
    if application is None or QThread.isMainThread():
        return work()

    def errand() -> None:
        try:
            answer.set_result(work())
        except Exception as error:
            answer.set_exception(error)

    with _making_courier:
        courier = _courier(application)
    courier.sent.emit(errand)
    return answer.result()


class _Printing:
    """Used only on the window's thread: a scene, a painter and their fonts crash if they are shared with another."""

    def __init__(self, size: QSizeF) -> None:
        self._page = QRectF(0, 0, size.width(), size.height())
        self._view: FigureView | None = None

    def building(self, making: Generator[None, None, Figure], selected: Bools | None) -> Iterator[None]:
        self._figure = yield from making
        self._view = FigureView()
        self._view.show_figure(self._figure)
        self._figure.resize(self._page.size())  # The view has given it its own size.
        self._figure.layout.activate()
        self._figure.show_selection(selected)

    def rehearse(self) -> list[Future[Any]]:
        """Paints to nowhere, which sets the slow parts going."""
        slows = [slow for mark in self._figure.marks for slow in mark.slow]
        for slow in slows:
            slow.rehearsing = True
        nowhere = QImage(1, 1, QImage.Format.Format_ARGB32_Premultiplied)
        with QPainter(nowhere) as painter:
            self.paint(painter)
        for slow in slows:
            slow.rehearsing = False
        return [future for slow in slows for future in slow.futures]

    def paint(self, painter: QPainter) -> None:
        assert self._view is not None
        style = self._figure.style
        painter.scale(style.medium.scale, style.medium.scale)
        painter.setRenderHints(style.medium.HINTS)
        painter.fillRect(self._page, QColor(style.theme.base))
        self._view.scene().render(painter, self._page, self._page)

    def close(self) -> None:
        # At once, while Python still holds every item. Without a window there is no event loop to do it later.
        if self._view is not None:
            shiboken6.delete(self._view)
        vars(self).clear()


def _go_on(steps: Iterator[None]) -> bool:
    """For one short turn. True if some are left."""
    until = time.monotonic() + _TURN_SECONDS
    return any(time.monotonic() > until for _ in steps)


def printed(
    making: Generator[None, None, Figure], selected: Bools | None, size: QSizeF, onto: Iterable[Callable[[Paint], T]]
) -> list[T]:
    """Each of `onto` runs on the window's thread. It hands over a painter, and gives what came of that."""
    printing = _Printing(size)
    try:
        # One at a time, so that the window has a turn between them.
        steps = printing.building(making, selected)
        while on_window_thread(partial(_go_on, steps)):
            pass
        wait(on_window_thread(printing.rehearse))
        return [on_window_thread(partial(each, printing.paint)) for each in onto]
    finally:
        on_window_thread(printing.close)
