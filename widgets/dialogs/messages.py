"""Short questions and messages. None waits in a loop of its own: the answer comes to a callback."""

from collections.abc import Callable, Mapping
from functools import partial

from PySide6.QtWidgets import QAbstractButton, QApplication, QDialogButtonBox, QLineEdit, QWidget

from widgets.basics import Dialog, Text, column, dialog_heading, named, scrolling

_ROLE = QDialogButtonBox.ButtonRole
_LINES_WIDE, _MOST_LINES_HIGH, _MARGIN = 27, 24, 16


class Message(Dialog):
    """A heading, what there is to say, and buttons. The first button is the default."""

    def __init__(self, parent: QWidget | None, heading: str, text: str) -> None:
        super().__init__(parent, "Plainfit")
        self.setAccessibleName(heading)
        self.setAccessibleDescription(text)
        self._box, said, line = QDialogButtonBox(), Text(text, selectable=True), self.fontMetrics().height()
        body: QWidget = said
        if said.heightForWidth(line * _LINES_WIDE) > line * _MOST_LINES_HIGH:
            body = scrolling(column(said))
            body.setFixedHeight(line * _MOST_LINES_HIGH)
        self.lines = column(dialog_heading(heading), body, column(self._box, margins=(0, 8, 0, 0)), margins=_MARGIN)
        self.setLayout(self.lines)
        self.setFixedWidth(line * _LINES_WIDE + 2 * _MARGIN)

    def text(self) -> str:
        return f"{self.accessibleName()}\n\n{self.accessibleDescription()}"

    def buttons(self) -> list[QAbstractButton]:
        return self._box.buttons()

    def add(self, label: str, role: QDialogButtonBox.ButtonRole, do: Callable[[], object] | None = None) -> None:
        button = self._box.addButton(label, role)
        button.clicked.connect(partial(self._answer, do))
        if len(self.buttons()) == 1:
            button.setDefault(True)
            button.setFocus()

    def _answer(self, do: Callable[[], object] | None) -> None:
        self.accept()
        if do:
            do()

    def open(self) -> None:
        self.setFixedHeight(self.heightForWidth(self.width()))
        super().open()


def tell(parent: QWidget | None, heading: str, text: str) -> None:
    message = Message(parent, heading, text)
    message.add("OK", _ROLE.AcceptRole)
    message.open()


def withdraw(text: str) -> None:
    """Closes any message that ends with the text, to make way for a fuller one."""
    for message in QApplication.topLevelWidgets():
        if isinstance(message, Message) and message.text().endswith(text):
            message.close()


def ask_to_save(parent: QWidget, name: str, save: Callable[[], object], discard: Callable[[], object]) -> None:
    message = Message(parent, f"Save the changes to {name}?", "They will be lost if you do not.")
    message.add("&Save", _ROLE.AcceptRole, save)
    message.add("Do&n't Save", _ROLE.DestructiveRole, discard)
    message.add("Cancel", _ROLE.RejectRole)
    message.open()


def ask_before_deleting(parent: QWidget, heading: str, text: str, delete: Callable[[], object]) -> None:
    message = Message(parent, heading, text)
    message.add("Cancel", _ROLE.RejectRole)
    message.add("&Delete", _ROLE.DestructiveRole, delete)
    message.open()


def ask_which(parent: QWidget, heading: str, text: str, answers: Mapping[str, Callable[[], object]]) -> None:
    """The first answer is the default."""
    message = Message(parent, heading, text)
    for label, do in answers.items():
        message.add(label, _ROLE.AcceptRole, do)
    message.add("Cancel", _ROLE.RejectRole)
    message.open()


def ask_for_text(parent: QWidget, title: str, question: str, text: str, answered: Callable[[str], object]) -> None:
    message, line = Message(parent, title, question), named(QLineEdit(text), question)
    line.selectAll()
    message.lines.insertWidget(2, line)
    message.add("OK", _ROLE.AcceptRole, lambda: answered(line.text()))
    message.add("Cancel", _ROLE.RejectRole)
    line.setFocus()
    message.open()
