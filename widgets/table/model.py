"""
A dataset as a Qt table. A *line* is a position on screen, which is the row unless the view is sorted.

After the data's own rows and columns come those that were typed and are still being worked in, and then spare ones.
"""

import math
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QObject, Qt

from core import words
from core.arrays import Ints
from core.data.column import Column, Kind
from core.data.dataset import Dataset
from core.steps.study import roles_by_column
from widgets.basics import tooltip
from widgets.builder.column_list import ROOT, about_column
from widgets.builder.column_list import Index as Index

_SAMPLE, _MOST_DECIMALS = 500, 6
_SHEET_LINES, _SHEET_COLUMNS = 30, 12


def shown_decimals(column: Column) -> int:
    """One count for the whole column, so that its numbers line up on the decimal point."""
    sample = column.values[:: max(1, len(column) // _SAMPLE)]
    sample = sample[np.abs(sample) < words.LARGEST_PLAIN]
    for decimals in range(_MOST_DECIMALS + 1):
        if np.array_equal(np.round(sample, decimals), sample):
            return decimals
    return max(words.decimals_for(float(np.median(np.abs(sample))), 4), 2)


@dataclass
class Pending:
    """What has been typed since the dataset was made."""

    row_ids: list[int] = field(default_factory=list)
    names: list[str] = field(default_factory=list)
    # By column name, and then by row id.
    cells: dict[str, dict[int, str]] = field(default_factory=dict)


class DataModel(QAbstractTableModel):
    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.dataset = Dataset.of([])
        # The row on each line, if sorted.
        self.order: Ints | None = None
        self.pending = Pending()
        # A table that is typed from nothing has a screenful of spare cells.
        self.is_sheet = False
        self.has_spare_cells = True
        # Saved columns whose analysis has changed since.
        self.outdated: set[str] = set()
        self.shows_labels = False
        self.roles: dict[str, str] = {}
        self._decimals: dict[str, int] = {}
        self._lines = self._places = 0

    def show(self, data: Dataset, order: Ints | None) -> None:
        self.dataset, self.order, self._decimals, self.roles = data, order, {}, roles_by_column(data.study)
        self.resize()

    def resize(self) -> None:
        """Grows or shrinks at the end. A reset would lose the cursor in the middle of typing."""
        lines = self.filled_lines
        if self.has_spare_cells and self.order is None:
            lines = max(lines + 1, _SHEET_LINES * self.is_sheet)
        places = max(self.filled_places + self.has_spare_cells, _SHEET_COLUMNS * self.is_sheet)
        if lines != self._lines:
            grows = lines > self._lines
            first, end = sorted((lines, self._lines))
            (self.beginInsertRows if grows else self.beginRemoveRows)(ROOT, first, end - 1)
            self._lines = lines
            (self.endInsertRows if grows else self.endRemoveRows)()
        if places != self._places:
            grows = places > self._places
            first, end = sorted((places, self._places))
            (self.beginInsertColumns if grows else self.beginRemoveColumns)(ROOT, first, end - 1)
            self._places = places
            (self.endInsertColumns if grows else self.endRemoveColumns)()

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else self._lines

    def columnCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else self._places

    @property
    def filled_lines(self) -> int:
        return len(self.dataset) + len(self.pending.row_ids)

    @property
    def filled_places(self) -> int:
        return len(self.dataset.columns) + len(self.pending.names)

    def row_at(self, line: int) -> int | None:
        if not 0 <= line < len(self.dataset):
            return None
        return line if self.order is None else int(self.order[line])

    def rows_at(self, lines: Ints) -> Ints:
        lines = lines[lines < len(self.dataset)]
        return lines if self.order is None else self.order[lines]

    def line_of(self, row: int) -> int:
        return row if self.order is None else int(np.argmax(self.order == row))

    def id_at(self, line: int) -> int | None:
        if (row := self.row_at(line)) is not None:
            return int(self.dataset.row_ids[row])
        return self.pending.row_ids[line - len(self.dataset)] if 0 <= line < self.filled_lines else None

    def column_at(self, place: int) -> Column | None:
        return self.dataset.columns[place] if 0 <= place < len(self.dataset.columns) else None

    def name_at(self, place: int) -> str | None:
        if (column := self.column_at(place)) is not None:
            return column.name
        return self.pending.names[place - len(self.dataset.columns)] if 0 <= place < self.filled_places else None

    def title_of(self, column: Column) -> str:
        return column.label * self.shows_labels or column.title

    def typed_at(self, line: int, place: int) -> str | None:
        cells = self.pending.cells.get(self.name_at(place) or "")
        return cells.get(self.id_at(line) or 0) if cells else None

    def text_at(self, line: int, place: int) -> str:
        """In full, as it is edited."""
        row, column = self.row_at(line), self.column_at(place)
        if (typed := self.typed_at(line, place)) is not None:
            return typed
        return "" if row is None or column is None else column.cell(row)

    def shown_text(self, row: int, column: Column) -> str:
        if column.kind is not Kind.NUMBER or not math.isfinite(value := float(column.values[row])):
            return column.cell(row)
        if column.name not in self._decimals:
            self._decimals[column.name] = shown_decimals(column)
        decimals = self._decimals[column.name]
        text = f"{value:.{decimals}f}"
        misleading = (not decimals and value % 1) or (value and not float(text)) or len(text) > 16
        return f"{value:.6g}" if misleading else text

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role not in (Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.ToolTipRole, Qt.ItemDataRole.AccessibleTextRole):
            return None
        text, row = self.text_at(index.row(), index.column()), self.row_at(index.row())
        if role == Qt.ItemDataRole.DisplayRole:
            return text
        if row is not None and not self.dataset.in_use[row]:
            text += f" (this row is {'excluded' if self.dataset.excluded[row] else 'filtered out'})"
        return tooltip(text) if role == Qt.ItemDataRole.ToolTipRole else text

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if orientation == Qt.Orientation.Vertical:
            row = self.row_at(section)
            return (section if row is None else row) + 1 if role == Qt.ItemDataRole.DisplayRole else None
        if role != Qt.ItemDataRole.ToolTipRole:
            return self.name_at(section) if role == Qt.ItemDataRole.DisplayRole else None
        if (column := self.column_at(section)) is None:
            return tooltip("Type below to add a column, or double-click here to name it first.")
        remarks = (
            (column.name in self.outdated, "Its analysis has changed since it was added. Right-click to refresh it."),
            (column.suspicion, "Some of its cells are in question. Click to see why."),
            (column.name in self.roles, f"Its role in the study: {self.roles.get(column.name)}."),
            (column.name == self.dataset.label_column, "It labels the rows."),
            (self.has_spare_cells, "Double-click to rename it. Right-click for its kind, sorting and more."),
        )
        return tooltip("\n".join([about_column(column), *(remark for holds, remark in remarks if holds)]))
