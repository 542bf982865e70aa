"""The window in which a report is put together."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtWidgets import QCheckBox, QDialog, QTabWidget, QWidget

from core.export.report.formats import FORMATS
from core.export.report.parts import Part
from core.project.report_plan import ReportPlan
from widgets.basics import Combo, Text, column, dialog_buttons, form, framed, push_button, row, tooltip
from widgets.progress import ProgressStrip
from widgets.report.contents import ContentsEditor
from widgets.report.controls import TextBox
from widgets.report.preview import Preview

_SIZE, _SIDE = QSize(1120, 860), 380
# By the plan's field: its label, its hint, and its height in lines.
_TEXTS = {
    "title": ("Title", "", 2),
    "author": ("Author", "Your name, and perhaps the date", 2),
    "notes": ("Opening notes", "What you set out to learn. An empty line starts a new paragraph.", 0),
    "source": ("Source of the data", "Who collected it, where and how. This goes into the methods.", 4),
}
_CHOICES = {
    "table_style": ("Tables", {"apa": "APA style", "medical": "Medical journal", "grid": "With all lines"}),
    "decimal_mark": ("Decimal mark", {"system": "Same as the system", ".": "Point: 1,234.5", ",": "Comma: 1 234,5"}),
    "paper": ("Paper", {"system": "Same as the system", "a4": "A4", "letter": "US Letter"}),
}
_FLAGS = {
    "models_tried": ("List the models that were tried", "In the methods, so that readers can allow for the search."),
    "rows": (
        "Show rows' labels and tables of single rows",
        "Left off, rows go by their numbers, so that the report names no one. Plots still draw each row as a point.",
    ),
    "paths": ("Show the data file's folder", "Left off, the methods give only the file's name."),
}


class ReportWindow(QDialog):
    # Carries a label for Undo, and changes to the plan.
    edited = Signal(str, object)

    def __init__(self, parent: QWidget, export: Callable[[str], object]) -> None:
        super().__init__(parent)
        self.setWindowTitle("Report")
        self.setWindowFlag(Qt.WindowType.WindowMaximizeButtonHint)
        self.contents, self.preview, self.progress = ContentsEditor(), Preview(), ProgressStrip()
        self.contents.edited.connect(lambda label, items: self.edited.emit(label, {"contents": items}))
        self.texts = {
            name: TextBox(label, hint, lines, partial(self._set, name, "Edit the Report's Text"))
            for name, (label, hint, lines) in _TEXTS.items()
        }
        self.choices = {name: Combo(label) for name, (label, _) in _CHOICES.items()}
        self.flags = {name: QCheckBox(label) for name, (label, _) in _FLAGS.items()}
        self.tabs = QTabWidget(documentMode=True)
        self.tabs.setFixedWidth(_SIDE)
        self.tabs.addTab(self.contents, "&Contents")
        self.tabs.addTab(self._opening(), "&Title and Notes")
        self.tabs.addTab(self._options(), "&Options")
        self.format, self.status = Combo("Format"), Text(role="muted")
        self.format.offer(list(FORMATS.values()), 0)
        self.format.setMinimumContentsLength(22)
        close = push_button("Close", self.reject)
        self.export = push_button("Export…", lambda: export(list(FORMATS)[self.format.currentIndex()]))
        self.progress.cancel_button.hide()
        bottom = row(self.status, self.progress, self.format, dialog_buttons(self.export, close))
        bottom.setStretch(0, 1)
        self.setLayout(column(row(self.tabs, self.preview, spacing=12), bottom, margins=12, spacing=10))
        self.export.setDefault(True)
        self.resize(_SIZE.boundedTo(self.screen().availableSize() - QSize(40, 70)))

    def _opening(self) -> QWidget:
        lines = column(margins=(0, 10, 0, 0), spacing=4)
        for name, box in self.texts.items():
            lines.addWidget(Text(_TEXTS[name][0]))
            lines.addWidget(box)
            lines.addSpacing(4)
        return framed("", lines)

    def _options(self) -> QWidget:
        choices = form()
        for name, combo in self.choices.items():
            label, offered = _CHOICES[name]
            choices.addRow(label, combo)
            combo.activated.connect(lambda i, name=name, keys=tuple(offered): self._set(name, "", keys[i]))
        lines = column(choices, margins=(0, 10, 0, 0), spacing=2)
        for name, box in self.flags.items():
            box.clicked.connect(lambda ticked, name=name: self._set(name, "", ticked))
            box.setToolTip(tooltip(_FLAGS[name][1]))
            lines.addSpacing(12)
            lines.addWidget(box)
            lines.addLayout(column(Text(_FLAGS[name][1], "muted", 0.92), margins=(20, 0, 0, 0)))
        lines.addStretch(1)
        return framed("", lines)

    def _set(self, name: str, label: str, value: Any) -> None:
        self.edited.emit(label or "Change the Report's Options", {name: value})

    def show_plan(
        self, plan: ReportPlan, untitled: str, titles: Mapping[str, str], offers: Mapping[str, list[Part]]
    ) -> None:
        self.contents.show_plan(plan, titles, offers)
        self.texts["title"].setPlaceholderText(untitled)
        for name, text in self.texts.items():
            text.show_text(getattr(plan, name))
        for name, combo in self.choices.items():
            offered = _CHOICES[name][1]
            combo.offer(list(offered.values()), list(offered).index(getattr(plan, name)))
        for name, box in self.flags.items():
            box.setChecked(getattr(plan, name))

    def finish_typing(self) -> None:
        for box in (self.contents.text, *self.texts.values()):
            box.finish()

    def done(self, answer: int) -> None:
        self.finish_typing()
        super().done(answer)
