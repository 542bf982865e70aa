"""A few rows of what a step would give, with the new columns and rows tinted."""

from typing import Any

from PySide6.QtCore import QAbstractTableModel, Qt, QTimer
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QTableView

from core.project.preview import Sample
from widgets.basics import named, one_line
from widgets.builder.column_list import ROOT, Index
from widgets.decimal_point import most_decimals, padded
from widgets.theme import colours, font

_ROLE = Qt.ItemDataRole
_NARROWEST, _WIDEST, _PADDING = 56, 250, 24


def _on_the_point(cells: tuple[str, ...]) -> tuple[str, ...]:
    decimals = most_decimals(cells)
    return tuple(padded(cell, decimals) for cell in cells)


class _Cells(QAbstractTableModel):
    sample = Sample()
    # Rows numbered above this are new.
    rows_before = 0
    texts: tuple[tuple[str, ...], ...] = ()

    def rowCount(self, parent: Index = ROOT) -> int:
        return len(self.sample.row_numbers)

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(self.sample.names)

    def data(self, index: Index, role: int = _ROLE.DisplayRole) -> Any:
        if role == _ROLE.DisplayRole:
            return self.texts[index.column()][index.row()]
        if role == _ROLE.BackgroundRole and (index.column() in self.sample.new or self.is_new(index.row())):
            return QColor(colours().accent_soft)
        return self._alignment(index.column()) if role == _ROLE.TextAlignmentRole else None

    def is_new(self, line: int) -> bool:
        return self.sample.row_numbers[line] > self.rows_before

    def _alignment(self, place: int) -> Qt.AlignmentFlag:
        side = Qt.AlignmentFlag.AlignRight if place in self.sample.measured else Qt.AlignmentFlag.AlignLeft
        return side | Qt.AlignmentFlag.AlignVCenter

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _ROLE.DisplayRole) -> Any:
        across = orientation == Qt.Orientation.Horizontal
        if role == _ROLE.TextAlignmentRole and across:
            return self._alignment(section)
        if role != _ROLE.DisplayRole:
            return None
        return one_line(self.sample.names[section], 32) if across else self.sample.row_numbers[section]


class SampleTable(QTableView):
    def __init__(self) -> None:
        super().__init__()
        self._cells = _Cells(self)
        named(self, "Preview", "results")
        self.setModel(self._cells)
        self.setFont(font(figures=True))
        self.setTabKeyNavigation(False)
        self.setWordWrap(False)
        self.setSelectionMode(QTableView.SelectionMode.NoSelection)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerItem)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 6)

    @property
    def sample(self) -> Sample:
        return self._cells.sample

    def show_sample(self, sample: Sample, rows_before: int) -> None:
        if sample == self.sample:
            return
        self._cells.beginResetModel()
        self._cells.sample, self._cells.rows_before = sample, rows_before
        self._cells.texts = tuple(
            _on_the_point(cells) if place in sample.measured else cells for place, cells in enumerate(sample.columns)
        )
        self._cells.endResetModel()
        for place, (name, cells) in enumerate(zip(sample.names, self._cells.texts, strict=True)):
            widest = max(map(self.fontMetrics().horizontalAdvance, (name, *sorted(cells, key=len)[-3:])))
            self.setColumnWidth(place, min(max(widest + _PADDING, _NARROWEST), _WIDEST))
        # Once the headings and scroll bars have taken their room.
        QTimer.singleShot(0, self, self._scroll_to_new)

    def _scroll_to_new(self) -> None:
        sample = self.sample
        if new_lines := [line for line in range(len(sample.row_numbers)) if self._cells.is_new(line)]:
            self.scrollTo(self._cells.index(new_lines[0], 0), QTableView.ScrollHint.PositionAtCenter)
        elif sample.new:
            for place in (max(sample.new), min(sample.new)):
                self.scrollTo(self._cells.index(0, place))
