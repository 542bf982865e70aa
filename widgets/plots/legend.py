"""The key to colours, shapes and sizes, beside or above the plot so that it covers no data."""

from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QBrush, QColor, QPainter

from core import words
from core.data.column import date_text
from core.plots.ticks import clock_text
from core.results.margins import SideColumns
from core.results.plot import Area, Blocks, Intervals, Line, Points
from widgets.plots.axis import set_thickness
from widgets.plots.hatching import hatch
from widgets.plots.lines import pen_for
from widgets.plots.points import drawn_singly, size_for
from widgets.plots.shortening import in_full, shortened
from widgets.plots.style import SCREEN, Style, draw_symbols, faded, pen

_SWATCH, _GAP, _RAMP = 20, 10, 96
_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter


@dataclass(frozen=True)
class Key:
    kind: Literal["title", "colour", "shape", "size", "scale"]
    text: str
    index: int = 0
    area: QRectF = field(default_factory=QRectF)


class Legend(pg.GraphicsWidget):
    """Its keys' areas are in the page's pixels."""

    def __init__(self, style: Style) -> None:
        super().__init__()
        self._style, spec = style, style.spec
        self.keys: list[Key] = []
        self._wanted: list[Key] = []
        layers = () if spec.matrix else spec.all_layers
        self._blocks, self._areas = (any(isinstance(layer, kind) for layer in layers) for kind in (Blocks, Area))
        lines = {layer.group: layer for layer in layers if isinstance(layer, Line) and layer.group is not None}
        self._lines, self._lined = bool(lines), set(lines)
        # Lines that are told apart by their weight. The points among them belong to neither.
        self._weighted = {group: line for group, line in lines.items() if line.role in ("member", "overall")}
        self._symbols = style.beaded or not self._lines or any(isinstance(each, Points | Intervals) for each in layers)
        self._symbols &= not self._weighted
        # Dashes need some length to be told apart, and more with a symbol on them.
        is_wide = self._lines or self._areas or self._blocks
        self._swatch = 36 if self._lines and self._symbols else 26 if is_wide else _SWATCH
        self._dense = not drawn_singly(spec)
        named = style.look.legend == "auto" and style.named_on_axis
        self._add("colour", spec.legend_title, () if named else spec.legend)
        self._add("scale", spec.scale.title if spec.scale else "", ("",) if spec.scale else ())
        self._add("shape", spec.shape_title, () if style.merged else spec.shape_legend)
        self._add("size", spec.size_title, spec.size_legend)

    def _add(self, kind: Literal["colour", "shape", "size", "scale"], title: str, names: tuple[str, ...]) -> None:
        if names and self._style.look.legend != "none":
            self._wanted += [Key("title", title, int(kind == "colour"))] if title else []
            self._wanted += [Key(kind, name, index) for index, name in enumerate(names)]

    def _scale_ends(self) -> list[str]:
        scale = self._style.spec.scale
        assert scale is not None
        ends = scale.low, scale.high
        if scale.dates or scale.clock:
            return [(date_text if scale.dates else clock_text)(round(end)) for end in ends]
        return [self._style.medium.numbers(words.number(end)) for end in ends]

    def _sized(self, key: Key, room: float, beside: bool) -> Key:
        style = self._style
        height = max(style.line + 2 * beside, 17 * (key.kind == "size"))
        if key.kind == "scale":
            ends = [style.width(end) + 4 for end in self._scale_ends()]
            size = (max(ends) + _SWATCH, _RAMP + 6) if beside else (min(sum(ends) + _RAMP, room), height)
            return replace(key, area=QRectF(0, 0, *size))
        swatch = 0 if key.kind == "title" else self._swatch
        lines = key.text.split("\n")
        height += (len(lines) - 1) * style.metrics.lineSpacing()
        return replace(key, area=QRectF(0, 0, max(map(style.width, lines)) + swatch, height))

    def fit(self, room: QSizeF) -> bool:
        """Takes a part of the room, and returns whether that is beside the panels or above them."""
        place = self._style.look.legend
        has_numbers = any(isinstance(layer, SideColumns) for layer in self._style.spec.layers)
        is_wide = room.width() + 18 > 30 * self._style.line and not has_numbers
        self._beside = place == "right" or (place == "auto" and is_wide)
        # On screen a pointer can ask for a cut name, and on paper nothing can. So there the plot gives up more room.
        on_screen = self._style.medium is SCREEN
        sides = (
            [self._beside, not self._beside] if place == "auto" and not (on_screen and self._beside) else [self._beside]
        )
        tries = [(side, 1.0, True) for side in sides]
        tries += [(side, 1.0, False) if on_screen else (side, 1.5, True) for side in sides]
        for beside, more, whole in [*tries, (self._beside or place == "auto", 1.0, not on_screen)]:
            share = (0.38 * more, 1) if beside else (1, 0.3 * more)
            size = self._lay_out(QSizeF(room.width() * share[0], room.height() * share[1]), beside, whole)
            self._beside = beside
            if [key.kind for key in self.keys] == [key.kind for key in self._wanted]:
                break
        self._size, self._corner = size, QPointF()
        self.setMinimumSize(0, 0)
        self.setMaximumSize(-1, -1)
        thickness = size.width() + _GAP if self._beside else size.height() + 4
        set_thickness(self, self._beside, thickness if self.keys else 0)
        return self._beside

    def align_with(self, panels: QRectF) -> None:
        own = self.geometry()
        corner = QPointF(min(panels.left(), own.right() - self._size.width()), own.top())
        if self._beside:
            corner = QPointF(own.left() + _GAP + 4, max(own.top(), panels.center().y() - self._size.height() / 2))
        self.keys = [replace(key, area=key.area.translated(corner - self._corner)) for key in self.keys]
        self._corner = corner

    def _lay_out(self, room: QSizeF, beside: bool, whole_names: bool) -> QSizeF:
        """In columns if `beside`, else in lines. What finds no room is counted in a last entry."""
        widest = min(room.width(), self._style.line * 12)
        keys = self._wanted[:200]
        rooms = [widest - self._swatch * (key.kind != "title") for key in keys]
        names, metrics = [key.text for key in keys], self._style.metrics
        if whole_names:
            texts = [in_full(name, width, metrics) for name, width in zip(names, rooms, strict=True)]
        else:
            texts = shortened(names, rooms, metrics)
        keys = [self._sized(replace(key, text=text), widest, beside) for key, text in zip(keys, texts, strict=True)]
        placed = self._flowed(keys, room, beside)
        shown = len(placed)
        while len(placed) < min(len(self._wanted), shown + 1) and shown:
            shown -= 1
            rest = in_full(f"and {words.whole(len(self._wanted) - shown)} more", widest, metrics)
            more = self._sized(Key("title", rest), widest, beside)
            placed = self._flowed([*keys[:shown], more], room, beside)
        self.keys, whole = placed, QRectF()
        for key in placed:
            whole |= key.area
        return whole.size()

    @staticmethod
    def _flowed(keys: list[Key], room: QSizeF, beside: bool) -> list[Key]:
        placed, x, y, edge = [], 0.0, 0.0, 0.0
        for key in keys:
            size = key.area.size()
            y += _GAP * (beside and key.kind == "title" and y > 0)
            if beside and y + size.height() > room.height():
                x, y = edge + _GAP, 0
            elif not beside and x + size.width() > room.width():
                x, y = 0, edge
            area = QRectF(QPointF(x, y), size)
            if area.right() > room.width() + 1 or area.bottom() > room.height() + 1:
                break
            placed.append(replace(key, area=area))
            x, y = (x, area.bottom()) if beside else (area.right() + _GAP, y)
            edge = max(edge, area.right() if beside else area.bottom())
        return placed

    def paint(self, painter: QPainter, *_: Any) -> None:
        painter.translate(-self.pos())
        painter.setFont(self._style.small)
        for key in self.keys:
            if key.kind == "scale":
                self._paint_scale(painter, key.area)
                continue
            if key.kind != "title":
                self._paint_swatch(painter, key)
            painter.setPen(QColor(self._style.theme.text if key.kind == "title" else self._style.theme.muted))
            painter.drawText(key.area.adjusted(0 if key.kind == "title" else self._swatch, 0, 2, 0), _LEFT, key.text)

    def _paint_swatch(self, painter: QPainter, key: Key) -> None:
        style, x, y = self._style, key.area.left() + self._swatch / 2 - 2, key.area.center().y()
        colour, shape, size = QColor(style.theme.muted), key.index, 8.0
        if key.kind == "colour":
            colour = style.colour(key.index)
            shape = 0 if self._dense else style.shape(key.index, key.index * style.merged)
        elif key.kind == "size":
            shares = style.spec.named_sizes or np.linspace(0, 1, len(style.spec.size_legend))
            colour, shape, size = faded(colour, 0.7), 0, float(size_for(shares[key.index]))
        if key.kind == "colour" and self._blocks and not self._areas:
            painter.fillRect(QRectF(x - 9, y - 6, 18, 12), style.tint(colour, 0.8))
            painter.setPen(pen(faded(style.theme.base, 0.65), 0.9))
            hatch(painter, np.array([[x - 9], [x + 9], [y - 6], [y + 6]]), style.hatching(key.index))
            return
        if key.kind == "colour" and self._areas:
            painter.fillRect(QRectF(x - 11, y - 4, 22, 10), faded(colour, 0.28))
        has_line = key.index in self._lined or (self._lines and not self._symbols)
        if key.kind == "colour" and (has_line or self._areas):
            height = y - 4 * self._areas
            line = self._weighted.get(key.index)
            painter.setPen(pen_for(line, style) if line else style.stroke(key.index, colour, 1.6))
            painter.drawLine(QPointF(x - self._swatch / 2 + 2, height), QPointF(x + self._swatch / 2 - 2, height))
        if key.kind != "colour" or (self._symbols and not self._areas):
            draw_symbols(painter, np.array([x]), np.array([y]), shape, size, colour)

    def _paint_scale(self, painter: QPainter, area: QRectF) -> None:
        style, (low, high), align = self._style, self._scale_ends(), Qt.AlignmentFlag
        upright = area.height() > _RAMP
        if upright:
            bar, texts = QRectF(area.left() + 2, area.top() + 3, 12, _RAMP), area.adjusted(_SWATCH, 0, 0, 0)
        else:
            bar, texts = area.adjusted(style.width(low) + 4, 3, -style.width(high) - 4, -3), area
        end = bar.topLeft() if upright else bar.bottomRight()
        painter.fillRect(bar, QBrush(style.shading.getGradient(bar.bottomLeft(), end)))
        painter.setPen(QColor(style.theme.muted))
        painter.drawText(texts, align.AlignBottom if upright else _LEFT, low)
        painter.drawText(texts, align.AlignTop if upright else align.AlignRight | align.AlignVCenter, high)
