"""Paints a report's pages into a PDF file or an image. These may be called on any thread."""

from collections.abc import Iterator
from functools import partial

from PySide6.QtCore import QBuffer, QIODevice, QMarginsF, QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QImage, QPageSize, QPaintDevice, QPainter, QPdfWriter

from core.export.report.document import Drawing, Report, printable
from core.export.report.pages import Mark, Plate
from core.task import Task
from widgets.figure.printing import picture_of
from widgets.plots.export import PIXELS_AN_INCH, Paint, paint_at, print_plot
from widgets.plots.printing import on_window_thread
from widgets.report.figures import POINTS_AN_INCH, PRINT_DPI, page_of
from widgets.report.painting import in_slices, paint_mark, typeset

_HINTS = QPainter.RenderHint
_STRIP, _OVERLAP = 240, 8


class _Sheet:
    """Its painter is made, used and ended on the window's thread, and only `paint` is called from another."""

    def __init__(self, dpi: int, detail: int) -> None:
        """`dpi` is the device's, and `detail` that of the points that plots draw as an image."""
        self._dpi, self._detail = dpi, detail

    def begin(self, device: QPaintDevice) -> None:
        self._painter = QPainter(device)
        self._painter.setRenderHints(_HINTS.LosslessImageRendering | _HINTS.SmoothPixmapTransform)
        self._painter.scale(self._dpi / POINTS_AN_INCH, self._dpi / POINTS_AN_INCH)

    def end(self) -> None:
        self._painter.end()
        del self._painter

    def paint(self, marks: list[Mark], task: Task) -> None:
        in_slices(self._words(marks), task)
        for plate in (mark for mark in marks if isinstance(mark, Plate)):
            task.check()
            figure = plate.figure
            if isinstance(figure.picture, Drawing):
                page, onto = page_of(figure.width, figure.height, self._detail), partial(self._plot, plate)
                print_plot(picture_of(figure.picture), page, [onto], self._dpi / PIXELS_AN_INCH)
            else:
                image = QImage.fromData(figure.png)
                for top in range(0, image.height(), _STRIP):
                    on_window_thread(partial(self._image, plate, image, top))

    def _words(self, marks: list[Mark]) -> Iterator[float]:
        for mark in marks:
            if not isinstance(mark, Plate):
                paint_mark(self._painter, mark)
            yield 0

    def _plot(self, plate: Plate, paint: Paint) -> None:
        paint_at(self._painter, self._painter.transform().map(QPointF(plate.x, plate.y)).toPoint(), paint)

    def _image(self, plate: Plate, image: QImage, top: int) -> None:
        """One strip, since a whole image takes long to compress. Strips overlap, so that no seam shows."""
        strip = image.copy(0, top, image.width(), min(_STRIP + _OVERLAP, image.height() - top))
        scale = plate.figure.height / image.height()
        area = QRectF(plate.x, plate.y + top * scale, plate.figure.width, strip.height() * scale)
        self._painter.drawImage(area, strip)


class _Pdf(_Sheet):
    def open(self, report: Report) -> None:
        self._buffer = QBuffer()
        self._buffer.open(QIODevice.OpenModeFlag.WriteOnly)
        self._writer = writer = QPdfWriter(self._buffer)
        writer.setResolution(PIXELS_AN_INCH)
        writer.setPageSize(QPageSize(QSizeF(*report.style.paper), QPageSize.Unit.Point))
        writer.setPageMargins(QMarginsF())
        writer.setTitle(printable(report.title))
        writer.setAuthor(printable(report.author))
        writer.setCreator("Plainfit")
        self.begin(writer)

    def turn(self) -> None:
        self._writer.newPage()

    def close(self) -> bytes:
        self.end()
        content = bytes(self._buffer.data().data())
        del self._writer, self._buffer
        return content


def pdf_of(report: Report, task: Task) -> bytes:
    """Its text can be searched, and its plots are drawn as lines."""
    pages, pdf = typeset(report, task.part(0, 0.1)).pages, _Pdf(PIXELS_AN_INCH, PRINT_DPI)
    on_window_thread(partial(pdf.open, report))
    try:
        for done, marks in enumerate(pages):
            task.progress(share := 0.1 + 0.9 * done / len(pages))
            if done:
                on_window_thread(pdf.turn)
            pdf.paint(marks, task.part(share, share))
    finally:
        content = on_window_thread(pdf.close)
    return content


def page_image(marks: list[Mark], paper: tuple[float, float], dpi: int, task: Task) -> QImage:
    width, height = (round(side * dpi / POINTS_AN_INCH) for side in paper)
    # With an alpha channel, text gets no coloured fringes.
    image = QImage(width, height, QImage.Format.Format_ARGB32_Premultiplied)
    image.fill(Qt.GlobalColor.white)
    sheet = _Sheet(dpi, dpi)
    on_window_thread(partial(sheet.begin, image))
    try:
        sheet.paint(marks, task)
    finally:
        on_window_thread(sheet.end)
    return image
