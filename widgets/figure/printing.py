"""Paints a figure's plots on one page, with their axes in line. These may be called on any thread."""

from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtCore import QBuffer, QMarginsF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPaintDevice, QPainter

from core.export.report.document import Drawing, Montage
from core.project.figure_plan import FigurePlan
from widgets.plots.export import (
    MM_AN_INCH,
    PIXELS_AN_INCH,
    Page,
    Paint,
    Picture,
    blank_image,
    drawing_device,
    finished,
    image_file,
    paint_at,
    print_plot,
)
from widgets.plots.printing import on_window_thread
from widgets.plots.style import font_of

# A panel does not give up more than this share of its cell to line up with another.
_MOST_GIVEN = 0.3


def picture_of(drawing: Drawing) -> Picture:
    return Picture(drawing.spec, drawing.look, numbers=drawing.style.number)


def _letter_pixels(plan: FigurePlan) -> float:
    return (plan.style.font_size or 9) * 5 / 3


def cells_of(plan: FigurePlan) -> list[QRectF]:
    """In pixels of 96 to the inch."""
    (lines, columns), size = plan.shape, Page(plan.width, plan.height).size
    wide, high = size.width() / columns, size.height() / lines
    return [QRectF(place % columns * wide, place // columns * high, wide, high) for place in range(len(plan.panels))]


def _page(box: QRectF, dpi: int) -> Page:
    size = box.size() * (MM_AN_INCH / PIXELS_AN_INCH)
    return Page(size.width(), size.height(), dpi)


def _insets(drawing: Drawing | None, box: QRectF) -> list[float]:
    """How far inside the box its axes lie: at the left, the top, the right and the bottom."""
    areas: list[QRectF] = []
    if drawing is None or drawing.spec.panels:
        return [np.nan] * 4
    print_plot(picture_of(drawing), _page(box, PIXELS_AN_INCH), [], measured=areas.append)
    return [areas[0].left(), areas[0].top(), box.width() - areas[0].right(), box.height() - areas[0].bottom()]


def aligned(montage: Montage) -> list[QRectF]:
    """Where each plot goes, so that axes line up along every line and column."""
    plan, columns = montage.plan, montage.plan.shape[1]
    above = 0.8 * _letter_pixels(plan) * bool(plan.letter(0))
    cells = [QRectF(each.adjusted(0, above, 0, 0).toRect()) for each in cells_of(plan)]
    boxes, given, (lines, places) = cells, np.zeros((len(cells), 4)), np.divmod(np.arange(len(cells)), columns)
    # A narrower plot may wrap its titles anew, so it is measured again.
    for _ in range(2):
        insets = given + np.array([*map(_insets, montage.drawings, boxes)]).reshape(-1, 4)
        for side, own in enumerate((places, lines, places, lines)):
            furthest = np.array([np.fmax.reduce(insets[own == each, side]) for each in own])
            most = _MOST_GIVEN * (cells[0].height() if side % 2 else cells[0].width())
            wanted = given[:, side] + np.nan_to_num(furthest - insets[:, side])
            given[:, side] = np.where(wanted > most, given[:, side], wanted)
        boxes = [cell.marginsRemoved(QMarginsF(*own)) for cell, own in zip(cells, given.tolist(), strict=True)]
    return boxes


class _Sheet:
    """Its painter is made, used and ended on the window's thread."""

    def __init__(self, montage: Montage, dpi: int, scale: float) -> None:
        self._montage, self._dpi, self._scale = montage, dpi, scale

    def paint(self, device: Callable[[], QPaintDevice]) -> None:
        boxes = aligned(self._montage) if self._montage.drawings else []
        on_window_thread(partial(self._begin, device))
        try:
            for drawing, box in zip(self._montage.drawings, boxes, strict=True):
                if drawing:
                    print_plot(picture_of(drawing), _page(box, self._dpi), [partial(self._plot, box)], self._scale)
            on_window_thread(self._letters)
        finally:
            on_window_thread(self._end)

    def _begin(self, device: Callable[[], QPaintDevice]) -> None:
        self._device = device()
        self._painter = QPainter(self._device)

    def _plot(self, box: QRectF, paint: Paint) -> None:
        paint_at(self._painter, (box.topLeft() * self._scale).toPoint(), paint)

    def _letters(self) -> None:
        plan, painter = self._montage.plan, self._painter
        painter.scale(self._scale, self._scale)
        painter.setPen(QColor("black"))
        painter.setFont(font_of(_letter_pixels(plan), True, plan.style.font))
        for place, (cell, drawing) in enumerate(zip(cells_of(plan), self._montage.drawings, strict=True)):
            painter.drawText(cell.topLeft() + QPointF(4, _letter_pixels(plan)), plan.letter(place))
            if drawing is None:
                painter.drawText(cell, Qt.AlignmentFlag.AlignCenter, "No plot")

    def _end(self) -> None:
        self._painter.end()
        del self._painter, self._device


def montage_image(montage: Montage, dpi: int) -> QImage:
    image = blank_image(page := Page(montage.plan.width, montage.plan.height, dpi), "white")
    _Sheet(montage, dpi, dpi / PIXELS_AN_INCH).paint(lambda: image)
    return finished(image, page)


def render_montage(montage: Montage, suffix: str, dpi: int) -> bytes:
    if suffix not in (".svg", ".pdf"):
        return image_file(montage_image(montage, dpi), suffix)
    buffer, plan = QBuffer(), montage.plan
    device = partial(drawing_device, buffer, Page(plan.width, plan.height, dpi), suffix, plan.name, montage.caption)
    _Sheet(montage, dpi, 1).paint(device)
    return bytes(buffer.data().data())
