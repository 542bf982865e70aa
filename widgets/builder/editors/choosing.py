"""The bases of editors that choose one from a list, or tick several."""

from collections.abc import Container, Mapping, Sequence
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox

from widgets.basics import Combo, button_text, clear, column, tooltip
from widgets.builder.editor import Editor, FieldT


class ComboEditor(Editor[FieldT]):
    def listed(self) -> Sequence[tuple[Any, str]]:
        """Each value, and its text."""
        raise NotImplementedError

    def place_if_unlisted(self) -> int:
        return -1

    def build(self) -> None:
        self.combo = Combo(self.field.label)
        self.combo.activated.connect(lambda place: self.propose(self.listed()[place][0]))
        self.setLayout(column(self.caption(), self.combo, spacing=3))

    def refresh(self) -> None:
        listed = self.listed()
        places = (place for place, (value, _) in enumerate(listed) if value == self.value)
        self.combo.offer([text for _, text in listed], next(places, self.place_if_unlisted()))


class TickListEditor(Editor[FieldT]):
    """Its value is the keys that are ticked."""

    def build(self) -> None:
        self.boxes: dict[str, QCheckBox] = {}
        self._texts: list[tuple[str, str]] = []
        self._list = column(spacing=4)
        self.lines = column(self.caption(), self._list, spacing=3)
        self.setLayout(self.lines)

    def show_ticks(self, texts: Mapping[str, str], ticked: Container[str]) -> None:
        if self._texts != list(texts.items()):
            self._texts = list(texts.items())
            clear(self._list)
            self.boxes = {key: QCheckBox(button_text(text, 30)) for key, text in texts.items()}
            for key, box in self.boxes.items():
                box.setToolTip(tooltip(f"{texts[key]}\n{self.field.help}"))
                box.clicked.connect(self._read)
                self._list.addWidget(box, alignment=Qt.AlignmentFlag.AlignLeft)
        for key, box in self.boxes.items():
            box.setChecked(key in ticked)

    def _read(self) -> None:
        self.propose(tuple(key for key, box in self.boxes.items() if box.isChecked()))
        self.refresh()
