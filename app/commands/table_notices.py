"""What the reader left out or assumed, and the columns still in doubt, said over the table."""

from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtGui import QAction

from app.workspace import Workspace
from core.data.cells.rules import Rules
from core.data.column import Column
from core.data.dataset import StepNote
from core.data.doubt import Doubt, Settlement
from core.errors import message_for
from core.project.table_edits import edit_cells, first_row_as_names, mend, typed_in
from core.steps.edit_cells import EditCells
from core.steps.edit_rows import DeleteRows, InsertRows
from core.steps.set_column import SetColumn
from widgets.table.banner import Banner, Button

_LANE = "doubt"
_MOST_SLIPS = 1000


class TableNotices:
    def __init__(
        self, space: Workspace, reread: QAction, make_room: Callable[[], object], emptied: Callable[[], object]
    ) -> None:
        self._space, self._session, self._make_room = space, space.session, make_room
        self._emptied, self._reread = emptied, reread
        self.banner = Banner()
        # The texts of notes, and the names of columns.
        self.dismissed: set[str] = set()
        self._items: list[Column | StepNote] = []
        self._place = 0
        self.banner.turned.connect(lambda way: self._show(self._place + way))
        self.banner.dismissed.connect(self._dismiss)
        self._session.changed.connect(self._follow)
        space.table.columns_selected.connect(self._show_column)

    def _follow(self) -> None:
        data = self._session.data
        if not self._session.data_is_current and data.version != self._session.table.source.data.version:
            return
        doubtful = [column for column in data.columns if column.suspicion]
        # The Steps panel has what the other steps say.
        others = {s.id for s in self._session.table.steps if not isinstance(s, EditCells | InsertRows | DeleteRows)}
        notes = [note for note in data.notes if note.step_id not in others and not note.failed]
        every: list[Column | StepNote] = [*doubtful, *notes]
        items = [item for item in every if _key(item) not in self.dismissed]
        if items != self._items:
            self._items = items
            self._show(self._place if self._place < len(items) else 0)

    def _dismiss(self) -> None:
        self.dismissed.add(_key(self._items[self._place]))
        self._follow()

    def _show_column(self, names: list[str]) -> None:
        data = self._session.data
        if len(names) == 1 and names[0] in data and data[names[0]].suspicion:
            self.dismissed.discard(names[0])
            self._follow()
            self._show(self._items.index(data[names[0]]))

    def _show(self, place: int) -> None:
        self._space.runner.cancel(_LANE)
        if not self._items:
            self.banner.hide()
            self._emptied()
            return
        self._place = place % len(self._items)
        item = self._items[self._place]
        if isinstance(item, StepNote):
            can_change = not item.step_id and self._session.table.source.path
            self._say("note", item.text, [("Change…", self._reread.trigger)] if can_change else [])
        else:
            # Finding the cells takes a pass over the column.
            done = partial(self._say_doubt, item.name)
            self._space.runner.submit(
                _LANE, lambda _: item.doubt, done, lambda e: self._say("warning", message_for(e), [])
            )

    def _say_doubt(self, name: str, doubt: Doubt | None) -> None:
        assert doubt is not None
        ways = [(each.label, partial(self._choose, name, doubt, each)) for each in doubt.settlements]
        buttons: list[Button] = [("Show", partial(self._go_to_next, name, doubt)), *ways]
        if len(doubt.rows) == 1 and doubt.rows[0] == 0 and self._session.table.is_typed:
            buttons.insert(0, ("Use row 1 as the names", self._take_names))
        self._say("warning", doubt.text, buttons)

    def _take_names(self) -> None:
        session = self._session
        if session.data_is_current and self._space.is_free and not session.data.failure:
            session.apply("Use Row 1 as the Names", first_row_as_names(session.data))

    def _say(self, level: str, text: str, buttons: list[Button]) -> None:
        self.banner.say(level, text, buttons, self._place, len(self._items))
        self._make_room()

    def _choose(self, name: str, doubt: Doubt, settlement: Settlement) -> None:
        session, step = self._session, SetColumn.from_recipe({"column": name, **settlement.choices})
        data = session.data
        if not session.data_is_current or not self._space.is_free or name not in data:
            return
        slips = data.row_ids[np.asarray(doubt.rows)[: _MOST_SLIPS + 1]].tolist()
        only_blanks = step.misfits == "blank" and sum("misfits" in way.choices for way in doubt.settlements) == 1
        if only_blanks and len(slips) <= _MOST_SLIPS and typed_in(session.table, data, name, slips):
            session.apply("Clear Cells", edit_cells(data, {name: dict.fromkeys(slips, "")}, Rules()))
        elif data.failure:
            session.apply(step.describe(), mend(data, step))
        else:
            self._space.add_step(step)

    def _go_to_next(self, name: str, doubt: Doubt) -> None:
        table, rows = self._space.table, np.asarray(doubt.rows)
        if len(rows) and name in table.source.dataset:
            place, current = table.source.dataset.names.index(name), table.currentIndex()
            row = table.source.row_at(current.row()) if current.column() == place else None
            following = 0 if row is None else np.searchsorted(rows, row, "right") % len(rows)
            table.hide_columns(table.hidden - {name})
            table.go_to(table.source.line_of(int(rows[following])), place)
            table.setFocus()


def _key(item: Column | StepNote) -> str:
    return item.text if isinstance(item, StepNote) else item.name
