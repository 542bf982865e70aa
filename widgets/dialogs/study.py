"""What is known of the study, as questions that can be answered again."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import msgspec
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QButtonGroup, QRadioButton, QWidget

from core.data.study import Role
from widgets.basics import (
    Dialog,
    Text,
    clear,
    column,
    dialog_buttons,
    dialog_heading,
    framed,
    push_button,
    row,
    scrolling,
)

TITLE = "About This Study"
_NONE = "Nothing in the cells suggests rows that belong together, censored times, totals or tallies."


class Line(NamedTuple):
    role: Role
    question: str
    # None until the user has said.
    answer: bool | None


class StudyDialog(Dialog):
    # Carries a role, which applies or does not.
    stated = Signal(object)
    role_wanted = Signal()
    weights_wanted = Signal()

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, TITLE)
        self.resize(640, 380)
        self._questions: list[str] | None = None
        self._lines, self._weights = column(), Text(role="muted")
        # The Yes and the No of each line.
        self.choices: list[tuple[QRadioButton, QRadioButton]] = []
        others = push_button("&Add a Role…", self.role_wanted.emit), push_button("&Weights…", self.weights_wanted.emit)
        about = Text("An analysis that would ignore one of these says so, and offers one that honours it.", "muted")
        buttons = dialog_buttons(push_button("Done", self.accept), None, *others)
        page = scrolling(column(self._lines, None))
        self.setLayout(column(dialog_heading(TITLE), about, page, self._weights, buttons, margins=14, spacing=8))

    def show_study(self, lines: Sequence[Line], weights: str) -> None:
        self._weights.setText(f"This table has {weights}." if weights else "This table has no weights.")
        # Rebuilt only for other questions, so that the focus stays on the answer just given.
        if (questions := [line.question for line in lines]) != self._questions:
            self._questions, self.choices = questions, []
            clear(self._lines)
            for widget in [self._row(line) for line in lines] or [Text(_NONE)]:
                self._lines.addWidget(widget)
        for line, (yes, no) in zip(lines, self.choices, strict=True):
            if line.answer is not None:
                (yes if line.answer else no).setChecked(True)

    def _row(self, line: Line) -> QWidget:
        yes, no = QRadioButton("Yes"), QRadioButton("No")
        across = row(Text(line.question), yes, no, margins=(10, 7, 10, 7), spacing=12)
        across.setStretch(0, 1)
        frame = framed("card", across)
        group = QButtonGroup(frame)
        for button in (yes, no):
            group.addButton(button)
            button.setAccessibleDescription(line.question)
            button.clicked.connect(partial(self._state, msgspec.structs.replace(line.role, applies=button is yes)))
        self.choices.append((yes, no))
        return frame

    def _state(self, role: Role) -> None:
        self.stated.emit(role)
