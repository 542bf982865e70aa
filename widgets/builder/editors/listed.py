"""Editors for lists: ticks, new values for old, and the keys of a join."""

from functools import partial
from typing import Any

from PySide6.QtCore import QEvent, QObject, QSignalBlocker, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import (
    QCheckBox,
    QHeaderView,
    QLabel,
    QStyledItemDelegate,
    QTableWidget,
    QTableWidgetItem,
)

from core.steps.fields import KeysField, RecodingField, SubsetField, TicksField
from widgets.basics import Combo, Text, button_text, clear, column, named, row, tool_button, tooltip
from widgets.builder.column_list import about_column
from widgets.builder.editor import Editor
from widgets.flow import Flow

_MOST_BOXES = 500


class TicksEditor(Editor[TicksField]):
    field_type = TicksField

    def build(self) -> None:
        self.boxes = {key: QCheckBox(button_text(text)) for key, text in self.field.choices.items()}
        for box in self.boxes.values():
            box.clicked.connect(lambda: self.propose(tuple(key for key, b in self.boxes.items() if b.isChecked())))
        self.setLayout(column(self.caption(), *(row(box, None) for box in self.boxes.values()), spacing=3))

    def refresh(self) -> None:
        for key, box in self.boxes.items():
            box.setChecked(key in self.value)


class SubsetEditor(Editor[SubsetField]):
    field_type = SubsetField

    def build(self) -> None:
        self.boxes: dict[str, QCheckBox] = {}
        self._flow = Flow(6)
        self.setLayout(column(self.caption(), self._flow, spacing=3))

    def is_empty(self) -> bool:
        return not self.options.columns

    def refresh(self) -> None:
        if (names := self.options.columns_used()[:_MOST_BOXES]) != tuple(self.boxes):
            clear(self._flow)
            self.boxes = {name: QCheckBox(button_text(name, 30)) for name in names}
            for name, box in self.boxes.items():
                box.setToolTip(tooltip(about_column(self.data[name]) if name in self.data else name))
                box.clicked.connect(partial(self._toggle, name))
                self._flow.addWidget(box)
        for name, box in self.boxes.items():
            box.setChecked(name in self.value)

    def _toggle(self, name: str, _: bool = False) -> None:
        self.propose(tuple(each for each in self.options.columns if (each in self.value) != (each == name)))


class ListedEditor(Editor[Any]):
    """Lists the step's `choices`, which arrive with its preview."""

    choices: tuple[str, ...] = ()

    def offer(self, choices: tuple[str, ...]) -> None:
        if choices != self.choices:
            self.choices = choices
            self.refresh()


class _GoingOn(QStyledItemDelegate):
    """Enter takes the value at once, and goes on to the next."""

    def __init__(self, grid: QTableWidget) -> None:
        super().__init__(grid)
        self._grid = grid

    def eventFilter(self, editor: QObject, event: QEvent) -> bool:
        is_press = isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress
        if not (is_press and event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)):  # type: ignore[attr-defined]
            return super().eventFilter(editor, event)
        self.commitData.emit(editor)
        self.closeEditor.emit(editor, QStyledItemDelegate.EndEditHint.NoHint)
        if (below := self._grid.currentRow() + 1) < self._grid.rowCount():
            self._grid.setCurrentCell(below, 1)
        else:  # Left in the grid, more typing would overwrite the last value.
            self._grid.focusNextChild()
        return True


class RecodingEditor(ListedEditor):
    field_type = RecodingField

    def build(self) -> None:
        self.grid = named(QTableWidget(0, 2), self.field.label, "results")
        self.grid.setHorizontalHeaderLabels(["Value", "Becomes"])
        self.grid.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.grid.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        self.grid.verticalHeader().hide()
        self.grid.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 8)
        self.grid.setEditTriggers(QTableWidget.EditTrigger.AllEditTriggers)
        self.grid.setTabKeyNavigation(False)
        self.grid.setMinimumHeight(self.fontMetrics().height() * 11)
        self.grid.itemChanged.connect(self._read)
        self.grid.setItemDelegate(_GoingOn(self.grid))
        self._shown: tuple[str, ...] = ()
        self.setLayout(column(self.caption(), self.grid, spacing=3))

    def refresh(self) -> None:
        olds = tuple(dict.fromkeys([*self.choices, *self.value]))
        if olds == self._shown:
            return
        self._shown = olds
        with QSignalBlocker(self.grid):
            self.grid.setRowCount(len(olds))
            for place, old in enumerate(olds):
                fixed = QTableWidgetItem(old)
                fixed.setFlags(Qt.ItemFlag.ItemIsEnabled)
                self.grid.setItem(place, 0, fixed)
                self.grid.setItem(place, 1, QTableWidgetItem(self.value.get(old, "")))

    def _read(self, item: QTableWidgetItem) -> None:
        typed = {**self.value, (edited := self._shown[item.row()]): item.text().strip()}
        self.propose({old: new for old, new in typed.items() if new or old != edited})


class KeysEditor(ListedEditor):
    field_type = KeysField

    def build(self) -> None:
        self._pairs = column(spacing=4)
        self._adder = tool_button("Add a column to match on", "plus", self._add, role="link")
        hint = Text("A column of this table, and then one of the file.", "muted")
        self.setLayout(column(self.caption(), hint, self._pairs, row(self._adder, None), spacing=3))

    def refresh(self) -> None:
        clear(self._pairs)
        self._adder.setEnabled(bool(self.choices and self.data.columns))
        for place, pair in enumerate(self.value):
            combos = Combo("Column of this table"), Combo("Column of the file")
            for side, (combo, names) in enumerate(zip(combos, (self.data.names, self.choices), strict=True)):
                combo.offer(list(names), names.index(pair[side]) if pair[side] in names else -1)
                combo.textActivated.connect(partial(self._choose, place, side))
            remove = tool_button("", "x", partial(self.propose_at, place), "Do not match on this")
            self._pairs.addLayout(line := row(combos[0], QLabel("="), combos[1], remove, spacing=4))
            for side in (0, 2):
                line.setStretch(side, 1)

    def _add(self) -> None:
        unused = [name for name in self.choices if name in self.data and (name, name) not in self.value]
        self.propose((*self.value, (unused[0], unused[0]) if unused else (self.data.names[0], self.choices[0])))

    def _choose(self, place: int, side: int, name: str) -> None:
        own, theirs = self.value[place]
        self.propose_at(place, (own, name) if side else (name, name if name in self.choices else theirs))
