"""The box that columns are dropped in. It lists its contents as chips, each with a cross that removes it."""

from collections.abc import Callable

from PySide6.QtCore import QItemSelectionModel, QPoint, QRect, QSize, QStringListModel, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QDrag,
    QDragEnterEvent,
    QDragLeaveEvent,
    QDragMoveEvent,
    QDropEvent,
    QIcon,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPen,
)
from PySide6.QtWidgets import QListView, QStyledItemDelegate, QStyleOptionViewItem, QToolButton, QWidget

from widgets.basics import named, one_line, selected_spans
from widgets.builder.column_list import Index
from widgets.builder.dragging import packed, unpacked
from widgets.icons import icon
from widgets.keyboard import has_ring
from widgets.theme import colours

MOST_LINES = 8
# Nobody reads a list longer than this, so it leaves its room to the options below.
_TOO_MANY_TO_READ, _FEW_LINES = 50, 3
_ICON = 14


class _Chip(QStyledItemDelegate):
    def __init__(self, box: "ChipBox") -> None:
        super().__init__(box)
        self._box = box

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(1, self._box.line_height)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        area, theme = self._box.visualRect(index).adjusted(2, 2, -2, -1), colours()
        selected = self._box.selectionModel().isSelected(index)
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        current = has_ring(self._box) and index == self._box.currentIndex()
        edge = QColor(theme.accent_text if selected or current else theme.border)
        painter.setPen(QPen(edge, 1, Qt.PenStyle.DashLine if current and not selected else Qt.PenStyle.SolidLine))
        painter.setBrush(QColor(theme.accent_soft if selected else theme.base))
        painter.drawRoundedRect(area.toRectF().adjusted(0.5, 0.5, -0.5, -0.5), 4, 4)
        top = area.center().y() - _ICON // 2 + 1
        self._box.icon_at(index.row()).paint(painter, QRect(area.left() + 6, top, _ICON, _ICON))
        icon("x").paint(painter, QRect(area.right() - _ICON - 4, top, _ICON, _ICON))
        text_area = area.adjusted(_ICON + 12, 0, -_ICON - 8, 0)
        text = one_line(index.data(), 120)
        text = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideMiddle, text_area.width())
        painter.setPen(QColor(theme.text))
        painter.drawText(text_area, Qt.AlignmentFlag.AlignVCenter, text)
        painter.restore()


class ChipBox(QListView):
    # Each carries a list: of column names, of places, and of places with the place that they should go before.
    dropped = Signal(object)
    removed = Signal(object)
    moved = Signal(object, int)
    # By a click on the empty line, or by Enter.
    choice_wanted = Signal()

    def __init__(self, name: str, several: bool) -> None:
        super().__init__(uniformItemSizes=True, layoutMode=QListView.LayoutMode.Batched, batchSize=2000)
        named(self, name, "slot")
        self.icon_at: Callable[[int], QIcon] = lambda place: QIcon()
        self._shown: list[str] = []
        self._several = several
        self._texts = QStringListModel(self)
        self.setModel(self._texts)
        self.setItemDelegate(_Chip(self))
        self.setEditTriggers(QListView.EditTrigger.NoEditTriggers)
        self.setSelectionMode(QListView.SelectionMode.ExtendedSelection)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setDragDropMode(QListView.DragDropMode.DragDrop)
        # A full box has no empty line to click. The keyboard has Enter.
        self.more = QToolButton(self, autoRaise=True)
        self.more.setText("Add more…")
        self.more.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.more.clicked.connect(self.choice_wanted)
        self.more.hide()

    def updateGeometries(self) -> None:
        super().updateGeometries()
        area, height = self.contentsRect(), self.line_height
        self.more.setGeometry(area.left(), area.bottom() + 1 - height, self.viewport().width(), height)

    @property
    def line_height(self) -> int:
        return self.fontMetrics().height() + 11

    def show_chips(self, texts: list[str], icon_at: Callable[[int], QIcon]) -> None:
        """Icons are asked for as they are painted, since there can be thousands of chips."""
        self.icon_at = icon_at
        if texts != self._shown:
            place = max(self.currentIndex().row(), 0)
            current = self._shown[place : place + 1]
            self._shown = texts
            self._texts.setStringList(texts)
            # The keyboard stays on a chip that has moved, or where one has gone.
            place = texts.index(current[0]) if current and current[0] in texts else min(place, len(texts) - 1)
            if self.hasFocus():
                self.selectionModel().setCurrentIndex(
                    self._texts.index(place), QItemSelectionModel.SelectionFlag.NoUpdate
                )
        most = _FEW_LINES if len(texts) > _TOO_MANY_TO_READ else MOST_LINES
        lines = min(len(texts) + 1, most) if self._several else 1
        is_full = self._several and len(texts) >= lines
        self.setViewportMargins(0, 0, 0, self.line_height * is_full)
        self.more.setVisible(is_full)
        self.setFixedHeight(lines * self.line_height + 2 * self.frameWidth() + 1)
        self.viewport().update()

    def selected(self) -> list[int]:
        return [place for span in selected_spans(self) for place in range(span.start, span.stop)]

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        filled = len(self._shown)
        if self._several or not filled:
            line = QRect(8, filled * self.line_height, self.viewport().width() - 12, self.line_height)
            hint = "Drop more here" if filled else f"Drop {'columns' if self._several else 'a column'} here"
            clicking = f"Click to {'add more' if filled else 'choose'}"
            both = f"{hint}, or click to choose"
            fits = self.fontMetrics().horizontalAdvance(both) <= line.width()
            hint = (both if fits else f"Drop or {clicking.lower()}") if self.acceptDrops() else clicking
            if has_ring(self):
                hint = f"Press Enter to {'add more' if filled else 'choose'}"
            with QPainter(self.viewport()) as painter:
                painter.setPen(QColor(colours().muted))
                painter.drawText(line, Qt.AlignmentFlag.AlignVCenter, hint)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        if event.button() == Qt.MouseButton.LeftButton:
            index = self.indexAt(event.position().toPoint())
            if index.isValid() and event.position().x() > self.viewport().width() - _ICON - 12:
                self.removed.emit([index.row()])
            elif not index.isValid() or not self._several:
                self.choice_wanted.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace) and self._shown:
            self.removed.emit(self.selected() or [max(self.currentIndex().row(), 0)])
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.choice_wanted.emit()
        else:
            super().keyPressEvent(event)

    def startDrag(self, actions: Qt.DropAction) -> None:
        drag = QDrag(self)
        drag.setMimeData(packed([]))
        drag.setPixmap(self.viewport().grab(self.visualRect(self.currentIndex())))
        drag.exec(Qt.DropAction.MoveAction)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if event.source() is self or unpacked(event.mimeData()):
            event.acceptProposedAction()
            self._set_target(True)

    def dragMoveEvent(self, event: QDragMoveEvent) -> None:
        event.acceptProposedAction()

    def dragLeaveEvent(self, event: QDragLeaveEvent) -> None:
        self._set_target(False)

    def dropEvent(self, event: QDropEvent) -> None:
        self._set_target(False)
        event.acceptProposedAction()
        if event.source() is self:
            below = self.indexAt(event.position().toPoint() + QPoint(0, self.line_height // 2))
            self.moved.emit(self.selected(), below.row() if below.isValid() else len(self._shown))
        else:
            self.dropped.emit(unpacked(event.mimeData()))

    def _set_target(self, is_target: bool) -> None:
        self.setProperty("target", is_target)
        self.style().polish(self)
        QWidget.update(self)
