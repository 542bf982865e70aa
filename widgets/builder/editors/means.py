"""Editors for which of a model's groups to compare, and where."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from PySide6.QtWidgets import QLineEdit

from core.data.column import Column, Kind
from core.options.means_fields import GroupsField, InterestField, ValuesField, WithinField
from core.options.terms import columns_in
from widgets.basics import clear, column, form, form_label, one_line
from widgets.builder.editor import Editor
from widgets.builder.editors.choosing import ComboEditor, TickListEditor
from widgets.builder.editors.number_list import list_text, typed_list


class GroupsEditor(TickListEditor[GroupsField]):
    field_type = GroupsField

    def _names(self) -> list[str]:
        categories = [each.name for each in self.model_columns() if each.kind is Kind.CATEGORY]
        return list(dict.fromkeys([*categories, *self.value]))

    def is_empty(self) -> bool:
        return not self._names()

    def refresh(self) -> None:
        self.show_ticks({name: name for name in self._names()}, self.options.grouping(self.data))


class InterestEditor(ComboEditor[InterestField]):
    field_type = InterestField

    def listed(self) -> Sequence[tuple[Any, str]]:
        return [(None, "None in particular"), *((each.name, one_line(each.name)) for each in self.model_columns())]

    def place_if_unlisted(self) -> int:
        return 0


class WithinEditor(ComboEditor[WithinField]):
    field_type = WithinField

    def listed(self) -> Sequence[tuple[Any, str]]:
        names = [each.name for each in self.model_columns() if each.name not in self.options.grouping(self.data)]
        return [(None, "No"), *((name, one_line(name)) for name in names)]

    def place_if_unlisted(self) -> int:
        return 0

    def is_empty(self) -> bool:
        return len(self.listed()) == 1


class ValuesEditor(Editor[ValuesField]):
    field_type = ValuesField

    def build(self) -> None:
        self.lines: dict[str, QLineEdit] = {}
        self._form = form()
        self.setLayout(column(self.caption(), self._form, spacing=3))

    def _numbers(self) -> list[Column]:
        wanted = (*columns_in(tuple(term for term in self.options.terms if len(set(term)) > 1)), self.options.within)
        return [each for each in self.model_columns() if each.kind is Kind.NUMBER and each.name in wanted]

    def is_empty(self) -> bool:
        return not self._numbers()

    def refresh(self) -> None:
        if (names := [each.name for each in self._numbers()]) != list(self.lines):
            self.lines = {}
            clear(self._form)
            for name in names:
                line = self.lines[name] = QLineEdit(placeholderText="such as 10, 20, 30")
                line.setAccessibleName(f"Values of {name}")
                line.editingFinished.connect(partial(self._read, name, line))
                self._form.addRow(form_label(name), line)
        for name, line in self.lines.items():
            line.setText(list_text(self.value.get(name, ())))

    def _read(self, name: str, line: QLineEdit) -> None:
        if line.isModified() and self.lines.get(name) is line and (values := typed_list(line)) is not None:
            self.propose({**self.value, name: values})
