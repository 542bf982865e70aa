"""What can be done with a column of the table."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QMenu

from app.commands.preparation import PreparationCommands
from app.commands.table_looking import TableLooking
from app.workspace import Workspace
from core import words
from core.data.column import Column, Kind
from core.data.kinds import MOST_LEVELS
from core.errors import UserError
from core.project import edits
from core.project.document import Edit
from core.project.saved_columns import save_column, saving_step
from core.steps.edit_columns import DeleteColumns, InsertColumns, LabelRows, MoveColumns, RenameColumn
from core.steps.saved_column import SavedColumn
from core.steps.set_column import SetColumn
from core.task import Task
from widgets.basics import add_item, filled_on_show, pop_up
from widgets.dialogs.levels import LevelsDialog
from widgets.dialogs.messages import ask_for_text
from widgets.icons import icon

_MOST_AT_ONCE = 500


class ColumnCommands:
    def __init__(self, space: Workspace, menu: QMenu, looking: TableLooking, preparation: PreparationCommands) -> None:
        """`menu` is the one for the current column."""
        self._looking, self._preparation = looking, preparation
        self._space, self._session, self._table = space, space.session, space.table
        filled_on_show(menu, self._fill_for_current)
        space.menus.enable(menu.menuAction(), lambda: self._session.data.columns and space.is_free)
        self._table.column_menu_wanted.connect(self._offer)
        self._table.headings.sectionDoubleClicked.connect(self._name_heading)

    def _offer(self, at: QPoint, name: str) -> None:
        if self._space.is_free:
            pop_up(self._space.window, at, partial(self.fill, name))

    def _fill_for_current(self, menu: QMenu) -> None:
        if name := self._table.current_column():
            add_item(menu, name, None)
            self.fill(name, menu)

    def fill(self, name: str, menu: QMenu) -> None:
        if name not in self._session.data:
            return
        data, column = self._session.data, self._session.data[name]
        looking, add_step = self._looking, self._space.add_step
        chosen = self._table.whole_columns if name in self._table.whole_columns else (name,)
        these = "This Column" if len(chosen) == 1 else f"These {len(chosen):,} Columns"
        if saved := saving_step(self._session.table, column):
            refresh = partial(self.refresh, saved) if name in self._table.source.outdated else None
            add_item(menu, "Refresh from Its Analysis", refresh, icon("arrows-clockwise"))
        add_item(menu, "Rename…", partial(self._ask_for_name, name), icon("pencil-simple"))
        for kind in Kind:
            change = (lambda: None) if kind is column.kind else partial(self._change_kind, chosen, kind)
            add_item(menu, f"Treat as {kind.noun.capitalize()}", change, checked=kind is column.kind)
        if column.kind is Kind.CATEGORY:
            add_item(menu, "Rename, Order or Merge Levels…", partial(self._edit_levels, column))
        if column.kind is Kind.NUMBER:
            add_item(menu, "Set the Unit…", partial(self._ask_for_unit, name))
        add_item(menu, "Treat a Code as Blank…", partial(self._ask_for_code, name))
        labels = data.label_column == name
        add_item(
            menu, "Use as Row Labels", partial(add_step, LabelRows(column=None if labels else name)), checked=labels
        )
        menu.addSeparator()
        self._preparation.fill_compute_menu(menu, name)
        menu.addSeparator()
        add_item(menu, "Sort Ascending", partial(looking.sort_by, name, False), icon("sort-ascending"))
        add_item(menu, "Sort Descending", partial(looking.sort_by, name, True), icon("sort-descending"))
        self._fill_placing(menu, chosen)
        add_item(menu, f"Hide {these}", partial(looking.hide, self._table.hidden | set(chosen)), icon("eye-slash"))
        # Once other steps follow, they may name it.
        if saved and len(chosen) == 1 and saved is self._session.table.steps[-1]:
            remove = partial(self._session.apply, f"Remove {name}", edits.remove_step(saved.id, data.table))
            add_item(menu, "Remove This Column", remove, icon("trash"))
        else:
            add_item(menu, f"Delete {these}", partial(add_step, DeleteColumns(columns=chosen)), icon("trash"))

    def _fill_placing(self, menu: QMenu, chosen: tuple[str, ...]) -> None:
        names, passed_over = self._session.data.names, self._table.hidden | set(chosen)
        first, last = names.index(chosen[0]), names.index(chosen[-1])
        left, right = ([name for name in side if name not in passed_over] for side in (names[:first], names[last:]))
        moves: dict[str, Sequence[str | None]] = {
            "Left": left[-1:],
            "Right": [*right, None][1:2],
            "To the Start": left[:1],
            "To the End": [None][: len(right)],
        }
        moving, inserting = menu.addMenu("Move"), menu.addMenu("Insert a Column")
        for text, before in moves.items():
            move = partial(self._space.add_step, MoveColumns(columns=chosen, before=before[0])) if before else None
            add_item(moving, text, move)
        add_item(inserting, "To the Left…", partial(self._ask_for_column, chosen[0]))
        add_item(inserting, "To the Right…", partial(self._ask_for_column, right[0] if right else None))

    def _change_kind(self, names: Sequence[str], kind: Kind) -> None:
        steps = [SetColumn(column=name, kind=kind) for name in names if self._session.data[name].kind is not kind]
        if len(steps) == 1:
            self._space.add_step(steps[0])
        elif len(steps) > _MOST_AT_ONCE:
            self._session.refused.emit(f"At most {_MOST_AT_ONCE} columns can change kind at once. Select fewer.")
        else:
            label = f"Treat {len(steps)} columns as {kind.noun}"
            self._space.try_and_apply(
                label, edits.together(*(edits.put_step(step, table=self._session.table_id) for step in steps))
            )

    def _name_heading(self, place: int) -> None:
        if self._space.is_free and (name := self._table.source.name_at(place)):
            self._ask_for_name(name)
        elif self._space.is_free:
            self._ask_for_column(None)

    def _ask_for_name(self, name: str) -> None:
        def answered(typed: str) -> None:
            if (new := typed.strip()) != name:
                if new and new not in self._session.data:
                    self._looking.follow_renaming(name, new)
                self._space.add_step(RenameColumn(column=name, name=new))

        question = f"What should {words.quoted(name)} be called? Every analysis will follow."
        ask_for_text(self._space.window, "Rename the Column", question, name, answered)

    def _ask_for_column(self, before: str | None) -> None:
        def answered(typed: str) -> None:
            self._space.add_step(InsertColumns(names=(typed.strip(),), before=before))
            self._table.go_to(0, names.index(before) if before else len(names))

        names = self._session.data.names
        name = words.unused_name(f"Column {len(names) + 1}", names)
        ask_for_text(self._space.window, "Insert a Column", "What is the new column called?", name, answered)

    def _edit_levels(self, column: Column) -> None:
        def counted(task: Task) -> list[int]:
            if len(column.levels) > MOST_LEVELS:
                raise UserError(f"{words.quoted(column.name)} has more than {MOST_LEVELS:,} levels. Recode it instead.")
            return column.level_counts().tolist()

        def ask(counts: list[int]) -> None:
            LevelsDialog(self._space.window, column, counts, self._space.add_step).open()

        self._space.run_chore("Counting…", counted, ask, "The levels cannot be listed.")

    def _ask_for_code(self, name: str) -> None:
        def answered(typed: str) -> None:
            if codes := tuple(filter(None, map(str.strip, typed.split(";")))):
                self._space.add_step(SetColumn(column=name, missing=codes))

        question = f"Which value of {words.quoted(name)} stands for a blank, such as -99? Put ; between several."
        ask_for_text(self._space.window, "Treat a Code as Blank", question, "", answered)

    def _ask_for_unit(self, name: str) -> None:
        question = f"What is {words.quoted(name)} measured in, such as kg or weeks? Sentences and plots will say so."
        unit = self._session.data[name].noun_and_unit[1]
        ask_for_text(
            self._space.window,
            "Set the Unit",
            question,
            unit,
            lambda typed: self._space.add_step(SetColumn(column=name, unit=typed.strip())),
        )

    def refresh(self, step: SavedColumn) -> None:
        project, data = self._session.project, self._session.data
        entry = project.entry(step.analysis)
        assert entry is not None
        result_of = self._session.result_of(entry)

        def refreshed(task: Task) -> Edit:
            offer = next((offer for offer in result_of(task).columns if offer.key == step.output), None)
            if offer is None:
                raise UserError(f"{words.quoted(entry.title)} no longer gives this column.")
            return save_column(project, entry, data, offer, step)

        apply = partial(self._session.apply, f"Refresh {step.name}")
        self._space.run_chore(f"Refreshing {step.name}…", refreshed, apply, "The column was not refreshed.")
