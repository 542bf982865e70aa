"""The user's own text and arrows."""

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPolygonF

from core.results.plot import Callout
from widgets.basics import one_line
from widgets.plots.frame import Drawn, Sheet
from widgets.plots.labels import kept_in
from widgets.plots.style import Style

_HEAD, _SHORT_OF = 7, 4


class CalloutItem(Drawn):
    depth = 4

    def __init__(self, callout: Callout, style: Style) -> None:
        super().__init__(style)
        self._callout = callout

    def draw(self, sheet: Sheet) -> None:
        painter, style, own = sheet.painter, self.style, self._callout
        text = one_line(own.text, 200)
        box = QRectF(0, 0, style.width(text) + 4 * bool(text), style.line * bool(text))
        box.moveCenter(sheet.frame.point(*own.at))
        box = kept_in(box, sheet.frame.area)
        painter.setFont(style.small)
        painter.setPen(style.pen(style.theme.text, 1.2))
        painter.drawText(box, Qt.AlignmentFlag.AlignCenter, text)
        if (
            own.points_to is None
            or (way := QLineF(box.center(), sheet.frame.point(*own.points_to))).length() < 2 * _HEAD
        ):
            return
        unit = QPointF(way.dx(), way.dy()) * (1 / way.length())
        clear = min(box.width() / 2 / (abs(unit.x()) or 1e-9), box.height() / 2 / (abs(unit.y()) or 1e-9))
        tip, side = way.p2() - unit * _SHORT_OF, QPointF(-unit.y(), unit.x()) * (_HEAD / 2.5)
        painter.drawLine(way.p1() + unit * clear, neck := tip - unit * _HEAD)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(style.theme.text))
        painter.drawPolygon(QPolygonF([tip, neck + side, neck - side]))
