"""The bases of editors that choose one from a list, tick several, or fill in a line or a card for each."""

from collections.abc import Container, Mapping, Sequence
from functools import partial
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QLayout, QWidget

from widgets.basics import Combo, button_text, clear, column, form, form_label, framed, row, tool_button, tooltip
from widgets.builder.editor import Editor, FieldT


class ComboEditor(Editor[FieldT]):
    place_if_unlisted = -1

    def listed(self) -> Sequence[tuple[Any, str]]:
        """Each value, and its text."""
        raise NotImplementedError

    def build(self) -> None:
        self.combo = Combo(self.field.label)
        self.combo.activated.connect(lambda place: self.propose(self.listed()[place][0]))
        self.setLayout(column(self.caption(), self.combo, spacing=3))

    def refresh(self) -> None:
        listed = self.listed()
        places = (place for place, (value, _) in enumerate(listed) if value == self.value)
        self.combo.offer([text for _, text in listed], next(places, self.place_if_unlisted))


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


class KeyedEditor(Editor[FieldT]):
    """Its value is a dict, and it has a labelled input for each key that is on offer."""

    def labels(self) -> Mapping[str, str]:
        raise NotImplementedError

    def input_for(self, key: str, label: str) -> QWidget:
        raise NotImplementedError

    def build(self) -> None:
        self.inputs: dict[str, Any] = {}
        self._form = form()
        self.setLayout(column(self.caption(), self._form, spacing=3))

    def is_empty(self) -> bool:
        return not self.labels()

    def refresh(self) -> None:
        if list(labels := self.labels()) != list(self.inputs):
            self.inputs = {}
            clear(self._form)
            for key, label in labels.items():
                self.inputs[key] = self.input_for(key, label)
                self._form.addRow(form_label(label), self.inputs[key])


class CardsEditor(Editor[FieldT]):
    """Its value is a tuple, and it has a card of inputs for each item."""

    noun: str

    def card(self, place: int, remove: QWidget) -> QLayout:
        raise NotImplementedError

    def new_item(self) -> Any:
        raise NotImplementedError

    def build(self) -> None:
        # By an item's place, and what they set in it.
        self.inputs: dict[tuple[int, Any], Any] = {}
        self._shape: object = None
        self._cards = column()
        self.add_button = tool_button(f"Add a {self.noun.lower()}", "plus", self._add, self.field.help, "link")
        self.setLayout(column(self._cards, row(self.add_button, None), spacing=3))

    def show_cards(self, contents: object) -> None:
        """Makes them anew if there are more or fewer, or if each has other `contents`."""
        if (shape := (len(self.value), contents)) != self._shape:
            self._shape, self.inputs = shape, {}
            clear(self._cards)
            for place in range(len(self.value)):
                remove = partial(self.propose_at, place, label=f"Remove a {self.noun}")
                button = tool_button("", "x", remove, f"Remove this {self.noun.lower()}")
                self._cards.addWidget(framed("note", self.card(place, button)))

    def _add(self) -> None:
        self.propose((*self.value, self.new_item()), f"Add a {self.noun}")
