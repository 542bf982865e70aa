"""One table of results, under a heading that folds it."""

from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QModelIndex, QObject, Qt, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence, QResizeEvent
from PySide6.QtWidgets import QStyledItemDelegate, QTableView

from core.results.table import INDENT, ShownTable, Table
from widgets.basics import Text, one_line, tool_button, tooltip
from widgets.decimal_point import most_decimals, padded
from widgets.section import Section
from widgets.table.model import Index
from widgets.theme import font

_MOST_LINES, _WIDEST, _PADDING = 24, 360, 18
_MEASURED_COLUMNS, _MEASURED_CELLS, _MEASURED_SHAPES = 60, 1200, 8
_SHORT_HEADING = 8
_ROOT = QModelIndex()
_ALIKE = str.maketrans("123456789", "0" * 9)


def _on_two_lines(heading: str) -> str:
    """Broken at the space nearest its middle."""
    spaces = [place for place, letter in enumerate(heading) if letter == " "]
    if not spaces or len(heading) <= _SHORT_HEADING:
        return heading
    cut = min(spaces, key=lambda place: abs(2 * place - len(heading)))
    return f"{heading[:cut]}\n{heading[cut + 1 :]}"


class _Lines(QAbstractTableModel):
    def __init__(self, table: Table, parent: QObject) -> None:
        super().__init__(parent)
        self.shown = ShownTable(table)
        self.wraps_headings = False

    def rowCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else self.shown.height - 1

    def columnCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else self.shown.width

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        return self._about(index.row() + 1, index.column(), role)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        return self._about(0, section, role) if orientation == Qt.Orientation.Horizontal else None

    def _about(self, line: int, place: int, role: int) -> Any:
        if role == Qt.ItemDataRole.DisplayRole:
            text = self.shown.text(line, place)
            text = INDENT * text.startswith(INDENT) + one_line(text, 200)
            return _on_two_lines(text) if self.wraps_headings and place and not line else text
        table = self.shown.table
        if role == Qt.ItemDataRole.TextAlignmentRole:
            side = Qt.AlignmentFlag.AlignLeft if self.shown.is_worded(place) else Qt.AlignmentFlag.AlignRight
            return side | (Qt.AlignmentFlag.AlignVCenter if line else Qt.AlignmentFlag.AlignBottom)
        if role != Qt.ItemDataRole.ToolTipRole:
            return None
        row, column = self.shown.source(line, place)
        if column < 0:
            return tooltip(self.shown.text(line, place))
        exact = table.columns[column][row] if row >= 0 else None
        return tooltip(table.headings[column].help + (f"\n{exact:.10g}" if isinstance(exact, float) else ""))


class _OnThePoint(QStyledItemDelegate):
    """Pads only what is drawn, so that what is read out or copied stays as it is."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        # By the column's place.
        self.decimals: dict[int, int] = {}

    def initStyleOption(self, option: Any, index: Index) -> None:
        super().initStyleOption(option, index)
        option.text = padded(option.text, self.decimals.get(index.column(), 0))


class _Grid(QTableView):
    """As tall as its lines, up to a limit, so that the page scrolls and it does not."""

    copy_wanted = Signal()

    def __init__(self) -> None:
        super().__init__(showGrid=False, wordWrap=False)
        self.setTabKeyNavigation(False)
        self.setFont(font(figures=True))
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 7)
        self.horizontalHeader().setHighlightSections(False)
        self.horizontalHeader().setMinimumSectionSize(10)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.setProperty("role", "results")
        # Its width with each heading on one line.
        self._roomy = 0
        self._drawing = _OnThePoint(self)
        self.setItemDelegate(self._drawing)
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)

    def show_table(self, table: Table) -> None:
        replaced = (self.model(), self.selectionModel())
        self._lines = lines = _Lines(table, self)
        self.setAccessibleName(table.title)
        shown = lines.shown
        measured = min(shown.width, _MEASURED_COLUMNS)
        step = max(1, shown.height * measured // _MEASURED_CELLS)
        # Of each column's cells. Where not every line is measured, there is room for a longer number.
        self._widths, self._drawing.decimals = [], {}
        for place in range(measured):
            cells = {shown.text(line, place) for line in (*range(1, shown.height, step), shown.height - 1)}
            if not shown.is_worded(place):
                cells = {cell.translate(_ALIKE) for cell in cells}
                decimals = self._drawing.decimals[place] = most_decimals(cells)
                cells = {padded(cell, decimals) for cell in cells}
            self._widths.append(self._width_of(*sorted(cells, key=len)[-_MEASURED_SHAPES:]) + _PADDING * (step > 1))
        # Only now, since it may resize this, which fits the columns to those widths.
        self.setModel(lines)
        for part in filter(None, replaced):
            part.deleteLater()
        self._roomy = self._fit_columns(wrap=False)
        self._fit()

    def _width_of(self, *texts: str) -> int:
        return min(max(map(self.fontMetrics().horizontalAdvance, texts)) + _PADDING, _WIDEST)

    def _fit_columns(self, wrap: bool) -> int:
        lines = self._lines
        lines.wraps_headings = wrap
        for place, width in enumerate(self._widths):
            heading = lines.headerData(place, Qt.Orientation.Horizontal)
            self.setColumnWidth(place, max(width, self._width_of(*heading.split("\n"))))
        lines.headerDataChanged.emit(Qt.Orientation.Horizontal, 0, lines.columnCount() - 1)
        return self.horizontalHeader().length()

    def _fit(self) -> None:
        """Long headings take two lines where the table would not fit otherwise."""
        if (wrap := self._roomy > self.width()) != self._lines.wraps_headings:
            self._fit_columns(wrap)
        count = self._lines.rowCount()
        scrolls = count > _MOST_LINES
        policy = Qt.ScrollBarPolicy
        self.setVerticalScrollBarPolicy(policy.ScrollBarAlwaysOn if scrolls else policy.ScrollBarAlwaysOff)
        bar = self.horizontalScrollBar().sizeHint().height()
        too_wide = self.horizontalHeader().length() > self.width() - scrolls * bar
        lines = min(count, _MOST_LINES) * self.verticalHeader().defaultSectionSize()
        self.setFixedHeight(self.horizontalHeader().sizeHint().height() + lines + too_wide * bar)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy):
            self.copy_wanted.emit()
        else:
            super().keyPressEvent(event)


class TableSection(Section):
    # Carries row ids.
    rows_chosen = Signal(object)
    # These carry the table.
    copy_wanted = Signal(object)
    data_wanted = Signal(object)
    format_wanted = Signal(object)

    def __init__(self, table: Table, unfolded: bool) -> None:
        super().__init__(table.title, unfolded)
        self.grid: _Grid | None = None
        self._note = Text(role="muted", scale=0.92)
        self._note.setIndent(6)
        self._copy = tool_button("", "copy", self.copy, "Copy this table")
        self._open = tool_button("", "table", lambda: self.data_wanted.emit(self.table), "Open as a table")
        self._format = tool_button(
            "", "pencil-simple", lambda: self.format_wanted.emit(self.table), "Format this table"
        )
        self.bar.addWidget(self._format)
        self.bar.addWidget(self._open)
        self.bar.addWidget(self._copy)
        self.body.addWidget(self._note)
        self.heading.toggled.connect(self._draw)
        self.show_table(table)

    def show_table(self, table: Table) -> None:
        self.table = table
        self.set_title(table.title)
        self._draw()

    def copy(self) -> None:
        self.copy_wanted.emit(self.table)

    def _draw(self) -> None:
        self._copy.setVisible(self.unfolded)
        self._format.setVisible(self.unfolded)
        self._open.setVisible(self.unfolded and len(self.table.row_keys) > 2)
        if not self.unfolded:
            return
        if self.grid is None:
            self.grid = _Grid()
            self.grid.copy_wanted.connect(self.copy)
            self.body.insertWidget(0, self.grid)
        self.grid.show_table(self.table)
        self.grid.selectionModel().selectionChanged.connect(self._choose_rows)
        self._note.setText(f"{self.table.note} {self.table.advice}".strip())
        self._note.setVisible(bool(self._note.text()))

    def _choose_rows(self) -> None:
        if self.grid and self.table.row_ids:
            lines = self.grid.selectionModel().selectedRows()
            self.rows_chosen.emit(np.array([self.table.row_ids[line.row()] for line in lines], np.int64))
