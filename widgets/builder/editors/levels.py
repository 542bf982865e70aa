"""Editors for one level of a column, and for a share for each level."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from PySide6.QtWidgets import QLineEdit

from core.options.level_fields import LevelField, SharesField
from widgets.basics import line_edit, one_line
from widgets.builder.editor import with_entry
from widgets.builder.editors.choosing import ComboEditor, KeyedEditor
from widgets.builder.editors.plain import explain_beside, typed_number

_MOST_LISTED, _MOST_TYPED = 2000, 60


class LevelEditor(ComboEditor[LevelField]):
    field_type = LevelField

    def listed(self) -> Sequence[tuple[Any, str]]:
        levels = self.field.offered(self.options, self.data)
        unset = None, one_line(self.field.unset_text(levels))
        return [unset, *((each, one_line(each)) for each in levels[:_MOST_LISTED])]

    def is_empty(self) -> bool:
        return self.value is None and not self.field.wanted(self.options, self.field.offered(self.options, self.data))


class SharesEditor(KeyedEditor[SharesField]):
    field_type = SharesField

    def labels(self) -> Mapping[str, str]:
        """With any levels that the column no longer has, so that they can be emptied."""
        levels = {each: each for each in (*self.field.offered(self.options, self.data)[: _MOST_TYPED + 1], *self.value)}
        return levels if len(levels) <= _MOST_TYPED else {}

    def input_for(self, key: str, label: str) -> QLineEdit:
        return line_edit(f"Expected share of {label}", typed=partial(self._read, key))

    def refresh(self) -> None:
        super().refresh()
        for level, line in self.inputs.items():
            line.setPlaceholderText("" if self.value else "equal")
            if not (line.hasFocus() and line.isModified()):
                line.setText(f"{self.value[level]:.10g}" if level in self.value else "")

    def _read(self, level: str, line: QLineEdit) -> None:
        line.setModified(False)
        text = line.text().strip().removesuffix("%")
        share = typed_number(text)
        if not text or (share is not None and share >= 0):
            self.propose(with_entry(self.value, level, share))
        else:
            explain_beside(line, "Type a number from 0 up: a percentage, a share or part of a ratio.")
        self.refresh()
