"""What the keyboard does alike in every window: Tab, Enter, the context menu, and the ring around the focus."""

import sys
from collections.abc import Iterator
from dataclasses import dataclass

from PySide6.QtCore import QEvent, QItemSelectionModel, QObject, QPoint, QRect, QRectF, Qt, QTimer
from PySide6.QtGui import (
    QColor,
    QContextMenuEvent,
    QCursor,
    QFocusEvent,
    QKeyEvent,
    QKeySequence,
    QPainter,
    QPaintEvent,
    QPen,
    QRegion,
)
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QApplication,
    QDialog,
    QListView,
    QMenuBar,
    QScrollArea,
    QToolButton,
    QWidget,
)
from shiboken6 import isValid

from widgets.tab_order import stops_in
from widgets.theme import colours

_KEY, _HELD, _REASON = Qt.Key, Qt.KeyboardModifier, Qt.FocusReason
_ENTER = (_KEY.Key_Return, _KEY.Key_Enter)
_ARROWS = {_KEY.Key_Up: -1, _KEY.Key_Left: -1, _KEY.Key_Down: 1, _KEY.Key_Right: 1}
_RING_ROOM, _MARGIN_IN_VIEW = 4, 40


def outwards(widget: QWidget | None) -> Iterator[QWidget]:
    """The widget, and what holds it, as far as its window."""
    while widget is not None:
        yield widget
        widget = None if widget.isWindow() else widget.parentWidget()


def go_to(widget: QWidget) -> None:
    widget.setFocus(_REASON.TabFocusReason)
    _scroll_to(widget)


def _scroll_to(widget: QWidget) -> None:
    """Shows as much of it as fits, and above all its cursor or current cell."""
    for holder in outwards(widget.parentWidget()):
        if isinstance(holder, QScrollArea) and (page := holder.widget()) and page.isAncestorOf(widget):
            if widget.height() + _MARGIN_IN_VIEW < holder.height():
                holder.ensureVisible(0, widget.mapTo(page, widget.rect().bottomLeft()).y(), 0, _RING_ROOM)
            holder.ensureWidgetVisible(widget, 0, _MARGIN_IN_VIEW)


class FocusRing(QWidget):
    """Lies just inside its parent's edge, and so moves with it and is never cut off."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.fit(parent.rect())
        self.show()

    def fit(self, area: QRect) -> None:
        self.setGeometry(area)
        # Or each change within would repaint this too.
        self.setMask(QRegion(area) - QRegion(area.adjusted(_RING_ROOM, _RING_ROOM, -_RING_ROOM, -_RING_ROOM)))

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            # The pale line sets the ring off from a button of its own colour.
            for colour, width, inset in ((colours().base, 1, 2.5), (colours().accent_text, 2, 1)):
                painter.setPen(QPen(QColor(colour), width))
                painter.drawRoundedRect(QRectF(self.rect()).adjusted(inset, inset, -inset, -inset), 4, 4)


def has_ring(widget: QWidget) -> bool:
    """Whether it has the focus, and got it by keyboard."""
    return widget.hasFocus() and widget.findChild(FocusRing) is not None


@dataclass(frozen=True)
class _Place:
    """Where the focus is, in terms that outlast the widget that has it."""

    name: str
    holders: list[QWidget]

    @classmethod
    def of(cls, widget: QWidget) -> "_Place":
        return cls(_name(widget), list(outwards(widget)))

    def nearest(self) -> QWidget | None:
        """The widget, or else its namesake or the first stop in the closest thing around it that has any."""
        for holder in filter(isValid, self.holders):
            if stops := stops_in(holder):
                return next((stop for stop in stops if _name(stop) == self.name), stops[0])
        return None


def _name(widget: QWidget) -> str:
    return widget.accessibleName() or (widget.text() if isinstance(widget, QAbstractButton) else "")


class Keyboard(QObject):
    """
    Watches only the widget that has the focus: to filter all of the program's events in Python would slow it.
    A widget keeps Tab for itself while its `wants_tab` is true.
    """

    def __init__(self, application: QApplication) -> None:
        super().__init__(application)
        # Whether the keyboard was used last, and where the pointer then was.
        self._in_use, self._pointer = False, QPoint()
        self._ring: FocusRing | None = None
        self._place: _Place | None = None
        self._before: _Place | None = None
        application.focusChanged.connect(self._follow)

    def _follow(self, old: QWidget | None, new: QWidget | None) -> None:
        self._in_use &= QCursor.pos() == self._pointer
        left = self._place
        if left and isValid(had := left.holders[0]):
            had.removeEventFilter(self)
        if self._in_use and left and not (isValid(had) and had.isVisible() and had.isEnabled()):
            QTimer.singleShot(0, self, lambda: self._rescue(left, new))
        elif self._in_use and new is None and (before := self._before):
            QTimer.singleShot(0, self, lambda: self._rescue(before, None))
        self._place, self._before = _Place.of(new) if new else None, left
        if new:
            new.installEventFilter(self)
        self._show_ring(new)

    @staticmethod
    def _rescue(place: _Place, landed: QWidget | None) -> None:
        """When what has the focus goes, as a remedy's button does, Qt passes it to whatever was made next."""
        untouched = QApplication.focusWidget() is landed and QApplication.activeWindow() is place.holders[-1]
        if untouched and (nearest := place.nearest()):
            go_to(nearest)

    def _show_ring(self, focused: QWidget | None) -> None:
        if self._ring and isValid(self._ring):
            self._ring.hide()
            self._ring.deleteLater()
        wanted = self._in_use and not isinstance(focused, QMenuBar) and QApplication.activePopupWidget() is None
        self._ring = FocusRing(focused) if wanted and focused else None

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        kind = event.type()
        if kind == QEvent.Type.Resize and self._ring and isinstance(watched, QWidget):
            self._ring.fit(watched.rect())
        elif kind == QEvent.Type.FocusOut and isinstance(event, QFocusEvent):
            self._in_use &= event.reason() != _REASON.MouseFocusReason
        elif kind == QEvent.Type.ShortcutOverride:
            self._in_use, self._pointer = True, QCursor.pos()
            # On Linux a line of text would take Ctrl+K for itself, and then what was meant for the search box.
            return isinstance(event, QKeyEvent) and event.matches(QKeySequence.StandardKey.DeleteEndOfLine)
        elif kind == QEvent.Type.KeyPress and isinstance(event, QKeyEvent) and isinstance(watched, QWidget):
            if isinstance(watched, QAbstractItemView):  # Once the key has moved its current cell.
                QTimer.singleShot(0, watched, lambda: _scroll_to(watched))
            return QApplication.activePopupWidget() is None and _press(watched, event)
        return False


def _press(widget: QWidget, event: QKeyEvent) -> bool:
    """False if the key is left to the widget."""
    key, held = _KEY(event.key()), event.modifiers() & ~_HELD.KeypadModifier
    shifted, for_menu = held == _HELD.ShiftModifier, key == _KEY.Key_F10 and held == _HELD.ShiftModifier
    if key in (_KEY.Key_Tab, _KEY.Key_Backtab) and (shifted or not held):
        way = -1 if key == _KEY.Key_Backtab or shifted else 1
        return not getattr(widget, "wants_tab", False) and _step(widget, way)
    acts = for_menu or key in (*_ENTER, _KEY.Key_Menu)
    if acts and isinstance(widget, QListView) and not widget.selectionModel().hasSelection():
        widget.selectionModel().select(widget.currentIndex(), QItemSelectionModel.SelectionFlag.Select)
    if for_menu and sys.platform != "win32":  # Windows does this itself.
        at = QRectF(widget.inputMethodQuery(Qt.InputMethodQuery.ImCursorRectangle) or widget.rect()).center().toPoint()
        QApplication.postEvent(widget, QContextMenuEvent(QContextMenuEvent.Reason.Keyboard, at, widget.mapToGlobal(at)))
        return True
    if isinstance(widget, QAbstractButton) and not held:
        # In a dialog, Enter is otherwise for the default button.
        if key in _ENTER and (isinstance(widget, QToolButton) or not isinstance(widget.window(), QDialog)):
            for kind in (QEvent.Type.KeyPress, QEvent.Type.KeyRelease):
                QApplication.postEvent(widget, QKeyEvent(kind, _KEY.Key_Space, held))
            return True
        if key in _ARROWS and widget.group() is None and not widget.autoExclusive():
            return _step(widget, _ARROWS[key])
    return False


def _step(widget: QWidget, way: int) -> bool:
    stops = stops_in(widget.window())
    own = next((each for each in outwards(widget) if each in stops), None)
    if own is not None:
        go_to(stops[(stops.index(own) + way) % len(stops)])
    return own is not None
