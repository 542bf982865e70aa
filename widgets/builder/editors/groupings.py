"""The editor for a mixed model's groupings, which asks about each in the user's words."""

from collections.abc import Callable
from functools import partial

from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QCheckBox, QWidget

from core.data.column import Kind
from core.options.grouping_fields import GroupingsField, RandomTerm, RandomTerms, swapped
from widgets.basics import Combo, Text, button_text, clear, column, framed, named, one_line
from widgets.builder.editors.slots import ColumnsEditor

_MOST_OFFERED = 12


class GroupingsEditor(ColumnsEditor):
    field_type = GroupingsField

    def build(self) -> None:
        super().build()
        self.lines.insertWidget(1, Text("Are some rows from the same person, plot or batch?", "muted"))
        self._cards = column(spacing=4)
        self.lines.addLayout(self._cards)
        self._drawn: object = None
        # By their accessible names.
        self.controls: dict[str, QWidget] = {}

    def label_of(self, item: RandomTerm) -> str:
        return item.label

    def icon_of(self, item: RandomTerm) -> QIcon:
        return super().icon_of(item.group[-1] if item.group else "")

    def refresh(self) -> None:
        super().refresh()
        state = (self.value, [(each.name, each.kind) for each in self.model_columns()])
        if state == self._drawn:
            return
        focused = next((name for name, control in self.controls.items() if control.hasFocus()), None)
        self._drawn, self.controls = state, {}
        clear(self._cards)
        for term in (term for term in self.value if term.group):
            if parts := [*self._nesting(term), *self._slopes(term), *self._whole_plots(term)]:
                lines = column(Text(one_line(term.label), bold=True), *parts, margins=(8, 5, 6, 7), spacing=3)
                self._cards.addWidget(framed("note", lines))
        if focused in self.controls:
            self.controls[focused].setFocus()

    def _tick(self, text: str, name: str, on: bool, tip: str, toggled: Callable[[bool], RandomTerms]) -> QCheckBox:
        box = self.controls[name] = named(QCheckBox(button_text(text, 26)), name, tip=tip)
        box.setChecked(on)
        box.clicked.connect(lambda on: self.propose(toggled(on), f"Turn {'On' if on else 'Off'} {name}"))
        return box

    def _nesting(self, term: RandomTerm) -> list[QWidget]:
        inner = term.group[-1]
        outers = [other for other in self.value if other.group and inner not in other.group]
        is_treatment = any(each.name == inner for each in self.model_columns())
        if not outers or (is_treatment and len(term.group) > 1):
            return []
        answers = {"As the data suggest": term.changed(group=(inner,), crossed=False)}
        answers["Yes, everywhere"] = term.changed(group=(inner,), crossed=True)
        answers |= {f"No, each {one_line(outer.label, 30)} has its own": term.nested_in(outer) for outer in outers}
        choices, name = list(answers.values()), f"Nesting of {term.label}"
        tip = "Cask a of one batch is not cask a of the next, but one rater can meet every pupil."
        combo = self.controls[name] = Combo(name, tip)
        combo.offer(list(answers), choices.index(term) if term in choices else -1)
        combo.activated.connect(lambda i: self.propose(swapped(self.value, term, choices[i]), f"Change the {name}"))
        return [Text(f"Does one label always mean the same {one_line(inner, 30)}?"), combo]

    def _slopes(self, term: RandomTerm) -> list[QWidget]:
        def having(option: str, value: object) -> RandomTerms:
            return swapped(self.value, term, term.changed(**{option: value}))

        def with_slope(name: str, on: bool) -> RandomTerms:
            return having("slopes", (*term.slopes, name) if on else tuple(each for each in term.slopes if each != name))

        offered = [each.name for each in self.model_columns() if each.name not in term.group][:_MOST_OFFERED]
        if not (names := list(dict.fromkeys([*offered, *term.slopes]))):
            return []
        which = one_line(names[0], 30) if len(names) == 1 else "any of these"
        parts: list[QWidget] = [Text(f"Can the effect of {which} differ between them?")]
        for name in names:
            tip = f"Gives each {term.label} its own slope for {name} (a random slope)."
            text, about = name if len(names) > 1 else "Yes", f"Slopes of {name} by {term.label}"
            parts.append(self._tick(text, about, name in term.slopes, tip, partial(with_slope, name)))
        if term.slopes:
            tip = "Without it, all start from the same level where the slopes' columns are zero (no random intercept)."
            text, about = "Each starts at its own level", f"Levels by {term.label}"
            parts.append(self._tick(text, about, term.intercept, tip, partial(having, "intercept")))
            tip = "Lets groups that start high also have steeper, or flatter, slopes (correlated effects)."
            text = "Linked to where they start" if term.intercept else "Linked to each other"
            about = f"Correlation by {term.label}"
            parts.append(self._tick(text, about, term.correlated, tip, partial(having, "correlated")))
        return parts

    def _whole_plots(self, term: RandomTerm) -> list[QWidget]:
        def existing(name: str) -> RandomTerm | None:
            return next((other for other in self.value if other.group == (*term.group, name)), None)

        def with_plots(name: str, on: bool) -> RandomTerms:
            if on:
                return (*self.value, RandomTerm((*term.group, name)))
            return tuple(other for other in self.value if other != existing(name))

        names = [each.name for each in self.model_columns() if each.kind is Kind.CATEGORY]
        names = [name for name in names if name not in term.group]
        # With one treatment left, its plots would mostly be single rows.
        if len(names) < 2 and not any(map(existing, names)):
            return []
        parts: list[QWidget] = [Text(f"Did a treatment go on whole plots within each {one_line(term.label, 40)}?")]
        for name in names[:_MOST_OFFERED]:
            tip = f"A split plot: the rows of one {term.label} with the same {name} share a plot."
            about = f"Whole plots of {name} in {term.label}"
            parts.append(self._tick(name, about, bool(existing(name)), tip, partial(with_plots, name)))
        return parts
