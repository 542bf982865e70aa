"""
The table's headings. They paint themselves, because Qt's own painting asks whether each whole row or column is
selected, which takes seconds on millions of rows.
"""

from weakref import WeakKeyDictionary

from PySide6.QtCore import QRect, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import QHeaderView, QWidget

from core.data.column import Column
from core.data.glance import Glance, glance_at
from widgets.basics import one_line
from widgets.icons import WARNING, icon, kind_icon
from widgets.selection import RowSelection
from widgets.table.model import DataModel
from widgets.theme import colours, font

ICON, PADDING = 14, 7
_BARS_HIGH, _BARS_WIDE, _WIDEST_BAR = 13, 70, 12
LEFT, RIGHT = (
    side | Qt.AlignmentFlag.AlignVCenter for side in (Qt.AlignmentFlag.AlignLeft, Qt.AlignmentFlag.AlignRight)
)


class ColumnHeadings(QHeaderView):
    def __init__(self, model: DataModel, parent: QWidget) -> None:
        super().__init__(Qt.Orientation.Horizontal, parent)
        self._model = model
        self.selected: set[str] = set()
        self._glances: WeakKeyDictionary[Column, Glance] = WeakKeyDictionary()
        self.setSectionsClickable(True)
        self.setDefaultSectionSize(104)

    def sizeHint(self) -> QSize:
        return QSize(0, self.fontMetrics().height() + _BARS_HIGH + 10)

    def paintSection(self, painter: QPainter, area: QRect, section: int) -> None:
        column, theme = self._model.column_at(section), colours()
        name = self._model.name_at(section)
        doubtful = column is not None and column.suspicion is not None
        ground = theme.accent_soft if name in self.selected else theme.warning_soft if doubtful else theme.base
        painter.fillRect(area, QColor(ground))
        painter.setPen(QColor(theme.border))
        painter.drawLine(area.bottomLeft(), area.bottomRight())
        painter.drawLine(area.topRight(), area.bottomRight())
        if name in self.selected:
            painter.fillRect(area.adjusted(0, area.height() - 3, 0, 0), QColor(theme.accent_text))
        line = QRect(area.left() + PADDING, area.top() + 3, area.width() - PADDING - 3, self.fontMetrics().height())
        mark = QRect(line.left(), line.center().y() - ICON // 2 + 1, ICON, ICON)
        if column is None:
            if section == self._model.filled_places:
                icon("plus").paint(painter, mark)
        else:
            warned = doubtful or name in self._model.outdated
            (icon("warning-bold", WARNING) if warned else kind_icon(column)).paint(painter, mark)
            below = QRect(line.left(), line.bottom() + 2, line.width() - 3, _BARS_HIGH)
            if role := self._model.roles.get(column.name):
                below.setLeft(self._paint_role(painter, below, role) + 5)
            self._paint_glance(painter, below, column)
        line.setLeft(mark.right() + 6)
        painter.setPen(QColor(theme.text))
        painter.setFont(font(bold=True))
        title = one_line(name or "" if column is None else self._model.title_of(column))
        painter.drawText(line, LEFT, painter.fontMetrics().elidedText(title, Qt.TextElideMode.ElideRight, line.width()))

    def _paint_role(self, painter: QPainter, area: QRect, role: str) -> int:
        """Gives its right edge."""
        painter.setFont(font(0.8, bold=True))
        role = painter.fontMetrics().elidedText(role, Qt.TextElideMode.ElideRight, area.width() - 8)
        badge = QRect(area.left(), area.top() - 1, painter.fontMetrics().horizontalAdvance(role) + 8, area.height() + 2)
        painter.fillRect(badge, QColor(colours().accent_text))
        painter.setPen(QColor(colours().base))
        painter.drawText(badge, Qt.AlignmentFlag.AlignCenter, role)
        return badge.right()

    def glance(self, column: Column) -> Glance:
        if column not in self._glances:
            self._glances[column] = glance_at(column)
        return self._glances[column]

    def _paint_glance(self, painter: QPainter, area: QRect, column: Column) -> None:
        glance, theme = self.glance(column), colours()
        painter.setFont(font(0.8))
        painter.setPen(QColor(theme.muted))
        if painter.fontMetrics().horizontalAdvance(glance.blanks) <= area.width():
            painter.drawText(area, RIGHT, glance.blanks)
        room = area.width() - (painter.fontMetrics().horizontalAdvance(glance.blanks) + 4 if glance.blanks else 0)
        step = min(min(room, _BARS_WIDE) / max(len(glance.bars), 1), _WIDEST_BAR)
        colour = QColor(theme.accent_text if column.is_measured else WARNING)
        colour.setAlphaF(0.55)
        for place, share in enumerate(glance.bars if step >= 1 else ()):
            high = max(share * area.height(), share > 0)
            bar = QRectF(area.left() + place * step, area.bottom() + 1 - high, step - (step >= 3), high)
            painter.fillRect(bar, colour)


class RowHeadings(QHeaderView):
    def __init__(self, model: DataModel, selection: RowSelection, parent: QWidget) -> None:
        super().__init__(Qt.Orientation.Vertical, parent)
        self._model, self._selection = model, selection
        self.setSectionsClickable(True)
        self.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.setDefaultSectionSize(self.fontMetrics().height() + 7)

    def sizeHint(self) -> QSize:
        digits = max(2, len(str(len(self._model.dataset)))) + 12 * (self._labels() is not None)
        return QSize(self.fontMetrics().horizontalAdvance("0" * digits) + ICON + 2 * PADDING, 0)

    def _labels(self) -> Column | None:
        data = self._model.dataset
        return data[data.label_column] if data.label_column and data.label_column in data else None

    def paintSection(self, painter: QPainter, area: QRect, line: int) -> None:
        theme, data, row = colours(), self._model.dataset, self._model.row_at(line)
        selected = row is not None and self._selection.has(row)
        painter.fillRect(area, QColor(theme.accent_soft if selected else theme.base))
        edge = area.adjusted(area.width() - (4 if selected else 1), 0, 0, 0)
        painter.fillRect(edge, QColor(theme.accent_text if selected else theme.border))
        if row is not None and (data.excluded[row] or data.filtered_out[row]):
            mark = icon("prohibit-bold", WARNING) if data.excluded[row] else icon("funnel")
            mark.paint(painter, QRect(4, area.center().y() - ICON // 2 + 1, ICON, ICON))
        area, number = area.adjusted(ICON + PADDING, 0, -PADDING, 0), str((line if row is None else row) + 1)
        painter.setPen(QColor(theme.muted if line < self._model.filled_lines else theme.outline))
        painter.drawText(area, RIGHT, number)
        if row is not None and (labels := self._labels()) is not None:
            room = area.width() - self.fontMetrics().horizontalAdvance(number + "0")
            label = self.fontMetrics().elidedText(one_line(labels.cell(row)), Qt.TextElideMode.ElideRight, room)
            painter.drawText(area, LEFT, label)
