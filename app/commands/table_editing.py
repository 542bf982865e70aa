"""Changing cells and rows in the table. Each change is one Undo, and names its rows by id."""

from collections.abc import Sequence
from functools import partial
from itertools import count, islice

import numpy as np
from PySide6.QtCore import QLocale
from PySide6.QtGui import QGuiApplication

from app.commands.files import FileCommands
from app.workspace import Workspace
from core import words
from core.arrays import Ints
from core.data import clipboard
from core.data.cells.rules import DateOrder, Rules
from core.errors import UserError
from core.project import edits, table_edits
from core.project.project import Project
from core.project.table import Table
from core.steps.edit_rows import new_row_ids
from widgets.table.model import Pending

_MOST_INSERTED = 1000
# In characters. More is read on a worker.
_LONG_PASTE = 100_000


class TableEditing:
    def __init__(self, space: Workspace, files: FileCommands) -> None:
        self._files = files
        self._space, self._session, self._table, self._model = space, space.session, space.table, space.table.source
        # The project as the last typing left it, which the table shows ahead of the data.
        self._typed: Project | None = None
        self._table.is_ready = self._resumes
        self._table.typed.connect(self._type)
        self._table.clear_wanted.connect(self.clear)
        self._session.changed.connect(self._follow)
        self._session.turned.connect(lambda _: setattr(self, "_typed", None))

    @property
    def is_ready(self) -> bool:
        """Whether the table on screen is the project's, so that a position on it means what the user sees."""
        session = self._session
        is_shown = self._model.dataset is session.data
        return self._space.is_open_and_free() and is_shown and (session.data_is_current or self._shows_typing)

    @property
    def _shows_typing(self) -> bool:
        session, typed = self._session, self._typed
        if typed is None or not typed.has_table(session.table_id):
            return False
        (now, *above), (then, *was_above) = (each.ancestry(session.table_id) for each in (session.project, typed))
        is_same = now.steps is then.steps and now.source is then.source
        return is_same and all(map(Table.gives_the_data_of, above, was_above))

    def _resumes(self) -> bool:
        if not self.is_ready and not self._space.runner.is_busy():  # The work was cancelled.
            self._session.update()
        return self.is_ready

    def _follow(self) -> None:
        if self._session.data_is_current:
            self._typed = self._session.project
            if self._model.dataset is self._session.data and self._model.pending.cells:
                # Undo came before the typed cells' data did, so no new data will take their place.
                self._model.pending = Pending()
                self._model.resize()
                self._table.repaint_all()
        elif not self._shows_typing:
            # Undo, say, is about to put other rows under the cell being typed.
            self._typed = None
            self._table.editor.end(keep=False)

    def _type(self, line: int, place: int, text: str) -> None:
        if text.strip() != self._model.text_at(line, place):
            self._put("Typing", np.array([line]), [place], [[text]])

    def clear(self) -> None:
        lines, places = self._table.block()
        places = [place for place in places if place < self._model.filled_places]
        self._fill("Clear Cells", lines[lines < self._model.filled_lines], places, "")

    def _fill(self, label: str, lines: Ints, places: list[int], text: str) -> None:
        try:
            clipboard.check_edited(len(lines) * len(places))
        except UserError as error:
            self._session.refused.emit(str(error))
        else:
            self._put(label, lines, places, [[text] * len(lines)] * len(places))

    def copy(self, with_names: bool = False, cut: bool = False) -> None:
        lines, places = self._table.block()
        columns = [column for place in places if (column := self._model.column_at(place)) is not None]
        rows = self._model.rows_at(lines)

        def copied(text: str) -> None:
            QGuiApplication.clipboard().setText(text)
            self._space.say(f"Copied {words.count(len(rows) * len(columns), 'cell')}")
            if cut:
                self._fill("Cut", lines[: len(rows)], places[: len(columns)], "")

        if columns and len(rows):
            work = partial(clipboard.copied, columns, rows, with_names, _own_rules().decimal_mark or ".")
            self._space.run_chore("Copying…", work, copied, "Nothing was copied.")

    def paste(self) -> None:
        text, model = QGuiApplication.clipboard().text(), self._model
        if not model.filled_places and "\n" in text.strip() and len(self._session.project.tables) == 1:
            self._files.once_safe(self._files.importing.paste)
            return
        put = partial(self._paste_at, self._session.project, *self._table.block())
        if len(text) > _LONG_PASTE:
            self._space.run_chore("Pasting…", lambda _: _columns_in(text), put, "Nothing was pasted.")
            return
        try:
            put(_columns_in(text))
        except UserError as error:
            self._session.refused.emit(str(error))

    def _paste_at(self, project: Project, lines: Ints, places: list[int], columns: list[tuple[str, ...]]) -> None:
        model = self._model
        if project is not self._session.project:
            self._session.refused.emit("The project changed while the cells were being read. Paste them again.")
            return
        if not columns or not places or not len(lines):
            return
        height = len(columns[0])
        if len(columns) == height == 1:
            # Selecting whole rows or columns takes in the spare ones, which are not meant.
            lines = lines[lines < model.filled_lines] if len(lines) == model.rowCount() else lines
            places = [p for p in places if p < model.filled_places] if len(places) == model.columnCount() else places
            self._fill("Paste", lines, places, columns[0][0])
        elif model.order is not None and lines[0] + height > model.filled_lines:
            self._session.refused.emit("That runs past the last row of a sorted view. Unsort the table first.")
        else:
            shown = (place for place in count(places[0]) if model.name_at(place) not in self._table.hidden)
            lines = np.arange(height) + lines[0]
            self._put("Paste", lines, list(islice(shown, len(columns))), columns)

    def _put(self, label: str, lines: Ints, places: list[int], columns: Sequence[Sequence[str]]) -> None:
        """Cells beyond the table make new rows and columns. They show at once, while the data is worked out."""
        if not len(lines) or not places:
            return
        model, data = self._model, self._model.dataset
        new = Pending(new_row_ids(max(int(lines[-1]) + 1 - model.filled_lines, 0)))
        taken = {*data.names, *model.pending.names}
        new.names = [words.unused_name(f"Column {p + 1}", taken) for p in range(model.filled_places, places[-1] + 1)]
        changes = [table_edits.insert_rows(data, new.row_ids, model.id_at(model.filled_lines - 1))] * bool(new.row_ids)
        changes += [table_edits.add_columns(data, new.names)] * bool(new.names)
        model.pending.row_ids += new.row_ids
        model.pending.names += new.names
        ids = data.row_ids[model.rows_at(lines)].tolist()
        ids += [model.pending.row_ids[line - len(data)] for line in lines[len(ids) :].tolist()]
        for place, cells in zip(places, columns, strict=True):
            name = model.name_at(place) or ""
            new.cells[name] = dict(zip(ids, cells, strict=True))
            model.pending.cells.setdefault(name, {}).update(new.cells[name])
        model.resize()
        changes.append(table_edits.edit_cells(data, new.cells, _own_rules()))
        typed = self._typed = edits.together(*changes)(self._session.project)
        self._session.apply(label, lambda _: typed)

    def insert_rows(self, below: bool) -> None:
        """As many as are selected."""
        model, lines = self._model, self._chosen_lines()
        at = model.filled_lines if not len(lines) else int(lines[-1]) + 1 if below else int(lines[0])
        ids = new_row_ids(min(max(len(lines), 1), _MOST_INSERTED))
        edit = table_edits.insert_rows(model.dataset, ids, model.id_at(at - 1))
        self._session.apply(f"Insert {words.count(len(ids), 'Row')}", edit)
        self._table.go_to(at, max(self._table.currentIndex().column(), 0))
        self._space.selection.clear()

    def _chosen_lines(self) -> Ints:
        lines = self._table.block()[0]
        return lines[:0] if self._table.whole_columns else lines[lines < self._model.filled_lines]

    def delete_rows(self) -> None:
        data, ids = self._model.dataset, self._space.selection.ids
        self._space.selection.clear()
        self._session.apply(f"Delete {words.count(len(ids), 'Row')}", table_edits.delete_rows(data, ids))


def _columns_in(text: str) -> list[tuple[str, ...]]:
    return list(zip(*clipboard.pasted(text), strict=True))


def _own_rules() -> Rules:
    """How this user writes numbers and dates."""
    locale = QLocale.system()
    first = locale.dateFormat(QLocale.FormatType.ShortFormat)[:1]
    order: DateOrder | None = "dmy" if first == "d" else "mdy" if first == "M" else None
    return Rules("," if locale.decimalPoint() == "," else ".", order)
