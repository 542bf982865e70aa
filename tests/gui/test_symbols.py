"""The marks that stand for points and estimates."""

import numpy as np
from PySide6.QtGui import QColor, QImage, QPainter

from widgets.plots.style import draw_symbols


def test_round_symbols_land_in_place_when_their_arrays_are_strided(application):
    image = QImage(100, 100, QImage.Format.Format_RGB32)
    image.fill(QColor("white"))
    places = np.array([[10.0, 80], [50, 20], [90, 60]])
    painter = QPainter(image)
    draw_symbols(painter, places[:, 0], places[:, 1], 0, 6, QColor("black"))
    painter.end()
    assert all(image.pixelColor(int(x), int(y)) == QColor("black") for x, y in places)
