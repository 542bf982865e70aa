"""The base of the editors that a form is made of: one for each kind of field."""

from collections.abc import Mapping
from functools import cache
from typing import Any, ClassVar, Generic, TypeVar

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from core.data.column import Column
from core.data.dataset import Dataset
from core.options.base import Options
from core.options.fields import Field
from core.options.terms import columns_in
from core.plugins import subclasses_in
from widgets.basics import Text, tooltip

FieldT = TypeVar("FieldT", bound=Field)


class Editor(QWidget, Generic[FieldT]):
    """A subclass in a module of `widgets.builder.editors` is found by its `field_type`."""

    field_type: ClassVar[type[Field]]
    # The label for Undo, and the new value.
    edited = Signal(str, object)
    # The label, and a dict of options: for an edit that reaches beyond the editor's own.
    edited_several = Signal(str, object)

    value: Any
    options: Any
    data: Dataset

    def __init__(self, field: FieldT) -> None:
        super().__init__()
        self.field = field
        self.setToolTip(tooltip(field.help))
        self.build()
        for part in self.findChildren(QWidget):
            part.setAccessibleDescription(part.accessibleDescription() or field.help)

    def build(self) -> None:
        """Makes its parts."""

    def refresh(self) -> None:
        """Shows `self.value`, emitting nothing."""

    def is_empty(self) -> bool:
        """True when there is nothing to choose, so that the form hides it."""
        return not self.field.matters(self.options, self.data)

    def show_value(self, value: Any, options: Options, data: Dataset, draw: bool) -> None:
        self.value, self.options, self.data = value, options, data
        if draw:
            self.refresh()

    def propose(self, value: Any, label: str = "") -> None:
        if value != self.value:
            self.edited.emit(label or f"Change {self.field.label}", value)

    def propose_at(self, place: int, *items: Any, label: str = "") -> None:
        """For a tuple: these items in that place, or none to remove what is there."""
        self.propose((*self.value[:place], *items, *self.value[place + 1 :]), label)

    def model_columns(self) -> list[Column]:
        """For a regression's editors: the columns of its terms, less any that the table lacks."""
        return [self.data[name] for name in columns_in(self.options.terms) if name in self.data]

    def caption(self) -> Text:
        return Text(self.field.label, bold=not self.field.section)


def with_entry(entries: Mapping[str, Any], key: str, value: Any) -> dict[str, Any]:
    """None removes it."""
    return {name: each for name, each in {**entries, key: value}.items() if each is not None}


@cache
def _editor_types() -> dict[type[Field], type[Editor[Any]]]:
    return {each.field_type: each for each in subclasses_in("widgets.builder.editors", Editor, having="field_type")}


def editor_for(field: Field) -> Editor[Any]:
    return next(_editor_types()[kind] for kind in type(field).__mro__ if kind in _editor_types())(field)
