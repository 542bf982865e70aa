"""The light and dark looks. Widgets that paint themselves read `colours()` each time."""

import time
from dataclasses import dataclass
from functools import cache, partial
from string import Template

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QColor, QFont, QGuiApplication, QPalette
from PySide6.QtWidgets import QApplication, QWidget
from shiboken6 import isValid

import resources


@dataclass(frozen=True)
class Colours:
    window: str
    base: str
    hover: str
    grid: str
    border: str
    outline: str
    faint: str
    muted: str
    text: str
    accent: str
    accent_text: str
    accent_soft: str
    warning_soft: str
    # For groups in plots: Okabe and Ito's colour-blind-safe set, its blue lightened on dark.
    series: tuple[str, ...]


LIGHT = Colours(
    window="#f3f4f7",
    base="#ffffff",
    hover="#e9ecf1",
    grid="#eceef2",
    border="#dde1e8",
    outline="#c3c9d4",
    faint="#949daa",
    muted="#5a6474",
    text="#1c2330",
    accent="#2563c9",
    accent_text="#215dc0",
    accent_soft="#dfeafc",
    warning_soft="#fff3dc",
    series=("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#6b6b6b", "#b8a800"),
)
DARK = Colours(
    window="#181b20",
    base="#22262d",
    hover="#30353e",
    grid="#2d323a",
    border="#343a44",
    outline="#4b5361",
    faint="#737d8c",
    muted="#a3adbc",
    text="#e7eaef",
    accent="#356fd2",
    accent_text="#7fb0ff",
    accent_soft="#283c5e",
    warning_soft="#3d3320",
    series=("#56b4e9", "#e69f00", "#2fc497", "#e092bd", "#5d86e8", "#f0772a", "#b5b5b5", "#f0e442"),
)
THEMES = {"system": "Same as the system", "light": "Light", "dark": "Dark"}
# The style sheet finds each colour in the palette, under these roles, and so is the same for both themes.
_ROLES = {
    "window": "window",
    "base": "base",
    "hover": "midlight",
    "grid": "light",
    "border": "mid",
    "outline": "dark",
    "faint": "shadow",
    "muted": "placeholder-text",
    "text": "text",
    "accent": "accent",
    "accent_text": "link",
    "accent_soft": "highlight",
    "warning_soft": "link-visited",
}
_TURN_SECONDS = 0.008


def colours() -> Colours:
    return DARK if QGuiApplication.palette().window().color().lightness() < 128 else LIGHT


def apply_theme(app: QApplication, name: str) -> None:
    """`name` is a key of THEMES."""
    system_is_dark = app.styleHints().colorScheme() == Qt.ColorScheme.Dark
    app.setPalette(_palette(DARK if name == "dark" or (name == "system" and system_is_dark) else LIGHT))
    if app.styleSheet():
        _restyle(sorted(app.allWidgets(), key=QWidget.isVisible))
    else:
        sheet = Template((resources.FOLDER / "styles" / "window.qss").read_text("utf-8"))
        roles = {colour: f"palette({role})" for colour, role in _ROLES.items()}
        app.setStyleSheet(sheet.substitute(roles, icons=(resources.FOLDER / "icons").as_posix()))


def _restyle(widgets: list[QWidget]) -> None:
    """From the end, for one short turn at a time. A new sheet would do all at once, and hold up the window."""
    until = time.monotonic() + _TURN_SECONDS
    while widgets and time.monotonic() < until:
        if isValid(widget := widgets.pop()):
            widget.style().unpolish(widget)
            widget.style().polish(widget)
            QWidget.update(widget)
    if widgets:
        QTimer.singleShot(1, partial(_restyle, widgets))


def _palette(chosen: Colours) -> QPalette:
    role = QPalette.ColorRole
    palette = QPalette(QColor(chosen.window), QColor(chosen.window))
    for colour, name in _ROLES.items():
        palette.setColor(role[name.title().replace("-", "")], QColor(getattr(chosen, colour)))
    texts = (role.WindowText, role.Text, role.ButtonText)
    for each in (*texts, role.ToolTipText, role.HighlightedText):
        palette.setColor(each, QColor(chosen.text))
    palette.setColor(role.ToolTipBase, QColor(chosen.base))
    palette.setColor(role.AlternateBase, QColor(chosen.window))
    for each in texts:
        palette.setColor(QPalette.ColorGroup.Disabled, each, QColor(chosen.faint))
    return palette


@cache
def font(scale: float = 1, bold: bool = False, figures: bool = False) -> QFont:
    """The system's font, shared: copy it to change it. With `figures`, digits are equally wide and line up."""
    chosen = QFont(QGuiApplication.font())
    chosen.setPointSizeF(chosen.pointSizeF() * scale)
    if bold:
        chosen.setWeight(QFont.Weight.DemiBold)
    if figures:
        chosen.setFeature(QFont.Tag("tnum"), 1)
    return chosen
