"""Editors for a factor model: a box of items for each factor, and pairs of items."""

from functools import partial
from typing import Annotated

from PySide6.QtWidgets import QLineEdit, QMenu, QWidget

from core import words
from core.options.base import Options
from core.options.factor_fields import FactorsField, ItemPairsField, items_of, with_factor
from core.options.fields import NUMBERS, ColumnsField
from widgets.basics import add_item, button_text, column, discard, filled_on_show, pop_up, row, tool_button
from widgets.builder.chips import ChipBox
from widgets.builder.editor import Editor
from widgets.builder.editors.plain import explain_beside
from widgets.builder.editors.slots import ColumnsEditor
from widgets.icons import icon

_ITEMS = ColumnsField("Items", "The columns that measure this factor. One may also be in another.", NUMBERS)
_NEW = ColumnsField("A new factor", "Whatever is put here starts another factor.", NUMBERS)


class _Factor(Options, frozen=True, kw_only=True):
    items: Annotated[tuple[str, ...], _ITEMS] = ()


class FactorCard(QWidget):
    def __init__(self, editor: "FactorsEditor", place: int) -> None:
        super().__init__()
        self.name, self.slot = QLineEdit(), ColumnsEditor(_ITEMS)
        self.name.setAccessibleName(f"Name of factor {place + 1}")
        self.name.editingFinished.connect(partial(editor.rename, place))
        self.slot.edited.connect(partial(editor.refill, place))
        self.slot.heading.hide()
        remove = tool_button("", "trash", partial(editor.remove, place), f"Remove factor {place + 1}")
        self.setLayout(column(row(self.name, remove, spacing=2), self.slot, spacing=2))


class FactorsEditor(ColumnsEditor):
    """It is one slot to the form, and shows a box for each factor and one that starts another."""

    field_type = FactorsField

    def build(self) -> None:
        super().build()
        self.cards: list[FactorCard] = []
        self._cards = column(spacing=8)
        self.lines.insertLayout(1, self._cards)
        self.box.hide()
        self.fresh = ColumnsEditor(_NEW)
        self.fresh.heading.setProperty("role", "muted")
        self.fresh.edited.connect(lambda _, items: self.propose(with_factor(self.value, items), "Add a Factor"))
        self.lines.addWidget(self.fresh)

    def items(self) -> tuple[str, ...]:
        return ()

    def refresh(self) -> None:
        super().refresh()
        self.fresh.show_value((), self.options, self.data, draw=True)
        while len(self.cards) > len(self.value):
            self._cards.removeWidget(card := self.cards.pop())
            discard(card)
        for place, (factor, items) in enumerate(self.value.items()):
            if place == len(self.cards):
                self.cards.append(FactorCard(self, place))
                self._cards.addWidget(self.cards[-1])
            card = self.cards[place]
            if not card.name.isModified():
                card.name.setText(factor)
            card.slot.box.setAccessibleName(f"Items of {factor}")
            card.slot.show_value(items, _Factor(items=items), self.data, draw=True)

    def refill(self, place: int, label: str, items: tuple[str, ...]) -> None:
        self.propose({**self.value, list(self.value)[place]: items}, label)

    def remove(self, place: int) -> None:
        gone = list(self.value)[place]
        self.propose({factor: items for factor, items in self.value.items() if factor != gone}, f"Remove {gone}")

    def rename(self, place: int) -> None:
        if place >= len(self.cards) or not (line := self.cards[place].name).isModified():
            return
        line.setModified(False)
        old, new = list(self.value)[place], line.text().strip()
        if new != old and new in self.value:
            explain_beside(line, f"There is already a factor called {words.quoted(new)}.")
        elif new:
            self.propose({new if name == old else name: items for name, items in self.value.items()}, f"Rename {old}")
        self.refresh()


class ItemPairsEditor(Editor[ItemPairsField]):
    field_type = ItemPairsField

    def build(self) -> None:
        self.box = ChipBox(self.field.label, several=True)
        self.box.setDragDropMode(ChipBox.DragDropMode.NoDragDrop)
        self.box.removed.connect(self._remove)
        self.box.choice_wanted.connect(
            lambda: pop_up(self, self.box.mapToGlobal(self.box.rect().bottomLeft()), self._fill)
        )
        self.setLayout(column(self.caption(), self.box, spacing=3))

    def is_empty(self) -> bool:
        return len(items_of(self.options.factors)) < 2 and not self.value

    def refresh(self) -> None:
        self.box.show_chips([f"{one} with {other}" for one, other in self.value], lambda place: icon("link"))

    def _remove(self, places: list[int]) -> None:
        self.propose(tuple(pair for place, pair in enumerate(self.value) if place not in places), "Remove a Pair")

    def _fill(self, menu: QMenu) -> None:
        for item in items_of(self.options.factors):
            menu.addMenu(filled_on_show(QMenu(f"{button_text(item)} with", menu), partial(self._fill_partners, item)))

    def _fill_partners(self, item: str, menu: QMenu) -> None:
        for other in items_of(self.options.factors):
            if other != item and {item, other} not in map(set, self.value):
                add_item(menu, other, partial(self.propose, (*self.value, (item, other)), "Add a Pair"))
