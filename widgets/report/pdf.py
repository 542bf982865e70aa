"""A report as a PDF file, with text that can be searched and plots drawn as lines. It may be called on any thread."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from PySide6.QtCore import QBuffer, QIODevice, QMarginsF, QPointF, QRectF, QSizeF
from PySide6.QtGui import QImage, QPageSize, QPainter, QPdfWriter

from core.report.document import Drawing, Report, printable
from core.report.pages import Mark, Plate
from core.task import Task
from widgets.plots.export import PIXELS_AN_INCH, Paint, print_plot
from widgets.plots.printing import on_window_thread
from widgets.report.figures import POINTS_AN_INCH, page_of, picture_of
from widgets.report.painting import in_slices, paint_mark, typeset

_PIXELS_A_POINT = PIXELS_AN_INCH / POINTS_AN_INCH


class _File:
    """Used only on the window's thread, which also makes and ends everything of Qt's that it holds."""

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
        self._painter = QPainter(writer)
        self._painter.setRenderHint(QPainter.RenderHint.LosslessImageRendering)
        self._painter.scale(_PIXELS_A_POINT, _PIXELS_A_POINT)

    def page(self, marks: list[Mark], first: bool) -> Iterator[float]:
        if not first:
            self._writer.newPage()
        for mark in marks:
            if not isinstance(mark, Plate):
                paint_mark(self._painter, mark)
            yield 0

    def plot(self, plate: Plate, paint: Paint) -> None:
        self._painter.save()
        # Marks set the painter's transform anew, but leave its viewport alone.
        self._painter.resetTransform()
        corner = (QPointF(plate.x, plate.y) * _PIXELS_A_POINT).toPoint()
        self._painter.setViewport(self._painter.viewport().translated(corner))
        paint(self._painter)
        self._painter.restore()

    def image(self, plate: Plate, image: QImage) -> None:
        self._painter.drawImage(QRectF(plate.x, plate.y, plate.figure.width, plate.figure.height), image)

    def close(self) -> bytes:
        self._painter.end()
        content = bytes(self._buffer.data().data())
        del self._painter, self._writer, self._buffer
        return content


def write_pdf(report: Report, path: Path, task: Task) -> None:
    pages, file = typeset(report, task.part(0, 0.1)).pages, _File()
    on_window_thread(partial(file.open, report))
    try:
        for done, marks in enumerate(pages):
            task.progress(share := 0.1 + 0.9 * done / len(pages))
            in_slices(file.page(marks, not done), task.part(share, share))
            for plate in (mark for mark in marks if isinstance(mark, Plate)):
                figure = plate.figure
                if isinstance(figure.picture, Drawing):
                    page = page_of(figure.width, figure.height)
                    print_plot(picture_of(figure.picture), page, partial(file.plot, plate))
                else:
                    on_window_thread(partial(file.image, plate, QImage.fromData(figure.png)))
    finally:
        content = on_window_thread(file.close)
    path.write_bytes(content)
