"""Adding, editing and removing preparation steps, and putting new data under them."""

from functools import partial
from pathlib import Path

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu

from app.commands.swapping import swap
from app.step_editing import StepEditing, choose_data_file
from app.workspace import Workspace
from core import words
from core.analysis import analysis_named
from core.arrays import Ints
from core.data.column import Kind
from core.fingerprint import new_id
from core.project import edits
from core.project.preview import with_free_name
from core.project.project import Entry
from core.project.table import Table
from core.steps.across import Across, Scale
from core.steps.aggregate import Aggregate
from core.steps.base import Step
from core.steps.combine import Append, FileStep, Join
from core.steps.computed import FUNCTIONS, Bins, Reverse, Transform
from core.steps.date_part import PARTS, DatePart
from core.steps.duplicates import REPEAT, DropDuplicates, MarkDuplicates, repeats
from core.steps.fill_down import FillDown
from core.steps.filter import Filter
from core.steps.formula.syntax import written_name
from core.steps.formula_column import Formula
from core.steps.lag import Lag
from core.steps.recode import Recode
from core.steps.reshape import ToLong, ToWide, Transpose
from core.steps.several import PART, RecodeColumns, ReverseColumns
from core.steps.split import Split
from core.steps.study import SetWeight
from widgets.basics import add_item, menu_button
from widgets.icons import icon
from widgets.table.banner import Banner


class PreparationCommands:
    def __init__(self, space: Workspace, next_on_toolbar: QAction) -> None:
        self._space, self._session = space, space.session
        self._count, menus = 0, space.menus
        self.menu = QMenu("Prepare", space.window)
        self._fill_menu()
        menus.data.addSeparator()
        menus.data.addActions(self.menu.actions())
        self.menu.setIcon(icon("funnel"))
        menus.add_to_toolbar(self.menu.menuAction(), "Prepare", next_on_toolbar)
        adder = menu_button("Add", "plus", self.menu, "Add a step")
        space.steps.buttons.insertWidget(0, adder)
        space.steps.edit_wanted.connect(self.open_dialog)
        space.steps.removal_wanted.connect(self.remove)
        self._session.changed.connect(self._show_steps)
        weigh = menus.add(menus.data, "Weight the Rows…", self._weigh, picture="scales")
        menus.enable(weigh, lambda: space.is_open_and_free() and space.session.data.columns)
        # Offers to count the options that the last step has split, until it is dismissed for that step.
        self.offer, self._offered, self._dismissed = Banner(), "", set[str]()
        self.offer.dismissed.connect(self._dismiss)
        space.around_table.addWidget(self.offer)

    def _fill_menu(self) -> None:
        menu, session = self.menu, self._session
        add = partial(self._space.menus.add, when=self._space.is_open_and_free)

        def add_dialogs(to: QMenu, *steps: Step) -> None:
            self._space.menus.enable(to.menuAction(), lambda: session.is_open)
            for step in steps:
                add(to, f"{step.dialog_title}…", partial(self.open_dialog, step))

        def has_scope() -> bool:
            return self._space.builder.scope_form is not None

        add(menu, "&Filter Rows…", self.filter_rows, "Ctrl+Shift+F", "funnel")
        add(menu, "Filter for This Analysis &Only", partial(self._go_to_scope, "filter"), when=has_scope)
        add(menu, "Repeat This Analysis for Each &Group", partial(self._go_to_scope, "for_each"), when=has_scope)
        menu.addSeparator()
        add(menu, "Column from a For&mula…", partial(self.open_dialog, Formula()), "Ctrl+M", "math-operations")
        computed = menu.addMenu(icon("calculator"), "Comp&uted Column")
        add_dialogs(computed, Transform(), Bins(), Lag(), Across(), Reverse(), DatePart(), Recode())
        computed.addSeparator()
        add_dialogs(computed, Scale(), RecodeColumns(), ReverseColumns(), Split())
        tidy = menu.addMenu(icon("eraser"), "Tidy")
        add_dialogs(tidy, FillDown(), MarkDuplicates(), DropDuplicates())
        add(tidy, "Select Duplicate Rows", self._select_duplicates)
        add_dialogs(menu.addMenu(icon("swap"), "Res&hape"), ToLong(), ToWide(), Aggregate(), Transpose())
        add_dialogs(menu.addMenu(icon("files"), "Add from a F&ile"), Append(), Join())
        menu.addSeparator()
        add(menu, "Reloa&d from the File", self.reload, "F5", "arrows-clockwise", when=self._has_file)
        add(menu, "&Swap in Another File…", self.choose_and_swap)
        menu.addSeparator()
        add(menu, "Show the S&teps", self.show_steps, picture="list-numbers", when=lambda: session.is_open)

    @property
    def _file_table(self) -> Table:
        """The one in view, or the one that it follows from."""
        return self._session.project.ancestry(self._session.table_id)[-1]

    def _has_file(self) -> bool:
        return self._space.is_open_and_free() and bool(self._file_table.source.path)

    def fill_compute_menu(self, menu: QMenu, names: tuple[str, ...]) -> None:
        """Adds the new columns that can be worked out from these."""
        name, column = names[0], self._session.data[names[0]]
        menu = menu.addMenu(icon("calculator"), "New Columns from These" if names[1:] else "New Column from This")
        at_once: dict[str, Step] = {}
        asking: list[Step] = [Lag(column=name), Recode(column=name), Split(columns=names)]
        if names[1:]:
            kinds = RecodeColumns, ReverseColumns, Across, Split, MarkDuplicates
            asking = [kind(columns=names) for kind in kinds]
        elif column.scored.kind is Kind.NUMBER:
            at_once = {texts[0]: Transform(column=name, function=key) for key, texts in FUNCTIONS.items()}
            asking = [Bins(column=name), Across(columns=names), Reverse(column=name), *asking]
        elif column.kind is Kind.DATE:
            at_once = {text: DatePart(column=name, part=key) for key, text in PARTS.items()}
        for text, step in at_once.items():
            add_item(menu, text, partial(self._add_column, step))
        menu.addSeparator()
        for step in (*asking, Formula(formula=written_name(name))):
            add_item(menu, f"{step.dialog_title}…", partial(self.open_dialog, step))

    def _add_column(self, step: Step) -> None:
        self._space.table.reveal_new_column()
        self._space.add_step(with_free_name(step, self._session.data))

    def open_dialog(self, step: Step) -> None:
        if isinstance(step, FileStep) and not step.id:
            window = self._space.window
            choose_data_file(self._space, window, step.dialog_title, lambda p: StepEditing(self._space, step).read(p))
        else:
            StepEditing(self._space, step)

    def _weigh(self) -> None:
        self.open_dialog(SetWeight.in_force(self._session.data.study.weight))

    def _select_duplicates(self) -> None:
        """By the selected columns, or else by all."""
        data, names = self._session.data, self._space.table.whole_columns

        def select(marks: Ints) -> None:
            if data is self._session.data:
                self._space.selection.select(data.row_ids, marks == REPEAT)
                rows = words.count(self._space.selection.count, "row repeats", "rows repeat")
                self._space.say(f"{rows} an earlier one in {words.quoted_listing(names) or 'every column'}.")

        self._space.run_chore("Comparing rows…", lambda _: repeats(data, names), select, "No rows were selected.")

    def _offer_counting(self) -> None:
        session = self._session
        step = next((step for step in session.table.steps[-1:] if isinstance(step, Split)), None)
        names = [each.name for each in session.data.columns if each.origin.startswith(step.id + PART)] if step else []
        entries = session.project.entries_of(session.table_id)
        if not step or not names or step.id in self._dismissed or any(names[0] in e.columns_used() for e in entries):
            self.offer.hide()
            return
        self._offered = step.id
        text = f"The answers are now in {words.count(len(names), 'yes/no column')}."
        self.offer.say("note", text, [("Count Them by Option", partial(self._count_options, names))])

    def _dismiss(self) -> None:
        self._dismissed.add(self._offered)
        self.offer.hide()

    def _count_options(self, names: list[str]) -> None:
        analysis = analysis_named("frequencies")
        options = analysis.options.from_recipe({"column": names[0], "more_columns": names[1:]})
        entry = Entry(analysis, options, new_id(), table=self._session.table_id)
        self._session.apply("Count the Options", edits.add_entry(entry))

    def filter_rows(self) -> None:
        """Goes back to the filter if that was the last thing done."""
        last = self._session.table.steps[-1:]
        self.open_dialog(last[0] if last and isinstance(last[0], Filter) else Filter())

    def remove(self, step: Step) -> None:
        edit = edits.remove_step(step.id, self._session.table_id)
        self._space.table.after_typing(partial(self._session.apply, "Remove Step", edit))
        self._space.say("Step removed. Undo brings it back.")

    def show_steps(self) -> None:
        self._space.layout.steps.show()
        self._space.layout.steps.raise_()
        self._space.steps.list.setFocus()

    def _go_to_scope(self, attribute: str) -> None:
        self._space.layout.builder.show()
        self._space.builder.reveal_scope(attribute)

    def reload(self) -> None:
        table = self._file_table
        swap(self._space, table.id, Path(table.source.path), table.source.choices)

    def choose_and_swap(self) -> None:
        space = self._space
        choose_data_file(space, space.window, "Swap in Another File", partial(swap, space, self._file_table.id))

    def _show_steps(self) -> None:
        session, dock = self._session, self._space.layout.steps
        if session.data_is_current:
            self._space.steps.show_steps(session.project, session.data)
            self._offer_counting()
            count = len(session.table.steps)
            if count and not self._count:
                self._space.layout.offer_steps(True)
            self._count = count
            state = ", one failed" if session.data.failure else ""
            dock.setWindowTitle(f"Steps ({count:,}{state})" if count else "Steps")
