"""A plot's colours, symbols and fonts: the theme's, with the user's look laid over them."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from itertools import product

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QLineF, QPointF, Qt
from PySide6.QtGui import QColor, QFont, QFontInfo, QFontMetricsF, QPaintEngine, QPainter, QPen, QPolygonF

from core.arrays import Floats, Ints
from core.results.diverging import DivergingBars
from core.results.look import PlotLook
from core.results.plot import Line, PlotSpec
from widgets.basics import one_line
from widgets.plots.hatching import PATTERNS, Pattern
from widgets.theme import DARK, LIGHT, Colours, font

SHADES = 64
# Stops along viridis, and from blue through the background to vermilion. Both survive colour blindness.
_SEQUENTIAL = ("#440154", "#414487", "#2a788e", "#22a884", "#7ad151", "#f1e01d")
_DIVERGING = ("#b8430f", "#ec9a62", "", "#74add8", "#0b5ca8")
# On a dark ground, the low end of viridis would vanish, and it is the brightest that must stand for the most.
_SEQUENTIAL_ON_DARK = ("#6a5fc7", "#3a88b8", "#22a884", "#7ad151", "#f1e01d")
_DIVERGING_ON_DARK = ("#ffb27a", "#b8561f", "", "#2a6fb5", "#9ccdf5")
_GREYS = ("#000000", "#8c8c8c", "#4d4d4d", "#b3b3b3", "#262626", "#000000", "#6b6b6b", "#a0a0a0")
# Fonts of the same measures, for a system that lacks the one named.
_ALIKE = {
    "Arial": ("Helvetica", "Liberation Sans", "Arimo", "Nimbus Sans"),
    "Helvetica": ("Arial", "Liberation Sans", "Nimbus Sans"),
    "Times New Roman": ("Times", "Liberation Serif", "Nimbus Roman"),
}
_MOST_COLOURS = 40
# Lengths on and off, in widths of the line.
_DASHES = ((), (4, 1.5), (1, 1.2), (5, 1.2, 1, 1.2), (8, 2), (2, 2.5), (4, 1, 1, 1, 1, 1), (1, 1, 1, 3.5))
# Dashes are slow to draw along a longer line, and lost in a jagged one.
_MOST_DASHED, _MOST_SMOOTH_DASHED, _MOST_TURNS = 200, 1500, 20
_HALF_PLUS = [(0.35, 1.2), (0.35, 0.35), (1.2, 0.35), (1.2, -0.35), (0.35, -0.35), (0.35, -1.2)]
# After the circle, as corners about a point of radius one. Past these, the same come again hollow.
_OUTLINES = (
    [(0, -1.35), (1.2, 0.8), (-1.2, 0.8)],
    [(-0.9, -0.9), (0.9, -0.9), (0.9, 0.9), (-0.9, 0.9)],
    [(0, -1.3), (1.15, 0), (0, 1.3), (-1.15, 0)],
    [(0, 1.35), (1.2, -0.8), (-1.2, -0.8)],
    [*_HALF_PLUS, *((-x, -y) for x, y in _HALF_PLUS)],
)
SHAPES = len(_OUTLINES) + 1


@dataclass(frozen=True)
class Medium:
    """A painting for a file waits for slow parts, and leaves out what is only for dragging."""

    HINTS = QPainter.RenderHint.Antialiasing | QPainter.RenderHint.LosslessImageRendering

    for_file: bool = False
    # An image's pixels to each of the plot's, and how much of that the painter is scaled by.
    ratio: float = 1
    scale: float = 1
    # Rewrites the numbers on axes and colour scales, for a decimal comma.
    numbers: Callable[[str], str] = str


SCREEN = Medium()


@cache
def _inked(inks: str) -> Colours:
    """On white, whatever the window's theme."""
    black = replace(LIGHT, text="#000000", muted="#000000", accent_text="#000000", faint="#808080", outline="#000000")
    grey = replace(black, series=_GREYS, window="#f2f2f2", hover="#ebebeb", grid="#ededed")
    return grey if inks == "grey" else black


@cache
def _series(theme: Colours) -> list[QColor]:
    """The theme's colours, and then each time the one least like all before it and the background."""
    if theme.series is _GREYS:
        return [QColor(_GREYS[place % len(_GREYS)]) for place in range(_MOST_COLOURS)]
    chosen = [QColor(name) for name in theme.series]
    others = [QColor.fromHsl(*hsl) for hsl in product(range(0, 360, 15), (110, 220), (65, 105, 145, 185))]
    rgb = np.array([each.getRgb() for each in (*others, *chosen, QColor(theme.base))], float)[:, :3] * (3, 4, 2)
    gaps = np.linalg.norm(rgb[: len(others), None] - rgb, axis=2)
    nearest = np.minimum(gaps[:, len(others) :].min(axis=1), gaps[:, -1] / 2.5)
    while len(chosen) < _MOST_COLOURS:
        chosen.append(others[best := int(nearest.argmax())])
        nearest = np.minimum(nearest, gaps[:, best])
    return chosen


def font_of(pixels: float, bold: bool = False, family: str = "") -> QFont:
    """Sized in pixels and unhinted, so that text takes the same room on the screen and in a file of any resolution."""
    chosen = QFont(font(bold=bold))
    if family:
        chosen.setFamilies([family, *_ALIKE.get(family, ()), chosen.family()])
    chosen.setPixelSize(round(pixels))
    chosen.setHintingPreference(QFont.HintingPreference.PreferVerticalHinting)
    return chosen


def faded(colour: QColor | str, opacity: float) -> QColor:
    copy = QColor(colour)
    copy.setAlphaF(opacity)
    return copy


def pen(colour: QColor | str, width: float = 1, dashes: Qt.PenStyle = Qt.PenStyle.SolidLine) -> QPen:
    return QPen(QColor(colour), width, dashes, Qt.PenCapStyle.FlatCap, Qt.PenJoinStyle.RoundJoin)


def ink_on(fill: QColor) -> QColor:
    """Black or white, whichever stands out more. That is always by 4.5 to 1 or better."""
    luminance = 0.2126 * fill.redF() ** 2.2 + 0.7152 * fill.greenF() ** 2.2 + 0.0722 * fill.blueF() ** 2.2
    return QColor("black" if luminance > 0.179 else "white")


def polygon(x: Floats, y: Floats) -> QPolygonF:
    return pg.functions.arrayToQPolygonF(x, y)


def draw_strokes(painter: QPainter, *ends: Floats) -> None:
    """Given the x and y of one end of each, and then of the other. Any with an unknown end is left out."""
    every = np.array(ends)
    painter.drawLines(list(map(QLineF, *every[:, np.isfinite(every).all(axis=0)].tolist())))


def draw_symbols(painter: QPainter, x: Floats, y: Floats, shape: int, size: float, colour: QColor) -> None:
    hollow, outline = divmod(shape % (2 * SHAPES), SHAPES)
    # Round points are the quickest to paint, but programs that edit drawings expect circles.
    if not hollow and not outline and painter.paintEngine().type() == QPaintEngine.Type.Raster:
        painter.setPen(QPen(colour, size, Qt.PenStyle.SolidLine, Qt.PenCapStyle.RoundCap))
        # Qt reads the arrays' memory straight through, whatever their strides.
        x, y = np.ascontiguousarray(x, float), np.ascontiguousarray(y, float)
        for start in range(0, len(x), 500):  # Each call holds the GIL.
            painter.drawPointsNp(x[start : start + 500], y[start : start + 500])  # type: ignore[arg-type]
        return
    painter.setPen(pen(colour, 1.3) if hollow else Qt.PenStyle.NoPen)
    painter.setBrush(Qt.BrushStyle.NoBrush if hollow else colour)
    corners = polygon(*(np.array(_OUTLINES[outline - 1]).T * size / 2))
    for at in map(QPointF, x.tolist(), y.tolist()):
        if outline:
            painter.drawPolygon(corners.translated(at))
        else:
            painter.drawEllipse(at, size / 2, size / 2)


def _takes_dashes(line: Line) -> bool:
    """A shape on a fitted curve would be read as a row, so a smooth line is dashed even when it is long."""
    if not _MOST_DASHED < len(line.x) <= _MOST_SMOOTH_DASHED:
        return len(line.x) <= _MOST_DASHED
    steps = np.diff(line.y)
    return int(np.count_nonzero(np.diff(steps[np.abs(steps) > 1e-9 * np.abs(line.y[1:])] > 0))) <= _MOST_TURNS


class Style:
    def __init__(self, spec: PlotSpec, look: PlotLook, theme: Colours, medium: Medium) -> None:
        theme = theme if look.inks == "usual" else _inked(look.inks)
        self.spec, self.look, self.theme, self.medium = spec, look, theme, medium
        pixels = look.font_size * 4 / 3 if look.font_size else QFontInfo(font()).pixelSize()
        # A journal sets a least size, so there all text has the size that was asked for.
        self.font = font_of(pixels, family=look.font)
        self.small = font_of(pixels * (0.9 if look.inks == "usual" else 1), family=look.font)
        self.heading = font_of(pixels * 1.15, True, look.font)
        self.metrics = QFontMetricsF(self.small)
        self.line = self.metrics.height()
        self._graded = any(isinstance(layer, DivergingBars) for layer in spec.all_layers)
        diverging = self._graded or (spec.scale is not None and spec.scale.diverging)
        stops: tuple[str, ...]
        if look.inks == "grey":
            stops = ("#000000", "", "#737373") if diverging else ("#ededed", "#000000")
        elif theme is DARK:
            stops = _DIVERGING_ON_DARK if diverging else _SEQUENTIAL_ON_DARK
        else:
            stops = _DIVERGING if diverging else _SEQUENTIAL
        self.shading = pg.ColorMap(None, [name or (theme.outline if self._graded else theme.window) for name in stops])
        self.rgba = self.shading.getLookupTable(nPts=SHADES + 1, alpha=True)
        self.ramp = [QColor(*shade) for shade in self.rgba.tolist()]
        # Colours that only repeat the names along an axis need no key, and no second sign.
        self.named_on_axis = spec.legend in (spec.x.categories, spec.y.categories) and (
            spec.legend_title in (spec.x.label, spec.y.label) or bool(look.x.label or look.y.label)
        )
        self.patterned = look.patterns and len(spec.legend) > 1 and not (self.named_on_axis or self._graded)
        lines = (layer for layer in spec.all_layers if isinstance(layer, Line) and layer.group is not None)
        # Then the groups' lines carry their shapes here and there, in place of dashes.
        self.beaded = self.patterned and not all(map(_takes_dashes, lines))

    def pen(self, colour: QColor | str, width: float = 1) -> QPen:
        return pen(colour, width * self.look.line_width)

    def hairline(self, colour: str) -> QPen:
        """A whole number of an image's pixels wide, so that all come out alike with no smoothing."""
        return pen(colour, max(round(self.medium.scale), 1) / self.medium.scale)

    def colour(self, group: int | None) -> QColor:
        if group is None:
            return QColor(self.look.colours.get("", self.theme.accent_text))
        if group < 0:
            return QColor(self.theme.faint)
        own = self.look.colours.get(self.spec.legend[group]) if group < len(self.spec.legend) else None
        if self._graded and not own:
            return self.ramp[round(SHADES * group / (len(self.spec.legend) - 1))]
        return QColor(own or _series(self.theme)[group % _MOST_COLOURS])

    def tint(self, colour: QColor, strength: float) -> QColor:
        """Mixed with the background, so that nothing shows through."""
        own, base = np.array(colour.getRgb()), np.array(QColor(self.theme.base).getRgb())
        return QColor(*(base + (own - base) * strength).astype(int).tolist())

    def _variant(self, group: int | None) -> int:
        return max(group or 0, 0) if self.patterned else 0

    def shape(self, group: int | None, own: int = 0) -> int:
        """Where a point's `own` shape says something else, every other group is hollow."""
        spec = self.spec
        if not spec.shape_legend:
            name = spec.legend[group] if group is not None and 0 <= group < len(spec.legend) else ""
            return self.look.symbols.get(name, self._variant(group))
        return own + SHAPES * (self._variant(group) % 2) * (len(spec.shape_legend) <= SHAPES and not self.merged)

    @property
    def merged(self) -> bool:
        """Whether shape and colour stand for the same column."""
        return (self.spec.shape_title, self.spec.shape_legend) == (self.spec.legend_title, self.spec.legend)

    def stroke(self, group: int | None, colour: QColor, width: float) -> QPen:
        made = self.pen(colour, width)
        if not self.beaded and (dashes := _DASHES[self._variant(group) % len(_DASHES)]):
            made.setDashPattern(dashes)
        return made

    def hatching(self, group: int | None) -> Pattern:
        return PATTERNS[self._variant(group) % len(PATTERNS)]

    def shades(self, values: Floats) -> Ints:
        """Positions in `ramp`."""
        scale = self.spec.scale
        known = values[np.isfinite(values)] if scale is None else np.array([scale.low, scale.high])
        low, extent = (known.min(), np.ptp(known)) if len(known) else (0, 0)
        shares = (values - low) / extent if extent else np.full(values.shape, 0.5)
        return np.rint(np.nan_to_num(shares).clip(0, 1) * SHADES).astype(np.intp)

    def width(self, text: str) -> float:
        return max(map(self.metrics.horizontalAdvance, text.split("\n"))) + 1

    def elided(self, text: str, room: float) -> str:
        return self.metrics.elidedText(one_line(text, 200), Qt.TextElideMode.ElideRight, room)
