"""Every column on a line of its own, to be looked over and changed many at a time."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QItemSelection, QItemSelectionModel, QPoint, QSize, Qt, Signal
from PySide6.QtGui import QGuiApplication, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QMenu, QTableView, QWidget

from core import words
from core.data.column import Column
from core.data.dataset import Dataset
from core.options.fields import is_scale, scoring
from core.steps.study import roles_by_column
from widgets.basics import (
    Dialog,
    Text,
    column,
    dialog_buttons,
    framed,
    menu_button,
    one_line,
    pop_up,
    push_button,
    row,
    search_box,
    selected_spans,
    tool_button,
    tooltip,
)
from widgets.builder.column_list import ROOT, Index, kind_name
from widgets.icons import kind_icon

NAME, LABEL, KIND, LEVELS, MISSING, ROLE = range(6)
# Each heading, and its width in lines of text. Those with none share what is left.
_HEADINGS = {"Name": 10, "Label": 0, "Kind": 8, "Levels": 0, "Missing codes": 8, "Role": 7}
_HELP = "Select several lines to change them together. Type over a name or a label, or paste a list of labels."
_ROLE, _MOST_LEVELS = Qt.ItemDataRole, 20


def _levels_of(shown: Column) -> str:
    first = shown.changed(levels=shown.levels[:_MOST_LEVELS])
    scored = (" = ".join(dict.fromkeys([f"{score:g}", level])) for level, score in scoring(first))
    more = f" … ({words.whole(len(shown.levels))})" * (len(shown.levels) > _MOST_LEVELS)
    return " · ".join(scored if is_scale(shown) else first.levels) + more


class _Lines(QAbstractTableModel):
    # Carries the column's name, NAME or LABEL, and the text.
    typed = Signal(str, int, str)

    columns: Sequence[Column] = ()
    roles: Mapping[str, str] = {}
    codes: Mapping[str, Sequence[str]] = {}

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.columns)

    def columnCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(_HEADINGS)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _ROLE.DisplayRole) -> Any:
        return (
            list(_HEADINGS)[section] if role == _ROLE.DisplayRole and orientation == Qt.Orientation.Horizontal else None
        )

    def flags(self, index: Index) -> Qt.ItemFlag:
        return super().flags(index) | (Qt.ItemFlag.ItemIsEditable if index.column() <= LABEL else Qt.ItemFlag(0))

    def data(self, index: Index, role: int = _ROLE.DisplayRole) -> Any:
        shown, place = self.columns[index.row()], index.column()
        if role == _ROLE.DecorationRole and place == KIND:
            return kind_icon(shown)
        if role not in (_ROLE.DisplayRole, _ROLE.EditRole, _ROLE.ToolTipRole):
            return None
        levels, codes = _levels_of(shown) if place == LEVELS else "", "; ".join(self.codes.get(shown.name, ()))
        text = (shown.name, shown.label, kind_name(shown), levels, codes, self.roles.get(shown.name, ""))[place]
        return text if role == _ROLE.EditRole else one_line(text, 200) if role == _ROLE.DisplayRole else tooltip(text)

    def setData(self, index: Index, value: Any, role: int = _ROLE.EditRole) -> bool:
        if value.strip() != self.data(index, _ROLE.EditRole):
            self.typed.emit(self.columns[index.row()].name, index.column(), value.strip())
        return True


class VariablesDialog(Dialog):
    # Carries a label for each of some columns.
    labelled = Signal(object)

    def __init__(
        self, parent: QWidget, menus: Mapping[int, Callable[[QMenu], object]], asks: Mapping[int, Callable[[], object]]
    ) -> None:
        """What the places from KIND on lead to: a menu to fill, or a question to ask. NAME has the menu of the rest."""
        super().__init__(parent, "Variables")
        self._menus, self._asks, self._all = menus, asks, tuple[Column, ...]()
        self.lines, unit = _Lines(self), self.fontMetrics().height()
        self.search = search_box("Find a column", "Find by name or label")
        self.search.textChanged.connect(lambda _: self._filter())
        self.grid = QTableView(wordWrap=False)
        self.grid.setTabKeyNavigation(False)
        self.grid.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.grid.setAccessibleName("Variables")
        self.grid.setProperty("role", "results")
        self.grid.setModel(self.lines)
        self.grid.verticalHeader().hide()
        self.grid.verticalHeader().setDefaultSectionSize(unit + 8)
        headings = self.grid.horizontalHeader()
        headings.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        # With the grid's own, each painting would ask of every line whether it is selected.
        headings.setSelectionModel(QItemSelectionModel(self.lines, self))
        headings.setSectionsClickable(False)
        for place, width in enumerate(_HEADINGS.values()):
            self.grid.setColumnWidth(place, width * unit)
            headings.setSectionResizeMode(
                place, headings.ResizeMode.Interactive if width else headings.ResizeMode.Stretch
            )
        self.grid.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.grid.customContextMenuRequested.connect(lambda at: self._offer(NAME, at))
        self.grid.doubleClicked.connect(self._change)
        self.grid.selectionModel().selectionChanged.connect(lambda *_: self._count())
        self._buttons = [
            menu_button("Kind", "circles-three", menus[KIND], "Change the kind of the selected columns"),
            tool_button("Levels…", "list-numbers", asks[LEVELS], "Rename, order or merge their levels"),
            tool_button("Missing Codes…", "prohibit", asks[MISSING], "Treat a code such as -99 as blank"),
            menu_button("Role", "question", menus[ROLE], "Say what they are for in the study"),
            menu_button("More", "dots-three-bold", menus[NAME], "All that can be done with them"),
        ]
        self._counted, close = Text(role="muted"), push_button("Close", self.accept)
        close.setAutoDefault(False)
        foot = row(self._counted, dialog_buttons(close, None))
        foot.setStretch(0, 1)
        body = framed("card", column(self.grid, margins=2))
        self.setLayout(
            column(Text(_HELP, "muted"), row(self.search, *self._buttons), body, foot, margins=14, spacing=8)
        )
        self.resize(QSize(unit * 76, unit * 38).boundedTo(self.screen().availableSize() - QSize(40, 70)))
        self.grid.setFocus()

    def show_data(self, data: Dataset, codes: Mapping[str, Sequence[str]]) -> None:
        self._all, self.lines.roles, self.lines.codes = data.columns, roles_by_column(data.study), codes
        self._filter()

    def selected(self) -> tuple[str, ...]:
        return tuple(
            dict.fromkeys(each.name for span in selected_spans(self.grid) for each in self.lines.columns[span])
        )

    def _filter(self) -> None:
        wanted = self.search.text().strip().casefold()
        columns = [each for each in self._all if wanted in f"{each.name}\n{each.label}".casefold()]
        # A change to a name or a kind leaves the cursor, and any typing, where it is.
        if (
            len(columns) == len(self.lines.columns)
            and sum(a.name != b.name for a, b in zip(columns, self.lines.columns, strict=True)) < 2
        ):
            self.lines.columns = columns
            self.grid.viewport().update()
        else:
            chosen = self.selected()
            self.lines.beginResetModel()
            self.lines.columns = columns
            self.lines.endResetModel()
            self.select(chosen)
        self._count()

    def select(self, names: Sequence[str]) -> None:
        wanted, selection, index = set(names), QItemSelection(), self.lines.index
        chosen = [False, *(each.name in wanted for each in self.lines.columns), False]
        ends = [line for line in range(len(chosen) - 1) if chosen[line] != chosen[line + 1]]
        for first, end in zip(ends[::2], ends[1::2], strict=True):
            selection.select(index(first, NAME), index(end - 1, ROLE))
        self.grid.setCurrentIndex(index(ends[0] if ends else 0, LABEL))
        if ends:
            self.grid.selectionModel().select(selection, QItemSelectionModel.SelectionFlag.ClearAndSelect)

    def _count(self) -> None:
        chosen = len(self.selected())
        self._counted.setText(f"{words.whole(chosen)} of {words.count(len(self._all), 'column')} selected")
        for button in self._buttons:
            button.setEnabled(chosen > 0)

    def _offer(self, place: int, at: QPoint) -> None:
        pop_up(self, self.grid.viewport().mapToGlobal(at), self._menus[place])

    def _change(self, index: Index) -> None:
        if index.column() in self._asks:
            self._asks[index.column()]()
        elif index.column() > LABEL:
            self._offer(index.column(), self.grid.visualRect(index).bottomLeft())
        elif index.isValid():
            self.grid.edit(index)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            if self.search.hasFocus():
                self.grid.setFocus()
            elif self.grid.hasFocus() and self.grid.currentIndex().column() > LABEL:
                self._change(self.grid.currentIndex())
        elif event.matches(QKeySequence.StandardKey.Paste) and (names := self.selected()):
            self._paste(names, QGuiApplication.clipboard().text().splitlines())
        else:
            super().keyPressEvent(event)

    def _paste(self, names: Sequence[str], texts: list[str]) -> None:
        """As in a spreadsheet: one label fills the selection, and several run on down from a single line."""
        if len(names) == 1:
            names = [each.name for each in self.lines.columns[selected_spans(self.grid)[0].start :]]
        elif len(texts) == 1:
            texts = texts * len(names)
        if texts:
            self.labelled.emit({name: " ".join(text.split()) for name, text in zip(names, texts, strict=False)})
