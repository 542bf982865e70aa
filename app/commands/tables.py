"""A project's several tables: opening one beside the others, turning to one, renaming and deleting."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QPoint

from app.commands.importing import ImportCommands
from app.step_editing import choose_data_file
from app.workspace import Workspace
from core import words
from core.arrays import Bools, Ints, among
from core.data.dataset import Dataset
from core.data.readers import ChoiceNeeded, ReadChoices, read_file
from core.data.readers.formats import may_hold_several
from core.data.related_rows import related_rows
from core.errors import message_for
from core.project import edits
from core.project.document import Edit
from core.project.importing import settled
from core.project.opening import starting_on_the_last_table
from core.project.result_table import as_data
from core.project.table import Source
from core.results.table import Table
from core.steps.set_column import SetColumn
from core.task import Task
from widgets.basics import pop_up
from widgets.dialogs.messages import ask_before_deleting, ask_for_text
from widgets.table.tabs import TableTabs

_LANE = "related rows"


class TablesCommands:
    def __init__(self, space: Workspace, importing: ImportCommands) -> None:
        self._space, self._session, self._importing = space, space.session, importing
        session, menus = space.session, space.menus
        # The rows that the user selected, and in which table; and what stands for them in the table in view.
        self._selected: tuple[Ints, Dataset] | None = None
        self._carried: Bools | None = None
        self.tabs = TableTabs()
        space.around_table.insertWidget(0, self.tabs)
        can_open = space.is_open_and_free

        def has_several() -> bool:
            return len(session.project.tables) > 1

        menu = menus.data.addMenu("Ta&bles")
        menus.enable(menu.menuAction(), lambda: session.is_open)
        add = partial(menus.add, menu)
        add("Open Another &File Beside This…", self._choose_file, "Ctrl+T", "folder-plus", can_open)
        add("Open Another &Sheet of This File…", self._choose_sheet, when=lambda: can_open() and self._has_sheets())
        menu.addSeparator()
        add("&Next Table", partial(self._turn, 1), "Ctrl+Shift+T", when=has_several)
        add("&Previous Table", partial(self._turn, -1), when=has_several)
        menu.addSeparator()
        add("&Rename This Table…", self.rename, None, "pencil-simple", lambda: session.is_open)
        add("&Delete This Table", self.delete, None, "trash", lambda: session.table is not session.project.first)
        self.menu = menu
        self.tabs.chosen.connect(lambda table_id: space.table.after_typing(partial(session.show_table, table_id)))
        self.tabs.tabBarDoubleClicked.connect(lambda _: self.rename())
        self.tabs.customContextMenuRequested.connect(self._offer)
        space.results.data_wanted.connect(self._open_results)
        session.turned.connect(self._remember_selection)
        session.replaced.connect(self._forget_selection)
        session.changed.connect(self._follow)

    def _offer(self, at: QPoint) -> None:
        if (place := self.tabs.tabAt(at)) >= 0:
            self.tabs.setCurrentIndex(place)
        pop_up(self.tabs, self.tabs.mapToGlobal(at), lambda popup: popup.addActions(self.menu.actions()))

    def _turn(self, way: int) -> None:
        tables = self._session.project.tables
        self._session.show_table(tables[(tables.index(self._session.table) + way) % len(tables)].id)

    @property
    def _source(self) -> Source:
        return self._session.project.ancestry(self._session.table_id)[-1].source

    def _has_sheets(self) -> bool:
        return may_hold_several(Path(self._source.path))

    def _choose_file(self) -> None:
        choose_data_file(self._space, self._space.window, "Open Another File", self.open_beside)

    def _choose_sheet(self) -> None:
        self._ask(Path(self._source.path), "Choose the sheet to open beside the others.")

    def _ask(self, path: Path, reason: str) -> None:
        self._importing.ask(path, ReadChoices(), reason, "Open", partial(self.open_beside, path))

    def open_beside(
        self, path: Path, choices: ReadChoices | None = None, settlements: Sequence[SetColumn] = ()
    ) -> None:
        def read(task: Task) -> Edit | ChoiceNeeded:
            try:
                data = read_file(path, choices or ReadChoices(), task, can_ask=choices is None)
            except ChoiceNeeded as question:
                return question
            source = Source(data, str(path.resolve()), choices or ReadChoices())
            added = edits.add_table(source, settled(data, settlements, task)[1])
            return edits.together(added, starting_on_the_last_table)

        def opened(answer: Edit | ChoiceNeeded) -> None:
            if isinstance(answer, ChoiceNeeded):
                self._ask(path, str(answer))
            else:
                self._space.table.after_typing(partial(self._session.apply, f"Open {path.name}", answer))
                self._space.layout.table.show()

        self._space.run_chore(f"Opening {path.name}…", read, opened, "The file was not opened.")

    def _open_results(self, table: Table) -> None:
        added = edits.add_table(Source(as_data(table)), name=table.title)
        self._session.apply(f"Open {table.title}", edits.together(added, starting_on_the_last_table))
        self._space.layout.table.show()

    def rename(self) -> None:
        table = self._session.table

        def renamed(name: str) -> None:
            self._session.apply("Rename Table", edits.rename_table(table.id, name))

        ask_for_text(self._space.window, "Rename the Table", "What should this table be called?", table.title, renamed)

    def delete(self) -> None:
        project, table = self._session.project, self._session.table
        family = project.family(table.id)
        analyses = sum(len(project.entries_of(each.id)) for each in family)
        delete = partial(self._session.apply, "Delete Table", edits.remove_table(table.id))
        also = [words.count(analyses, "analysis", "analyses")] * bool(analyses)
        also += [f"the table {words.quoted(each.title)}" for each in family[1:]]
        if also:
            text = f"With it goes all that is made from it: {words.listing(also)}. Undo brings them back."
            ask_before_deleting(self._space.window, f"Delete {words.quoted(table.title)}?", text, delete)
        else:
            delete()
            self._space.say("Table deleted. Undo brings it back.")

    def _remember_selection(self) -> None:
        """One that was only carried here is not widened by being carried back."""
        selection, shown = self._space.selection, self._space.table.source.dataset
        if self._selected is None or (self._carried is not None and selection.mask is not self._carried):
            self._selected = (selection.ids, shown) if selection.count else None
        self._space.runner.cancel(_LANE)
        self._carried = None
        selection.clear()

    def _forget_selection(self) -> None:
        self._space.runner.cancel(_LANE)
        self._selected = self._carried = None

    def _follow(self) -> None:
        session, runner = self._session, self._space.runner
        self.tabs.show_tables(session.project.tables, session.table_id)
        if self._selected and self._carried is None and session.data_is_current:
            (ids, start), end = self._selected, session.data
            carry = partial(self._carry, end)
            runner.submit(_LANE, lambda _: among(end.row_ids, related_rows(ids, start, end)), carry, message_for)

    def _carry(self, data: Dataset, mask: Bools) -> None:
        self._space.selection.select(data.row_ids, mask)
        self._carried = self._space.selection.mask
