"""Editing a title or a colour where it stands, by a double click."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFocusEvent, QKeyEvent
from PySide6.QtWidgets import QColorDialog, QLineEdit, QWidget

from core.results.look import PlotLook
from widgets.basics import discard
from widgets.plots.figure import Figure
from widgets.plots.labels import kept_in

# Given the label for Undo and the new look.
Edited = Callable[[str, PlotLook], object]


class LineInPlace(QLineEdit):
    def __init__(
        self, canvas: QWidget, over: QRectF, text: str, typed: Callable[[str], object], width: int = 280
    ) -> None:
        super().__init__(text, canvas)
        self._original, self._typed = text, typed
        box = QRectF(0, 0, min(canvas.width() - 8, width), self.sizeHint().height())
        box.moveCenter(over.center())
        self.setGeometry(kept_in(box, QRectF(canvas.rect())).toRect())
        self._canvas = canvas
        self.selectAll()
        self.show()
        self.setFocus()

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and event.key() in (Qt.Key.Key_Escape, Qt.Key.Key_Return, Qt.Key.Key_Enter):
            if event.type() == QEvent.Type.KeyPress:
                self.setText(self._original if event.key() == Qt.Key.Key_Escape else self.text())
                self._canvas.setFocus()
                self._finish()
            event.accept()
            return True
        return super().event(event)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        if event.reason() != Qt.FocusReason.PopupFocusReason:
            self._finish()

    def _finish(self) -> None:
        if self.isVisible():
            discard(self)
            if self.text().strip() != self._original:
                self._typed(self.text().strip())


def choose_colour(parent: QWidget, figure: Figure, group: int | None, edited: Edited) -> None:
    name, look = "" if group is None else figure.spec.legend[group], figure.look

    def chosen(colour: QColor) -> None:
        edited("Change a Colour", look.changed(colours={**look.colours, name: colour.name()}))

    dialog = QColorDialog(figure.style.colour(group), parent)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.colorSelected.connect(chosen)
    dialog.open()


def edit_at(canvas: QWidget, figure: Figure, at: QPointF, edited: Edited) -> bool:
    """False if there is nothing to edit there."""
    look, spec = figure.look, figure.spec
    key = next((key for key in figure.legend.keys if key.area.contains(at)), None)
    if key and key.kind == "colour":
        choose_colour(canvas, figure, key.index, edited)
        return True
    above = QRectF(0, 0, canvas.width(), figure.panels[0].frame.area.top())
    titles: list[tuple[QRectF, str, Callable[[str], PlotLook]]] = [
        (figure.axes["bottom"].area, spec.x.label, lambda text: look.with_axis(0, label=text)),
        (figure.axes["left"].area, spec.y.label, lambda text: look.with_axis(1, label=text)),
        (above, spec.title, lambda text: look.changed(title=text)),
    ]
    if key and key.kind == "title" and key.index:
        titles.insert(0, (key.area, spec.legend_title, lambda text: look.changed(legend_title=text)))
    if (found := next((each for each in titles if each[0].contains(at)), None)) is None:
        return False
    area, text, retitled = found
    LineInPlace(canvas, area, text, lambda typed: edited("Change a Title", retitled(typed)))
    return True
