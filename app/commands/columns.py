"""What can be done with a column of the table."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from msgspec.structs import replace
from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QMenu

from app.commands.blanking import Codes, ask_where_blank
from app.commands.preparation import PreparationCommands
from app.commands.table_looking import TableLooking
from app.workspace import Workspace
from core import words
from core.data.cells.answers import in_order_of_meaning
from core.data.column import Column, Kind
from core.data.design_roles.coded import Hit, codes_in, hits_of
from core.data.kinds import MOST_LEVELS, as_ordered, numbered_levels
from core.data.study import Role, RoleKind
from core.errors import UserError
from core.project import edits
from core.project.document import Edit
from core.project.saved_columns import save_column, saving_step
from core.steps.across import Scale
from core.steps.edit_columns import DeleteColumns, InsertColumns, LabelRows, MoveColumns, RenameColumn
from core.steps.fill_down import FillDown
from core.steps.saved_column import SavedColumn
from core.steps.scales import shared_levels
from core.steps.set_column import SetColumn
from core.steps.set_columns import SetColumns
from core.steps.study import ROLES, SetRole, SetWeight
from core.task import Task
from widgets.basics import add_item, filled_on_show, pop_up
from widgets.builder.column_list import kind_name
from widgets.dialogs.blank_codes import TITLE as BLANKING
from widgets.dialogs.levels import LevelsDialog
from widgets.dialogs.messages import ask_for_text
from widgets.icons import icon

Names = tuple[str, ...]
_KINDS: dict[str, dict[str, Any]] = {
    "Numbers": {"kind": Kind.NUMBER},
    "Categories": {"kind": Kind.CATEGORY},
    "Ordered": {},
    "Dates": {"kind": Kind.DATE},
    "Text": {"kind": Kind.TEXT},
}
_QUESTIONS = {
    "unit": "In what unit is {}, such as kg or weeks? Sentences and plots will say so.",
    "label": "What is the full wording for {}, such as the question that was asked?",
}
# Those that need no second column. Each is a step.
_ROLES_ALONE: tuple[RoleKind, ...] = ("unit", "order", "codes")
_MOST_ROLES = 100


class ColumnCommands:
    def __init__(self, space: Workspace, menu: QMenu, looking: TableLooking, preparation: PreparationCommands) -> None:
        """`menu` is the one for the current column."""
        self._looking, self._preparation = looking, preparation
        self._space, self._session, self._table = space, space.session, space.table
        filled_on_show(menu, self._fill_for_current)
        space.menus.enable(menu.menuAction(), lambda: self._session.data.columns and space.is_free)
        space.menus.add(
            space.menus.data,
            f"{BLANKING}…",
            lambda: ask_where_blank(space, self._session.data.columns, (), self._blank),
            when=lambda: self._session.data.columns and space.is_free,
        )
        self._table.column_menu_wanted.connect(self._offer)
        self._table.headings.sectionDoubleClicked.connect(self._name_heading)

    def _offer(self, at: QPoint, name: str) -> None:
        if self._space.is_free:
            pop_up(self._space.window, at, partial(self.fill, self._chosen_with(name), name=name))

    def _chosen_with(self, name: str) -> Names:
        return self._table.whole_columns if name in self._table.whole_columns else (name,)

    def _fill_for_current(self, menu: QMenu) -> None:
        if name := self._table.current_column():
            add_item(menu, words.listing(self._chosen_with(name), most=2), None)
            self.fill(self._chosen_with(name), menu, name)

    def fill(self, chosen: Names, menu: QMenu, name: str = "") -> None:
        """What suits only one column is for that `name`, or else the first."""
        data, name, looking, add_step = self._session.data, name or chosen[0], self._looking, self._space.add_step
        if any(each not in data for each in chosen):
            return
        column, these = data[name], "This Column" if len(chosen) == 1 else f"These {len(chosen):,} Columns"
        if saved := saving_step(self._session.table, column):
            refresh = partial(self.refresh, saved) if name in self._table.source.outdated else None
            add_item(menu, "Refresh from Its Analysis", refresh, icon("arrows-clockwise"))
        if len(chosen) > 1:
            add_item(menu, "Score as a Scale…", partial(self._preparation.open_dialog, Scale(columns=chosen)))
        add_item(menu, "Rename…", partial(self._ask_for_name, name), icon("pencil-simple"))
        add_item(menu, "Set the Label…", partial(self._ask_for_fact, chosen, "label", column.label))
        self.fill_kinds(chosen, menu)
        if column.kind is Kind.CATEGORY:
            add_item(menu, "Rename, Order or Merge Levels…", partial(self.edit_levels, chosen))
        if column.kind is Kind.NUMBER:
            add_item(menu, "Set the Unit…", partial(self._ask_for_fact, chosen, "unit", column.noun_and_unit[1]))
        add_item(menu, f"{BLANKING}…", partial(self.ask_for_code, chosen))
        add_item(menu, "Fill Down…", partial(self._preparation.open_dialog, FillDown(columns=chosen)))
        self.fill_roles(chosen, menu.addMenu("Role in the Study"))
        labels = data.label_column == name
        labelling = LabelRows(column=None if labels else name)
        add_item(menu, "Use as Row Labels", partial(add_step, labelling), checked=labels)
        menu.addSeparator()
        self._preparation.fill_compute_menu(menu, chosen)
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

    def fill_kinds(self, chosen: Names, menu: QMenu) -> None:
        kinds = {name: kind_name(self._session.data[name]) for name in chosen}
        for title, facts in _KINDS.items():
            others = tuple(name for name in chosen if kinds[name] != title)
            change = partial(self._order, chosen) if title == "Ordered" else partial(self._say, others, **facts)
            add_item(menu, f"Treat as {title}", change if others else lambda: None, checked=not others)

    def fill_roles(self, chosen: Names, menu: QMenu) -> None:
        study, table, ask = self._session.data.study, self._session.table_id, self._preparation.open_dialog
        own = [role for role in study.roles if role.applies and role.column in chosen]

        def state(label: str, roles: list[Role]) -> None:
            self._space.try_and_apply(label, edits.together(*(edits.state_role(table, role) for role in roles)))

        for kind in _ROLES_ALONE:
            holds = {role.column for role in own if role.role == kind} == set(chosen)
            stating = partial(state, ROLES[kind], [Role(kind, name, applies=not holds) for name in chosen])
            add_item(menu, ROLES[kind], stating if len(chosen) <= _MOST_ROLES else None, checked=holds)
        add_item(menu, "Another Role…", partial(ask, SetRole(column=chosen[0], role="status")))
        refused = [replace(role, applies=False) for role in own]
        add_item(menu, "No Role", partial(state, "No Role", refused) if own else None)
        menu.addSeparator()
        add_item(menu, "Use as Weights…", partial(ask, SetWeight.in_force(study.weight).changed(column=chosen[0])))
        add_item(menu, "Turn the Weights Off", partial(self._space.add_step, SetWeight()) if study.weight else None)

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

    def _say(self, names: Names, **facts: Any) -> None:
        self._space.add_step(SetColumns(columns=names, **facts) if names[1:] else SetColumn(column=names[0], **facts))

    def _order(self, names: Names) -> None:
        """Words that are only in the order of the alphabet have to be put in order first."""
        columns = [self._session.data[name] for name in names]
        if all(each.kind is Kind.CATEGORY for each in columns) and not all(map(_has_order, columns)):
            self.edit_levels(names, ordered=True)
        else:
            self._say(names, ordered=True)

    def _name_heading(self, place: int) -> None:
        if self._space.is_free and (name := self._table.source.name_at(place)):
            self._ask_for_name(name)
        elif self._space.is_free:
            self._ask_for_column(None)

    def _ask_for_name(self, name: str) -> None:
        question = f"What should {words.quoted(name)} be called? Every analysis will follow."
        ask_for_text(self._space.window, "Rename the Column", question, name, partial(self.rename, name))

    def rename(self, name: str, typed: str) -> None:
        if (new := typed.strip()) != name:
            if new and new not in self._session.data:
                self._looking.follow_renaming(name, new)
            self._space.add_step(RenameColumn(column=name, name=new))

    def _ask_for_column(self, before: str | None) -> None:
        def answered(typed: str) -> None:
            self._space.add_step(InsertColumns(names=(typed.strip(),), before=before))
            self._table.go_to(0, names.index(before) if before else len(names))

        names = self._session.data.names
        name = words.unused_name(f"Column {len(names) + 1}", names)
        ask_for_text(self._space.window, "Insert a Column", "What is the new column called?", name, answered)

    def edit_levels(self, names: Names, ordered: bool = False) -> None:
        columns = [column for name in names if (column := self._session.data[name]).kind is Kind.CATEGORY]

        def counted(task: Task) -> dict[str, int]:
            if not columns:
                raise UserError("Only categories have levels. Treat the columns as categories first.")
            if len({level for column in columns for level in column.levels}) > MOST_LEVELS:
                raise UserError(f"There are more than {MOST_LEVELS:,} levels. Recode instead.")
            levels = shared_levels([as_ordered(column) for column in columns] if ordered else columns)
            counts = dict.fromkeys(levels, 0)
            for column in columns:
                for level, count in zip(column.levels, column.level_counts().tolist(), strict=True):
                    counts[level] += count
            return counts

        def ask(counts: dict[str, int]) -> None:
            is_ordered = ordered or all(column.ordered for column in columns)
            LevelsDialog(self._space.window, columns, counts, self._space.add_step, is_ordered).open()

        self._space.run_chore("Counting…", counted, ask, "The levels cannot be listed.")

    def ask_for_code(self, names: Names) -> None:
        """Among several columns, one where the code may be a real value is asked about."""
        space, columns = self._space, [self._session.data[name] for name in names]

        def counted(codes: Names, hits: list[Hit]) -> None:
            if names[1:] and any(hit.doubt for hit in hits):
                ask_where_blank(space, columns, codes, self._blank)
            else:
                self._say(names, missing=codes)

        def answered(typed: str) -> None:
            if codes := codes_in(typed):
                space.run_chore(
                    "Counting…", partial(hits_of, columns, codes), partial(counted, codes), "Nothing changed."
                )

        subject = words.quoted_listing(names)
        question = f"Which value of {subject} stands for a blank, such as -99? Put ; between several."
        ask_for_text(space.window, BLANKING, question, "", answered)

    def _blank(self, found: Codes) -> None:
        alike = {codes: tuple(name for name in found if found[name] == codes) for codes in set(found.values())}
        steps = [SetColumns(columns=names, missing=codes) for codes, names in sorted(alike.items())]
        if steps:
            table = self._session.table_id
            self._space.try_and_apply(BLANKING, edits.together(*(edits.put_step(each, table=table) for each in steps)))

    def _ask_for_fact(self, names: Names, fact: str, old: str) -> None:
        title, question = f"Set the {fact.capitalize()}", _QUESTIONS[fact].format(words.quoted_listing(names))
        ask_for_text(self._space.window, title, question, old, lambda typed: self._say(names, **{fact: typed.strip()}))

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


def _has_order(column: Column) -> bool:
    return bool(
        column.ordered or column.has_given_order or numbered_levels(column) or in_order_of_meaning(column.levels)
    )
