"""Turns a plot into the bytes of a PNG, TIFF, SVG or PDF file. It needs no window, and may be called on any thread."""

from collections.abc import Callable, Generator, Iterable
from dataclasses import dataclass, field
from functools import partial
from typing import TypeVar

import numpy as np
from PySide6.QtCore import QBuffer, QIODevice, QMarginsF, QPoint, QRectF, QSizeF
from PySide6.QtGui import QImage, QImageWriter, QPageSize, QPaintDevice, QPainter, QPdfWriter
from PySide6.QtSvg import QSvgGenerator

from core.arrays import Bools
from core.errors import UserError
from core.results.look import PlotLook
from core.results.plot import Line, PlotSpec, Zoom
from widgets.theme import LIGHT, Colours

T = TypeVar("T")
Paint = Callable[[QPainter], None]

FORMATS = {".png": "PNG image", ".tif": "TIFF image", ".svg": "SVG drawing", ".pdf": "PDF document"}
PIXELS_AN_INCH, MM_AN_INCH = 96, 25.4
MOST_PIXELS = 120_000_000
_STRIP, _MOST_STRIPS, _LONGEST_BOLD, _MOST_TURNS, _MOST_MARKS = 320, 64, 300, 100, 3000


@dataclass(frozen=True, eq=False)
class Picture:
    """`spec` has been through `core.plots.styled` with this look."""

    spec: PlotSpec
    look: PlotLook = field(default_factory=PlotLook)
    theme: Colours = LIGHT
    zoom: Zoom = field(default_factory=dict)
    selected: Bools | None = None
    # Rewrites the numbers on its axes.
    numbers: Callable[[str], str] = str


@dataclass(frozen=True)
class Page:
    """In millimetres. In SVG and PDF, the resolution matters only to points too many to draw singly."""

    width: float = 160
    height: float = 110
    dpi: int = 300

    @property
    def size(self) -> QSizeF:
        return QSizeF(self.width, self.height) * (PIXELS_AN_INCH / MM_AN_INCH)

    @property
    def pixels(self) -> tuple[int, int]:
        return round(self.width / MM_AN_INCH * self.dpi), round(self.height / MM_AN_INCH * self.dpi)

    @property
    def too_large(self) -> bool:
        return self.pixels[0] * self.pixels[1] > MOST_PIXELS


def is_light(spec: PlotSpec) -> bool:
    """Whether it has so few marks that a drawing of it is small, and quick to open."""
    arrays = ([each.size for each in vars(layer).values() if isinstance(each, np.ndarray)] for layer in spec.all_layers)
    return sum(max(sizes, default=1) for sizes in arrays) <= _MOST_MARKS


def print_plot(
    picture: Picture,
    page: Page,
    onto: Iterable[Callable[[Paint], T]],
    scale: float = 1,
    measured: Callable[[QRectF], object] | None = None,
) -> list[T]:
    """
    Each of `onto` runs on the window's thread, and is given what paints the plot. `measured` is given the area inside
    its axes.
    """
    # Here, so that the first window does not wait for pyqtgraph.
    from widgets.plots.figure import Figure
    from widgets.plots.printing import printed
    from widgets.plots.style import Medium, Style

    # Fonts come in whole pixels, so the whole plot is scaled a little to give the exact size in points.
    pixels = (picture.look.font_size or 0) * 4 / 3
    exact = pixels / round(pixels) if pixels else 1
    size = page.size * (1 / exact)

    def figure() -> Generator[None, None, Figure]:
        medium = Medium(True, page.dpi / PIXELS_AN_INCH * exact, scale * exact, numbers=picture.numbers)
        style = Style(picture.spec, picture.look, picture.theme, medium)
        made = yield from Figure.in_steps(style, picture.zoom, size)
        if measured:
            area = made.panels[0].frame.area | made.panels[-1].frame.area
            measured(QRectF(area.topLeft() * exact, area.size() * exact))
        return made

    return printed(figure(), picture.selected, size, onto)


def paint_at(painter: QPainter, corner: QPoint, paint: Paint) -> None:
    """`corner` is in the device's pixels."""
    painter.save()
    # Marks set the painter's transform anew, but leave its viewport alone.
    painter.resetTransform()
    painter.setViewport(painter.viewport().translated(corner))
    paint(painter)
    painter.restore()


def _strips(image: QImage, spec: PlotSpec) -> list[Callable[[Paint], None]]:
    """At print resolution, a whole plot at once would hold up the window. Long, jagged lines are the slowest."""
    lines = [layer.y for layer in spec.all_layers if isinstance(layer, Line) and len(layer.y) <= _LONGEST_BOLD]
    turns = sum(np.count_nonzero(np.diff(np.diff(y) > 0)) for y in lines)
    width = max(_STRIP // (4 if turns > _MOST_TURNS else 1), image.width() // _MOST_STRIPS)
    return [partial(_paint_strip, image, left, width) for left in range(0, image.width(), width)]


def _paint_strip(image: QImage, left: int, width: int, paint: Paint) -> None:
    strip = QImage(width, image.height(), image.format())
    strip.fill(0)
    with QPainter(strip) as painter:
        paint_at(painter, QPoint(-left, 0), paint)
    with QPainter(image) as painter:
        painter.drawImage(left, 0, strip)


def blank_image(page: Page, colour: str) -> QImage:
    if page.too_large:
        raise UserError(f"That is over {MOST_PIXELS // 10**6} million pixels. Choose a smaller size or resolution.")
    # With an alpha channel, text gets no coloured fringes meant for a screen.
    image = QImage(*page.pixels, QImage.Format.Format_ARGB32_Premultiplied)
    image.fill(colour)
    return image


def plot_image(picture: Picture, page: Page) -> QImage:
    image = blank_image(page, picture.theme.base)
    print_plot(picture, page, _strips(image, picture.spec), page.dpi / PIXELS_AN_INCH)
    return finished(image, page)


def finished(image: QImage, page: Page) -> QImage:
    image.reinterpretAsFormat(QImage.Format.Format_RGB32)
    image.setDotsPerMeterX(round(page.dpi * 1000 / MM_AN_INCH))
    image.setDotsPerMeterY(image.dotsPerMeterX())
    return image


def drawing_device(buffer: QBuffer, page: Page, suffix: str, title: str, caption: str) -> QPaintDevice:
    buffer.open(QIODevice.OpenModeFlag.WriteOnly)
    if suffix == ".svg":
        drawing = QSvgGenerator(QSvgGenerator.SvgVersion.Svg11)
        drawing.setOutputDevice(buffer)
        drawing.setTitle(title)
        drawing.setDescription(caption)
        drawing.setResolution(PIXELS_AN_INCH)
        drawing.setSize(page.size.toSize())
        drawing.setViewBox(QRectF(0, 0, page.size.width(), page.size.height()))
        return drawing
    document = QPdfWriter(buffer)
    document.setResolution(PIXELS_AN_INCH)
    exact = QPageSize.SizeMatchPolicy.ExactMatch
    document.setPageSize(QPageSize(QSizeF(page.width, page.height), QPageSize.Unit.Millimeter, "", exact))
    document.setPageMargins(QMarginsF())
    document.setCreator("Plainfit")
    return document


def _drawing(picture: Picture, page: Page, suffix: str, paint: Paint) -> bytes:
    buffer = QBuffer()
    device = drawing_device(buffer, page, suffix, picture.spec.title or "Plot", picture.spec.caption)
    with QPainter(device) as painter:
        paint(painter)
    return bytes(buffer.data().data())


def render_plot(picture: Picture, suffix: str, page: Page) -> bytes:
    """`suffix` is a key of FORMATS."""
    if suffix in (".svg", ".pdf"):
        return print_plot(picture, page, [partial(_drawing, picture, page, suffix)])[0]
    return image_file(plot_image(picture, page), suffix)


def image_file(image: QImage, suffix: str) -> bytes:
    buffer = QBuffer()
    buffer.open(QIODevice.OpenModeFlag.WriteOnly)
    writer = QImageWriter(buffer, b"png" if suffix == ".png" else b"tiff")
    if suffix == ".tif":
        writer.setCompression(1)  # LZW, which loses nothing and which journals accept.
    if not writer.write(image):
        raise UserError(f"The image could not be made: {writer.errorString()}. Try another format.")
    return bytes(buffer.data().data())
