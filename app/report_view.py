"""Keeps the report's window in step with the project: applies its edits, and has its preview made on a worker."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtGui import QImage, QShortcut

from app.workspace import Workspace
from core import words
from core.errors import message_for
from core.export.report.compose import Composed, Composer, default_title
from core.export.report.pages import Mark, Typesetter
from core.project.document import Document
from core.project.project import Project
from core.task import Task
from widgets.basics import bring_to_front, tooltip
from widgets.report.figures import for_pages
from widgets.report.painting import typeset
from widgets.report.region import system_style
from widgets.report.sheets import page_image
from widgets.report.window import ReportWindow

_COMPOSING, _PAINTING = "report", "report page"


class ReportView:
    def __init__(self, space: Workspace, export: Callable[[str], object]) -> None:
        session = space.session
        self._session, self._runner = session, space.runner
        self.window = ReportWindow(space.window, export)
        self._shown: Project | None = None
        self._composed: Composed | None = None
        self._starts: list[tuple[int, float]] = []
        # The item to scroll to once the new pages have come.
        self._awaited: int | None = None
        self.window.edited.connect(self._edit)
        self.window.finished.connect(self._rest)
        self.window.contents.chosen.connect(self._scroll_to)
        self.window.preview.lacking.connect(self._paint)
        session.changed.connect(self._follow)
        session.replaced.connect(self.window.hide)
        session.replaced.connect(self._rest)
        for keys, do in (("Ctrl+Z", Document.undo), ("Ctrl+Shift+Z", Document.redo), ("Ctrl+Y", Document.redo)):
            QShortcut(keys, self.window).activated.connect(lambda do=do: do(session.document))

    def show(self) -> None:
        bring_to_front(self.window)
        self._follow()

    def _edit(self, label: str, changes: dict[str, Any]) -> None:
        def edit(project: Project) -> Project:
            plan = project.report.changed(**changes)
            return project if plan == project.report else replace(project, report=plan)

        self._session.apply(label, edit)

    def _rest(self) -> None:
        self._runner.cancel(_COMPOSING, _PAINTING)
        self._shown, self._composed, self._starts = None, None, []
        self.window.progress.stop()
        self.window.preview.show_pages([], (1, 1))

    def _follow(self) -> None:
        project = self._session.project
        if project is self._shown or not self.window.isVisible():
            return
        self._shown = project
        self._show_plan()
        earlier = self._composed.sections if self._composed else {}
        composer = Composer(self._session.engine, project, system_style(), for_pages, earlier)
        self.window.progress.start("Updating…")
        work = partial(_in_pages, composer)
        self._runner.submit(_COMPOSING, work, self._take, self._fail, self.window.progress.advance)

    def _show_plan(self) -> None:
        project = self._session.project
        titles = {entry.id: entry.title for entry in project.entries if not entry.is_blank}
        parts = self._composed.parts if self._composed else {}
        self.window.show_plan(project.report, default_title(project), titles, parts)

    def _take(self, made: tuple[Composed, Typesetter]) -> None:
        self._composed, setter = made
        ends = [*setter.starts, setter.starts[-1]]
        self._starts = [ends[block] for block in self._composed.starts]
        failures = self._composed.failures
        missing = f" {words.count(len(failures), 'part')} cannot be shown. {failures[0]}" if failures else ""
        self._say(f"{words.count(len(setter.pages), 'page')}.{missing}", "\n".join(failures))
        self._show_plan()
        self.window.preview.show_pages(setter.pages, self._composed.report.style.paper)
        if self._awaited is not None:
            self._scroll_to(self._awaited)

    def _fail(self, error: Exception) -> None:
        self._say(message_for(error))
        self.window.preview.show_pages([], (1, 1))

    def _say(self, text: str, more: str = "") -> None:
        self.window.progress.stop()
        self.window.status.setText(text)
        self.window.status.setToolTip(tooltip(more))

    def _scroll_to(self, place: int) -> None:
        self._awaited = place if self._runner.is_busy(_COMPOSING) else None
        if self._awaited is None and place < len(self._starts):
            self.window.preview.scroll_to(*self._starts[place])

    def _paint(self) -> None:
        preview = self.window.preview
        if not self._runner.is_busy(_PAINTING) and (page := preview.wanted) is not None:
            marks, dpi = preview.pages[page], preview.dpi
            work = partial(page_image, marks, preview.paper, dpi)
            self._runner.submit(_PAINTING, work, partial(self._painted, page, marks, dpi), self._fail)

    def _painted(self, page: int, marks: list[Mark], dpi: int, image: QImage) -> None:
        self.window.preview.show_image(page, marks, dpi, image)
        self._paint()


def _in_pages(composer: Composer, task: Task) -> tuple[Composed, Typesetter]:
    composed = composer.compose(task.part(0, 0.8))
    return composed, typeset(composed.report, task.part(0.8, 1))
