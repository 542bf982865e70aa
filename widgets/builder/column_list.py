"""The searchable list of columns to drag from."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import QAbstractListModel, QMimeData, QModelIndex, QPersistentModelIndex, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QListView, QWidget

from core import words
from core.data.column import Column
from core.data.dataset import Dataset
from widgets.basics import column, named, one_line, search_box, selected_spans, tooltip
from widgets.builder.dragging import COLUMNS_TYPE, packed
from widgets.icons import kind_icon, level_icon

Index = QModelIndex | QPersistentModelIndex
ROOT = QModelIndex()
_ITEM_PADDING, _TALLEST = 6, 100_000


def kind_name(shown: Column) -> str:
    return "Ordered" if shown.ordered else shown.kind.noun.capitalize()


def about_column(shown: Column) -> str:
    facts = kind_name(shown) + f", {words.whole(shown.blank_count)} blank" * bool(shown.blank_count)
    return "\n".join(filter(None, [shown.title, shown.label, facts]))


class _Columns(QAbstractListModel):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.columns: list[Column] = []
        self.shows_labels = False

    def show(self, columns: list[Column]) -> None:
        if columns != self.columns:
            self.beginResetModel()
            self.columns = columns
            self.endResetModel()

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.columns)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        shown = self.columns[index.row()]
        if role == Qt.ItemDataRole.DisplayRole:
            return one_line(shown.label * self.shows_labels or shown.name, 120)
        if role == Qt.ItemDataRole.DecorationRole:
            return level_icon("warning") if shown.suspicion else kind_icon(shown)
        return tooltip(about_column(shown)) if role == Qt.ItemDataRole.ToolTipRole else None

    def flags(self, index: Index) -> Qt.ItemFlag:
        return Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable | Qt.ItemFlag.ItemIsDragEnabled

    def mimeTypes(self) -> list[str]:
        return [COLUMNS_TYPE]

    def mimeData(self, indexes: Sequence[QModelIndex]) -> QMimeData:
        return packed([self.columns[place].name for place in sorted(index.row() for index in indexes)])


class ColumnList(QWidget):
    # By a double click or by Enter. Carries a list of names.
    picked = Signal(object)

    def __init__(self, snug: bool = False) -> None:
        super().__init__()
        self._snug = snug
        self._all: tuple[Column, ...] = ()
        self.search = search_box("Find a column")
        self.search.textChanged.connect(self._filter)
        self._model = _Columns(self)
        self.view = named(QListView(uniformItemSizes=True, layoutMode=QListView.LayoutMode.Batched), "Columns", "tight")
        self.view.setMinimumHeight(self.fontMetrics().height() * 2)
        self.view.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.view.setModel(self._model)
        self.view.setSelectionMode(QListView.SelectionMode.ExtendedSelection)
        self.view.setDragDropMode(QListView.DragDropMode.DragOnly)
        self.view.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.view.doubleClicked.connect(lambda index: self.picked.emit([self._model.columns[index.row()].name]))
        self.setLayout(column(self.search, self.view, spacing=4))

    def show_data(self, data: Dataset) -> None:
        if data.columns is not self._all:
            self._all = data.columns
            self._fit()
            self._filter()

    def show_labels(self, shown: bool) -> None:
        self._model.shows_labels = shown
        self.view.viewport().update()

    def _fit(self) -> None:
        """A few columns leave their spare room to what is below."""
        if self._snug:
            lines = max(len(self._all), 2) * (self.fontMetrics().height() + _ITEM_PADDING)
            self.setMaximumHeight(min(self.search.sizeHint().height() + lines + 2 * _ITEM_PADDING, _TALLEST))

    def selected(self) -> list[str]:
        return [shown.name for span in selected_spans(self.view) for shown in self._model.columns[span]]

    def _filter(self) -> None:
        wanted = self.search.text().strip().casefold()
        self._model.show([each for each in self._all if wanted in f"{each.name}\n{each.label}".casefold()])

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            first_match = [shown.name for shown in self._model.columns[:1]]
            self.picked.emit(first_match if self.search.hasFocus() else self.selected())
        elif event.key() == Qt.Key.Key_Down and self.search.hasFocus():
            self.view.setFocus()
            self.view.setCurrentIndex(self._model.index(0))
        else:
            super().keyPressEvent(event)
