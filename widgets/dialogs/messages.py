"""Short questions and messages. None waits in a loop of its own: the answer comes to a callback."""

from collections.abc import Callable, Mapping

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QDialog, QDialogButtonBox, QLineEdit, QMessageBox, QWidget

from widgets.basics import Text, column


def _box(parent: QWidget | None, heading: str, text: str) -> QMessageBox:
    box = QMessageBox(QMessageBox.Icon.NoIcon, "Plainfit", "", parent=parent)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setText(f"{heading}\n\n{text}")
    return box


def tell(parent: QWidget | None, heading: str, text: str) -> None:
    _box(parent, heading, text).open()


def withdraw(text: str) -> None:
    """Closes any message that ends with the text, to make way for a fuller one."""
    for box in QApplication.topLevelWidgets():
        if isinstance(box, QMessageBox) and box.text().endswith(text):
            box.close()


def ask_to_save(parent: QWidget, name: str, save: Callable[[], object], discard: Callable[[], object]) -> None:
    box = _box(parent, f"Save the changes to {name}?", "They will be lost if you do not.")
    button = QMessageBox.StandardButton
    box.setStandardButtons(button.Save | button.Discard | button.Cancel)
    box.button(button.Discard).setText("Do&n't Save")
    box.setDefaultButton(button.Save)
    actions = {button.Save.value: save, button.Discard.value: discard}
    box.finished.connect(lambda answer: actions[answer]() if answer in actions else None)
    box.open()


def ask_before_deleting(parent: QWidget, heading: str, text: str, delete: Callable[[], object]) -> None:
    box = _box(parent, heading, text)
    agreed = box.addButton("&Delete", QMessageBox.ButtonRole.DestructiveRole)
    box.setDefaultButton(box.addButton(QMessageBox.StandardButton.Cancel))
    box.finished.connect(lambda _: delete() if box.clickedButton() is agreed else None)
    box.open()


def ask_which(parent: QWidget, heading: str, text: str, answers: Mapping[str, Callable[[], object]]) -> None:
    """The first answer is the default."""
    box = _box(parent, heading, text)
    actions = {box.addButton(label, QMessageBox.ButtonRole.AcceptRole): do for label, do in answers.items()}
    box.setDefaultButton(next(iter(actions)))
    box.addButton(QMessageBox.StandardButton.Cancel)
    box.finished.connect(
        lambda _: next((do() for button, do in actions.items() if button is box.clickedButton()), None)
    )
    box.open()


def ask_for_text(parent: QWidget, title: str, question: str, text: str, answered: Callable[[str], object]) -> None:
    dialog = QDialog(parent)
    dialog.setWindowTitle(title)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.setMinimumWidth(360)
    line = QLineEdit(text)
    line.setAccessibleName(question)
    line.selectAll()
    buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel)
    buttons.accepted.connect(dialog.accept)
    buttons.rejected.connect(dialog.reject)
    dialog.accepted.connect(lambda: answered(line.text()))
    dialog.setLayout(column(Text(question), line, buttons, margins=14, spacing=10))
    dialog.open()
