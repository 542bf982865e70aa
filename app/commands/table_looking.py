"""Sorting, hiding and finding: ways of looking at the table that change no result."""

from collections.abc import Iterable
from functools import partial

from app.workspace import Workspace
from core import words
from core.arrays import Ints
from core.data.dataset import Dataset
from core.data.finding import Match, find
from core.data.ordering import sorted_rows
from core.errors import message_for
from core.steps.edit_rows import SortRows
from widgets.table.banner import Banner, Button
from widgets.table.find_bar import FindBar

_SORTING, _FINDING = "sorting", "finding"
_MOST_KEYS = 3


class TableLooking:
    def __init__(self, space: Workspace) -> None:
        self._space, self._session, self._table = space, space.session, space.table
        # Each column and whether it descends. The latest sort comes first, and earlier ones settle its ties.
        self.keys: list[tuple[str, bool]] = []
        self._unsorted = False
        self.banner, self.find_bar = Banner(dismissable=False), FindBar()
        self._table.order_wanted.connect(self._sort)
        self._session.changed.connect(self._follow)
        self.find_bar.wanted.connect(self._find)
        self.find_bar.closed.connect(self._table.setFocus)

    def start_afresh(self, keys: list[tuple[str, bool]], hidden: Iterable[str]) -> None:
        self._space.runner.cancel(_SORTING, _FINDING)
        self.keys, self._unsorted = keys, bool(keys)
        self.find_bar.hide()
        self.hide(hidden)

    def _follow(self) -> None:
        if self._unsorted and self._session.data_is_current:
            self._sort(self._session.data)
        self._show_state()

    def sort_by(self, name: str, descending: bool) -> None:
        self.keys = [(name, descending), *(key for key in self.keys if key[0] != name)][:_MOST_KEYS]
        self._sort(self._session.data)
        self._table.scrollToTop()

    def unsort(self) -> None:
        self.keys = []
        self._sort(self._session.data)

    def follow_renaming(self, old: str, new: str) -> None:
        self.keys = [(new if name == old else name, descends) for name, descends in self.keys]

    def _sort(self, data: Dataset) -> None:
        def failed(error: Exception) -> None:
            self.unsort()
            self._space.say(message_for(error))

        self.keys, self._unsorted = [key for key in self.keys if key[0] in data], False
        keys = self.keys
        if keys:
            self._space.runner.submit(_SORTING, lambda _: sorted_rows(data, keys), partial(self._show, data), failed)
        else:
            self._space.runner.cancel(_SORTING)
            self._show(data, None)
        self._show_state()

    def _show(self, data: Dataset, order: Ints | None) -> None:
        if data is not self._session.data:
            self._sort(self._session.data)
            return
        self._table.show_in_order(data, order)
        self._show_state()
        self._space.menus.refresh()

    def _keep_order(self) -> None:
        keys = [key for key in self.keys if key[0] in self._session.data]
        self.unsort()
        if keys:
            descending = tuple(name for name, descends in keys if descends)
            self._space.add_step(SortRows(by=tuple(name for name, _ in keys), descending=descending))

    def hide(self, names: Iterable[str]) -> None:
        self._table.hide_columns(names)
        self._show_state()

    def _show_state(self) -> None:
        hidden = sum(name in self._session.data for name in self._table.hidden)
        said: list[str] = []
        buttons: list[Button] = []
        if self._space.runner.is_busy(_SORTING):
            said.append("Sorting…")
        elif self.keys:
            said.append(f"Viewed in order of {words.quoted(self.keys[0][0])}. Rows keep their numbers.")
            buttons += [("Unsort", self.unsort), ("Keep This Order", self._keep_order)]
        if hidden:
            said.append(f"{words.count(hidden, 'column')} hidden.")
            buttons.append(("Unhide", partial(self.hide, ())))
        if not self._session.data.columns and self._session.is_open and self._session.table.is_typed:
            said.append("Type or paste into the cells. Double-click a heading to name its column.")
        if not said:
            self.banner.hide()
        elif self.banner.isHidden() or self.banner.text.text() != " ".join(said):
            self.banner.say("note", " ".join(said), buttons)

    def begin_finding(self) -> None:
        self._space.layout.table.show()
        self._space.layout.table.raise_()
        self.find_bar.begin()

    def _find(self, way: int) -> None:
        table, wanted, outcome = self._table, self.find_bar.line.text().strip(), self.find_bar.outcome
        if not wanted:
            self._space.runner.cancel(_FINDING)
            outcome.setText("")
            return
        columns = [each for each in enumerate(table.source.dataset.columns) if each[1].name not in table.hidden]
        line = -1 if table.whole_columns else table.currentIndex().row()
        start = (line, table.currentIndex().column()) if way else (-2, 0)
        work = partial(find, columns, table.source.order, wanted, start, way or 1)
        self._space.runner.submit(_FINDING, work, self._show_match, lambda error: outcome.setText(message_for(error)))

    def _show_match(self, match: Match | None) -> None:
        self.find_bar.outcome.setText(f"{match.number:,} of {match.count:,}" if match else "Not found")
        if match:
            line, place = match.cell
            self._table.go_to(line, place)
            if line < 0:
                self._table.selectColumn(place)
