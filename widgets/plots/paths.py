"""The mark that draws a path diagram."""

import math
from itertools import combinations

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QPainter, QPainterPath, QPolygonF

from core.results.paths import Arrow, Node, Paths
from widgets.plots.frame import NO_ROWS, Drawn, Frame, Hit, Sheet
from widgets.plots.shortening import shortened
from widgets.plots.style import Style, pen

_PADDING, _HEAD, _SMALLEST_TEXT = 8, 8, 0.55
_CENTRE = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextDontClip


def _rim(box: QRectF, towards: QPointF) -> QPointF:
    way = towards - box.center()
    return box.center() + way * (1 / max(abs(way.x()) / box.width() * 2, abs(way.y()) / box.height() * 2, 1))


def _side(box: QRectF, right: bool) -> QPointF:
    return QPointF(box.right() if right else box.left(), box.center().y())


def _head(painter: QPainter, tip: QPointF, behind: QPointF, size: float) -> None:
    angle = QLineF(tip, behind).angle()
    painter.drawPolygon(QPolygonF([tip, *(tip + QLineF.fromPolar(size, angle + turn).p2() for turn in (-22, 22))]))


class PathsItem(Drawn):
    def __init__(self, paths: Paths, style: Style) -> None:
        super().__init__(style)
        self._paths = paths

    def _layout(self, frame: Frame) -> tuple[float, dict[Node, QRectF], list[str]]:
        """How much the text shrinks so that a stack of boxes fits, and each node's box and text."""
        style, nodes, (left, right) = self.style, self._paths.nodes, self._paths.margins
        whole = QRectF(frame.point(0, 0), frame.point(1, 1)).adjusted(2, 2, -2, -2)
        whole.adjust(left * whole.width(), 0, -right * whole.width(), 0)
        gap = min((abs(a.y - b.y) for a, b in combinations(nodes, 2) if a.x == b.x), default=1) * whole.height()
        scale = min(max(gap / (style.line + 4), _SMALLEST_TEXT), 1)
        room = whole.width() / (max(len({node.x for node in nodes}), 2) + 0.8) / scale - 2 * _PADDING
        lines = 2 if gap > 3 * style.line else 1
        texts = shortened([node.label for node in nodes], [max(room, 20)] * len(nodes), style.metrics, lines)
        widths = [(style.width(text) + 2 * _PADDING) * scale for text in texts]
        heights = [style.line * scale * (text.count("\n") + 1) for text in texts]
        padding = min(max(gap * 0.8 - max(heights), 1), 1.5 * _PADDING)
        tallest, boxes = max(heights) + padding, {}
        for node, height in zip(nodes, heights, strict=True):
            width = max(own for other, own in zip(nodes, widths, strict=True) if other.x == node.x)
            middle = whole.top() + tallest / 2 + node.y * (whole.height() - tallest)
            start = whole.left() + node.x * (whole.width() - width)
            boxes[node] = QRectF(start, middle - (height + padding) / 2, width, height + padding)
        return scale, boxes, texts

    def _course(self, arrow: Arrow, boxes: dict[Node, QRectF], frame: Frame) -> tuple[QPointF, QPointF, QPointF]:
        """The start, the control point and the end of a parabola."""
        start = boxes[arrow.start]
        if isinstance(arrow.end, Arrow):
            tip = self._curve(arrow.end, boxes, frame).pointAtPercent(arrow.end.label_at / 2)
            return (tail := _rim(start, tip)), QLineF(tail, tip).center(), tip
        end = boxes[arrow.end]
        line = QLineF(start.center(), end.center())
        if not self._paths.sideways:
            bow = QLineF.fromPolar(arrow.bend * line.length(), line.angle() + 90).p2()
            tail, tip = _rim(start, line.center() + bow), _rim(end, line.center() + bow)
        elif arrow.bend:
            right = arrow.bend * line.dy() > 0
            margin = self._paths.margins[right] * (frame.point(1, 0) - frame.point(0, 0)).x()
            bow = QPointF(math.copysign(2 * arrow.bend * max(margin - 2 * _PADDING, 0), right - 0.5), 0)
            tail, tip = _side(start, right), _side(end, right)
        else:
            bow, tail, tip = QPointF(), _side(start, line.dx() > 0), _side(end, line.dx() < 0)
        return tail, QLineF(tail, tip).center() + bow, tip

    def _curve(self, arrow: Arrow, boxes: dict[Node, QRectF], frame: Frame) -> QPainterPath:
        tail, control, tip = self._course(arrow, boxes, frame)
        curve = QPainterPath(tail)
        curve.quadTo(control, tip)
        return curve

    def draw(self, sheet: Sheet) -> None:
        painter, style, theme, frame = sheet.painter, self.style, self.style.theme, sheet.frame
        scale, boxes, texts = self._layout(frame)
        font = QFont(style.small)
        font.setPixelSize(max(round(font.pixelSize() * scale), 1))
        painter.setFont(font)
        for arrow in self._paths.arrows:
            tail, control, tip = self._course(arrow, boxes, frame)
            dashes = Qt.PenStyle.DashLine if arrow.dashed else Qt.PenStyle.SolidLine
            painter.strokePath(self._curve(arrow, boxes, frame), pen(theme.muted, 1.2 * scale, dashes))
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(theme.muted))
            for end in (tip, tail)[: 1 + arrow.both_ways]:
                _head(painter, end, control, _HEAD * scale)
        for (node, box), text in zip(boxes.items(), texts, strict=False):
            painter.setPen(pen(style.colour(None) if node.latent else theme.muted, 1.2 * scale))
            painter.setBrush(style.tint(style.colour(None), 0.14 * node.latent))
            painter.drawRoundedRect(box, radius := box.height() / 2 * node.latent, radius)
            painter.setPen(QColor(theme.text))
            painter.drawText(box, _CENTRE, text)
        for arrow in (each for each in self._paths.arrows if each.label):
            box = QRectF(0, 0, style.width(arrow.label) + 2, style.line * (arrow.label.count("\n") + 0.8))
            box.setSize(box.size() * scale)
            # A label that would cover another slides along its arrow.
            curve, shifts = self._curve(arrow, boxes, frame), (0, 0.1, -0.1, 0.2, -0.2, 0.3, -0.3, 0)
            for share in (min(max(arrow.label_at + shift, 0.05), 0.95) for shift in shifts):
                box.moveCenter(curve.pointAtPercent(share))
                if not any(map(box.intersects, sheet.taken)):
                    break
            sheet.taken.append(box)
            painter.fillRect(box, QColor(theme.base))
            painter.drawText(box, _CENTRE, arrow.label)

    def hit(self, frame: Frame, at: QPointF) -> Hit | None:
        under = (node for node, box in self._layout(frame)[1].items() if box.contains(at))
        return next((Hit(0, lambda: NO_ROWS, tip=node.label) for node in under), None)
