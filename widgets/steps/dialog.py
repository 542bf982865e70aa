"""Makes or edits one step: its form beside a preview of what it gives."""

import sys
from typing import Any

from PySide6.QtCore import QSize, Signal
from PySide6.QtWidgets import QDialogButtonBox, QWidget

from core.options.fields import Slot
from core.project.preview import Preview
from core.steps.across import Scale
from core.steps.base import Step
from core.steps.live import Computed
from widgets.basics import Dialog, Text, column, framed, row, scrolling
from widgets.builder.column_list import ColumnList
from widgets.builder.editors.conditions import ConditionsEditor
from widgets.builder.editors.formula import FormulaEditor
from widgets.builder.editors.listed import ListedEditor
from widgets.builder.editors.plain import TextEditor
from widgets.builder.form import OptionsForm
from widgets.results.notices import message_card
from widgets.steps.sample import SampleTable
from widgets.veil import Veil

_BUTTON = QDialogButtonBox.StandardButton


class StepDialog(Dialog):
    """It asks for a preview of each change. OK waits for the latest, and closes only if that step can be done."""

    preview_wanted = Signal()
    # Carries the step.
    chosen = Signal(object)

    def __init__(self, parent: QWidget, step: Step, file_bar: QWidget | None = None) -> None:
        super().__init__(parent, step.dialog_title)
        self.step = step
        self._preview: Preview | None = None
        self._current = self._accepting = False
        self.form, self.columns, self.sample = OptionsForm(type(step)), ColumnList(), SampleTable()
        self.form.edited.connect(lambda _, changes: self.change(self.step.changed(**changes)))
        self.form.hide()
        if isinstance(step, Computed):  # Its usual name follows from the other fields.
            self.form.put_last("name")
        if isinstance(step, Scale):
            for attribute in ("statistic", "lowest", "highest", "fewest", "name"):
                self.form.put_last(attribute)
        self.columns.picked.connect(self._place)
        self._said, self._fault = Text("Working it out…", selectable=True), Text(selectable=True)
        self._cards = message_card("note", self._said), message_card("warning", self._fault)
        self._cards[1].hide()
        self._veil = Veil(self.sample)
        buttons = QDialogButtonBox(_BUTTON.Ok | _BUTTON.Cancel)
        buttons.accepted.connect(self.finish)
        buttons.rejected.connect(self.reject)
        self._lay_out(file_bar, buttons)

    def _lay_out(self, file_bar: QWidget | None, buttons: QDialogButtonBox) -> None:
        unit = self.fontMetrics().height()
        self.columns.setFixedWidth(unit * 11)
        fields = scrolling(column(*filter(None, [file_bar]), self.form, None, margins=(0, 0, 4, 0), spacing=8))
        fields.setFixedWidth(unit * 19)
        editors = self.form.editors.values()
        takes_columns = any(isinstance(each.field, Slot) or isinstance(each, FormulaEditor) for each in editors)
        inputs = framed("card", row(self.columns, fields, margins=10, spacing=12))
        self.columns.setVisible(takes_columns)
        sample = framed("card", column(self.sample, margins=2))
        outcome = column(*self._cards, sample, grows=sample)
        middle = row(inputs, outcome, spacing=10, grows=outcome)
        own_table = " The result is a table of its own, which follows this one." * self.step.reshapes
        self.setLayout(
            column(Text(self.step.dialog_help + own_table, "muted"), middle, buttons, margins=14, spacing=10)
        )
        lines = 43 if isinstance(self.step, Scale) else 31
        self.resize(QSize(unit * 68, unit * lines).boundedTo(self.screen().availableSize() - QSize(40, 70)))

    def change(self, step: Step) -> None:
        self.step, self._current, self._accepting = step, False, False
        self._veil.set_drawn(True)
        self._show_step()
        self.preview_wanted.emit()

    def _show_step(self) -> None:
        if self._preview:
            self.form.show_options(self.step, self._preview.before)
        if isinstance(self.step, Computed) and isinstance(name := self.form.editors["name"], TextEditor):
            name.line.setPlaceholderText(self.step.usual_name() if self.step.columns_used() else "")

    def show_preview(self, preview: Preview) -> None:
        first, self._preview, self._current = self._preview is None, preview, True
        if first:
            self.columns.show_data(preview.before)
            self._show_step()
            self.form.show()
            formula = self._editor(FormulaEditor)
            (formula.box if formula else self.columns.view).setFocus()
        for editor in self.form.editors.values():
            if isinstance(editor, ListedEditor):
                editor.offer(preview.choices)
        # A reshape numbers its rows afresh.
        self.sample.show_sample(preview.sample, sys.maxsize if self.step.reshapes else len(preview.before))
        self._veil.set_drawn(False)
        self.say(preview.message, preview.failed or (self._accepting and preview.step is None))
        if self._accepting and preview.step:
            self.chosen.emit(preview.step)
            self.accept()
        self._accepting = False

    def say(self, text: str, failed: bool) -> None:
        (self._fault if failed else self._said).setText(text)
        self._cards[0].setVisible(not failed)
        self._cards[1].setVisible(failed)

    def _editor(self, kind: type[Any]) -> Any:
        return next((editor for editor in self.form.editors.values() if isinstance(editor, kind)), None)

    def _place(self, names: list[str]) -> None:
        if self._preview is None:
            return
        if editor := self._editor(FormulaEditor) or self._editor(ConditionsEditor):
            editor.add(names)
        else:
            self.form.place(names)

    def finish(self) -> None:
        # Takes in whatever is still being typed.
        if focused := self.focusWidget():
            focused.clearFocus()
            focused.setFocus()
        self._accepting = True
        if self._current and self._preview:
            self.show_preview(self._preview)
