"""A few stops around the window, each outlined and explained."""

from collections.abc import Sequence
from dataclasses import dataclass

from PySide6.QtCore import QEvent, QObject, QPoint, QRect, Qt, QTimer
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QFrame, QWidget

from widgets.basics import Text, column, discard, push_button, row

_OUTLINE, _GAP, _LETTERS_WIDE = 3, 10, 52


@dataclass(frozen=True)
class Stop:
    part: QWidget
    title: str
    text: str


class Tour(QFrame):
    """It blocks nothing: the window can be used all the while."""

    def __init__(self, window: QWidget, stops: Sequence[Stop]) -> None:
        super().__init__(window)
        self.setProperty("role", "tour")
        self.setAccessibleName("Tour")
        self._window, self._stops, self._place = window, stops, 0
        self._outline = QFrame(window)
        self._outline.setProperty("role", "outline")
        self._outline.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self._title, self._text, self._count = Text(scale=1.15, bold=True), Text(), Text(role="muted")
        self._count.setWordWrap(False)
        self._skip, self._back = push_button("Skip the tour", self.end), push_button("Back", lambda: self.go(-1))
        self._next = push_button("Next", lambda: self.go(1))
        self._next.setDefault(True)
        buttons = row(self._count, None, self._skip, self._back, self._next)
        self.setLayout(column(self._title, self._text, buttons, margins=14, spacing=8))
        self.setFixedWidth(self.fontMetrics().averageCharWidth() * _LETTERS_WIDE + 28)
        for watched in (window, *(stop.part for stop in stops)):
            watched.installEventFilter(self)
        self.go(0)

    def go(self, step: int) -> None:
        self._place = max(self._place + step, 0)
        if self._place == len(self._stops):
            self.end()
            return
        stop, last = self._stops[self._place], self._place + 1 == len(self._stops)
        self._title.setText(stop.title)
        self._text.setText(stop.text)
        self._count.setText(f"{self._place + 1} of {len(self._stops)}")
        self._next.setText("Done" if last else "Next")
        self._next.setAccessibleDescription(f"{stop.title}. {stop.text}")
        self._next.setFocus()
        self._skip.setVisible(not last)
        self._back.setVisible(self._place > 0)
        self._arrange()
        self.show()
        self._next.setFocus()

    def end(self) -> None:
        self._stops = ()
        discard(self._outline)
        discard(self)

    def _arrange(self) -> None:
        if not self._stops:
            return
        part, room = self._stops[self._place].part, self._window.rect()
        area = QRect(self._window.mapFromGlobal(part.mapToGlobal(QPoint())), part.size())
        self._outline.setGeometry(area.adjusted(-_OUTLINE, -_OUTLINE, _OUTLINE, _OUTLINE))
        self._outline.setVisible(part.isVisible())
        self.setFixedHeight(self.heightForWidth(self.width()))
        left = min(max(area.left(), _GAP), room.width() - self.width() - _GAP)
        corners = (
            QPoint(left, area.bottom() + _GAP),
            QPoint(area.right() + _GAP, area.top()),
            QPoint(left, area.top() - self.height() - _GAP),
            QPoint(area.left() - self.width() - _GAP, area.top()),
        )
        middle = room.center() - self.rect().center()
        self.move(next((corner for corner in corners if room.contains(QRect(corner, self.size()))), middle))
        self._outline.raise_()
        self.raise_()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Resize, QEvent.Type.Move):
            QTimer.singleShot(0, self, self._arrange)
        return False

    def event(self, event: QEvent) -> bool:
        # Or the window's own shortcut would take the key.
        if event.type() == QEvent.Type.ShortcutOverride and isinstance(event, QKeyEvent):
            event.setAccepted(event.key() == Qt.Key.Key_Escape)
            return event.isAccepted()
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.end()
        else:
            super().keyPressEvent(event)
