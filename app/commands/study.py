"""Asks about the study's design, over the results and in a dialog."""

from functools import partial

import msgspec
from PySide6.QtWidgets import QBoxLayout

from app.step_editing import StepEditing
from app.workspace import Workspace
from core.data.dataset import Dataset
from core.data.design_roles import blank_codes, open_questions
from core.data.design_roles.asking import question_about
from core.data.study import Role
from core.project import edits
from core.results.notice import StateRole
from core.steps.base import Step
from core.steps.study import SetRole, SetWeight
from core.task import Task
from widgets.dialogs.study import TITLE, Line, StudyDialog
from widgets.table.banner import Banner

_LANE = "study"


class StudyCommands:
    def __init__(self, space: Workspace) -> None:
        self._space, self._session = space, space.session
        self.card = Banner()
        self.dialog: StudyDialog | None = None
        self._shown: tuple[list[Line], int] = [], 0
        self._data: Dataset | None = None
        self._lines: list[Line] = []
        self._dismissed: set[Role] = set()
        self._place = 0
        self.action = space.menus.add(
            space.menus.data,
            "About This Stud&y…",
            self.show_dialog,
            None,
            "question",
            lambda: space.session.data.columns and space.is_free,
        )
        panel = space.results.layout()
        assert isinstance(panel, QBoxLayout)
        panel.insertWidget(1, self.card)
        panel.setStretchFactor(space.results.page, 1)
        self.card.turned.connect(lambda way: self._show(self._place + way))
        self.card.dismissed.connect(self._dismiss)
        self._session.changed.connect(self._follow)
        self._session.result_changed.connect(lambda: self._show(self._place))
        self._session.replaced.connect(self._dismissed.clear)

    def _follow(self) -> None:
        data = self._session.data
        if data is not self._data and self._session.data_is_current:
            if self._data is None or (data.table, data.names) != (self._data.table, self._data.names):
                self._take([])
            self._data = data
            self._space.runner.submit(_LANE, partial(_lines_about, data), self._take, lambda _: self._take([]))

    def _take(self, lines: list[Line]) -> None:
        self._lines = lines
        self._show(self._place)
        if self.dialog:
            weight = self._session.data.study.weight
            self.dialog.show_study(lines, weight.in_words() if weight else "")

    @property
    def _open(self) -> list[Line]:
        """Less any that the result in view is already asking."""
        findings = self._session.state.findings
        remedies = [remedy for notice in (findings.notices if findings else ()) for remedy in notice.remedies]
        asked = {remedy.role.question for remedy in remedies if isinstance(remedy, StateRole)}
        unanswered = (line for line in self._lines if line.answer is None and line.role not in self._dismissed)
        asks_of_code = any(kind == "blank_code" for kind, _ in asked)
        unanswered = (line for line in unanswered if not (asks_of_code and line.role.role == "blank_code"))
        return [line for line in unanswered if line.role.question not in asked]

    def _show(self, place: int) -> None:
        lines = self._open
        self._place = place % max(len(lines), 1)
        if (lines, self._place) == self._shown:
            return
        self._shown = lines, self._place
        if not lines:
            self.card.hide()
            return
        role, question, _ = lines[self._place]
        answers = [
            (label, partial(self._state, msgspec.structs.replace(role, applies=label == "Yes")))
            for label in ("Yes", "No")
        ]
        self.card.say("note", f"About this study: {question}", answers, self._place, len(lines))

    def _dismiss(self) -> None:
        self._dismissed.update(line.role for line in self._open)
        self._show(0)

    def _state(self, role: Role) -> None:
        def state() -> None:
            if self._space.is_free and all(name in self._session.data for name in role.columns):
                self._session.apply(TITLE, edits.answer_role(self._session.data, role))

        self._space.table.after_typing(state)

    def show_dialog(self) -> None:
        dialog = self.dialog = StudyDialog(self._space.window)
        dialog.stated.connect(self._state)
        dialog.role_wanted.connect(lambda: self._edit(SetRole()))
        dialog.weights_wanted.connect(lambda: self._edit(SetWeight.in_force(self._session.data.study.weight)))
        dialog.finished.connect(lambda: setattr(self, "dialog", None))
        self._take(self._lines)
        dialog.open()

    def _edit(self, step: Step) -> None:
        if self.dialog:
            self.dialog.accept()
        StepEditing(self._space, step)


def _lines_about(data: Dataset, task: Task) -> list[Line]:
    weight = data.study.weight
    tally = [Role("weight", weight.column)] if weight and weight.kind == "frequency" else []
    answers: dict[Role, bool | None] = {role: role.applies for role in (*data.study.roles, *tally)}
    codes = {role.event: role for role in reversed(blank_codes(data, data.names))}
    answers |= dict.fromkeys([*codes.values(), *open_questions(data)])
    places = {name: place for place, name in enumerate(data.names)}
    ordered = sorted(
        answers,
        key=lambda role: (role.role != "blank_code", role.role == "order", places.get(role.column, 0), role.role),
    )
    return [Line(role, question_about(role, data), answers[role]) for role in ordered]
