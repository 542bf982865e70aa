"""The list of work that can be recovered. Closing it, in any way, loses nothing."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from core import words
from widgets.basics import Dialog, Text, column, dialog_buttons, dialog_heading, one_line, push_button
from widgets.dialogs.messages import ask_before_deleting
from widgets.two_lines import TitledList


class RecoveryDialog(Dialog):
    recover_wanted = Signal(object)
    delete_wanted = Signal(object)

    def __init__(self, parent: QWidget, choices: Sequence[tuple[str, str, Path]]) -> None:
        """Each choice is a name, some lines about it, and its folder."""
        super().__init__(parent, "Recover Unsaved Work")
        self._choices = list(choices)
        self.list = TitledList("Unsaved work", "boxed")
        for name, about, _ in choices:
            self.list.add("clock-counter-clockwise", f"{one_line(name)}\n{about}", about)
        self.list.setCurrentRow(0)
        self.list.itemDoubleClicked.connect(self.accept)
        recover, delete = push_button("Recover", self.accept), push_button("Delete…", self._ask_to_delete)
        heading = dialog_heading("Plainfit closed before this work was saved.")
        kept = Text("It is kept until you recover or delete it, under File > Recover Unsaved Work.", "muted")
        buttons = dialog_buttons(recover, push_button("Not Now", self.reject), delete)
        self.setLayout(column(heading, kept, self.list, buttons, margins=16, spacing=10))
        recover.setDefault(True)
        self.accepted.connect(lambda: self.recover_wanted.emit(self._choices[self.list.currentRow()][2]))
        self.resize(560, 320)

    def _ask_to_delete(self) -> None:
        name = words.quoted(self._choices[self.list.currentRow()][0])
        ask_before_deleting(self, f"Delete the unsaved work on {name}?", "This cannot be undone.", self._delete)

    def _delete(self) -> None:
        place = self.list.currentRow()
        self.delete_wanted.emit(self._choices.pop(place)[2])
        self.list.takeItem(place)
        if not self._choices:
            self.reject()
