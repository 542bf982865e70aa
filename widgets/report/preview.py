"""A report's pages, as they will print. Only those in sight are painted, and not by this widget."""

from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QColor, QImage, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QAbstractScrollArea

from core.export.report.pages import Mark
from widgets.report.figures import POINTS_AN_INCH
from widgets.theme import colours

_GAP, _LARGEST_SCALE, _KEPT_AROUND = 14, 1.5, 4


class Preview(QAbstractScrollArea):
    # Some page in sight needs painting: see `wanted`.
    lacking = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Preview of the report")
        self.setFrameShape(QAbstractScrollArea.Shape.NoFrame)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.verticalScrollBar().setSingleStep(30)
        self.pages: list[list[Mark]] = []
        self.paper = (1.0, 1.0)
        # By page: what was painted, at what resolution, and the image. An outdated one shows until the next comes.
        self._images: dict[int, tuple[list[Mark], int, QImage]] = {}

    @property
    def _scale(self) -> float:
        return min(max(self.viewport().width() - 2 * _GAP, 100) / self.paper[0], _LARGEST_SCALE)

    @property
    def _pitch(self) -> float:
        return self.paper[1] * self._scale + _GAP

    @property
    def dpi(self) -> int:
        return round(self._scale * POINTS_AN_INCH * self.devicePixelRatioF())

    @property
    def _in_sight(self) -> range:
        top = self.verticalScrollBar().value()
        last = int((top + self.viewport().height()) / self._pitch)
        return range(int(top / self._pitch), min(last + 1, len(self.pages)))

    @property
    def wanted(self) -> int | None:
        """The next page to paint: those in sight, and then the one after them."""
        near = range(self._in_sight.start, min(self._in_sight.stop + 1, len(self.pages)))
        return next((page for page in near if self._images.get(page, ())[:2] != (self.pages[page], self.dpi)), None)

    def show_pages(self, pages: list[list[Mark]], paper: tuple[float, float]) -> None:
        self.pages, self.paper = pages, paper
        if not pages:
            self._images.clear()
        self._fit()

    def show_image(self, page: int, marks: list[Mark], dpi: int, image: QImage) -> None:
        self._images = {place: kept for place, kept in self._images.items() if abs(place - page) <= _KEPT_AROUND}
        self._images[page] = marks, dpi, image
        self.viewport().update()

    def scroll_to(self, page: int, down: float) -> None:
        self.verticalScrollBar().setValue(round(page * self._pitch + down * self._scale) - _GAP)

    def _fit(self) -> None:
        self.verticalScrollBar().setRange(0, round(len(self.pages) * self._pitch + _GAP - self.viewport().height()))
        self.verticalScrollBar().setPageStep(self.viewport().height())
        self.scrollContentsBy(0, 0)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()

    def scrollContentsBy(self, across: int, down: int) -> None:
        self.viewport().update()
        self.lacking.emit()

    def paintEvent(self, event: QPaintEvent) -> None:
        width, height = (round(side * self.dpi / POINTS_AN_INCH) / self.devicePixelRatioF() for side in self.paper)
        with QPainter(self.viewport()) as painter:
            painter.fillRect(event.rect(), QColor(colours().border))
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            for page in self._in_sight:
                top = round(_GAP + page * self._pitch - self.verticalScrollBar().value())
                area = QRectF((self.viewport().width() - width) // 2, top, width, height)
                painter.fillRect(area, Qt.GlobalColor.white)
                if page in self._images:
                    painter.drawImage(area, self._images[page][2])
