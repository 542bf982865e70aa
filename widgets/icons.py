"""Icons from the Phosphor set, in middle tones that read on both the light and the dark theme."""

import json
from functools import cache
from importlib.util import find_spec
from itertools import product
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QFont, QFontDatabase, QGuiApplication, QIcon, QPainter, QPixmap

from core.data.column import Column, Kind

PLAIN, ACCENT, GOOD, WARNING = "#727d8f", "#3f7de0", "#2c9a63", "#cf8412"
_SIZES, _GLYPH_SHARE = (14, 16, 18), 0.875
_MODES = {QIcon.Mode.Normal: 1, QIcon.Mode.Selected: 1, QIcon.Mode.Disabled: 0.35}
_KINDS = {
    Kind.NUMBER: ("hash-bold", ACCENT),
    Kind.CATEGORY: ("circles-three-bold", WARNING),
    Kind.DATE: ("calendar-blank-bold", GOOD),
    Kind.TEXT: ("text-aa-bold", PLAIN),
}
_LEVELS = {
    "passed": ("check-bold", GOOD),
    "note": ("info-bold", ACCENT),
    "warning": ("warning-bold", WARNING),
    "borderline": ("question-bold", WARNING),
    "not_checked": ("minus-bold", PLAIN),
}


@cache
def _phosphor() -> tuple[str, dict[str, str]]:
    """The font that qtawesome ships, and its code for each name. Importing qtawesome would slow the start."""
    package = find_spec("qtawesome")
    assert package and package.origin
    fonts = Path(package.origin).with_name("fonts")
    loaded = QFontDatabase.addApplicationFont(str(next(fonts.glob("phosphor-*.ttf"))))
    codes = json.loads(next(fonts.glob("phosphor-charmap*.json")).read_bytes())
    return QFontDatabase.applicationFontFamilies(loaded)[0], codes


@cache
def icon(name: str, colour: str = PLAIN) -> QIcon:
    family, codes = _phosphor()
    drawn, font = QIcon(), QFont(family)
    font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
    scales = {1, *(screen.devicePixelRatio() for screen in QGuiApplication.screens())}
    for size, (mode, opacity) in product({round(size * scale) for size in _SIZES for scale in scales}, _MODES.items()):
        picture = QPixmap(size, size)
        picture.fill(Qt.GlobalColor.transparent)
        font.setPixelSize(round(size * _GLYPH_SHARE))
        with QPainter(picture) as painter:
            painter.setFont(font)
            painter.setPen(QColor(colour))
            painter.setOpacity(opacity)
            painter.drawText(picture.rect(), Qt.AlignmentFlag.AlignCenter, chr(int(codes[name], 16)))
        drawn.addPixmap(picture, mode)
    return drawn


def kind_icon(column: Column) -> QIcon:
    return icon("chart-bar-bold", WARNING) if column.ordered else icon(*_KINDS[column.kind])


def level_icon(level: str) -> QIcon:
    return icon(*_LEVELS[level])
