"""A file's first rows as they are written, for pointing at the header or at the block that holds the table."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QItemSelection, QItemSelectionModel, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent
from PySide6.QtWidgets import QApplication, QTableView

from core.data.readers.cell_range import CellRange
from core.data.readers.header import WRITTEN_ROWS
from core.isolated.sheet_marks import letters
from widgets.basics import one_line
from widgets.theme import font

_Role = Qt.ItemDataRole


class _Model(QAbstractTableModel):
    def __init__(self) -> None:
        super().__init__()
        self.rows: Sequence[Sequence[str]] = ()
        self.width = self.header_row = self.first_data_row = 0

    def rowCount(self, _: Any = None) -> int:
        return len(self.rows)

    def columnCount(self, _: Any = None) -> int:
        return self.width

    def headerData(self, place: int, way: Qt.Orientation, role: int = _Role.DisplayRole) -> str | None:
        name = letters(place) if way is Qt.Orientation.Horizontal else str(place + 1)
        return name if role == _Role.DisplayRole else None

    def data(self, index: Any, role: int = _Role.DisplayRole) -> Any:
        """The row of names is bold, and the other rows above the data are grey."""
        cells, line = self.rows[index.row()], index.row() + 1
        if role == _Role.DisplayRole and index.column() < len(cells):
            return one_line(cells[index.column()])
        if role == _Role.FontRole and line == self.header_row:
            return font(bold=True)
        if role == _Role.ForegroundRole and self.header_row != line < self.first_data_row:
            return QApplication.palette().placeholderText()
        return None


class WrittenCells(QTableView):
    # Counted from 1.
    header_chosen = Signal(int)
    range_chosen = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self._model = _Model()
        self.setModel(self._model)
        self.setAccessibleName("The file as written")
        self.setSelectionMode(QTableView.SelectionMode.ContiguousSelection)
        self.setTabKeyNavigation(False)
        self.setWordWrap(False)
        self.horizontalHeader().setDefaultSectionSize(self.fontMetrics().height() * 5)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 7)
        self.doubleClicked.connect(lambda index: self.header_chosen.emit(index.row() + 1))

    def show_rows(self, rows: Sequence[Sequence[str]], header_row: int, first_data_row: int) -> None:
        model = self._model
        model.header_row, model.first_data_row = header_row, first_data_row
        if rows != model.rows:
            model.beginResetModel()
            model.rows, model.width = rows, max(map(len, rows), default=0)
            model.endResetModel()
        self.viewport().update()

    def show_range(self, block: CellRange | None) -> None:
        model, selection = self._model, QItemSelection()
        if block:
            corner = model.index(
                min(block.bottom or WRITTEN_ROWS, len(model.rows)) - 1, min(block.right, model.width) - 1
            )
            selection.select(model.index(block.top, block.left), corner)
        self.selectionModel().select(selection, QItemSelectionModel.SelectionFlag.ClearAndSelect)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        self._offer_selection()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        super().keyPressEvent(event)
        self._offer_selection()

    def _offer_selection(self) -> None:
        """One cell is only a click. A block that reaches the last row on show goes on to the file's last."""
        selection = self.selectionModel().selection()
        if not selection.isEmpty() and (block := selection.last()).width() * block.height() > 1:
            bottom = None if block.bottom() + 1 == len(self._model.rows) else block.bottom() + 1
            self.range_chosen.emit(str(CellRange(block.top(), block.left(), bottom, block.right() + 1)))
