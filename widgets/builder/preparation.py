"""Which table an analysis is of, and what is done to that table for it alone."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from core.project import edits
from core.project.project import Entry
from core.project.table import Table
from core.steps.base import Step
from widgets.basics import Combo, Text, clear, column, form_label, one_line, row, tool_button


class OwnPreparation(QWidget):
    # The label for Undo, and the edit.
    edited = Signal(str, object)

    def __init__(self) -> None:
        super().__init__()
        self._entry_id, self._table_ids = "", list[str]()
        self._shown: tuple[Step, ...] = ()
        self.table = Combo("Table", "The table that this analysis is of.")
        self.table.activated.connect(self._move)
        self._chooser, self._steps = QWidget(), column(spacing=0)
        self._chooser.setLayout(row(form_label("Table"), self.table, grows=self.table))
        self.setLayout(column(self._chooser, self._steps, margins=(10, 0, 10, 0), spacing=4))
        self.hide()

    def show_entry(self, entry: Entry | None, tables: Sequence[Table]) -> None:
        has_choice = bool(entry and entry.analysis.needs_data and len(tables) > 1)
        self.setVisible(has_choice or bool(entry and entry.steps))
        if entry is None:
            return
        self._entry_id, self._table_ids = entry.id, [table.id for table in tables]
        self._chooser.setVisible(has_choice)
        self.table.offer([one_line(table.title) for table in tables], self._table_ids.index(entry.table))
        if entry.steps != self._shown:
            self._shown = entry.steps
            clear(self._steps)
            for step in entry.steps:
                said = Text(one_line(f"Here only: {step.describe()}", 120), "muted")
                remove = tool_button("", "x", partial(self._remove, step), "Take this step out of the analysis")
                self._steps.addLayout(row(said, remove, spacing=0, grows=said))

    def _move(self, place: int) -> None:
        table_id = self._table_ids[place]
        self.edited.emit("Change Table", edits.change_entry(self._entry_id, lambda e: e.changed(table=table_id)))

    def _remove(self, step: Step) -> None:
        steps = tuple(each for each in self._shown if each != step)
        self.edited.emit("Remove Step", edits.change_entry(self._entry_id, lambda e: replace(e, steps=steps)))
