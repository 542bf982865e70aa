"""Renaming, ordering and merging the levels of a column."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QCheckBox, QDialogButtonBox, QListWidget, QListWidgetItem, QWidget

from core import words
from core.data.column import Column, Kind
from core.steps.base import Step
from core.steps.edit_columns import EditLevels
from core.steps.set_columns import SetColumns
from widgets.basics import Dialog, Text, column, named, one_line, push_button, row, tooltip

# An item's original levels, and the last name that it was rightly given.
_LEVELS, _NAME = Qt.ItemDataRole.UserRole, Qt.ItemDataRole.UserRole + 1
_HELP = "The first level is the reference that models compare the others with. Drag to reorder; double-click to rename."


class LevelsDialog(Dialog):
    def __init__(
        self,
        parent: QWidget,
        edited: Sequence[Column],
        counts: Mapping[str, int],
        done: Callable[[Step], object],
        ordered: bool,
    ) -> None:
        """`counts` has the levels of them all, in order."""
        subject = one_line(edited[0].name) if len(edited) == 1 else f"{len(edited):,} Columns"
        super().__init__(parent, f"Levels of {subject}")
        self.resize(460, 420)
        self._columns, self._counts, self._done = edited, counts, done
        self.ordered = QCheckBox("An &ordered scale: they run from the lowest to the highest")
        self.ordered.setChecked(ordered)
        self.list = named(QListWidget(), "Levels", "boxed")
        self.list.setSelectionMode(QListWidget.SelectionMode.ExtendedSelection)
        self.list.setDragDropMode(QListWidget.DragDropMode.InternalMove)
        self.list.setStyleSheet("QLineEdit { padding: 0 2px; }")
        for level in counts:
            item = QListWidgetItem(level, self.list)
            item.setFlags(item.flags() | Qt.ItemFlag.ItemIsEditable)
            item.setData(_LEVELS, [level])
            item.setData(_NAME, level)
        self._about = Text(role="muted")
        self._merge_button = push_button("Merge", self._merge)
        self._merge_button.setToolTip(tooltip("Makes the selected levels one. Hold Ctrl to select several."))
        tools = [
            push_button("Make First", lambda: self._move(-self.list.count())),
            push_button("Move Up", partial(self._move, -1)),
            push_button("Move Down", partial(self._move, 1)),
            push_button("Rename", lambda: self.list.editItem(self.list.currentItem())),
            self._merge_button,
            push_button("Commonest First", lambda: self._sort(self._rows_in)),
            push_button("Reverse", lambda: self._sort(self.list.row)),
        ]
        for button in tools:
            button.setAutoDefault(False)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        self.accepted.connect(self._finish)
        self.list.itemChanged.connect(self._check_name)
        self.list.itemSelectionChanged.connect(self._describe)
        body = row(self.list, column(*tools, None), spacing=10)
        self.setLayout(column(Text(_HELP), body, self._about, self.ordered, buttons, margins=14, spacing=10))
        self.list.setCurrentRow(0)

    def _items(self) -> list[QListWidgetItem]:
        return [self.list.item(place) for place in range(self.list.count())]

    def _rows_in(self, item: QListWidgetItem) -> int:
        return sum(self._counts[level] for level in item.data(_LEVELS))

    def _describe(self) -> None:
        chosen = self.list.selectedItems()
        self._merge_button.setEnabled(len(chosen) > 1)
        levels = words.quoted_listing(one_line(level, 30) for item in chosen for level in item.data(_LEVELS))
        count = words.count(sum(map(self._rows_in, chosen)), "cell" if self._columns[1:] else "row")
        self._about.setText(f"{count} with {levels}" if chosen else "")

    def _check_name(self, item: QListWidgetItem) -> None:
        if item.text() == item.data(_NAME):
            return
        name = item.text().strip()
        if not name or any(other is not item and other.text() == name for other in self._items()):
            taken = f"There is already a level called {words.quoted(name)}. To make them one, select both and Merge."
            self._about.setText(taken if name else "Each level needs a name.")
            name = item.data(_NAME)
        with QSignalBlocker(self.list):
            item.setData(_NAME, name)
            item.setText(name)

    def _move(self, by: int) -> None:
        if (place := self.list.currentRow()) >= 0:
            self.list.insertItem(max(place + by, 0), item := self.list.takeItem(place))
            self.list.setCurrentItem(item, self.list.selectionModel().SelectionFlag.ClearAndSelect)

    def _merge(self) -> None:
        first, *others = sorted(self.list.selectedItems(), key=self.list.row)
        first.setData(_LEVELS, [level for item in (first, *others) for level in item.data(_LEVELS)])
        for item in others:
            self.list.takeItem(self.list.row(item))
        self.list.setCurrentItem(first)
        self._describe()
        self.list.editItem(first)

    def _sort(self, key: Callable[[QListWidgetItem], int]) -> None:
        """The greatest first."""
        for item in sorted(self._items(), key=key, reverse=True):
            self.list.addItem(self.list.takeItem(self.list.row(item)))
        self.list.setCurrentRow(0)

    def _finish(self) -> None:
        merged = {item.text(): item.data(_LEVELS) for item in self._items()}
        names = {level: name for name, levels in merged.items() for level in levels if levels != [name]}
        unordered = dict.fromkeys(names.get(level, level) for level in self._counts)
        order = () if list(unordered) == list(merged) else tuple(merged)
        columns, ordered = tuple(each.name for each in self._columns), self.ordered.isChecked()
        keeps_kind = all(each.ordered == ordered for each in self._columns)
        if keeps_kind and len(columns) == 1:
            if names or order:
                self._done(EditLevels(column=columns[0], names=names, order=order))
        elif ordered:
            self._done(SetColumns(columns=columns, names=names, levels=tuple(merged), ordered=True))
        elif names or order or not keeps_kind:
            self._done(SetColumns(columns=columns, names=names, levels=order, kind=Kind.CATEGORY))
