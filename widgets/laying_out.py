"""Lays a widget out once after many changes. Qt would do so, and wrap all its text again, for each part that shows."""

from collections.abc import Iterator
from contextlib import contextmanager

from PySide6.QtCore import QObject, Qt, Signal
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
    """Qt shows new parts in its next turn, so the layout waits until just after that, and before any painting."""
    layout = widget.layout()
    assert layout is not None
    layout.setEnabled(False)
    try:
        yield
    finally:
        _Release(layout).due.emit()
