"""The editor for a list of numbers."""

import re
from collections.abc import Iterable

from PySide6.QtCore import QLocale
from PySide6.QtWidgets import QLineEdit

from core.options.number_list import NumberListField
from widgets.basics import column, line_edit
from widgets.builder.editor import Editor
from widgets.builder.editors.plain import explain_beside, typed_number


def list_text(numbers: Iterable[float]) -> str:
    return ", ".join(f"{number:.15g}" for number in numbers)


def typed_list(line: QLineEdit) -> tuple[float, ...] | None:
    """Its different numbers. If it has anything else, says so beside it and gives None."""
    # A comma parts two numbers only where it could neither be the decimal mark nor group thousands.
    comma = r",(?!\d)" if QLocale().decimalPoint() == "," else r",(?!\d{3}\b)"
    parts = [part for part in re.split(rf"{comma}|[;%\s]", line.text()) if part]
    numbers = [number for part in parts if (number := typed_number(part)) is not None]
    if len(numbers) < len(parts):
        explain_beside(line, "Type numbers, with spaces between them.")
        return None
    return tuple(dict.fromkeys(numbers))


class NumberListEditor(Editor[NumberListField]):
    field_type = NumberListField

    def build(self) -> None:
        self.line = line_edit(self.field.label, self.field.placeholder, self._read)
        self.setLayout(column(self.caption(), self.line, spacing=3))

    def refresh(self) -> None:
        self.line.setText(list_text(self.value))

    def _read(self, line: QLineEdit) -> None:
        if (typed := typed_list(line)) is None:
            return
        low, high = self.field.low, self.field.high
        if all(low <= number <= high for number in typed):
            self.propose(typed)
        else:
            explain_beside(line, f"Type numbers from {low:.10g} up to {high:.10g}.")
        self.refresh()
