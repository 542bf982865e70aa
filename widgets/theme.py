"""The light and dark looks. Widgets that paint themselves read `colours()` each time."""

from dataclasses import asdict, dataclass
from functools import cache
from string import Template

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QFont, QGuiApplication, QPalette
from PySide6.QtWidgets import QApplication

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


def colours() -> Colours:
    return DARK if QGuiApplication.palette().window().color().lightness() < 128 else LIGHT


def apply_theme(app: QApplication, name: str) -> None:
    """`name` is a key of THEMES."""
    system_is_dark = app.styleHints().colorScheme() == Qt.ColorScheme.Dark
    chosen = DARK if name == "dark" or (name == "system" and system_is_dark) else LIGHT
    # Replacing one sheet by another restyles each widget once for every widget that it is inside.
    app.setStyleSheet("")
    app.setPalette(_palette(chosen))
    sheet = Template((resources.FOLDER / "styles" / "window.qss").read_text("utf-8"))
    app.setStyleSheet(sheet.substitute(asdict(chosen), icons=(resources.FOLDER / "icons").as_posix()))


def _palette(chosen: Colours) -> QPalette:
    role = QPalette.ColorRole
    palette = QPalette(QColor(chosen.window), QColor(chosen.window))
    texts = (role.WindowText, role.Text, role.ButtonText)
    assigned = {
        chosen.base: (role.Base, role.ToolTipBase),
        chosen.window: (role.AlternateBase,),
        chosen.text: (*texts, role.ToolTipText, role.HighlightedText),
        chosen.accent_soft: (role.Highlight,),
        chosen.muted: (role.PlaceholderText,),
    }
    for colour, roles in assigned.items():
        for each in roles:
            palette.setColor(each, QColor(colour))
    palette.setColor(role.Link, QColor(chosen.accent_text))
    palette.setColor(role.Accent, QColor(chosen.accent))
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
