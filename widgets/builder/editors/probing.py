"""The editors of the analyses that ask about one model. Their choices come from the project or from the result."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any, Generic

from PySide6.QtWidgets import QLineEdit

from core.data.cells.rules import as_cell
from core.data.column import Kind
from core.inference.probing.fields import Choices, OfferedField, SettingsField
from core.options.analyses_field import ModelField, TestedModelField
from widgets.basics import Combo, clear, column, form, form_label, line_edit, one_line, row, tool_button
from widgets.builder.editor import Editor, FieldT, with_entry
from widgets.builder.editors.choosing import ComboEditor
from widgets.builder.editors.plain import value_typed_in


class ModelEditor(ComboEditor[ModelField]):
    field_type = ModelField
    _titles: Mapping[str, str] = {}

    def offer(self, titles: Mapping[str, str]) -> None:
        """By the analyses' ids."""
        self._titles = titles
        self.refresh()

    def listed(self) -> Sequence[tuple[Any, str]]:
        models = [(entry_id, one_line(title)) for entry_id, title in self._titles.items()]
        return models if isinstance(self.field, TestedModelField) else [*models, (None, "Choose columns here")]


class ChoicesEditor(Editor[FieldT], Generic[FieldT]):
    choices = Choices((), ())

    def offer(self, choices: Choices) -> None:
        self.choices = choices
        self.refresh()
        self.setVisible(not self.is_empty())


class OfferedEditor(ChoicesEditor[OfferedField], ComboEditor[OfferedField]):
    field_type = OfferedField

    def listed(self) -> Sequence[tuple[Any, str]]:
        """With no result to offer any, a choice that has stopped working can still be taken back."""
        labels = [one_line(label, 90) for label in self.choices.labels]
        return list(zip(self.choices.values, labels, strict=True)) or [(None, "Choose for me")]

    @property
    def place_if_unlisted(self) -> int:  # type: ignore[override]
        return self.choices.current if self.choices.labels else -1

    def is_empty(self) -> bool:
        return len(self.choices.labels) < 2 and (self.value is None or bool(self.choices.labels))


class SettingsEditor(ChoicesEditor[SettingsField]):
    field_type = SettingsField

    def build(self) -> None:
        self.inputs: dict[str, QLineEdit | Combo] = {}
        self._shape: object = None
        self._lines = column()
        about = "Sets every column back to its average, or its commonest level."
        self.reset = tool_button("Reset", None, lambda: self.propose({}, "Reset the Values"), about, "link")
        about = "Copies the values of the one selected row."
        self.from_row = tool_button("Use selected row", None, lambda: self.copy_row(self._row), about, "link")
        self.setLayout(column(row(self.caption(), None, self.from_row, self.reset, spacing=0), self._lines, spacing=3))

    def offer_row(self, row: int | None) -> None:
        self._row = row or 0
        self.from_row.setEnabled(row is not None)

    def is_empty(self) -> bool:
        return not (self.choices.labels or self.value)

    def refresh(self) -> None:
        typical = dict(zip(self.choices.labels, self.choices.values, strict=True))
        shape = [(name, self.data[name].kind) for name in typical or self.value if name in self.data]
        if shape != self._shape:
            self._shape, self.inputs = shape, {name: self._input(name, kind) for name, kind in shape}
            clear(self._lines)
            self._lines.addLayout(lines := form())
            for name, field in self.inputs.items():
                lines.addRow(form_label(name), field)
        self.reset.setEnabled(bool(self.value))
        for name, field in self.inputs.items():
            typed = self.value.get(name)
            if isinstance(field, Combo):
                levels, level = self.data[name].levels, typical.get(name) if typed is None else typed
                field.offer(list(map(one_line, levels)), levels.index(level) if level in levels else -1)
            elif not field.isModified():
                field.setPlaceholderText(f"{typical.get(name, '')} (average)".strip())
                field.setText("" if typed is None else as_cell(typed))

    def copy_row(self, row: int) -> None:
        columns = [self.data[name] for name in self.inputs if not self.data[name].blank[row]]
        values = {c.name: float(c.values[row]) if c.kind is Kind.NUMBER else c.cell(row) for c in columns}
        self.propose({**self.value, **values}, "Use the Values of a Row")

    def _input(self, name: str, kind: Kind) -> QLineEdit | Combo:
        if kind is Kind.CATEGORY:
            combo = Combo(name)
            combo.activated.connect(lambda place: self.propose({**self.value, name: self.data[name].levels[place]}))
            return combo
        return line_edit(name, typed=partial(self._read, name, kind))

    def _read(self, name: str, kind: Kind, line: QLineEdit) -> None:
        if self.inputs.get(name) is line:
            self.propose(with_entry(self.value, name, value_typed_in(line, kind)))
