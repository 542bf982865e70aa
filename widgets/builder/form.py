"""A form made from an options class."""

from functools import partial
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from core.data.dataset import Dataset
from core.options.base import Options
from widgets.basics import column
from widgets.builder.chips import MOST_LINES
from widgets.builder.editor import Editor, editor_for
from widgets.builder.editors.slots import ColumnsEditor
from widgets.builder.editors.terms import TermsEditor
from widgets.section import Section


class OptionsForm(QWidget):
    # The label for Undo, and a dict of the options to change.
    edited = Signal(str, object)

    def __init__(self, options_type: type[Options]) -> None:
        super().__init__()
        self.options_type = options_type
        self.editors: dict[str, Editor[Any]] = {}
        self.sections: dict[str, Section] = {}
        self._shown: tuple[Options, Dataset] | None = None
        self._always, folded = column(spacing=8), column(spacing=0)
        self.setLayout(column(self._always, folded, spacing=8))
        for option in options_type.form():
            editor = self.editors[option.attribute] = editor_for(option.field)
            editor.edited.connect(partial(self._forward, option.attribute))
            editor.edited_several.connect(self.edited)
            title = option.field.section
            if title and title not in self.sections:
                self.sections[title] = Section(title)
                self.sections[title].toggled.connect(self._refresh)
                folded.addWidget(self.sections[title])
            (self.sections[title].body if title else self._always).addWidget(editor)

        if not self.sections:  # The first heading of the form below would touch the last field.
            self._always.setContentsMargins(0, 0, 0, 8)

    def put_last(self, attribute: str) -> None:
        self._always.removeWidget(self.editors[attribute])
        self._always.addWidget(self.editors[attribute])

    def show_options(self, options: Options, data: Dataset) -> None:
        self._shown = options, data
        self._refresh()

    def _refresh(self) -> None:
        assert self._shown is not None
        options, data = self._shown
        in_use = set()
        for attribute, editor in self.editors.items():
            section = self.sections.get(editor.field.section)
            editor.show_value(getattr(options, attribute), options, data, draw=section is None or section.unfolded)
            wanted = editor.field.applies(options) and not editor.is_empty()
            editor.setVisible(wanted)
            if wanted:
                in_use.add(editor.field.section)
        customised = options.customised()
        for title, section in self.sections.items():
            section.setVisible(title in in_use)
            changed = sum(field.section == title for field in customised)
            section.set_title(f"{title} ({changed} set)" if changed else title)

    def _forward(self, attribute: str, label: str, value: Any) -> None:
        changes, editor, slots = {attribute: value}, self.editors[attribute], self.slots()
        if slots and editor is slots[0] and not isinstance(editor, TermsEditor):
            # A term that is made the outcome leaves the terms, where it may be one of thousands.
            moved = set(editor.field.columns(value))
            for name, terms in self.editors.items():
                if isinstance(terms, TermsEditor) and (gone := [t for t in terms.value if not moved.isdisjoint(t)]):
                    changes[name] = terms.without(gone)
        self.edited.emit(label, changes)

    def slots(self) -> list[ColumnsEditor]:
        return [
            editor for editor in self.editors.values() if isinstance(editor, ColumnsEditor) and not editor.isHidden()
        ]

    def place(self, names: list[str]) -> None:
        """Puts the columns in the first empty slot that suits them, or else in the first that takes several."""
        assert self._shown is not None
        options, data = self._shown
        slots = [slot for slot in self.slots() if not slot.field.section]
        terms = next((slot for slot in slots[1:] if isinstance(slot, TermsEditor)), None)
        # While there is no outcome, one of the terms may be picked for it.
        used = set(() if terms and len(names) == 1 and not slots[0].items() else options.columns_used())
        names = [name for name in names if name not in used]
        if not names or not slots:
            return
        if terms and len(names) > MOST_LINES:
            # Which of so many is the outcome would be a blind guess.
            terms.add(names)
            return
        names = next((slot for slot in slots if slot.several), slots[0]).without_identifiers(names)
        # Thousands of columns often come after one or two that name the rows, and it is the many that are meant.
        typical = data[names[len(names) // 2 if len(names) > MOST_LINES else 0]]
        suited = [slot for slot in slots if slot.field.takes(typical)] or slots[-1:]
        # An optional slot for one column, such as a colour, gives way to a slot for several above it.
        several = next((slot for slot in suited if slot.several), None)
        above = suited[: suited.index(several)] if several else suited
        # Any optional slot, such as what to allow for, gives way to one that gathers a set.
        is_set = several and several.field.fewest > 1
        open_to = [slot for slot in suited if (slot.several and not is_set) or slot.field.fewest or slot in above]
        wanting = [slot for slot in open_to if len(slot.items()) < max(slot.field.fewest, 1)]
        slot = wanting[0] if wanting else several or suited[-1]
        # They are shared out only if there is room for them all. Otherwise the slot asks which is meant.
        has_room = any(each.several for each in slots) or len(names) <= sum(not each.items() for each in slots)
        if slot.several or not has_room:
            slot.add(names)
            return
        slot.add([name for name in names if slot.field.takes(data[name])][:1] or names[:1])
        if len(names) > 1 and self._shown[0] is not options:
            self.place([name for name in names if name not in slot.items()])
