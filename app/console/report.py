"""Writes the report of `plainfit run`. Qt is started only for a plot or a PDF, and needs no display."""

import gc
import sys
from dataclasses import replace
from functools import cache
from pathlib import Path

from app.crash_guard import guarded
from core.export.report.compose import Composer, numbered
from core.export.report.document import Block, Drawing, Paragraph, Report
from core.export.report.formats import format_of, write_report
from core.export.report.style import Style
from core.files import refuse_original
from core.project.engine import Engine
from core.project.headless import Run
from core.task import Task


@guarded
def write_runs(runs: list[tuple[Run, Engine]], path: Path) -> None:
    """Several files' reports follow each other in one."""
    suffix, collecting = format_of(path), gc.isenabled()
    # Left to itself, the cycle collector could run on a worker and destroy Qt objects there.
    gc.disable()
    try:
        reports = [_report(run, engine, path, suffix) for run, engine in runs]
        whole = replace(reports[0], blocks=numbered(block for report in reports for block in report.blocks))
        write_report(whole, path, _pdf_of, Task())
    finally:
        gc.collect()
        if collecting:
            gc.enable()


def _report(run: Run, engine: Engine, path: Path, suffix: str) -> Report:
    if run.project is None:
        failure = Paragraph.of("body", "This file could not be run.")
        return Report(run.name, "", Style.of_system(), (Paragraph.of("title", run.name), failure))
    refuse_original(path, *run.project.files)

    def render(drawing: Drawing, width: float, height: float) -> bytes | Drawing:
        _start_qt()
        from widgets.report.figures import as_png, for_pages

        return (for_pages if suffix == ".pdf" else as_png)(drawing, width, height)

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
