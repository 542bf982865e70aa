"""Builds a filter by clicking: one card for each condition."""

from functools import partial

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QFrame, QMenu, QPushButton, QScrollArea, QSizePolicy

from core import words
from core.data.column import Column, Kind
from core.data.dataset import Dataset
from core.steps.conditions import TESTS, Condition, ConditionsField, tests_for
from widgets.basics import (
    Combo,
    add_item,
    button_text,
    column,
    discard,
    filled_on_show,
    line_edit,
    menu_button,
    named,
    row,
    tool_button,
)
from widgets.builder.editor import Editor
from widgets.builder.editors.plain import typed_number
from widgets.icons import kind_icon
from widgets.keyboard import outwards

_MOST_IN_MENU = 200
_TYPING_PAUSE_MS, _LAYOUT_MS = 500, 50


def first_condition(on: Column) -> Condition:
    return Condition(on.name, tests_for(on.kind)[0])


class ConditionCard(QFrame):
    # Carries the new condition, or None to remove it.
    edited = Signal(object)

    condition: Condition
    _data: Dataset

    def __init__(self) -> None:
        super().__init__()
        self.setProperty("role", "note")
        self.column, self.test = Combo("Column"), Combo("Test")
        self.column.activated.connect(lambda place: self.edited.emit(first_condition(self._data.columns[place])))
        self.test.activated.connect(self._change_test)
        for choice in (self.column, self.test):
            choice.activated.connect(lambda _: self.reveal())
        self.levels = named(QPushButton(autoDefault=False), "Values", "choice")
        self.levels.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.levels.setMenu(filled_on_show(QMenu(self.levels), self._fill_levels))
        self.lines = [line_edit("Value"), line_edit("Upper value")]
        self._pause = QTimer(self, singleShot=True, interval=_TYPING_PAUSE_MS)
        self._pause.timeout.connect(self._read)
        for line in self.lines:
            line.textEdited.connect(lambda _: self._pause.start())
            line.editingFinished.connect(self._read)
        remove = tool_button("", "x", lambda: self.edited.emit(None), "Remove this condition")
        top, values = row(self.column, remove, spacing=2, grows=self.column), row(self.levels, *self.lines, spacing=4)
        self.setLayout(column(top, self.test, values, margins=6, spacing=4))

    def show_condition(self, condition: Condition, data: Dataset) -> None:
        self.condition, self._data = condition, data
        known = next((each for each in data.columns if each.name == condition.column), None)
        self._kind = known.kind if known else Kind.TEXT
        self._levels = known.levels if known and self._kind is Kind.CATEGORY else ()
        self.column.setPlaceholderText(condition.column)
        self.column.offer(list(data.names), data.names.index(condition.column) if known else -1)
        tests = tests_for(self._kind)
        self.test.offer([TESTS[test] for test in tests], tests.index(condition.test) if condition.test in tests else -1)
        self._several = condition.test in ("is", "is_not")
        ticking = self._several and 0 < len(self._levels) <= _MOST_IN_MENU
        self.levels.setVisible(ticking)
        self.levels.setText(button_text(words.listing(condition.texts, "or") or "Choose…", 28))
        example = "2024-01-31" if self._kind is Kind.DATE else "one; or several" if self._several else "value"
        texts = ["; ".join(condition.texts)] if self._several else condition.texts
        stale = self._typed() != condition.values
        for place, line in enumerate(self.lines):
            line.setVisible(not ticking and place < condition.values_needed)
            line.setPlaceholderText(example)
            if stale and not self._pause.isActive():
                line.setText(texts[place] if place < len(texts) else "")

    def reveal(self) -> None:
        """Once it has its size, and the page has grown to hold it."""

        def scroll() -> None:
            for holder in outwards(self):
                if isinstance(holder, QScrollArea):
                    holder.ensureWidgetVisible(self, 0, 40)

        QTimer.singleShot(_LAYOUT_MS, self, scroll)

    def _typed(self) -> tuple[str | float, ...]:
        texts = [line.text().strip() for line in self.lines[: self.condition.values_needed]]
        if self._several:
            texts = [part.strip() for part in texts[0].split(";") if part.strip()]
        numbers = [typed_number(text) if self._kind is Kind.NUMBER else None for text in texts]
        return tuple(text if number is None else number for text, number in zip(texts, numbers, strict=True))

    def _read(self) -> None:
        if self._pause.isActive() or self.sender() is self._pause:
            self._pause.stop()
            self._change(self.condition.test, self._typed())

    def _change(self, test: str, values: tuple[str | float, ...]) -> None:
        self.edited.emit(Condition(self.condition.column, test, values))

    def _change_test(self, place: int) -> None:
        changed = Condition(self.condition.column, tests_for(self._kind)[place])
        several = self._several and changed.test in ("is", "is_not")
        self._change(changed.test, self.condition.values[: None if several else changed.values_needed])

    def _fill_levels(self, menu: QMenu) -> None:
        chosen = self.condition.texts
        for level in dict.fromkeys([*self._levels, *chosen]):
            values = tuple(each for each in chosen if each != level) if level in chosen else (*chosen, level)
            add_item(menu, level, partial(self._change, self.condition.test, values), checked=level in chosen)


class ConditionsEditor(Editor[ConditionsField]):
    field_type = ConditionsField

    def build(self) -> None:
        self.cards: list[ConditionCard] = []
        self._list = column(spacing=4)
        self.adder = menu_button("Add a condition", "plus", self._fill_columns, role="link")
        self.setLayout(column(self.caption(), self._list, row(self.adder, None), spacing=3))

    def refresh(self) -> None:
        while len(self.cards) > len(self.value):
            discard(self.cards.pop())
        while len(self.cards) < len(self.value):
            card = ConditionCard()
            card.edited.connect(partial(self._replace, len(self.cards)))
            self._list.addWidget(card)
            self.cards.append(card)
        for card, condition in zip(self.cards, self.value, strict=True):
            card.show_condition(condition, self.data)

    def add(self, names: list[str]) -> None:
        if names:
            self.propose((*self.value, first_condition(self.data[names[0]])), "Add a Condition")
            card = self.cards[-1]
            (card.lines[0] if card.levels.isHidden() else card.levels).setFocus()
            card.reveal()

    def _replace(self, place: int, condition: Condition | None) -> None:
        self.propose_at(place, *filter(None, [condition]), label="Change the Filter")

    def _fill_columns(self, menu: QMenu) -> None:
        for each in self.data.columns[:_MOST_IN_MENU]:
            add_item(menu, each.name, partial(self.add, [each.name]), kind_icon(each))
        if len(self.data.columns) > _MOST_IN_MENU:
            add_item(menu, "For another column, choose any of these and then change it", None)
