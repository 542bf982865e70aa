"""Keeps the figure's window in step with the project, and has its picture made on a worker."""

from contextlib import suppress
from functools import partial

from PySide6.QtCore import QTimer
from PySide6.QtGui import QImage, QShortcut

from app.picture_output import PictureOutput
from app.workspace import Workspace
from core.errors import UserError, message_for
from core.export.report.document import Montage
from core.export.report.montage import montage_of
from core.project import edits
from core.project.document import Document
from core.project.engine import Engine
from core.project.figure_plan import FigurePlan, Panel
from core.project.project import Project
from core.task import Task
from widgets.basics import bring_to_front
from widgets.figure.printing import montage_image, render_montage
from widgets.figure.window import FigureWindow
from widgets.plots.export import is_light
from widgets.report.region import system_style

_DRAWING, _LISTING = "figure", "figure's plots"
_RESIZED_MS, _MOST_OF_EACH = 150, 40


class FigureView:
    def __init__(self, space: Workspace, output: PictureOutput) -> None:
        self._space, self._session, self._output, self._id = space, space.session, output, ""
        self.window = window = FigureWindow(space.window)
        self._shown: Project | None = None
        self._resized = QTimer(window, singleShot=True, interval=_RESIZED_MS)
        self._resized.timeout.connect(self._draw)
        window.sheet.resized.connect(self._resized.start)
        window.edited.connect(lambda label, plan: self._session.apply(label, edits.put_figure(plan)))
        window.delete_wanted.connect(lambda: self._session.apply("Delete Figure", edits.remove_figure(self._id)))
        window.export_wanted.connect(self._export)
        window.copy_wanted.connect(self._copy)
        window.finished.connect(self._rest)
        self._session.changed.connect(self._follow)
        for keys, do in (("Ctrl+Z", Document.undo), ("Ctrl+Shift+Z", Document.redo), ("Ctrl+Y", Document.redo)):
            QShortcut(keys, window).activated.connect(lambda do=do: do(space.session.document))

    def show(self, figure_id: str) -> None:
        self._id, self._shown = figure_id, None
        self.window.sheet.show_image(QImage())
        bring_to_front(self.window)
        self._follow()

    def _rest(self) -> None:
        self._resized.stop()
        self._space.runner.cancel(_DRAWING, _LISTING)

    def _follow(self) -> None:
        project, window = self._session.project, self.window
        if project is self._shown or not window.isVisible():
            return
        if (plan := project.figure(self._id)) is None:
            window.reject()
            return
        was, self._shown = self._shown, project
        window.show_plan(plan)
        self._draw()
        if was is None or (was.entries, was.tables) != (project.entries, project.tables):
            self._space.runner.submit(
                _LISTING, partial(_offered, self._session.engine, project), window.show_offered, self._fail
            )

    def _montage(self) -> partial[Montage]:
        return partial(_montage, self._session.engine, self._session.project, self.window.plan)

    def _draw(self) -> None:
        make, dpi = self._montage(), self.window.sheet.dpi
        self._resized.stop()

        def drawn(made: tuple[QImage, tuple[str, ...]]) -> None:
            self.window.sheet.show_image(made[0])
            self.window.status.setText(next(iter(made[1]), ""))

        self.window.status.setText("Updating…")
        self._space.runner.submit(
            _DRAWING, lambda task: (montage_image(own := make(task), dpi), own.failures), drawn, self._fail
        )

    def _fail(self, error: Exception) -> None:
        self.window.status.setText(message_for(error))

    def _export(self, suffix: str, dpi: int) -> None:
        make = self._montage()
        self._output.save_as(
            self.window,
            "figure",
            self.window.plan.name,
            suffix,
            lambda task: render_montage(_whole(make(task)), suffix, dpi),
        )

    def _copy(self) -> None:
        make = self._montage()

        def forms(task: Task) -> tuple[QImage, bytes]:
            montage = _whole(make(task))
            is_drawn = all(each and is_light(each.spec) for each in montage.drawings)
            return montage_image(montage, 300), render_montage(montage, ".svg", 300) if is_drawn else b""

        self._output.copy_forms("figure", forms)


def _montage(engine: Engine, project: Project, plan: FigurePlan, task: Task) -> Montage:
    style = system_style().following(project.report)
    with style.writing():
        return montage_of(engine, project, plan, style, task)


def _whole(montage: Montage) -> Montage:
    if montage.failures:
        raise UserError(montage.failures[0])
    return montage


def _offered(engine: Engine, project: Project, task: Task) -> list[tuple[Panel, str, str]]:
    found = []
    for entry in (each for each in project.entries if not each.is_blank):
        with suppress(UserError):
            plots = engine.analyse(project, entry, engine.prepare(project, task, entry.table), task).plots
            found += [(Panel(entry.id, each.key), each.title, entry.title) for each in plots[:_MOST_OF_EACH]]
    return found
