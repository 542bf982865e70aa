"""A project's own question, notes and source, above its results."""

from PySide6.QtWidgets import QFrame

from core.project.report_plan import ReportPlan
from widgets.basics import Text, column, one_line
from widgets.section import Section

# The report has the rest.
_MOST_LETTERS = 500
_UNTITLED = "About this project"


class ProjectNotes(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.setProperty("role", "note")
        self.section = Section(_UNTITLED, unfolded=True)
        self._notes, self._source = Text(selectable=True), Text(role="muted", selectable=True)
        self.section.body.addLayout(column(self._notes, self._source, margins=(4, 0, 4, 0), spacing=3))
        self.setLayout(column(self.section, margins=(6, 2, 6, 2)))
        self.hide()

    def show_plan(self, plan: ReportPlan) -> None:
        title = plan.title or _UNTITLED
        self.section.set_title(title)
        self.section.heading.setAccessibleName(title)
        self._notes.setText(one_line(plan.notes, _MOST_LETTERS))
        self._source.setText(one_line(plan.source, _MOST_LETTERS))
        self._source.setVisible(bool(plan.source))
        self.setVisible(bool(plan.notes))
