"""Starting from the question."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from PySide6.QtWidgets import QBoxLayout

from app.commands.analyses import AnalysisCommands
from app.commands.help import HelpCommands
from app.commands.searching import SearchCommands
from app.commands.touring import TourCommands
from app.workspace import Workspace
from core.analysis import catalogue
from core.errors import UserError, message_for
from core.guide.profiles import Survey
from core.guide.question import Question, Suggestion
from core.guide.questions import QUESTIONS
from core.options.base import Options
from core.project.file import SavedProject
from core.project.opening import is_unstarted
from core.project.project import Project
from core.task import Task
from widgets.basics import tooltip
from widgets.guide.dialog import GuideDialog
from widgets.guide.front_page import FrontPage
from widgets.guide.notes import ProjectNotes
from widgets.results.tabs import START

_LANE = "guide"
_WITHOUT_DATA = next(question for question in QUESTIONS.values() if not question.needs_data)
_KNOWN = "Know the method already? Choose it from New Analysis, or search for it with Ctrl+K."


class GuideCommands:
    def __init__(self, space: Workspace, analyses: AnalysisCommands, manual_pages: HelpCommands) -> None:
        self._space, self._session, menus, results = space, space.session, space.menus, space.results
        self.dialog: GuideDialog | None = None
        self._question: Question[Any] = next(iter(QUESTIONS.values()))
        self._data = self._session.data
        self._survey: Survey | None = None
        # By question, for as long as their columns exist.
        self._answers: dict[str, Options] = {}
        # Those questions whose answers are the user's. A mere guess is made anew when the data change.
        self._answered = set[str]()
        # The columns selected in the builder, from which the guesses are then made.
        self._picked: list[str] = []
        # The one that the user last chose, from which other questions start.
        self._outcome: str | None = None
        self._show_when_ready = False

        self.action = menus.add(
            menus.analysis, "Start from a &Question…", self.ask, "Ctrl+G", "compass", lambda: space.is_free
        )
        self.action.setToolTip(tooltip("Say what you want to find out, and Plainfit picks the method (Ctrl+G)"))
        catalogue_action = menus.analysis.actions()[0]
        menus.analysis.insertAction(catalogue_action, self.action)
        self.button = menus.add_to_toolbar(self.action, "Ask a Question", catalogue_action)
        plan = space.welcome.add_start("Plan a study…", partial(self.ask, _WITHOUT_DATA.key))
        plan.setToolTip(tooltip(f"{_WITHOUT_DATA.text} This needs no data."))

        self.front, self.notes = FrontPage(), ProjectNotes()
        self.front.chosen.connect(self.ask)
        panel, page = results.layout(), results.page.widget().layout()
        assert isinstance(panel, QBoxLayout) and isinstance(page, QBoxLayout)
        panel.addWidget(self.front)
        page.insertWidget(0, self.notes)
        self._session.changed.connect(self._follow_project)
        self._session.replaced.connect(self._forget)
        self._follow_project()
        self.search = SearchCommands(space, self.ask, analyses, manual_pages)
        self.tour = TourCommands(space, self.button, self.search.box)

    def _follow_project(self) -> None:
        session = self._session
        entries = session.project.entries_of(session.table_id)
        has_begun = bool(entries) and not is_unstarted(session.project)
        in_front = bool(session.data.columns) and not has_begun and not session.data.failure
        self._space.results.page.setVisible(not in_front)
        self.front.setVisible(in_front)
        if in_front and entries:
            self._space.results.tabs.setTabText(0, START)
        self.front.shortcut.setText(
            f"{_KNOWN} For {entries[0].analysis.method}, just double-click the columns." if entries else _KNOWN
        )
        self.notes.show_plan(session.project.report)
        # A question about another tab's model leaves little room, and the notes are on that tab.
        if session.entry and getattr(session.entry.options, "model", None):
            self.notes.hide()
        if session.data is not self._data:
            # A role that was settled since may change what any answer should be.
            is_restudied = not self.dialog and session.data.study.roles != self._data.study.roles
            self._answered &= set() if is_restudied else self._answers.keys()
            self._answers = self._answers if self.dialog else {key: self._answers[key] for key in self._answered}
            self._data, self._survey = session.data, None
            if self.dialog:
                self._take_question(self._question.key)

    def _forget(self) -> None:
        self._answers, self._answered, self._outcome = {}, set(), None
        self.notes.section.heading.setChecked(True)
        if self.dialog:
            self.dialog.reject()

    def ask(self, key: str | None = None) -> None:
        """Opens the guide at that question, or else at the last one."""
        if self.dialog or not self._space.is_free:
            return
        has_data, selected = bool(self._session.data.columns), self._space.builder.columns.selected()
        # One column is often still selected from a double click, and means nothing.
        picked = selected if len(selected) > 1 else []
        if picked != self._picked:
            self._picked, self._answers, self._answered = picked, {}, set()
        dialog = self.dialog = GuideDialog(self._space.window, has_data)
        dialog.asked.connect(self._take_question)
        dialog.answered.connect(self._take_answer)
        dialog.show_wanted.connect(self._show_answer)
        dialog.finished.connect(self._close)
        dialog.go_to((key or self._question.key) if has_data else _WITHOUT_DATA.key)
        dialog.open()

    def _close(self) -> None:
        self._space.runner.cancel(_LANE)
        self.dialog, self._show_when_ready = None, False

    def _take_question(self, key: str) -> None:
        assert self.dialog
        self._question, data = QUESTIONS[key], self._session.data
        answers = self._answers.get(key)
        if answers and not all(name in data for name in answers.columns_used()):
            answers = None
        self.dialog.show_waiting()
        self._think(answers)

    def _take_answer(self, changes: dict[str, Any]) -> None:
        assert self.dialog
        assert self._survey
        question, survey = self._question, self._survey.among(self._picked) if self._picked else self._survey
        self._outcome = changes.get("outcome") or self._outcome
        self._answered.add(question.key)
        answers = self._answers[question.key] = question.revised(self._answers[question.key], changes, survey)
        self.dialog.show_answers(self._question, answers, self._session.data)
        self._think(answers)

    def _think(self, answers: Options | None) -> None:
        question, picked, outcome, known = self._question, self._picked, self._outcome, self._survey
        data = self._session.data

        def work(task: Task) -> tuple[Survey, Options, Sequence[Suggestion], str]:
            catalogue()  # The suggestions name their methods from it, and it may still be loading.
            survey = known or Survey(data, task)
            given = answers or (
                question.guess(survey.among(picked)) if picked else question.guess_about(outcome, survey)
            )
            try:
                return survey, given, question.suggest(given, survey), ""
            except UserError as error:
                return survey, given, (), str(error)

        self._space.runner.submit(_LANE, work, lambda thought: self._take_thought(*thought), self._fail)

    def _take_thought(self, survey: Survey, answers: Options, suggestions: Sequence[Suggestion], message: str) -> None:
        assert self.dialog
        self._survey, self._answers[self._question.key] = survey, answers
        if self.dialog.form is None:
            self.dialog.show_answers(self._question, answers, survey.data)
        self.dialog.show_suggestions(suggestions, message)
        if self._show_when_ready:
            self._show_answer()

    def _fail(self, error: Exception) -> None:
        assert self.dialog
        self.dialog.show_suggestions((), message_for(error))

    def _show_answer(self) -> None:
        """A number typed just before the click has to reach the suggestion first."""
        assert self.dialog
        self._show_when_ready = self._space.runner.is_busy(_LANE)
        if not self._show_when_ready and (suggestion := self.dialog.chosen):
            self.dialog.accept()
            if self._session.is_open:
                self._session.apply("Add Analysis", suggestion.edit(self._session.table_id))
            else:
                self._session.open(SavedProject(suggestion.edit(self._session.table_id)(Project())), None)
            self._space.results.page.setFocus()
