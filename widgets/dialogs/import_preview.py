"""The first rows of a file as they would be read, beside the choices that decide it."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from msgspec.structs import replace
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QDialogButtonBox, QLineEdit, QTabWidget, QWidget

from core import words
from core.data.column import Column
from core.data.dataset import Dataset, StepNote
from core.data.design_roles.coded import code_number, codes_in
from core.data.doubt import Settlement
from core.data.readers import ChoiceNeeded, ReadChoices, Reading, choices_for
from core.data.readers.cell_range import CellRange
from core.data.readers.decoding import ENCODINGS
from core.data.readers.separator import SEPARATORS
from core.errors import Undecided, message_for
from core.steps.set_column import SetColumn
from widgets.basics import Combo, Dialog, Text, column, dialog_heading, framed, named, one_line, row, tooltip
from widgets.dialogs.written_cells import WrittenCells
from widgets.selection import RowSelection
from widgets.table.banner import Banner
from widgets.table.view import DataTable

_ROWS = {number: f"Row {number}" for number in range(1, 51)}
_HINT = "Double-click the row of names. To open only one block, drag over it, or hold Shift and use the arrow keys."
# The label, the help and the alternatives of each choice that is picked from a list.
_LISTS: dict[str, tuple[str, str, Mapping[Any, str]]] = {
    "sheet": ("Sheet or table", "Which of the file's tables to open.", {}),
    "encoding": ("Encoding", "Change this if accented letters look wrong.", ENCODINGS),
    "separator": ("Separator", "What stands between the cells of a row.", SEPARATORS),
    "header_row": ("Column names are in", "The row that names the columns.", {0: "No row", **_ROWS}),
    "first_data_row": ("Data starts in", "Rows above this one are left out.", _ROWS),
    "decimal_mark": ("1,200 means", "For numbers that could be read either way.", {".": "1200", ",": "1.2"}),
    "date_order": (
        "03/04/2024 means",
        "For dates that could be read either way.",
        {"dmy": "3 April", "mdy": "4 March"},
    ),
    "time_form": ("5:30 means", "For times with only two parts.", {"h:m": "5 h 30 min", "m:s": "5 min 30 s"}),
}


class ImportPreview(Dialog):
    # The choices or the settlements have changed, and so a new reading is wanted.
    changed = Signal()

    def __init__(self, parent: QWidget, path: Path, choices: ReadChoices, reason: str, verb: str) -> None:
        super().__init__(parent, f"Preview of {one_line(path.name)}")
        self.resize(min(1120, parent.width() - 40), min(580, parent.height() - 40))
        self.choices, self._found = choices, ReadChoices()
        self.settlements: list[SetColumn] = []
        # Codes that may be real values in some columns, such as the id 999, and so are no choice for the whole file.
        self.number_codes: tuple[str, ...] = ()
        self._file_wide = set(map(str, choices.missing))
        self._sheets: Sequence[str] = ()
        self._remarks: list[Column | StepNote] = []
        self._place = 0

        self.banner, self.table, self.written = Banner(dismissable=False), DataTable(RowSelection(self)), WrittenCells()
        self.banner.turned.connect(lambda way: self._show_remark(self._place + way))
        self.table.is_editable = self.table.source.has_spare_cells = False
        self.written.header_chosen.connect(partial(self._choose, "header_row"))
        self.written.range_chosen.connect(self._choose_range)
        self._pages = QTabWidget(documentMode=True)
        self._pages.addTab(framed("card", column(self.table, margins=2)), "As it will open")
        hint = Text(_HINT, "muted")
        self._pages.addTab(framed("card", column(hint, self.written, margins=6)), "As written")

        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        self.open_button = buttons.addButton(verb, QDialogButtonBox.ButtonRole.AcceptRole)
        self.open_button.setDefault(True)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        self._size, why = Text("Reading…", "muted"), dialog_heading(reason)
        shown = column(self.banner, self._pages, grows=self._pages)
        body = row(self._form(choices_for(path)), shown, spacing=14)
        foot = row(self._size, buttons, grows=self._size)
        self.setLayout(column(why, body, foot, margins=14, spacing=10, grows=body))
        why.setVisible(bool(reason))
        self._show_choices()

    def _form(self, wanted: Sequence[str]) -> QWidget:
        self.lists = {name: Combo(label, tip) for name, (label, tip, _) in _LISTS.items() if name in wanted}
        for name, box in self.lists.items():
            box.activated.connect(lambda place, name=name: self._choose(name, [None, *self._offered(name)][place]))
        tip = "The block that holds the table, with its names. Or drag over it under As written."
        cells = QLineEdit(self.choices.range or "", placeholderText="All, or such as B12:M20")
        self.range = named(cells, "Cells", tip=tip)
        self.range.textEdited.connect(lambda text: self._choose("range", text.strip() or None))
        tip = "Cells that hold one of these are blank. Put a semicolon between them."
        codes = QLineEdit("; ".join(map(str, self.choices.missing)), placeholderText="such as -99; unknown")
        self.missing = named(codes, "Codes for a blank", tip=tip)
        self.missing.textEdited.connect(self._type_codes)
        self._next = Text("For a number, you choose the columns next.", "muted")
        fields: list[QWidget] = [*self.lists.values()]
        if "range" in wanted:
            fields.insert(1 + ("separator" in wanted), self.range)
        lines = column(spacing=2)
        for field in (*fields, self.missing):
            lines.addLayout(column(Text(field.accessibleName(), bold=True), field, margins=(0, 0, 0, 6), spacing=3))
        lines.addWidget(self._next)
        self._next.hide()
        if "keep_footer" in wanted:
            footer = QCheckBox("Keep totals and footnotes")
            footer.setToolTip(tooltip("Takes a last row of totals, and notes under the table, as data."))
            footer.setChecked(self.choices.keep_footer)
            footer.toggled.connect(partial(self._choose, "keep_footer"))
            lines.addWidget(footer)
        lines.addStretch(1)
        panel = framed("page", lines)
        panel.setFixedWidth(self.fontMetrics().height() * 13)
        return panel

    @property
    def choices_to_keep(self) -> ReadChoices:
        """The sheet on show was chosen, even if it is the one that came up first."""
        return replace(self.choices, sheet=self.choices.sheet or self._found.sheet)

    def _offered(self, name: str) -> dict[Any, str]:
        offered = {sheet: one_line(sheet) for sheet in self._sheets} if name == "sheet" else dict(_LISTS[name][2])
        if (chosen := getattr(self.choices, name)) is not None:
            offered.setdefault(chosen, str(chosen))
        return offered

    def _type_codes(self, text: str) -> None:
        codes = codes_in(text)
        self.number_codes = tuple(c for c in codes if c not in self._file_wide and code_number(c) is not None)
        self._next.setVisible(bool(self.number_codes))
        self._choose("missing", tuple(code for code in codes if code not in self.number_codes))

    def _choose_range(self, text: str) -> None:
        if text != self.choices.range:
            self.range.setText(text)
            self._choose("range", text)

    def _choose(self, name: str, value: object) -> None:
        # Another sheet or block has its own layout.
        afresh = {"header_row": None, "first_data_row": None} if name in ("sheet", "range") else {}
        if name == "sheet":
            afresh["range"] = None
            self.range.clear()
        self.choices = replace(self.choices, **afresh, **{name: value})
        if name in ("sheet", "separator", "header_row", "range"):
            self.settlements.clear()
        if name != "range":
            self._pages.setCurrentIndex(0)
        self._show_choices()
        self.changed.emit()

    def _show_choices(self) -> None:
        for name, box in self.lists.items():
            offered, chosen, found = self._offered(name), getattr(self.choices, name), getattr(self._found, name)
            usual = "Automatic" if chosen is not None or found is None else f"{offered.get(found, found)} (automatic)"
            box.offer([usual, *offered.values()], [None, *offered].index(chosen))

    def show_reading(self, reading: Reading) -> None:
        data, self._found, self._sheets = reading.data, reading.choices, reading.sheets
        self._show_data(data)
        judged = f"judged on the first {words.count(len(data), 'row')}" if len(data) else "and no rows"
        self._size.setText(f"{words.count(len(data.columns), 'column')}, {judged}")
        self._show_written(reading.top_rows)
        self._remarks = [*(each for each in data.columns if each.suspicion), *data.notes]
        self._show_remark(0)

    def _show_written(self, top: Sequence[Sequence[str]]) -> None:
        names = self._found.header_row if self.choices.header_row is None else self.choices.header_row
        self.written.show_rows(top, names or 0, self.choices.first_data_row or self._found.first_data_row or 0)
        self._pages.setTabVisible(1, bool(top))
        if not self.written.hasFocus():
            with suppress(Undecided):
                self.written.show_range(CellRange.parse(self.choices.range) if self.choices.range else None)

    def show_failure(self, error: BaseException) -> None:
        if isinstance(error, ChoiceNeeded) and error.top_rows:
            self._show_written(error.top_rows)
        self._show_data(Dataset.of([]))
        self._size.setText("")
        self.banner.say("warning", message_for(error), [])

    def _show_data(self, data: Dataset) -> None:
        self.table.start_afresh(is_sheet=False)
        self.table.show_data(data, set())
        self.open_button.setEnabled(bool(data.columns))
        self._show_choices()

    def _show_remark(self, place: int) -> None:
        if not self._remarks:
            self.banner.hide()
            return
        self._place = place % len(self._remarks)
        remark, among = self._remarks[self._place], (self._place, len(self._remarks))
        if isinstance(remark, StepNote):
            self.banner.say("note", remark.text, [], *among)
        elif doubt := remark.doubt:
            ways = [(each.label, partial(self._settle, remark.name, each)) for each in doubt.settlements]
            self.banner.say("warning", doubt.text, ways, *among)

    def _settle(self, name: str, settlement: Settlement) -> None:
        self.settlements.append(SetColumn.from_recipe({"column": name, **settlement.choices}))
        self.changed.emit()
