"""Text among the marks: labels, brackets, and handles to drag."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor

from core.results.plot import Brackets, Handle, Labels
from widgets.basics import one_line
from widgets.plots.frame import Drawn, Sheet
from widgets.plots.lines import RuleItem
from widgets.plots.style import Style, faded, pen, polygon

_GRIP_REACH = 6


def kept_in(box: QRectF, area: QRectF) -> QRectF:
    left = max(min(box.left(), area.right() - box.width()), area.left())
    return QRectF(QPointF(left, max(min(box.top(), area.bottom() - box.height()), area.top())), box.size())


def _write_backed(sheet: Sheet, style: Style, box: QRectF, text: str) -> None:
    """Over a veil, so that the marks behind it do not make it unreadable."""
    sheet.painter.fillRect(box.adjusted(0, 2, 0, -1), faded(style.theme.base, 0.68))
    sheet.painter.drawText(box, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextDontClip, text)


def _write_above(sheet: Sheet, style: Style, at: QPointF, text: str) -> None:
    width, height = style.width(text), style.line * (text.count("\n") + 1)
    box = kept_in(QRectF(at.x() - width / 2, at.y() - height, width, height), sheet.frame.area)
    if sheet.frame.area.adjusted(-1, -1, 1, 1).contains(at):
        sheet.taken.append(box)
        sheet.painter.drawText(box, Qt.AlignmentFlag.AlignCenter, text)


def _furthest_first(boxes: list[QRectF], way: QPointF) -> list[QRectF]:
    return sorted(boxes, key=lambda box: -QPointF.dotProduct(box.center(), way))


def write_tag(sheet: Sheet, style: Style, at: QPointF, group: int) -> None:
    """Names a group where it lies, or just under the names already there."""
    area, text = sheet.frame.area, one_line(style.spec.legend[group], 20)
    box = QRectF(0, 0, style.width(text) + 6, style.line)
    box.moveCenter(at)
    tried = (kept_in(box.translated(0, down * (style.line + 2)), area) for down in (0, 1, -1, 2, -2))
    untaken = (each for each in tried if not any(map(each.intersects, sheet.taken)))
    if area.contains(at) and (free := next(untaken, None)):
        sheet.taken.append(free)
        sheet.painter.setPen(pen(style.colour(group)))
        sheet.painter.setBrush(QColor(style.theme.base))
        sheet.painter.drawRoundedRect(free, 3, 3)
        sheet.painter.setPen(QColor(style.theme.text))
        sheet.painter.drawText(free, Qt.AlignmentFlag.AlignCenter, text)


class LabelsItem(Drawn):
    """A label beside a point goes on a side with room, and is left out if it would cover another or its point."""

    depth = 4

    def __init__(self, labels: Labels, style: Style) -> None:
        super().__init__(style)
        self._labels = labels

    def headroom(self) -> tuple[float, float] | None:
        known = self._labels.y[np.isfinite(self._labels.y)]
        return (known.max(), self.style.line + 3) if self._labels.place == "above" and len(known) else None

    def draw(self, sheet: Sheet) -> None:
        labels, area, height = self._labels, sheet.frame.area, self.style.line * 0.9
        sheet.painter.setPen(QColor(self.style.theme.text if labels.place != "beside" else self.style.theme.muted))
        at_a_side = labels.place in ("beside", "outward")
        beside = zip(labels.x, labels.y, strict=True) if at_a_side else ()
        dots = [QRectF(-3, -3, 6, 6).translated(sheet.frame.point(x, y)) for x, y in beside if np.isfinite(x + y)]
        for x, y, full_text in zip(labels.x, labels.y, labels.texts, strict=True):
            at = sheet.frame.point(x, y)
            if not np.isfinite(x + y):
                continue
            if not at_a_side:
                shift = QPointF(0, -3 if labels.place == "above" else height / 2)
                _write_above(sheet, self.style, at + shift, full_text)
                continue
            text, spot = one_line(full_text, 24), QRectF(at, at + QPointF(0.01, 0.01))
            width = self.style.width(text)
            corners = ((7, -height / 2), (-7 - width, -height / 2), (-width / 2, -5 - height), (-width / 2, 5))
            sides = [QRectF(at.x() + left, at.y() + top, width, height) for left, top in corners]
            if labels.place == "outward":
                away = at - sheet.frame.point(0, 0)
                nudged = [box.translated(0, down * height) for box in sides[:2] for down in (-1, 1)]
                sides = [*_furthest_first(sides, away)[:3], *_furthest_first(nudged, away)]
            free = (box for box in sides if area.contains(box) and not any(map(box.intersects, sheet.taken + dots)))
            if spot not in sheet.taken and (box := next(free, None)):
                sheet.taken.extend((box, spot))
                _write_backed(sheet, self.style, box, text)


class BracketsItem(Drawn):
    depth = 3

    def __init__(self, brackets: Brackets, style: Style) -> None:
        super().__init__(style)
        self._brackets = brackets
        self._heights, self._tiers = np.unique(brackets.y, return_inverse=True)

    def headroom(self) -> tuple[float, float] | None:
        return (self._heights[0], len(self._heights) * (self.style.line + 2)) if len(self._heights) else None

    def draw(self, sheet: Sheet) -> None:
        brackets, frame = self._brackets, sheet.frame
        sheet.painter.setPen(pen(self.style.theme.text))
        # Tiers are at least a line of text apart, however small the plot.
        heights = frame.y.near(brackets.y)
        heights = np.minimum(heights, heights.max(initial=-np.inf) - self._tiers * (self.style.line + 2))
        placed = frame.x.near(brackets.start), frame.x.near(brackets.end), heights
        for start, end, y, text in zip(*placed, brackets.texts, strict=True):
            sheet.painter.drawPolyline(polygon(np.array([start, start, end, end]), y + np.array([4, 0, 0, 4])))
            _write_above(sheet, self.style, QPointF((start + end) / 2, y + 1), text)


class HandleItem(RuleItem):
    depth = 5

    def __init__(self, handle: Handle, style: Style) -> None:
        super().__init__(handle, style, 1.2)
        self.handle = handle

    def hold(self, position: float | None) -> None:
        self.position = self.handle.position if position is None else position
        self.follow(self.frame)

    def _text(self) -> str:
        return f"{'↔' if self.handle.upright else '↕'} {one_line(self.handle.text, 40)}"

    def _grip(self) -> QRectF:
        corner, width, height = self.line().p1(), self.style.width(self._text()) + 10, self.style.line + 2
        box = QRectF(corner.x(), corner.y() - height / 2, width, height)
        return kept_in(box, self.frame.area.adjusted(1, 1, -1, -1))

    def is_at(self, at: QPointF) -> bool:
        gap = at - self.line().p1()
        return abs(gap.x() if self.handle.upright else gap.y()) <= _GRIP_REACH or self._grip().contains(at)

    def draw(self, sheet: Sheet) -> None:
        painter, theme, line = sheet.painter, self.style.theme, self.line()
        if not sheet.for_file or self.handle.lasting:
            super().draw(sheet)
        if not sheet.for_file and sheet.frame.area.adjusted(-1, -1, 1, 1).contains(line.center()):
            painter.setPen(pen(theme.outline))
            painter.setBrush(QColor(theme.accent_soft))
            painter.drawRoundedRect(self._grip(), 4, 4)
            painter.setPen(QColor(theme.text))
            painter.drawText(self._grip(), Qt.AlignmentFlag.AlignCenter, self._text())
