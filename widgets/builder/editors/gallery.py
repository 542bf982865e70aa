"""Editors for a choice among pictures, and for a curve's parameters."""

from collections.abc import Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial

import numpy as np
from PySide6.QtCore import QPointF, QSize, Qt, QTimer
from PySide6.QtGui import QColor, QIcon, QPainter, QPen, QPixmap
from PySide6.QtWidgets import QBoxLayout, QLineEdit, QListWidget, QListWidgetItem

from core.options.gallery import GalleryField, ParameterTicksField, ParameterValuesField, Picture
from core.task import Task
from widgets.basics import Text, line_edit, push_button
from widgets.builder.editor import with_entry
from widgets.builder.editors.choosing import KeyedEditor, TickListEditor
from widgets.builder.editors.plain import ChoiceEditor, explain_beside, typed_number
from widgets.theme import colours

_SIZE, _RIM, _ACROSS = QSize(120, 64), 5, 4


def _drawn(picture: Picture, sharpness: float) -> QIcon:
    parts = [np.array(each) for each in (picture.line, picture.points) if each is not None]
    low, high = np.nanmin(every := np.hstack(parts), 1), np.nanmax(every, 1)
    room = np.array(_SIZE.toTuple()) - 2 * _RIM
    shares = ((part.T - low) / np.where(high > low, high - low, 1) for part in parts)
    line, *points = ([QPointF(*at) for at in _RIM + room * np.abs([0, 1] - part)] for part in shares)
    pixmap = QPixmap(_SIZE * sharpness)
    pixmap.setDevicePixelRatio(sharpness)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QPen(QColor(colours().muted), 3, c=Qt.PenCapStyle.RoundCap))
        for each in points:
            painter.drawPoints(each)
        painter.setPen(QPen(QColor(colours().accent_text), 1.8))
        painter.drawPolyline(line)
    return QIcon(pixmap)


class GalleryEditor(ChoiceEditor):
    field_type = GalleryField  # type: ignore[assignment]
    field: GalleryField

    def build(self) -> None:
        super().build()
        self.button = push_button("Choose from Pictures…", self._start)
        lines = self.layout()
        assert isinstance(lines, QBoxLayout)
        lines.addWidget(self.button)
        self.gallery: QListWidget | None = None
        self._waiting = QTimer(self, interval=30)
        self._waiting.timeout.connect(self._look)

    def _start(self) -> None:
        pool = ThreadPoolExecutor(1)
        self._pictures: Future[Sequence[Picture]] = pool.submit(self.field.pictures, self.options, self.data, Task())
        pool.shutdown(wait=False)
        self.button.setEnabled(False)
        self._waiting.start()

    def _look(self) -> None:
        if not self._pictures.done():
            return
        self._waiting.stop()
        self.button.setEnabled(True)
        self.button.setFocus()
        pictures, line = self._pictures.result(), self.fontMetrics().height()
        self.gallery = gallery = QListWidget(self)
        gallery.setViewMode(QListWidget.ViewMode.IconMode)
        gallery.setIconSize(_SIZE)
        gallery.setWindowFlags(Qt.WindowType.Popup)
        gallery.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        gallery.setAccessibleName(self.field.label)
        gallery.setMovement(QListWidget.Movement.Static)
        gallery.setWordWrap(True)
        cell = QSize(max(_SIZE.width() + 16, 10 * line), _SIZE.height() + 3 * line + 14)
        gallery.setGridSize(cell)
        for each in pictures:
            item = QListWidgetItem(_drawn(each, self.devicePixelRatioF()), "", gallery)
            item.setText(f"{self.field.choices[each.choice]}\n{each.note}".strip())
            item.setSizeHint(cell)
        gallery.setCurrentRow(next((at for at, each in enumerate(pictures) if each.choice == self.value), 0))

        def choose(item: QListWidgetItem) -> None:
            chosen = pictures[gallery.row(item)].choice
            gallery.close()
            self.propose(chosen)

        gallery.itemClicked.connect(choose)
        gallery.itemActivated.connect(choose)
        gallery.resize(_ACROSS * cell.width() + 28, -(-len(pictures) // _ACROSS) * cell.height() + 10)
        screen, at = self.screen().availableGeometry(), self.button.mapToGlobal(self.button.rect().bottomLeft())
        gallery.move(min(at.x(), screen.right() - gallery.width()), min(at.y(), screen.bottom() - gallery.height()))
        gallery.show()
        gallery.setFocus()


class ParameterValuesEditor(KeyedEditor[ParameterValuesField]):
    field_type = ParameterValuesField

    def caption(self) -> Text:
        return Text(self.field.label)

    def labels(self) -> Mapping[str, str]:
        return self.field.parameters(self.options)

    def input_for(self, key: str, label: str) -> QLineEdit:
        return line_edit(f"{self.field.label} {label}", typed=partial(self._read, key))

    def refresh(self) -> None:
        super().refresh()
        for name, line in self.inputs.items():
            line.setText(f"{self.value[name]:.10g}" if name in self.value else "")

    def _read(self, name: str, line: QLineEdit) -> None:
        if self.inputs.get(name) is not line:
            return
        line.setModified(False)
        if (number := typed_number(line.text())) is None and line.text().strip():
            explain_beside(line, "Type a number, or leave it empty.")
            self.refresh()
        else:
            self.propose(with_entry(self.value, name, number))


class ParameterTicksEditor(TickListEditor[ParameterTicksField]):
    field_type = ParameterTicksField

    def is_empty(self) -> bool:
        return not self.field.parameters(self.options)

    def refresh(self) -> None:
        self.show_ticks(self.field.parameters(self.options), self.value)
