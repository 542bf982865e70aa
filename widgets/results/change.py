"""The card that says what a remedy changed."""

from collections.abc import Sequence

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame

from widgets.basics import Text, column, push_button, row, tool_button


class ChangeCard(QFrame):
    undo_wanted = Signal()
    dismissed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setProperty("role", "selection")
        self.setAccessibleName("What changed")
        self._title, self._text = Text(bold=True), Text(selectable=True)
        self.undo = push_button("Undo", self.undo_wanted.emit)
        heading = row(self._title, self.undo, tool_button("", "x", self.dismissed.emit, "Hide what changed"))
        heading.setStretch(0, 1)
        self.setLayout(column(heading, self._text, margins=(10, 7, 6, 8), spacing=3))
        self.hide()

    def say(self, remedy: str, paragraphs: Sequence[str]) -> None:
        self._title.setText(f"What changed after “{remedy}”")
        self._text.setText("\n".join(paragraphs))
        self.setAccessibleDescription(self._text.text())
        self.show()
