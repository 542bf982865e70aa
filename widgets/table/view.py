"""The data table: what it shows, and what is selected in it. Its rows are linked to the plots."""

from collections.abc import Iterable

import numpy as np
from PySide6.QtCore import QItemSelection, QPoint, QSignalBlocker, Qt, Signal
from PySide6.QtGui import QFontMetrics, QPaintEvent

from core.arrays import Ints
from core.data.column import Column
from core.data.dataset import Dataset
from widgets.basics import selected_spans
from widgets.selection import RowSelection
from widgets.table.grid import Grid
from widgets.table.headers import ICON, PADDING, ColumnHeadings, RowHeadings
from widgets.table.model import Pending
from widgets.table.painting import paint_cells
from widgets.theme import font

_MEASURED_COLUMNS, _MEASURED_ROWS = 40, 12
_NARROWEST, _WIDEST = 84, 240


class DataTable(Grid):
    # Each carries the point on the screen; the second also the column's name.
    cell_menu_wanted = Signal(QPoint)
    column_menu_wanted = Signal(QPoint, str)
    # Carries the names of the columns selected by their headings; none when that selection ends.
    columns_selected = Signal(object)
    # Carries a table whose rows are not the ones that were sorted. It is shown when `show_in_order` is called.
    order_wanted = Signal(object)

    def __init__(self, selection: RowSelection) -> None:
        super().__init__()
        self.setAccessibleName("Data")
        self.selection = selection
        self.hidden: frozenset[str] = frozenset()
        self.whole_columns: tuple[str, ...] = ()
        self._awaits_column = self._is_following = False
        # Whether the selected rows were picked outside the table, and so stand for all of their cells.
        self._has_whole_rows = False
        self._widths: dict[str, int] = {}
        self._sized: set[int] = set()
        self.setFont(font(figures=True))
        self.headings = ColumnHeadings(self.source, self)
        self.setHorizontalHeader(self.headings)
        self.setVerticalHeader(RowHeadings(self.source, selection, self))
        self.setModel(self.source)
        self.setHorizontalScrollMode(Grid.ScrollMode.ScrollPerPixel)
        for part, offer in (
            (self, self._offer_cells),
            (self.verticalHeader(), self._offer_cells),
            (self.headings, self._offer_column),
        ):
            part.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
            part.customContextMenuRequested.connect(offer)
        self.headings.sectionResized.connect(self._remember_width)
        selection.changed.connect(self._follow_selection)

    def start_afresh(self, is_sheet: bool) -> None:
        """For another table."""
        self.drop_typing()
        self.selectionModel().clear()
        self.source.is_sheet, self.source.pending, self.hidden = is_sheet, Pending(), frozenset()
        self.show_in_order(Dataset.of([]), None)
        self._widths.clear()
        self.scrollToTop()
        self.horizontalScrollBar().setValue(0)

    def show_data(self, data: Dataset, outdated: set[str]) -> None:
        self.source.outdated = outdated
        old, order = self.source.dataset, self.source.order
        if data is old:
            self.repaint_all()
        elif order is None or data.row_ids is old.row_ids or np.array_equal(data.row_ids, old.row_ids):
            self.show_in_order(data, order)
        else:
            self.order_wanted.emit(data)

    def show_in_order(self, data: Dataset, order: Ints | None) -> None:
        old, reordered, headed = self.source.dataset, order is not self.source.order, self._headings()
        if reordered:
            self.editor.end()
        if data is not old:
            self.source.pending = Pending()
        if reordered or len(data) < len(old) or data.names[: len(old.columns)] != old.names:
            self._unselect_cells()
        with QSignalBlocker(self.selectionModel()):
            self.source.show(data, order)
        self._is_following = True
        self.selection.follow(data.row_ids)
        self._is_following = False
        if len(data) > len(old) and self.selectionModel().hasSelection():
            self._select_as_cells()
        if self._forget_widths(headed) or data.names != old.names:
            self._size_columns()
        if self._awaits_column and len(data.columns) > len(old.columns):
            self._awaits_column = False
            self.scrollTo(self.source.index(max(self.rowAt(0), 0), len(data.columns) - 1))
        self.updateGeometries()
        self.repaint_all()

    def _headings(self) -> dict[str, tuple[str, str | None]]:
        model = self.source
        return {c.name: (model.title_of(c), model.roles.get(c.name)) for c in model.dataset.columns[:_MEASURED_COLUMNS]}

    def _forget_widths(self, headed: dict[str, tuple[str, str | None]]) -> bool:
        """Of the columns that were headed otherwise. It says whether there are any."""
        retitled = [name for name, heading in self._headings().items() if headed.get(name, heading) != heading]
        for name in retitled:
            self._widths.pop(name, None)
        return bool(retitled)

    def show_labels(self, shown: bool) -> None:
        headed, self.source.shows_labels = self._headings(), shown
        self._forget_widths(headed)
        self._size_columns()
        self.repaint_all()

    def hide_columns(self, names: Iterable[str]) -> None:
        """These, and no others."""
        self.hidden = frozenset(names)
        self._unselect_cells()
        self._size_columns()

    def current_column(self) -> str | None:
        names = self.source.dataset.names
        return names[min(max(self.currentIndex().column(), 0), len(names) - 1)] if names else None

    def reveal_new_column(self) -> None:
        """Scrolls to the end when the data next gains a column."""
        self._awaits_column = True

    def block(self) -> tuple[Ints, list[int]]:
        """The lines and the places of the selected cells; or else of the rows selected in a plot, or of the cursor."""
        lines, places, model = np.zeros(self.source.rowCount(), bool), self._selected_places(), self.source
        for span in selected_spans(self):
            lines[span] = True
        if not places and self.selection.count and self._has_whole_rows:
            mask = self.selection.mask_over(model.dataset.row_ids)
            lines, places = mask if model.order is None else mask[model.order], list(range(model.filled_places))
        elif not places and (current := self.currentIndex()).isValid():
            lines[current.row()], places = True, [current.column()]
        return np.flatnonzero(lines), [place for place in places if model.name_at(place) not in self.hidden]

    def _selected_places(self) -> list[int]:
        blocks = self.selectionModel().selection()
        spans = {(blocks.at(i).left(), blocks.at(i).right() + 1) for i in range(blocks.count())}
        return sorted({place for span in spans for place in range(*span)})

    def _size_columns(self) -> None:
        """Widths and hiding belong to a name, and so follow a column that moves."""
        data, usual = self.source.dataset, self.headings.defaultSectionSize()
        for column in data.columns[:_MEASURED_COLUMNS]:
            if column.name not in self._widths:
                self._widths[column.name] = max(usual * self.source.is_sheet, self._fitting_width(column))
        special = {i for i, name in enumerate(data.names) if name in self._widths or name in self.hidden}
        for place in special | self._sized:
            name = self.source.name_at(place) or ""
            width = self._widths.get(name, usual)
            self.setColumnHidden(place, name in self.hidden)
            self.setColumnWidth(place, width)
        self._sized = special

    def _fitting_width(self, column: Column) -> int:
        rows = np.unique(np.linspace(0, len(column) - 1, min(len(column), _MEASURED_ROWS), dtype=int))
        widths = [self.fontMetrics().horizontalAdvance(self.source.shown_text(row, column)[:80] + "0") for row in rows]
        title = QFontMetrics(font(bold=True)).horizontalAdvance(self.source.title_of(column)[:80]) + ICON + 6
        glance = self.headings.glance(column).blanks + self.source.roles.get(column.name, "")
        widest = max([title, 5 * len(glance) + 50, *widths]) + 2 * PADDING
        return min(max(widest, _NARROWEST), _WIDEST)

    def _remember_width(self, place: int, _: int, width: int) -> None:
        if width and (name := self.source.name_at(place)):
            self._widths[name] = width
            self._sized.add(place)

    def selectionChanged(self, selected: QItemSelection, deselected: QItemSelection) -> None:
        self._select_as_cells()

    def _select_as_cells(self) -> None:
        model, spans, places = self.source, selected_spans(self), self._selected_places()
        self._has_whole_rows = False
        all_lines = bool(spans) and all(span == slice(0, model.rowCount()) for span in spans)
        if all_lines and len(places) < model.columnCount():
            names = (model.dataset.names[place] for place in places if place < len(model.dataset.columns))
            self._select_whole_columns(tuple(name for name in names if name not in self.hidden))
            return
        self._select_whole_columns(())
        mask = np.zeros(len(model.dataset), bool)
        for span in spans:
            mask[span if model.order is None else model.order[span]] = True
        self.selection.select(model.dataset.row_ids, mask, self)

    def _select_whole_columns(self, names: tuple[str, ...]) -> None:
        self.repaint_all()
        if names != self.whole_columns:
            self.whole_columns, self.headings.selected = names, set(names)
            self.columns_selected.emit(list(names))

    def _unselect_cells(self) -> None:
        with QSignalBlocker(self.selectionModel()):
            self.selectionModel().clearSelection()
        self._select_whole_columns(())

    def _follow_selection(self, source: object) -> None:
        if self._is_following:
            return
        self._has_whole_rows = source is not self
        # Selected columns stay so, since rows may be being picked in their plot.
        if source is not self and not self.whole_columns:
            self._unselect_cells()
        mask, order = self.selection.mask, self.source.order
        if source is not self and self.selection.count and len(mask) == len(self.source.dataset):
            top = max(self.rowAt(0), 0)
            in_view = slice(top, top + self.viewport().height() // self.verticalHeader().defaultSectionSize() + 1)
            if not mask[in_view if order is None else order[in_view]].any():
                self.verticalScrollBar().setValue(self.source.line_of(int(mask.argmax())) - 1)
        self.repaint_all()

    def _offer_cells(self, at: QPoint) -> None:
        if self.is_behind:  # Waiting keys belong where the cursor is.
            return
        line, place = self.rowAt(at.y()), self.columnAt(at.x())
        row, on_heading = self.source.row_at(line), self.sender() is self.verticalHeader()
        in_rows = row is not None and self.selection.has(row)
        in_cells = self.selectionModel().isSelected(self.source.index(line, place))
        if line >= 0 and not (in_rows if on_heading or self._has_whole_rows else in_cells):
            self.selectRow(line) if on_heading or place < 0 else self.go_to(line, place)
        self.cell_menu_wanted.emit((self.verticalHeader() if on_heading else self).viewport().mapToGlobal(at))

    def _offer_column(self, at: QPoint) -> None:
        if (column := self.source.column_at(self.columnAt(at.x()))) is not None and not self.is_behind:
            self.column_menu_wanted.emit(self.headings.mapToGlobal(at), column.name)

    def paintEvent(self, event: QPaintEvent) -> None:
        paint_cells(self, self.source, self.selection)
