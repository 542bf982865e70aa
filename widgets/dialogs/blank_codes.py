"""Codes for a blank, and the columns in which they are to be one."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QWidget

from core import words
from core.data.design_roles.coded import Hit
from widgets.basics import Dialog, Text, column, dialog_buttons, dialog_heading, line_edit, named, one_line, push_button

TITLE = "Treat a Code as Blank"
_STATE = Qt.CheckState


class BlankCodesDialog(Dialog):
    def __init__(self, parent: QWidget, codes: Sequence[str]) -> None:
        super().__init__(parent, TITLE)
        self.resize(620, 380)
        self._hits: Sequence[Hit] = ()
        # What the user has ticked or cleared, which outlasts the typing of a further code.
        self._decided: dict[Hit, bool] = {}
        self.codes = line_edit("Codes for a blank", "such as 999; -99")
        self.codes.setText("; ".join(codes))
        self.places, self._about = named(QListWidget(), "Where they are blanks"), Text(role="muted")
        self.places.itemChanged.connect(self._decide)
        self._ok = push_button("OK", self.accept)
        buttons = dialog_buttons(self._ok, push_button("Cancel", self.reject))
        self._ok.setDefault(True)
        question = Text("Which value stands for a missing one? Put ; between several.")
        parts = dialog_heading(TITLE), question, self.codes, self._about, self.places, buttons
        self.setLayout(column(*parts, margins=14, spacing=8))

    def wait(self, why: str = "Counting…") -> None:
        """Nothing can be agreed to that has not been shown."""
        self._ok.setEnabled(False)
        self._about.setText(why)

    def show_hits(self, hits: Sequence[Hit]) -> None:
        self._hits = hits
        self.places.clear()
        for hit in hits:
            text = f"{hit.code} in {one_line(hit.column, 60)}: {words.count(hit.rows, 'row')}"
            item = QListWidgetItem(f"{text}, but {hit.doubt}" if hit.doubt else text)
            item.setCheckState(_STATE.Checked if self._is_ticked(hit) else _STATE.Unchecked)
            self.places.addItem(item)
        none = "No cell holds that." * bool(self.codes.text().strip())
        self._about.setText("Only those that are ticked become blank." if hits else none)
        self._ok.setEnabled(True)

    def _decide(self, item: QListWidgetItem) -> None:
        self._decided[self._hits[self.places.row(item)]] = item.checkState() is _STATE.Checked

    def _is_ticked(self, hit: Hit) -> bool:
        return self._decided.get(hit, not hit.doubt)

    @property
    def ticked(self) -> dict[str, tuple[str, ...]]:
        """The codes of each column."""
        found: dict[str, tuple[str, ...]] = {}
        for hit in filter(self._is_ticked, self._hits):
            found[hit.column] = (*found.get(hit.column, ()), hit.code)
        return found
