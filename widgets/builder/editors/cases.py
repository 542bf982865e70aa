"""The editors for values to predict for."""

from functools import partial

from PySide6.QtWidgets import QLayout, QLineEdit, QWidget

from core.data.cells.rules import as_cell
from core.data.column import Kind
from core.options.glm_fields import ExposureCasesField
from core.options.grouping_fields import GroupCasesField, group_columns
from core.options.model_fields import Case, CasesField
from widgets.basics import Combo, Text, column, form, form_label, line_edit, one_line, row
from widgets.builder.editor import with_entry
from widgets.builder.editors.choosing import CardsEditor
from widgets.builder.editors.plain import value_typed_in


class CasesEditor(CardsEditor[CasesField]):
    field_type = CasesField
    noun = "Prediction"

    def new_item(self) -> Case:
        return dict(self.value[-1]) if self.value else {}

    def asked(self) -> dict[str, tuple[Kind, str]]:
        """By column: the kind of value to give, and what an empty line stands for."""
        return {each.name: (each.kind, _hint(each.kind)) for each in self.model_columns()}

    def refresh(self) -> None:
        self.show_cards(list(self.asked().items()))
        for (place, name), field in self.inputs.items():
            typed = self.value[place].get(name)
            if isinstance(field, Combo):
                levels = self.data[name].levels
                current = 0 if typed is None else levels.index(typed) + 1 if typed in levels else -1
                field.offer(["(commonest)", *map(one_line, levels)], current)
            elif not field.isModified():
                field.setText("" if typed is None else as_cell(typed))

    def card(self, place: int, remove: QWidget) -> QLayout:
        lines = form()
        for name, (kind, hint) in self.asked().items():
            self.inputs[place, name] = self._input(place, name, kind, hint)
            lines.addRow(form_label(name), self.inputs[place, name])
        return column(row(Text(f"Prediction {place + 1}", "muted"), remove), lines, margins=(8, 2, 4, 8), spacing=2)

    def _input(self, place: int, name: str, kind: Kind, hint: str) -> QLineEdit | Combo:
        spoken = f"{name} in prediction {place + 1}"
        if kind is not Kind.CATEGORY:
            return line_edit(spoken, hint, partial(self._read, place, name, kind))
        combo = Combo(spoken)
        combo.activated.connect(lambda i: self._set(place, name, (None, *self.data[name].levels)[i]))
        return combo

    def _read(self, place: int, name: str, kind: Kind, line: QLineEdit) -> None:
        if self.inputs.get((place, name)) is line:
            self._set(place, name, value_typed_in(line, kind))

    def _set(self, place: int, name: str, typed: float | str | None) -> None:
        self.propose_at(place, with_entry(self.value[place], name, typed), label="Change a Prediction")


class ExposureCasesEditor(CasesEditor):
    field_type = ExposureCasesField

    def asked(self) -> dict[str, tuple[Kind, str]]:
        asked = super().asked()
        if (name := self.options.in_force().exposure) in self.data:
            asked.setdefault(name, (self.data[name].kind, "1"))
        return asked


class GroupCasesEditor(CasesEditor):
    field_type = GroupCasesField

    def asked(self) -> dict[str, tuple[Kind, str]]:
        """Groups are typed as text, since there can be too many to list."""
        kinds = {each.name: each.kind for each in self.model_columns()}
        for name in (name for term in self.options.random for name in term.slopes if name in self.data):
            kinds.setdefault(name, self.data[name].kind)
        for name in (name for name in group_columns(self.options.random) if name in self.data):
            kinds.setdefault(name, Kind.TEXT)
        return {name: (kind, "a new one" if kind is Kind.TEXT else _hint(kind)) for name, kind in kinds.items()}


def _hint(kind: Kind) -> str:
    return "YYYY-MM-DD" if kind is Kind.DATE else "average"
