"""Draws an item of a list as a title, with what follows its first line set more quietly beneath."""

from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QStyle, QStyledItemDelegate, QStyleOptionViewItem, QWidget

from widgets.basics import named, tooltip
from widgets.builder.column_list import Index
from widgets.icons import icon
from widgets.theme import colours, font


class TitledItems(QStyledItemDelegate):
    def __init__(self, view: QWidget, bold: bool = True) -> None:
        super().__init__(view)
        self._bold = bold

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        item: Any = QStyleOptionViewItem(option)
        self.initStyleOption(item, index)
        style, lines, theme = item.widget.style(), index.data().split("\n"), colours()
        area = style.subElementRect(QStyle.SubElement.SE_ItemViewItemText, item, item.widget).adjusted(5, 0, -2, 0)
        item.text = ""
        style.drawControl(QStyle.ControlElement.CE_ItemViewItem, item, painter, item.widget)
        height, enabled = item.fontMetrics.height(), index.flags() & Qt.ItemFlag.ItemIsEnabled
        area.setTop(area.top() + (area.height() - height * len(lines)) // 2)
        painter.save()
        for place, line in enumerate(lines):
            painter.setFont(font(bold=self._bold and not place))
            painter.setPen(QColor(theme.text if enabled and not place else theme.muted))
            line = painter.fontMetrics().elidedText(line, item.textElideMode, area.width())
            painter.drawText(area.translated(0, place * height), Qt.AlignmentFlag.AlignTop, line)
        painter.restore()


class TitledList(QListWidget):
    def __init__(self, name: str, role: str = "") -> None:
        super().__init__()
        named(self, name, role)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.setSpacing(2)
        self.setItemDelegate(TitledItems(self))

    def add(self, picture: str, text: str, tip: str) -> None:
        QListWidgetItem(icon(picture), text, self).setToolTip(tooltip(tip))
