"""The editor for values to predict for."""

from functools import partial

from PySide6.QtWidgets import QLineEdit

from core.data.cells.rules import as_cell
from core.data.column import Column, Kind
from core.options.model_fields import CasesField
from widgets.basics import Combo, Text, clear, column, form, form_label, framed, one_line, row, tool_button
from widgets.builder.editor import Editor
from widgets.builder.editors.plain import value_typed_in


class CasesEditor(Editor[CasesField]):
    field_type = CasesField

    def build(self) -> None:
        self.inputs: dict[tuple[int, str], QLineEdit | Combo] = {}
        self._shape: object = None
        self._cards = column()
        self.add_button = tool_button("Add a prediction", "plus", self._add, self.field.help, "link")
        self.setLayout(column(self._cards, row(self.add_button, None), spacing=3))

    def refresh(self) -> None:
        columns = self.model_columns()
        shape = (len(self.value), [(each.name, each.kind) for each in columns])
        if shape != self._shape:
            self._shape = shape
            self._rebuild(columns)
        for (place, name), field in self.inputs.items():
            typed = self.value[place].get(name)
            if isinstance(field, Combo):
                levels = self.data[name].levels
                current = 0 if typed is None else levels.index(typed) + 1 if typed in levels else -1
                field.offer(["(commonest)", *map(one_line, levels)], current)
            elif not field.isModified():
                field.setText("" if typed is None else as_cell(typed))

    def _rebuild(self, columns: list[Column]) -> None:
        self.inputs = {}
        clear(self._cards)
        for place in range(len(self.value)):
            lines = form()
            for each in columns:
                self.inputs[place, each.name] = self._input(place, each)
                lines.addRow(form_label(each.name), self.inputs[place, each.name])
            remove = tool_button("", "x", partial(self._remove, place), "Remove this prediction")
            heading = row(Text(f"Prediction {place + 1}", "muted"), remove)
            self._cards.addWidget(framed("note", column(heading, lines, margins=(8, 2, 4, 8), spacing=2)))

    def _input(self, place: int, about: Column) -> QLineEdit | Combo:
        name = f"{about.name} in prediction {place + 1}"
        if about.kind is Kind.CATEGORY:
            combo = Combo(name)
            combo.activated.connect(lambda i: self._set(place, about.name, (None, *self.data[about.name].levels)[i]))
            return combo
        line = QLineEdit(placeholderText="YYYY-MM-DD" if about.kind is Kind.DATE else "average")
        line.setAccessibleName(name)
        line.editingFinished.connect(partial(self._read, line, place, about))
        return line

    def _read(self, line: QLineEdit, place: int, about: Column) -> None:
        if line.isModified() and self.inputs.get((place, about.name)) is line:
            self._set(place, about.name, value_typed_in(line, about.kind))

    def _set(self, place: int, name: str, typed: float | str | None) -> None:
        case = {key: value for key, value in {**self.value[place], name: typed}.items() if value is not None}
        self.propose((*self.value[:place], case, *self.value[place + 1 :]), "Change a Prediction")

    def _add(self) -> None:
        self.propose((*self.value, dict(self.value[-1]) if self.value else {}), "Add a Prediction")

    def _remove(self, place: int) -> None:
        self.propose((*self.value[:place], *self.value[place + 1 :]), "Remove a Prediction")
