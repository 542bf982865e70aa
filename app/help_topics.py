"""Which part of the manual explains a widget."""

from typing import Any

from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QWidget

from core import manual
from core.manual import Topic
from core.results.table import ShownTable
from core.steps.base import Step
from core.steps.scope import BLANKS, SECTION, Scope
from widgets.builder.editor import Editor
from widgets.keyboard import outwards
from widgets.results.table_view import TableSection
from widgets.steps.dialog import StepDialog

# By the start of the name of the module that a widget's class is in.
PARTS = {
    "widgets.dialogs.code": Topic("code"),
    "widgets.dialogs.recovery": Topic("saving", ("After a crash",)),
    "widgets.dialogs.study": Topic("study"),
    "widgets.guide.dialog": Topic("questions"),
    "widgets.guide.front_page": Topic("questions"),
    "widgets.guide.search_box": Topic("questions", ("Search",)),
    "widgets.figure": Topic("figures"),
    "widgets.outline": Topic("workspace", ("The outline",)),
    "widgets.results.table_format": Topic("reports", ("Tables",)),
    "widgets.report": Topic("reports"),
    "widgets.results.change": Topic("checks"),
    "widgets.results.notices": Topic("checks"),
    "widgets.dialogs.import_preview": Topic("opening-data", ("The preview",)),
    "widgets.dialogs.levels": Topic("the-table", ("Columns",)),
    "widgets.dialogs.variables": Topic("the-table", ("Variables",)),
    "widgets.plots.export_dialog": Topic("plots", ("Copying and exporting",)),
    "widgets.plots.look_editor": Topic("plots", ("Editing",)),
    "widgets.plots": Topic("plots"),
    "widgets.steps": Topic(manual.PREPARING),
    "widgets.builder.preparation": Topic("tables"),
    "widgets.table.tabs": Topic("tables"),
    "widgets.table": Topic("the-table"),
}


def topic_of(widget: QWidget | None, pointer: QPoint | None, analysis: str) -> Topic | None:
    """`analysis` is the page of the one in view. `pointer` is on the screen, and None if the keyboard is in use."""
    for part in outwards(widget):
        if isinstance(part, Editor):
            return _option_topic(part, analysis)
        if isinstance(part, TableSection):
            return _statistic_topic(part, pointer, analysis) or Topic(analysis)
        if isinstance(part, StepDialog):
            return Topic(manual.PREPARING, ("Each step", part.step.dialog_title))
        if topic := next((topic for start, topic in PARTS.items() if type(part).__module__.startswith(start)), None):
            return topic
    return None


def _option_topic(editor: Editor[Any], analysis: str) -> Topic:
    option = f"{editor.field.label} ("
    if isinstance(editor.options, Step):
        return Topic(manual.PREPARING, ("Each step", editor.options.dialog_title, option))
    if isinstance(editor.options, Scope):
        return Topic("blanks", ()) if editor.field.section == BLANKS else Topic(manual.PREPARING, (SECTION, option))
    return Topic(analysis, ("Options", option))


def _statistic_topic(section: TableSection, pointer: QPoint | None, analysis: str) -> Topic | None:
    if (grid := section.grid) is None:
        return None
    line, place = grid.currentIndex().row(), grid.currentIndex().column()
    if pointer is not None:
        at = grid.viewport().mapFromGlobal(pointer)
        line, place = grid.rowAt(at.y()), grid.columnAt(at.x())
    column = ShownTable(table := section.table).source(line + 1, place)[1]
    return manual.statistic_topic(table.key, table.headings[column].key, analysis) if column >= 0 else None
