"""Chooses and orders a report's analyses, headings and notes, and each analysis's tables and plots."""

from collections.abc import Mapping

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QStackedWidget, QWidget

from core.export.report.parts import Part, chosen_parts, with_parts
from core.project.report_plan import AnalysisItem, HeadingItem, Item, MethodsItem, NoteItem, ReportPlan
from widgets.basics import Text, column, framed, row, tool_button
from widgets.report.controls import Line, OrderedList, TextBox

_MOST_OFFERED = 300
_PICTURES = {
    "sentences": "text-align-left",
    "detail": "text-align-left",
    "checks": "check-circle",
    "table": "table",
    "plot": "chart-line",
}
_METHODS = (
    "Written for you: the data's source, its preparation, the rows left out and why, each model with its settings, "
    "and the version of Plainfit."
)


class ContentsEditor(QWidget):
    # Carries a label for Undo, and the new contents.
    edited = Signal(str, object)
    # Carries the place of an item.
    chosen = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self._items: list[Item] = []
        self._titles: Mapping[str, str] = {}
        self._offers: Mapping[str, list[Part]] = {}
        self._listed: list[Part] = []
        self._place, self._part_key = 0, ""
        self.items, self.parts = OrderedList("Contents"), OrderedList("Tables and plots")
        self.text = TextBox("Text of the heading or note", "Type here.", 0, self._retype)
        self._remove = tool_button("", "trash", self._remove_item, "Remove this heading or note")
        self._about, self._details = Text(role="muted"), QStackedWidget()
        above = row(Text("Its checks, tables and plots"), self.parts.arrows())
        above.setStretch(0, 1)
        parts = column(above, self.parts, spacing=2)
        for page in (column(self._about, None, margins=4), column(self.text), parts):
            self._details.addWidget(framed("", page))
        heading = tool_button("Add Heading", "text-h", lambda: self._add("Add Heading", HeadingItem()))
        note = tool_button("Add Note", "note-pencil", lambda: self._add("Add Note", NoteItem()))
        lines = column(row(heading, note, None, self._remove, self.items.arrows(), spacing=0), margins=(0, 6, 0, 0))
        lines.addWidget(self.items, 1)
        lines.addWidget(self._details, 1)
        self.setLayout(lines)
        self.items.currentRowChanged.connect(self._choose)
        self.items.ticked.connect(self._tick)
        self.items.moved.connect(self._move)
        self.parts.ticked.connect(self._tick_part)
        self.parts.moved.connect(self._move_part)

    def show_plan(self, plan: ReportPlan, titles: Mapping[str, str], offers: Mapping[str, list[Part]]) -> None:
        """`titles` and `offers` are by the analyses' ids."""
        self._items, self._titles, self._offers = plan.arranged(list(titles)), titles, offers
        self._place = min(self._place, len(self._items) - 1)
        self.items.show_lines([self._line(item) for item in self._items], self._place)
        self._show_details()

    def _line(self, item: Item) -> Line:
        if isinstance(item, AnalysisItem):
            return Line(self._titles[item.id], "chart-bar", item.include)
        if isinstance(item, MethodsItem):
            return Line("Methods", "flask", item.include)
        if isinstance(item, HeadingItem):
            return Line(item.text.strip() or "Empty heading", "text-h")
        return Line(item.text.strip() or "Empty note", "note-pencil")

    def _show_details(self) -> None:
        item = self._items[self._place]
        self._remove.setEnabled(isinstance(item, HeadingItem | NoteItem))
        if isinstance(item, HeadingItem | NoteItem):
            self.text.show_text(item.text)
            self._details.setCurrentIndex(1)
        elif isinstance(item, AnalysisItem) and item.include and item.id in self._offers:
            chosen = chosen_parts(item, self._offers[item.id])
            self._listed = chosen + [part for part in self._offers[item.id] if part not in chosen][:_MOST_OFFERED]
            lines = [Line(part.title, _PICTURES[part.key.partition(":")[0]], part in chosen) for part in self._listed]
            current = next((place for place, part in enumerate(self._listed) if part.key == self._part_key), -1)
            self.parts.show_lines(lines, current)
            self._details.setCurrentIndex(2)
        else:
            waiting = "Its tables and plots are listed here once it has a result." if item.include else ""
            about = waiting or "Tick it to put it in the report."
            self._about.setText(_METHODS if isinstance(item, MethodsItem) else about)
            self._details.setCurrentIndex(0)

    def _choose(self, place: int) -> None:
        self.text.finish()
        self._place, self._part_key = max(place, 0), ""
        self.items.show_lines([self._line(item) for item in self._items], self._place)
        self._show_details()
        self.chosen.emit(self._place)

    def _put(self, label: str, place: int, item: Item) -> None:
        self.edited.emit(label, (*self._items[:place], item, *self._items[place + 1 :]))

    def _retype(self, text: str) -> None:
        if isinstance(item := self._items[self._place], HeadingItem | NoteItem):
            self._put("Edit the Report's Text", self._place, item.changed(text=text))

    def _tick(self, place: int, ticked: bool) -> None:
        self.text.finish()
        self._put(
            "Add to Report" if ticked else "Take Out of Report", place, self._items[place].changed(include=ticked)
        )

    def _add(self, label: str, item: Item) -> None:
        self.text.finish()
        self._place += 1
        self.edited.emit(label, (*self._items[: self._place], item, *self._items[self._place :]))
        self.chosen.emit(self._place)
        self.text.setFocus()

    def _remove_item(self) -> None:
        self.text.finish()
        self.edited.emit("Remove from Report", (*self._items[: self._place], *self._items[self._place + 1 :]))

    def _move(self, old: int, new: int) -> None:
        self.text.finish()
        items, self._place = list(self._items), new
        items.insert(new, items.pop(old))
        self.edited.emit("Reorder the Report", tuple(items))
        self.chosen.emit(new)

    def _tick_part(self, place: int, ticked: bool) -> None:
        part = self._listed[place]
        others = [each for each in self._chosen() if each != part]
        self._choose_parts("Add to Report" if ticked else "Take Out of Report", part, others + [part] * ticked)

    def _move_part(self, old: int, new: int) -> None:
        chosen = self._chosen()
        if old < len(chosen):
            chosen.insert(new, chosen.pop(old))
            self._choose_parts("Reorder the Report", self._listed[old], chosen)

    def _chosen(self) -> list[Part]:
        item = self._items[self._place]
        return chosen_parts(item, self._offers[item.id]) if isinstance(item, AnalysisItem) else []

    def _choose_parts(self, label: str, current: Part, chosen: list[Part]) -> None:
        if isinstance(item := self._items[self._place], AnalysisItem) and chosen != self._chosen():
            self._part_key = current.key
            self._put(label, self._place, with_parts(item, self._offers[item.id], chosen))
