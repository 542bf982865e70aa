"""The editor for a model's terms: columns, with menus that add interactions and curves."""

from collections.abc import Iterator
from functools import partial, reduce
from itertools import combinations, islice

from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QMenu

from core.options.model_fields import BasesField, PlainTermsField, TermsField
from core.options.terms import (
    USUAL_SPLINE_DF,
    Bases,
    Term,
    Terms,
    columns_in,
    has_term,
    term_label,
    with_term,
    without_powers,
    without_terms,
)
from widgets.basics import add_item, button_text, menu_button, row
from widgets.builder.editor import Editor
from widgets.builder.editors.slots import ColumnsEditor
from widgets.icons import icon

_MOST_PAIRS = 45
_SPLINE_SIZES = {2: "One Bend", 3: "Gentle", USUAL_SPLINE_DF: "Usual", 5: "", 6: "Supple", 8: "", 10: "", 15: "Wiggly"}


class BasesEditor(Editor[BasesField]):
    """Never shown: the terms' editor sets these, and its chips show them."""

    field_type = BasesField

    def is_empty(self) -> bool:
        return True


class TermsEditor(ColumnsEditor):
    field_type = TermsField

    def build(self) -> None:
        super().build()
        tip = "Lets the effect of one column differ with another."
        self.interaction_button = menu_button("Interaction", "intersect", self._fill_interactions, tip, "link")
        tip = "Lets the effect of a number bend: as a spline, as its logarithm, or by adding its square."
        self.curve_button = menu_button("Curve", "activity", self._fill_curves, tip, "link")
        self.lines.addLayout(row(self.interaction_button, self.curve_button, None, spacing=2))
        if isinstance(self.field, PlainTermsField):
            self.interaction_button.hide()
            self.curve_button.hide()

    def label_of(self, item: Term) -> str:
        return term_label(item, self._bases)

    @property
    def _bases(self) -> Bases:
        return getattr(self.options, "bases", {})

    def icon_of(self, item: Term) -> QIcon:
        if len(item) == 1 and item[0] not in self._bases:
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
        known = (name for name in columns_in(terms) if name in self.data)
        return (name for name in known if self.data[name].is_measured or name in self._bases)

    def _offer(self, menu: QMenu, term: Term) -> None:
        add = partial(self._add_terms, [term], self.label_of(term))
        add_item(menu, f"Add {self.label_of(term)}", None if has_term(self.value, term) else add)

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
            basis = self._bases.get(name)
            if hasattr(self.options, "bases"):
                menu.addSeparator()
                splines = menu.addMenu(button_text(f"Spline in {name}"))
                for df, manner in _SPLINE_SIZES.items():
                    self._offer_basis(splines, f"{df} Degrees of Freedom{f' ({manner})' * bool(manner)}", name, df)
                self._offer_basis(menu, f"Log of {name}", name, "log")
                if basis:
                    add_item(menu, f"Straight Line in {name}", partial(self._set_basis, name, None))
            if basis in (None, "log"):
                self._offer(menu, (name,) * (max(term.count(name) for term in self.value) + 1))

    def _offer_basis(self, menu: QMenu, text: str, name: str, basis: int | str) -> None:
        is_on = self._bases.get(name) == basis
        add_item(menu, text, partial(self._set_basis, name, None if is_on else basis), checked=is_on)

    def _set_basis(self, name: str, basis: int | str | None) -> None:
        bases = {other: own for other, own in (self._bases | {name: basis}).items() if own}
        changes = {"terms": without_powers(self.value, name), "bases": bases}
        self.edited_several.emit(f"Use {term_label((name,), bases)}", changes)
