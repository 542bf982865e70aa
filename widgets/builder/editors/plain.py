"""Editors for a flag, a choice, a number and a line of text."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import QLocale
from PySide6.QtWidgets import QCheckBox, QLineEdit, QToolTip, QWidget

from core import words
from core.data.column import Kind
from core.options.fields import ChoiceField, FlagField, NumberField, TextField
from widgets.basics import button_text, column, line_edit, row, tooltip
from widgets.builder.editor import Editor
from widgets.builder.editors.choosing import ComboEditor


def typed_number(text: str) -> float | None:
    """Read with the system's decimal mark, or else with a point."""
    for locale in (QLocale(), QLocale.c()):
        locale.setNumberOptions(QLocale.NumberOption.RejectGroupSeparator)
        value, understood = locale.toDouble(text.strip().replace(words.MINUS, "-"))
        if understood and abs(value) < float("inf"):
            return value
    return None


def value_typed_in(line: QLineEdit, kind: Kind) -> float | str | None:
    """For a column of this kind. What is no number stays as text, for the analysis to say what is wrong with it."""
    line.setModified(False)
    number = typed_number(line.text()) if kind is Kind.NUMBER else None
    return (line.text().strip() or None) if number is None else number


def explain_beside(widget: QWidget, text: str) -> None:
    QToolTip.showText(widget.mapToGlobal(widget.rect().bottomLeft()), tooltip(text), widget)


class FlagEditor(Editor[FlagField]):
    field_type = FlagField

    def build(self) -> None:
        self.box = QCheckBox(button_text(self.field.label))
        self.box.clicked.connect(lambda on: self.propose(on, f"Turn {'On' if on else 'Off'} {self.field.label}"))
        self.setLayout(row(self.box, None))

    def refresh(self) -> None:
        self.box.setChecked(self.value)


class ChoiceEditor(ComboEditor[ChoiceField]):
    field_type = ChoiceField

    def listed(self) -> Sequence[tuple[Any, str]]:
        return list(self.field.choices.items())


class NumberEditor(Editor[NumberField]):
    field_type = NumberField

    def build(self) -> None:
        self._scale, self._sign = (100, "%") if self.field.percentage else (1, "")
        self.line = line_edit(self.field.label, self.field.placeholder, self._read)
        self.line.setFixedWidth(self.fontMetrics().horizontalAdvance("0") * 12)
        self._caption = self.caption()
        self.setLayout(row(self._caption, self.line))

    def refresh(self) -> None:
        self._caption.setText(self.field.label_in(self.options))
        self.line.setAccessibleName(self._caption.text())
        self.line.setText("" if self.value is None else f"{self.value * self._scale:.10g}{self._sign}")

    def _read(self, line: QLineEdit) -> None:
        field, text = self.field, line.text().strip().removesuffix(self._sign)
        typed = typed_number(text)
        if not text and field.placeholder:
            self.propose(None)
        elif typed is not None and field.low <= typed / self._scale <= field.high and not (field.whole and typed % 1):
            self.propose(int(typed) if field.whole else typed / self._scale)
        else:
            limits = [
                f" {word} {limit * self._scale:.10g}"
                for word, limit in (("from", field.low), ("up to", field.high))
                if abs(limit) < words.LARGEST_PLAIN
            ]
            explain_beside(line, f"Type a {'whole ' if field.whole else ''}number{''.join(limits)}.")
        self.refresh()


class TextEditor(Editor[TextField]):
    field_type = TextField

    def build(self) -> None:
        self.line = line_edit(self.field.label)
        self.line.editingFinished.connect(lambda: self.propose(self.line.text().strip()))
        self.setLayout(column(self.caption(), self.line, spacing=3))

    def refresh(self) -> None:
        self.line.setText(self.value)
