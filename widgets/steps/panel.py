"""Every preparation step in plain words, with whatever it has to say."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from PySide6.QtCore import QRect, QSize, QStringListModel, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QPainter
from PySide6.QtWidgets import QFrame, QListView, QMenu, QStyledItemDelegate, QStyleOptionViewItem

from core import words
from core.data.dataset import Dataset
from core.project.project import Project
from core.steps.base import Step
from widgets.basics import add_item, column, on_right_click, one_line, row, tool_button
from widgets.builder.column_list import Index
from widgets.icons import icon, level_icon
from widgets.theme import colours

_MARGIN, _GUTTER = 4, 34
_WRAPPED = int(Qt.TextFlag.TextWordWrap)
_LONGEST_TEXT = 1200


@dataclass(frozen=True)
class Line:
    """The first stands for the source, and has no step."""

    step: Step | None
    notes: str
    source: str = ""
    failed: bool = False
    # After one that failed.
    waiting: bool = False

    @property
    def text(self) -> str:
        return one_line(self.step.describe() if self.step else self.source, _LONGEST_TEXT)


def lines_of(project: Project, data: Dataset) -> list[Line]:
    table, said = project.table(data.table), defaultdict(list)
    for note in data.notes:
        said[note.step_id].append(note.cause or note.text)
    failure = data.failure
    failed = table.place_of(failure.step_id) if failure else len(table.steps)
    lines = [
        Line(step, " ".join(said[step.id]), failed=place == failed, waiting=place > failed)
        for place, step in enumerate(table.steps)
    ]
    source = table.source
    name = words.quoted(Path(source.path).name) if source.path else "the table"
    own = {step.id for step in table.steps}
    notes = " ".join(note.text for note in data.notes if note.step_id not in own)
    start = f"Start from {name}: {source.data.size_in_words()}"
    if table.parent is not None:
        start = f"Start from the table {words.quoted(project.table(table.parent).title)}, and follow its changes"
    return [Line(None, notes, start), *lines]


class _Lines(QStringListModel):
    lines: Sequence[Line] = ()

    def show(self, lines: list[Line]) -> None:
        self.lines = lines
        self.setStringList([f"{line.text}\n{line.notes}".strip() for line in lines])


class _Painter(QStyledItemDelegate):
    def __init__(self, view: QListView, model: _Lines) -> None:
        super().__init__(view)
        self._view, self._model = view, model

    def _height(self, text: str) -> int:
        width = max(self._view.viewport().width() - _GUTTER - _MARGIN, 40)
        return self._view.fontMetrics().boundingRect(QRect(0, 0, width, 0), _WRAPPED, text).height() if text else 0

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        line = self._model.lines[index.row()]
        return QSize(1, self._height(line.text) + self._height(line.notes) + 2 * _MARGIN)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        line, theme, area = self._model.lines[index.row()], colours(), self._view.visualRect(index)
        if (current := index == self._view.currentIndex()) or line.failed:
            painter.fillRect(area, QColor(theme.accent_soft if current else theme.warning_soft))
        if current:
            painter.fillRect(area.adjusted(0, 0, 3 - area.width(), 0), QColor(theme.accent_text))
        gutter = QRect(area.left(), area.top() + _MARGIN, _GUTTER - 8, self._view.fontMetrics().height())
        painter.setPen(QColor(theme.muted))
        if line.failed or not line.step:
            picture = level_icon("warning") if line.failed else icon("table")
            picture.paint(painter, gutter, Qt.AlignmentFlag.AlignRight)
        else:
            painter.drawText(gutter, Qt.AlignmentFlag.AlignRight, str(index.row()))
        area = area.adjusted(_GUTTER, _MARGIN, -_MARGIN, 0)
        painter.drawText(area.adjusted(0, self._height(line.text), 0, 0), _WRAPPED, line.notes)
        painter.setPen(QColor(theme.muted if line.waiting else theme.text))
        painter.drawText(area, _WRAPPED, line.text)


class StepsPanel(QFrame):
    # Each carries the step.
    edit_wanted = Signal(object)
    removal_wanted = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self.list = QListView(resizeMode=QListView.ResizeMode.Adjust, layoutMode=QListView.LayoutMode.Batched)
        self._model = _Lines(self.list)
        self.list.setAccessibleName("Steps")
        self.list.setModel(self._model)
        self.list.setItemDelegate(_Painter(self.list, self._model))
        self.list.setWordWrap(True)
        self.list.setEditTriggers(QListView.EditTrigger.NoEditTriggers)
        self.list.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        on_right_click(self.list, self._fill_menu)
        self.list.selectionModel().currentChanged.connect(lambda *_: self._enable())
        self._edit = tool_button("Edit", "pencil-simple", lambda: self.edit_wanted.emit(self.step), "Edit this step")
        tip = "Remove this step. The original data is never changed."
        self._remove = tool_button("Remove", "trash", lambda: self.removal_wanted.emit(self.step), tip)
        self.list.doubleClicked.connect(lambda _: self._edit.click())
        self.buttons = column(self._edit, self._remove, None, spacing=2)
        self.setLayout(row(self.list, self.buttons, margins=4))
        self._enable()

    @property
    def step(self) -> Step | None:
        place = self.list.currentIndex().row()
        return self._model.lines[place].step if place >= 0 else None

    def show_steps(self, project: Project, data: Dataset) -> None:
        lines, old, place = lines_of(project, data), self._model.lines, self.list.currentIndex().row()
        if lines == old:
            return
        self._model.show(lines)
        usual = len(lines) - 1 if len(lines) > len(old) else min(place, len(lines) - 1)
        self.list.setCurrentIndex(self._model.index(next((i for i, each in enumerate(lines) if each.failed), usual)))
        self._enable()

    def _enable(self) -> None:
        self._edit.setEnabled(bool(self.step and self.step.form()))
        self._remove.setEnabled(self.step is not None)

    def _fill_menu(self, menu: QMenu) -> None:
        for button in (self._edit, self._remove):
            add_item(menu, button.text(), button.click if button.isEnabled() else None, button.icon())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace):
            self._remove.click()
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._edit.click()
        else:
            super().keyPressEvent(event)
