"""The editor for a model's terms: columns, with menus that add interactions and curves."""

from collections.abc import Iterator
from functools import partial, reduce
from itertools import combinations, islice

from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QMenu

from core.options.model_fields import TermsField
from core.options.terms import Term, Terms, columns_in, same_term, term_label, with_term, without_terms
from widgets.basics import add_item, menu_button, row
from widgets.builder.editors.slots import ColumnsEditor
from widgets.icons import icon

_MOST_PAIRS = 45


class TermsEditor(ColumnsEditor):
    field_type = TermsField

    def build(self) -> None:
        super().build()
        tip = "Lets the effect of one column differ with another."
        self.interaction_button = menu_button("Interaction", "intersect", self._fill_interactions, tip, "link")
        tip = "Lets the effect of a number bend, by adding its square and then its cube."
        self.curve_button = menu_button("Curve", "activity", self._fill_curves, tip, "link")
        self.lines.addLayout(row(self.interaction_button, self.curve_button, None, spacing=2))

    def label_of(self, item: Term) -> str:
        return term_label(item)

    def icon_of(self, item: Term) -> QIcon:
        if len(item) == 1:
            return super().icon_of(item[0])
        return icon("intersect" if len(set(item)) > 1 else "activity")

    def without(self, gone: list[Term]) -> Terms:
        return without_terms(self.value, gone)

    def refresh(self) -> None:
        super().refresh()
        self.interaction_button.setEnabled(len(columns_in(self.value)) > 1)
        self.curve_button.setEnabled(any(self._numbers(self.value)))

    def fill_commands(self, menu: QMenu) -> None:
        chosen = self._chosen()
        if len(columns_in(chosen)) > 1 and len(chosen) > 1:
            self._offer(menu, sum(chosen, ()))
        elif chosen and (others := [name for name in columns_in(self.value) if name not in chosen[0]]):
            partners = menu.addMenu("Interact With")
            for name in others[:_MOST_PAIRS]:
                self._offer(partners, (*chosen[0], name))
        self._fill_curves(menu, chosen)
        menu.addSeparator()
        super().fill_commands(menu)
        if len(chosen) == 1 and len(self.without(list(chosen))) < len(self.value) - 1:
            rest = tuple(term for term in self.value if term != chosen[0])
            add_item(menu, "Remove, Keeping Terms Built on It", partial(self.propose, rest))

    def _chosen(self) -> Terms:
        return tuple(self.value[place] for place in self.box.selected())

    def _numbers(self, terms: Terms) -> Iterator[str]:
        return (name for name in columns_in(terms) if name in self.data and self.data[name].is_measured)

    def _has(self, term: Term) -> bool:
        return any(same_term(term, own) for own in self.value)

    def _offer(self, menu: QMenu, term: Term) -> None:
        add = partial(self._add_terms, [term], term_label(term))
        add_item(menu, f"Add {term_label(term)}", None if self._has(term) else add)

    def _add_terms(self, terms: list[Term], what: str) -> None:
        self.propose(reduce(with_term, terms, self.value), f"Add {what}")

    def _fill_interactions(self, menu: QMenu) -> None:
        names, chosen = columns_in(self.value), columns_in(self._chosen())
        if 1 < len(chosen) <= 5:
            self._offer(menu, chosen)
            menu.addSeparator()
        pairs: list[Term] = list(islice(combinations(names, 2), _MOST_PAIRS + 1))
        if len(pairs) > _MOST_PAIRS:
            add_item(menu, "Select the terms to combine, holding Ctrl, and come back here", None)
            return
        for pair in pairs:
            if set(pair) != set(chosen):
                self._offer(menu, pair)
        if len(names) > 2:
            menu.addSeparator()
            add_item(menu, "Add Every Pair", partial(self._add_terms, pairs, "Every Pair"))
        if len(names) == 3 != len(chosen):
            self._offer(menu, names)

    def _fill_curves(self, menu: QMenu, among: Terms | None = None) -> None:
        for name in islice(self._numbers(self.value if among is None else among), _MOST_PAIRS):
            self._offer(menu, (name,) * (max(term.count(name) for term in self.value) + 1))
