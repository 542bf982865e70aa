"""Editors for one level of a column, and for a share for each level."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from PySide6.QtWidgets import QLineEdit

from core.options.level_fields import LevelField, SharesField
from widgets.basics import clear, column, form, form_label, one_line
from widgets.builder.editor import Editor
from widgets.builder.editors.choosing import ComboEditor
from widgets.builder.editors.plain import explain_beside, typed_number

_MOST_LISTED, _MOST_TYPED = 2000, 60


class LevelEditor(ComboEditor[LevelField]):
    field_type = LevelField

    def listed(self) -> Sequence[tuple[Any, str]]:
        levels = self.field.offered(self.options, self.data)
        return [
            (None, one_line(self.field.unset_text(levels))),
            *((each, one_line(each)) for each in levels[:_MOST_LISTED]),
        ]

    def is_empty(self) -> bool:
        return self.value is None and not self.field.wanted(self.options, self.field.offered(self.options, self.data))


class SharesEditor(Editor[SharesField]):
    field_type = SharesField

    def build(self) -> None:
        self.lines: dict[str, QLineEdit] = {}
        self._form = form()
        self.setLayout(column(self.caption(), self._form, spacing=3))

    def _levels(self) -> list[str]:
        """With any that the column no longer has, so that they can be emptied."""
        levels = list(dict.fromkeys([*self.field.offered(self.options, self.data)[: _MOST_TYPED + 1], *self.value]))
        return levels if len(levels) <= _MOST_TYPED else []

    def is_empty(self) -> bool:
        return not self._levels()

    def refresh(self) -> None:
        if (levels := self._levels()) != list(self.lines):
            clear(self._form)
            self.lines = {level: QLineEdit() for level in levels}
            for level, line in self.lines.items():
                line.setAccessibleName(f"Expected share of {level}")
                line.editingFinished.connect(partial(self._read, level, line))
                self._form.addRow(form_label(level), line)
        for level, line in self.lines.items():
            line.setPlaceholderText("" if self.value else "equal")
            if not (line.hasFocus() and line.isModified()):
                line.setText(f"{self.value[level]:.10g}" if level in self.value else "")

    def _read(self, level: str, line: QLineEdit) -> None:
        if not line.isModified():
            return
        line.setModified(False)
        text = line.text().strip().removesuffix("%")
        share = typed_number(text)
        if not text:
            self.propose({other: kept for other, kept in self.value.items() if other != level})
        elif share is not None and share >= 0:
            self.propose({**self.value, level: share})
        else:
            explain_beside(line, "Type a number from 0 up: a percentage, a share or part of a ratio.")
        self.refresh()
