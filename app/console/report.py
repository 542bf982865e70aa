"""Writes the report and the figures of `plainfit run`. Qt is started only for a plot or a PDF, and needs no display."""

import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cache
from pathlib import Path

from app.crash_guard import guarded
from core.errors import UserError
from core.export.report.compose import Composer, numbered
from core.export.report.document import Block, Drawing, Images, Montage, Paragraph, Report
from core.export.report.formats import format_of, write_report
from core.export.report.montage import montage_of
from core.export.report.style import Style
from core.files import refuse_original, replacing
from core.project.engine import Engine
from core.project.headless import Run
from core.task import Task

_FIGURE_DPI = 600


@guarded
def write_runs(runs: list[tuple[Run, Engine]], path: Path) -> None:
    """Several files' reports follow each other in one."""
    suffix = format_of(path)
    with _uncollected():
        reports = [_report(run, engine, path, suffix) for run, engine in runs]
        whole = replace(reports[0], blocks=numbered(block for report in reports for block in report.blocks))
        write_report(whole, path, _pdf_of, Task())


@guarded
def write_figures(runs: list[tuple[Run, Engine]], path: Path) -> None:
    """Several are numbered, as in `figure-1.pdf`."""
    plans = [(run.project, engine, plan) for run, engine in runs if run.project for plan in run.project.figures]
    suffix = path.suffix.lower().replace(".tiff", ".tif")
    if not plans or suffix not in (".pdf", ".svg", ".tif", ".png"):
        raise UserError(
            "--figures needs a recipe that has “figures”, and a name that ends in .pdf, .svg, .tif or .png."
        )
    with _uncollected():
        _start_qt()
        from widgets.figure.printing import render_montage

        for number, (project, engine, plan) in enumerate(plans, 1):
            style = Style.of_system().following(project.report)
            own = path.with_stem(f"{path.stem}-{number}") if plans[1:] else path
            refuse_original(own, *project.files)
            with style.writing():
                montage = montage_of(engine, project, plan, style, Task())
            if montage.failures:
                raise UserError(montage.failures[0])
            with replacing(own) as draft:
                draft.write_bytes(render_montage(montage, suffix, _FIGURE_DPI))


@contextmanager
def _uncollected() -> Iterator[None]:
    """Left to itself, the cycle collector could run on a worker and destroy Qt objects there."""
    collecting = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        gc.collect()
        if collecting:
            gc.enable()


def _report(run: Run, engine: Engine, path: Path, suffix: str) -> Report:
    if run.project is None:
        failure = Paragraph.of("body", "This file could not be run.")
        return Report(run.name, "", Style.of_system(), (Paragraph.of("title", run.name), failure))
    refuse_original(path, *run.project.files)

    def render(drawing: Drawing | Montage, width: float, height: float) -> Images | Drawing:
        _start_qt()
        from widgets.report.figures import renderer

        own = renderer(suffix)
        assert own
        return own(drawing, width, height)

    composer = Composer(engine, run.project, Style.of_system(), None if suffix == ".xlsx" else render)
    report = composer.compose(Task()).report
    unread: list[Block] = []
    for outcome in (outcome for outcome in run.outcomes if not outcome.understood):
        unread += [Paragraph.of("subheading", outcome.title), Paragraph.of("body", outcome.error)]
    return replace(report, blocks=(*report.blocks, *unread))


def _pdf_of(report: Report, task: Task) -> bytes:
    _start_qt()
    from widgets.report.sheets import pdf_of

    return pdf_of(report, task)


@cache
def _start_qt() -> object:
    from PySide6.QtWidgets import QApplication

    from app.threads import ready_qt_for_threads

    ready_qt_for_threads()
    # Other systems need no display, and find their fonts only through their own platform.
    platform = ["-platform", "offscreen"] if sys.platform == "linux" else []
    return QApplication.instance() or QApplication(["plainfit", *platform])
