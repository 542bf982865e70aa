"""A project at a glance: its tables, its analyses with their headlines, and its figures."""

from collections.abc import Sequence
from dataclasses import dataclass

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QFrame, QListWidgetItem

from widgets.basics import column, one_line, row, search_box, tool_button, tooltip
from widgets.icons import icon, level_icon
from widgets.report.controls import OrderedList
from widgets.two_lines import TitledItems

_PICTURES = {"table": "table", "analysis": "chart-line", "figure": "squares-four"}


@dataclass(frozen=True)
class OutlineLine:
    # A key of _PICTURES, or "heading".
    kind: str
    id: str
    title: str
    about: str = ""
    warnings: tuple[str, ...] = ()
    # The heading that the user has put an analysis under.
    section: str = ""


class Outline(QFrame):
    # Each carries an OutlineLine.
    chosen = Signal(object)
    rename_wanted = Signal(object)
    group_wanted = Signal(object)
    # Also carries the line whose place it is to take.
    moved = Signal(object, object)

    def __init__(self) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self.lines: list[OutlineLine] = []
        self.search, self.list = search_box("Search the outline"), OrderedList("Outline")
        self.list.setUniformItemSizes(False)
        self.list.setProperty("role", "")
        self.list.setItemDelegate(TitledItems(self.list, bold=False))
        self._rename = tool_button("Rename", None, lambda: self.rename_wanted.emit(self.current), "Rename it", "link")
        self._group = tool_button(
            "Group", None, lambda: self.group_wanted.emit(self.current), "Put it under a heading", "link"
        )
        self.setLayout(
            column(
                self.search, self.list, row(self._rename, self._group, None, self.list.arrows(), spacing=0), margins=8
            )
        )
        self.search.textChanged.connect(self._filter)
        self.list.currentRowChanged.connect(self._follow)
        self.list.itemActivated.connect(lambda _: self.chosen.emit(self.current))
        self.list.itemClicked.connect(self._open_figure)
        self.list.moved.connect(
            lambda old, new: self.moved.emit(self.lines[old], self.lines[min(new, len(self.lines) - 1)])
        )

    @property
    def current(self) -> OutlineLine | None:
        return self.lines[self.list.currentRow()] if self.list.currentRow() >= 0 else None

    def show_lines(self, lines: Sequence[OutlineLine], current: str | None) -> None:
        """`current` is the analysis in view. A table or a figure that the keys are on stays current."""
        was, height = self.current, self.fontMetrics().height()
        wanted = (
            (was.kind, was.id) if was and was.kind != "analysis" and self.list.hasFocus() else ("analysis", current)
        )
        self.list.blockSignals(True)
        while self.list.count() > len(lines):
            self.list.takeItem(self.list.count() - 1)
        for place, line in enumerate(lines):
            if place == self.list.count():
                self.list.addItem(QListWidgetItem())
            elif line == self.lines[place]:
                continue
            item, is_heading = self.list.item(place), line.kind == "heading"
            said = [line.title, *(f"Warning: {each}" for each in line.warnings[:1]), *filter(None, [line.about])]
            item.setText("\n".join(one_line(each, 300) for each in said))
            item.setToolTip(
                tooltip("\n".join([line.title, line.about, *(f"Warning: {each}" for each in line.warnings)]).strip())
            )
            item.setIcon(
                QIcon() if is_heading else level_icon("warning") if line.warnings else icon(_PICTURES[line.kind])
            )
            item.setSizeHint(QSize(10, height * len(said) + 8))
            item.setFlags(Qt.ItemFlag.NoItemFlags if is_heading else QListWidgetItem().flags())
        self.lines = list(lines)
        self.list.setCurrentRow(next((place for place, each in enumerate(lines) if (each.kind, each.id) == wanted), -1))
        self.list.blockSignals(False)
        self._filter()
        self._enable()

    def _filter(self) -> None:
        wanted = self.search.text().casefold().split()
        for place, line in enumerate(self.lines):
            text = " ".join([line.title, line.about, line.section, *line.warnings]).casefold()
            self.list.setRowHidden(
                place, bool(wanted) and (line.kind == "heading" or not all(each in text for each in wanted))
            )

    def _enable(self) -> None:
        self._rename.setEnabled(self.current is not None)
        self._group.setEnabled(bool(self.current and self.current.kind == "analysis"))

    def _follow(self) -> None:
        self._enable()
        if self.current and self.current.kind != "figure":
            self.chosen.emit(self.current)

    def _open_figure(self) -> None:
        """Only on a click or Enter, so that the arrow keys can pass over it."""
        if self.current and self.current.kind == "figure":
            self.chosen.emit(self.current)
