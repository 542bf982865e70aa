"""Keeps the laying out and painting that follow many changes from holding up the window."""

from collections.abc import Iterator
from contextlib import contextmanager

from PySide6.QtCore import QCoreApplication, QEvent, QObject, Qt, QTimer, Signal
from PySide6.QtWidgets import QLayout, QWidget


class _Release(QObject):
    due = Signal()

    def __init__(self, layout: QLayout) -> None:
        super().__init__(layout)
        self._layout = layout
        self.due.connect(self._release, Qt.ConnectionType.QueuedConnection)

    def _release(self) -> None:
        self._layout.setEnabled(True)
        self._layout.update()
        self._layout.activate()
        self.deleteLater()


@contextmanager
def laid_out_once(widget: QWidget) -> Iterator[None]:
    """
    Qt would lay it out, and wrap all its text again, for each part that shows. It shows new parts in its next turn, so
    the layout waits until just after that, and before any painting.
    """
    layout = widget.layout()
    assert layout is not None
    layout.setEnabled(False)
    try:
        yield
    finally:
        _Release(layout).due.emit()


class PaintLater(QObject):
    """Puts off a window's next painting by one turn of the event loop, so that input is heard before it."""

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        window.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() != QEvent.Type.UpdateRequest:
            return False
        watched.removeEventFilter(self)
        QTimer.singleShot(1, watched, lambda: QCoreApplication.postEvent(watched, QEvent(QEvent.Type.UpdateRequest)))
        self.deleteLater()
        return True
