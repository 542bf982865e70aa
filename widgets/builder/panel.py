"""The model builder: the columns, and the form of the analysis in view."""

from collections.abc import Callable
from functools import partial
from typing import TypeVar

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QFrame, QMenu, QSplitter

from core import words
from core.data.column import Kind
from core.data.dataset import Dataset
from core.options.analyses_field import model_asked_about
from core.options.base import Options
from core.options.models import fits_a_model
from core.project import edits
from core.project.document import Edit
from core.project.project import Entry
from core.steps.scope import BLANKS, SECTION, Scope
from core.steps.set_column import SetColumn
from widgets.basics import Text, add_item, column, on_right_click, row, scrolling, tool_button
from widgets.builder.column_list import ColumnList
from widgets.builder.form import OptionsForm
from widgets.builder.preparation import OwnPreparation
from widgets.tab_order import stops_in

EditorT = TypeVar("EditorT")
_MOST_READ_ANEW = 20


class BuilderPanel(QFrame):
    # The label for Undo, and the edit.
    edited = Signal(str, object)
    help_wanted = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self.form: OptionsForm | None = None
        self.scope_form: OptionsForm | None = None
        self._forms: dict[type[Options], OptionsForm] = {}
        self._entry_id = ""
        self._question, self._method = Text(scale=1.1, bold=True), Text(role="muted")
        help_button = tool_button("", "question", self.help_wanted.emit, "Help on this analysis (F1)")
        self.preparation = OwnPreparation()
        self.preparation.edited.connect(self.edited)
        self._data = Dataset.of([])
        self.columns = ColumnList(snug=True)
        self.columns.picked.connect(self._place)
        on_right_click(self.columns.view, self._fill_slots)
        self.columns.setContentsMargins(10, 0, 10, 0)
        self.page = column(None, margins=(10, 4, 10, 10), spacing=0)
        self._split = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False)
        self._split.setProperty("role", "ruled")
        self._split.addWidget(self.columns)
        self.scroller = scrolling(self.page, unclipped=True)
        self._split.addWidget(self.scroller)
        self._split.setSizes([1000, 2000])
        heading = row(column(self._question, self._method, spacing=0), help_button, margins=(10, 8, 6, 0))
        self.setLayout(column(heading, self.preparation, self._split, spacing=8))

    def show_entry(self, entry: Entry | None, data: Dataset) -> None:
        self._data = data
        self.columns.show_data(data)
        self.columns.setVisible(entry is None or entry.analysis.needs_data)
        self._question.setText(entry.analysis.question if entry else "No analysis yet")
        self._method.setText(words.capitalised(entry.analysis.method) if entry else "")
        if self.form:
            self.form.setVisible(entry is not None and self.form.options_type is entry.analysis.options)
        self.form = self.form_for(entry.analysis.options) if entry else None
        if entry and self.form:
            self._entry_id = entry.id
            self.form.show_options(entry.options, data)
            self.form.show()
        # An analysis of one named model uses that model's rows.
        own_rows = entry and (model_asked_about(entry.options) is None or entry.scope.customised())
        self.scope_form = self.form_for(Scope) if entry and entry.analysis.needs_data and own_rows else None
        if entry and self.scope_form:
            self.scope_form.show_options(entry.scope, data)
            self.scope_form.sections[BLANKS].setVisible(fits_a_model(entry.options) or entry.scope.impute)
        if Scope in self._forms:
            self._forms[Scope].setVisible(self.scope_form is not None)

    def editors(self, kind: type[EditorT]) -> dict[str, EditorT]:
        """Those of the form in view, by the attribute of the options."""
        every = self.form.editors if self.form else {}
        return {attribute: editor for attribute, editor in every.items() if isinstance(editor, kind)}

    def reveal_scope(self, attribute: str) -> None:
        """Unfolds the analysis's own groups and filter, and goes to one of their fields."""
        if form := self.scope_form:
            form.sections[SECTION].heading.setChecked(False)
            form.sections[SECTION].heading.click()
            editor = form.editors[attribute]
            for stop in stops_in(editor)[:1]:
                stop.setFocus()
            # Once the unfolded part has its size.
            QTimer.singleShot(50, self, lambda: self.scroller.ensureWidgetVisible(editor, 0, 120))

    def form_for(self, options_type: type[Options]) -> OptionsForm:
        """One for each kind of analysis, made when first needed and then kept."""
        if options_type not in self._forms:
            form = self._forms[options_type] = OptionsForm(options_type)
            form.edited.connect(partial(self._change, edits.set_scope if options_type is Scope else edits.set_options))
            form.hide()
            self.page.insertWidget(self.page.count() - 1 if options_type is Scope else 0, form)
        return self._forms[options_type]

    def _change(self, setter: Callable[..., Edit], label: str, changes: dict[str, object]) -> None:
        self.edited.emit(label, setter(self._entry_id, **changes))

    def _place(self, names: list[str]) -> None:
        if self.form:
            self.form.place(names)

    def _fill_slots(self, menu: QMenu) -> None:
        if self.form and (names := self.columns.selected()):
            for slot in self.form.slots():
                add_item(menu, f"Put in {slot.field.label}", partial(slot.add, names))
            for slot in self.scope_form.slots() if self.scope_form else ():
                add_item(menu, f"{slot.field.label} {words.listing(names, most=2)}", partial(slot.add, names))
            if numbers := [name for name in names[:_MOST_READ_ANEW] if self._data[name].kind is Kind.NUMBER]:
                steps = [SetColumn(column=name, kind=Kind.CATEGORY) for name in numbers]
                read = partial(self.edited.emit, "Read as Categories", edits.prepare_for(self._entry_id, steps))
                menu.addSeparator()
                add_item(menu, "Read as Categories in This Analysis", read)
