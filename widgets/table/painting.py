"""Paints the cells in view in one pass, where Qt would ask the model seven questions about each."""

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QColor, QFont, QPainter, QPen
from PySide6.QtWidgets import QTableView

from core.data.column import Kind
from widgets.basics import one_line
from widgets.icons import level_icon
from widgets.selection import RowSelection
from widgets.table.headers import ICON, LEFT, PADDING, RIGHT
from widgets.table.model import DataModel
from widgets.theme import colours


def paint_cells(view: QTableView, model: DataModel, selection: RowSelection) -> None:
    lines = _in_view(view.rowAt(0), view.rowAt(view.viewport().height()), model.rowCount())
    places = _in_view(view.columnAt(0), view.columnAt(view.viewport().width()), model.columnCount())
    if not lines or not places:
        return
    theme, data, high = colours(), model.dataset, view.verticalHeader().defaultSectionSize()
    whole = _area(view, lines[0], places[0], lines[-1], places[-1])
    strips = [(line, model.row_at(line), whole.top() + i * high) for i, line in enumerate(lines)]
    with QPainter(view.viewport()) as painter:
        for _, row, top in strips:
            if row is not None and (selection.has(row) or data.filtered_out[row]):
                ground = theme.accent_soft if selection.has(row) else theme.window
                painter.fillRect(whole.left(), top, whole.width(), high, QColor(ground))
            painter.fillRect(whole.left(), top + high - 1, whole.width(), 1, QColor(theme.grid))
        tint, blocks = QColor(theme.accent), view.selectionModel().selection()
        tint.setAlphaF(0.14)
        for block in (blocks.at(i) for i in range(blocks.count())):
            top, bottom = max(block.top(), lines[0]), min(block.bottom(), lines[-1])
            if top <= bottom:
                painter.fillRect(_area(view, top, block.left(), bottom, block.right()) & whole, tint)
        for place in places:
            if wide := view.columnWidth(place):
                left = view.columnViewportPosition(place)
                painter.fillRect(left + wide - 1, whole.top(), 1, whole.height(), QColor(theme.grid))
                _paint_column(painter, view.font(), model, place, QRect(left, 0, wide - 1, high - 1), strips)
        if (current := view.currentIndex()).isValid() and current.row() in lines:
            painter.setPen(QPen(QColor(theme.accent_text if view.hasFocus() else theme.outline), 1 + view.hasFocus()))
            painter.drawRect(view.visualRect(current).adjusted(view.hasFocus(), view.hasFocus(), -1, -1))


def _in_view(first: int, last: int, count: int) -> range:
    return range(0) if first < 0 else range(first, count if last < 0 else last + 1)


def _area(view: QTableView, top: int, left: int, bottom: int, right: int) -> QRect:
    x, y = view.columnViewportPosition(left), view.rowViewportPosition(top)
    wide = view.columnViewportPosition(right) + view.columnWidth(right) - x
    return QRect(x, y, wide, (bottom - top + 1) * view.verticalHeader().defaultSectionSize())


def _paint_column(
    painter: QPainter,
    plain: QFont,
    model: DataModel,
    place: int,
    cell: QRect,
    strips: list[tuple[int, int | None, int]],
) -> None:
    theme, data, column = colours(), model.dataset, model.column_at(place)
    metrics, room = painter.fontMetrics(), cell.width() - 2 * PADDING
    suspicion = None if column is None else column.suspicion
    side = RIGHT if column is not None and column.kind is Kind.NUMBER else LEFT
    pens, style = (QColor(theme.text), QColor(theme.muted)), None
    for line, row, top in strips:
        text = model.typed_at(line, place) if model.pending.cells else None
        if text is None and row is not None and column is not None:
            text = model.shown_text(row, column)
            if suspicion and suspicion.concerns(text):
                painter.fillRect(cell.translated(0, top), QColor(theme.warning_soft))
                mark = QRect(cell.left() + 2 if side == RIGHT else cell.right() - ICON, top, ICON, cell.height())
                level_icon("warning").paint(painter, mark)
        if not text:
            continue
        excluded, filtered = (False, False) if row is None else (bool(data.excluded[row]), bool(data.filtered_out[row]))
        if style != (excluded, filtered):
            style = excluded, filtered
            marked = QFont(plain)
            marked.setStrikeOut(excluded)
            marked.setItalic(filtered)
            painter.setFont(marked)
            painter.setPen(pens[excluded or filtered])
        text = metrics.elidedText(one_line(text, 200), Qt.TextElideMode.ElideRight, room)
        painter.drawText(QRect(cell.left() + PADDING, top, room, cell.height()), side, text)
