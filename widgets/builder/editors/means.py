"""Editors for which of a model's groups to compare, and where."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from PySide6.QtWidgets import QLineEdit

from core.data.column import Kind
from core.options.means_fields import GroupsField, InterestField, ModelColumnsField, ValuesField, WithinField
from core.options.terms import columns_in
from widgets.basics import line_edit, one_line
from widgets.builder.editors.choosing import ComboEditor, KeyedEditor, TickListEditor
from widgets.builder.editors.number_list import list_text, typed_list


class ModelColumnsEditor(TickListEditor[ModelColumnsField]):
    field_type = ModelColumnsField

    def is_empty(self) -> bool:
        return not self.model_columns()

    def refresh(self) -> None:
        self.show_ticks({each.name: each.name for each in self.model_columns()}, self.value)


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
    place_if_unlisted = 0

    def listed(self) -> Sequence[tuple[Any, str]]:
        return [(None, "None in particular"), *((each.name, one_line(each.name)) for each in self.model_columns())]


class WithinEditor(ComboEditor[WithinField]):
    field_type = WithinField
    place_if_unlisted = 0

    def listed(self) -> Sequence[tuple[Any, str]]:
        names = [each.name for each in self.model_columns() if each.name not in self.options.grouping(self.data)]
        return [(None, "No"), *((name, one_line(name)) for name in names)]

    def is_empty(self) -> bool:
        return len(self.listed()) == 1


class ValuesEditor(KeyedEditor[ValuesField]):
    field_type = ValuesField

    def labels(self) -> Mapping[str, str]:
        wanted = (*columns_in(tuple(term for term in self.options.terms if len(set(term)) > 1)), self.options.within)
        return {c.name: c.name for c in self.model_columns() if c.kind is Kind.NUMBER and c.name in wanted}

    def input_for(self, key: str, label: str) -> QLineEdit:
        return line_edit(f"Values of {label}", "such as 10, 20, 30", partial(self._read, key))

    def refresh(self) -> None:
        super().refresh()
        for name, line in self.inputs.items():
            line.setText(list_text(self.value.get(name, ())))

    def _read(self, name: str, line: QLineEdit) -> None:
        if self.inputs.get(name) is line and (values := typed_list(line)) is not None:
            self.propose({**self.value, name: values})
