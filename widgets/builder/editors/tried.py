"""The editor for which of the models tried are compared, with a way back to each."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QCheckBox

from core.options.tried_field import TriedField, numbers_compared
from widgets.basics import Text, clear, column, named, row, tool_button
from widgets.builder.editor import Editor


class Listed(NamedTuple):
    terms: str
    settings: str
    # Not while an analysis holds it.
    can_be_forgotten: bool


class TriedEditor(Editor[TriedField]):
    field_type = TriedField
    # Each carries the model's number.
    return_wanted = Signal(int)
    forget_wanted = Signal(int)

    def build(self) -> None:
        self.boxes: list[QCheckBox] = []
        self._offered: Sequence[Listed] = []
        self._list, self._hint = column(spacing=6), Text("The models that you try will be listed here.", "muted")
        self.setLayout(column(self.caption(), self._list, self._hint, spacing=3))

    def offer(self, models: Sequence[Listed]) -> None:
        if models != self._offered:
            self._offered, self.boxes = models, []
            clear(self._list)
            for number, model in enumerate(models, 1):
                self._add_line(number, model)
        self.refresh()

    def _add_line(self, number: int, model: Listed) -> None:
        box = named(QCheckBox(f"{number}."), f"Compare model {number}: {model.terms}")
        box.clicked.connect(self._tick)
        back, forget = (partial(signal.emit, number) for signal in (self.return_wanted, self.forget_wanted))
        buttons = [
            tool_button("", "arrow-u-up-left", back, f"Return to model {number}"),
            tool_button("", "trash", forget, f"Forget model {number}"),
        ]
        buttons[1].setEnabled(model.can_be_forgotten)
        said = column(Text(model.terms), Text(model.settings, "muted"), spacing=0)
        line = row(box, said, *buttons, spacing=4, grows=said)
        for widget in (box, *buttons):
            line.setAlignment(widget, Qt.AlignmentFlag.AlignTop)
        self._list.addLayout(line)
        self.boxes.append(box)

    def refresh(self) -> None:
        compared = numbers_compared(self.value, len(self.boxes))
        for number, box in enumerate(self.boxes, 1):
            box.setChecked(number in compared)
        self._hint.setVisible(not self.boxes)

    def _tick(self) -> None:
        self.propose(tuple(number for number, box in enumerate(self.boxes, 1) if box.isChecked()))
        self.refresh()
