"""The program's icon in the forms that desktops want."""

from PIL import Image, ImageQt
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QImage, QPainter
from PySide6.QtSvg import QSvgRenderer

import resources

ICON = resources.FOLDER / "icons" / "plainfit.svg"


def icon(size: int, margin: float = 0) -> Image.Image:
    """The margin is a share of the size."""
    image = QImage(size, size, QImage.Format.Format_ARGB32)
    image.fill(Qt.GlobalColor.transparent)
    with QPainter(image) as painter:
        edge = size * margin
        QSvgRenderer(str(ICON)).render(painter, QRectF(edge, edge, size - 2 * edge, size - 2 * edge))
    return ImageQt.fromqimage(image)
