"""Editors for the fields that columns are dropped on."""

from collections.abc import Callable
from functools import partial
from typing import Any, ClassVar

from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QMenu

from core import words
from core.data.column import Kind
from core.data.row_names import identifiers_among
from core.options.fields import ColumnField, ColumnsField, Slot
from widgets.basics import Text, add_item, column, on_right_click, pop_up
from widgets.builder.chips import MOST_LINES, ChipBox
from widgets.builder.editor import Editor
from widgets.icons import WARNING, icon, kind_icon

_MOST_IN_MENU = 200
# With more than that, a search is quicker, and the menu lists only the first few.
_FIRST_FEW = 12


class ColumnsEditor(Editor[Slot]):
    field_type: ClassVar[type[Slot]] = ColumnsField
    several = True

    def build(self) -> None:
        self.box = ChipBox(self.field.label, self.several)
        self.box.dropped.connect(self.add)
        self.box.removed.connect(self._remove)
        self.box.moved.connect(self._move)
        self.box.choice_wanted.connect(lambda: self._drop_down(self._fill_columns))
        on_right_click(self.box, self.fill_commands)
        self.heading = self.caption()
        self._identifiers: list[str] = []
        self._remark = Text(role="muted")
        self.lines = column(self.heading, self._remark, self.box, spacing=3)
        self.setLayout(self.lines)

    def items(self) -> tuple[Any, ...]:
        return self.value

    def label_of(self, item: Any) -> str:
        return item

    def icon_of(self, item: Any) -> QIcon:
        return kind_icon(self.data[item]) if item in self.data else icon("warning-bold", WARNING)

    def without(self, gone: list[Any]) -> Any:
        unwanted = set(gone)
        return tuple(item for item in self.value if item not in unwanted)

    def refresh(self) -> None:
        items = self.items()
        self.box.show_chips([*map(self.label_of, items)], lambda place: self.icon_of(items[place]))
        self.heading.setText(self.field.label + f" ({len(items):,})" * (len(items) >= MOST_LINES))
        if self._identifiers:
            used = set(self.options.columns_used())
            self._identifiers = [name for name in self._identifiers if name in self.data and name not in used]
            self._remark.setText(f"Left out, as only naming the rows: {words.listing(self._identifiers, most=3)}.")
        self._remark.setVisible(bool(self._identifiers and items))

    def without_identifiers(self, names: list[str]) -> list[str]:
        """One that is chosen by itself is meant, and so is any for a slot that takes text."""
        if len(names) < 2 or Kind.TEXT in self.field.kinds:
            return names
        found = identifiers_among(self.data, names)
        if len(found) == len(names):
            return names
        if told := [name for name in names if name in found and self.field.takes(self.data[name])]:
            self._identifiers = told
        return [name for name in names if name not in found]

    def add(self, names: list[str]) -> None:
        """Of several columns, only those that suit, so that selecting all is a way to add every number."""
        names = self.without_identifiers([name for name in names if self.field.takes(self.data[name])] or names)
        if len(names) > 1 and not self.several:
            self._drop_down(partial(self._fill_which, names))
        elif names:
            label = f"Put {words.listing(names, most=2)} in {self.field.label}"
            self.propose(self.field.adding(self.value, names), label)

    def _drop_down(self, fill: Callable[[QMenu], object]) -> None:
        pop_up(self, self.box.mapToGlobal(self.box.rect().bottomLeft()), fill)

    def _list(self, names: list[str], menu: QMenu) -> None:
        for name in names[: _FIRST_FEW if len(names) > _MOST_IN_MENU else None]:
            add_item(menu, name, partial(self.add, [name]), kind_icon(self.data[name]))

    def _fill_which(self, names: list[str], menu: QMenu) -> None:
        add_item(menu, f"{self.field.label} takes one column. Which of these {len(names):,}?", None)
        menu.addSeparator()
        self._list(names, menu)

    def _remove(self, places: list[int]) -> None:
        items = self.items()
        gone = [items[place] for place in places]
        self.propose(self.without(gone), f"Remove {words.listing([*map(self.label_of, gone)], most=2)}")

    def _move(self, places: list[int], before: int) -> None:
        if self.several:
            moved = set(places)
            order = sorted(range(len(self.value)), key=lambda place: before - 0.5 if place in moved else place)
            self.propose(tuple(self.value[place] for place in order), f"Reorder {self.field.label}")

    def _fill_columns(self, menu: QMenu) -> None:
        taken = set(self.options.columns_used() if self.several else self.items())
        suited = [each.name for each in self.data.columns if self.field.takes(each) and each.name not in taken]
        if self.several and len(suited) > 1:
            add_item(menu, f"All {len(suited):,} of these", partial(self.add, suited))
            menu.addSeparator()
        self._list(suited, menu)
        if len(suited) > _MOST_IN_MENU:
            add_item(menu, "Search the list of columns for the rest", None)
        if not suited:
            add_item(menu, f"No other column holds {words.listing([k.noun for k in self.field.kinds], 'or')}", None)

    def fill_commands(self, menu: QMenu) -> None:
        places, length = self.box.selected(), len(self.items())
        if places and self.several:
            move, first, last = partial(self._move, places), places[0], places[-1]
            add_item(menu, "Move Up", partial(move, first - 1) if first else None)
            add_item(menu, "Move Down", partial(move, last + 2) if last + 1 < length else None)
        if places:
            add_item(menu, "Remove", partial(self._remove, places))
        if length >= MOST_LINES:
            add_item(menu, "Add More…", self.box.choice_wanted.emit)
        if length > 1:
            add_item(menu, "Remove All", partial(self._remove, list(range(length))))


class ColumnEditor(ColumnsEditor):
    field_type = ColumnField
    several = False

    def items(self) -> tuple[Any, ...]:
        return self.field.columns(self.value)

    def without(self, gone: list[Any]) -> None:
        return None
