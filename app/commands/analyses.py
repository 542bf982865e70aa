"""Adding, renaming, copying, moving and deleting analyses, and taking things out of their results."""

from dataclasses import replace
from functools import partial
from itertools import groupby
from typing import Any

from PySide6.QtWidgets import QMenu

from app.commands.starting import carried_over, starting_point
from app.workspace import Workspace
from core import words
from core.analysis import Analysis, analysis_named, catalogue
from core.analysis.step_offer import StepOffer
from core.fingerprint import new_id
from core.project import edits
from core.project.file import SavedProject
from core.project.project import Entry, Project
from core.project.saved_columns import save_column
from core.results.findings import ColumnOffer
from widgets.basics import add_item, filled_on_show, menu_button, pop_up, tool_button
from widgets.dialogs.messages import ask_for_text
from widgets.icons import ACCENT, icon


class AnalysisCommands:
    def __init__(self, space: Workspace) -> None:
        self._space, session = space, space.session
        self._session = session
        menus, menu, tabs = space.menus, space.menus.analysis, space.results.tabs

        def has_entry() -> bool:
            return session.entry is not None

        self.new_menu = filled_on_show(menu.addMenu(icon("plus"), "&New Analysis"), self._fill_catalogue)
        menus.enable(self.new_menu.menuAction(), lambda: session.is_open or space.is_free)
        menus.toolbar.addSeparator()
        menus.add_to_toolbar(self.new_menu.menuAction(), "New Analysis")
        add, can_go = partial(menus.add, menu), self._can_go
        adjust = add("Allow for Other Columns", self.adjust, when=self._can_adjust)
        tip = "Compare the same groups by Cox regression, which can allow for age and the like."
        link = tool_button("Allow for other columns", icon("plus", ACCENT), adjust.trigger, tip, "link")
        link.hide()
        space.results.questions.insertWidget(0, link)
        session.result_changed.connect(lambda: link.setVisible(self._can_adjust()))
        self._about_tab = [
            add("&Rename…", self.rename, "F2", "pencil-simple", has_entry),
            add("D&uplicate", self.duplicate, "Ctrl+D", "copy-simple", has_entry),
            add("Move &Left", partial(self.move, -1), "Ctrl+Shift+PgUp", when=lambda: has_entry() and can_go(-1)),
            add("Move Ri&ght", partial(self.move, 1), "Ctrl+Shift+PgDown", when=lambda: has_entry() and can_go(1)),
            add("&Delete", lambda: self.delete(session.entry_id or ""), None, "trash", has_entry),
        ]
        self._turns = [
            add("&Previous Analysis", partial(self.turn, -1), "Ctrl+PgUp", when=partial(can_go, -1)),
            add("Ne&xt Analysis", partial(self.turn, 1), "Ctrl+PgDown", when=partial(can_go, 1)),
        ]
        self._columns_menu = filled_on_show(menu.addMenu(icon("table"), "Add to &Table"), self._fill_columns)
        menus.enable(self._columns_menu.menuAction(), lambda: session.state.current_result)

        tabs.closed.connect(self.delete)
        tabs.moved.connect(lambda entry_id, place: session.apply("Move Analysis", edits.move_entry(entry_id, place)))
        tabs.tabBarDoubleClicked.connect(lambda _: self.rename())
        tabs.customContextMenuRequested.connect(
            lambda at: pop_up(tabs, tabs.mapToGlobal(at), lambda popup: popup.addActions(self._about_tab))
        )
        space.results.bar.insertWidget(1, menu_button("", "plus", self._fill_catalogue, "New analysis"))
        tip = "Add fitted values, residuals and the like to the table"
        self.columns_button = menu_button("Add to table", "table", self._fill_columns, tip)
        more = menu_button("", "dots-three-bold", self._fill_more, "More commands for this analysis")
        space.results.bar.addWidget(self.columns_button)
        space.results.bar.addWidget(more)
        session.result_changed.connect(
            lambda: self.columns_button.setVisible(bool(session.state.result and session.state.result.columns))
        )
        self._only_planning: bool | None = None
        session.replaced.connect(self._forget_planning)
        session.changed.connect(self._follow_planning)

    def add(self, analysis: Analysis[Any]) -> None:
        session = self._session
        options, steps = starting_point(analysis, session.entry, session.data)
        entry = Entry(analysis, options, table=session.table_id, steps=tuple(steps))
        if session.is_open:
            session.apply("Add Analysis", edits.together(edits.drop_blank_entries(entry.table), edits.add_entry(entry)))
        else:
            session.open(SavedProject(Project(entries=(entry,))), None)

    def _can_adjust(self) -> bool:
        entry = self._session.entry
        return bool(entry and entry.analysis.key == "kaplan_meier" and self._session.state.current_result)

    def adjust(self) -> None:
        """A Cox model of the same rows, to which the user adds the columns."""
        session, cox = self._session, analysis_named("cox")
        if (old := session.entry) and self._can_adjust():
            options, steps = carried_over(cox.options(), old.options, session.data)
            entry = replace(old.bare, id=new_id(), analysis=cox, options=options, section=old.section)
            session.apply("Add Analysis", edits.together(edits.add_entry(entry), edits.prepare_for(entry.id, steps)))
            self._space.say("Double-click the columns to allow for.")

    def _forget_planning(self) -> None:
        self._only_planning = None

    def _follow_planning(self) -> None:
        """Closes the Data panel of a project that has no use for it, and opens it again when it has."""
        session, was = self._session, self._only_planning
        if session.is_open:
            needs = {entry.analysis.needs_data for entry in session.project.entries}
            self._only_planning = needs == {False} and not session.data.columns
            if self._only_planning != was and (self._only_planning or was):
                self._space.layout.table.setVisible(not self._only_planning)

    def rename(self) -> None:
        if entry := self._session.entry:

            def renamed(name: str) -> None:
                if name != entry.title:
                    self._session.apply("Rename Analysis", edits.rename_entry(entry.id, name))

            question = "Name this analysis. Left empty, the name follows its columns."
            ask_for_text(self._space.window, "Rename Analysis", question, entry.title, renamed)

    def duplicate(self) -> None:
        if entry := self._session.entry:
            self._session.apply("Duplicate Analysis", edits.duplicate_entry(entry))

    def delete(self, entry_id: str) -> None:
        self._session.apply("Delete Analysis", edits.remove_entry(entry_id))
        self._space.say("Analysis deleted. Undo brings it back.")

    def _place(self) -> int:
        return self._space.results.tabs.currentIndex()

    def _can_go(self, step: int) -> bool:
        return 0 <= self._place() + step < len(self._session.project.entries)

    def move(self, step: int) -> None:
        self._session.apply("Move Analysis", edits.move_entry(self._session.entry_id or "", self._place() + step))

    def turn(self, step: int) -> None:
        self._session.show_entry(self._session.project.entries[self._place() + step].id)

    def add_column(self, offer: ColumnOffer) -> None:
        session = self._session
        if session.entry and session.state.current_result:
            # A step of the table cannot see what the analysis's own steps make.
            if isinstance(offer, StepOffer) and not session.entry.steps:
                step = offer.step.changed(name=words.unused_name(offer.step.name, session.data.names))
                edit = edits.put_step(step, table=session.entry.table)
            else:
                edit = save_column(session.project, session.entry, session.data, offer, None)
            session.apply(f"Add {offer.title} to the Table", edit)
            self._space.table.reveal_new_column()

    def finish_menu(self) -> None:
        """Once other commands have added what can be asked of a result, puts the upkeep of tabs below that."""
        menus = self._space.menus
        menus.analysis.addAction(self._columns_menu.menuAction())
        for group in (menus.about_result, self._about_tab, self._turns):
            menus.analysis.addSeparator()
            menus.analysis.addActions(group)

    def _fill_catalogue(self, menu: QMenu) -> None:
        for family, analyses in groupby(catalogue().values(), lambda analysis: analysis.family):
            submenu = QMenu(family, menu)
            menu.addMenu(submenu)
            for analysis in analyses:
                usable = self._session.data.columns or not analysis.needs_data
                add_item(submenu, analysis.menu_text, partial(self.add, analysis) if usable else None)
            submenu.setEnabled(any(action.isEnabled() for action in submenu.actions()))

    def _fill_columns(self, menu: QMenu) -> None:
        result = self._session.state.current_result
        for offer in result.columns if result else ():
            add_item(menu, offer.title, partial(self.add_column, offer))

    def _fill_more(self, menu: QMenu) -> None:
        menu.addActions(self._about_tab)
        menu.addSeparator()
        menu.addActions(self._space.menus.about_result)
