"""A panel that can be moved, closed or floated."""

from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QApplication, QDockWidget, QMainWindow, QWidget

_ASIDE = 48


class Dock(QDockWidget):
    """It starts closed."""

    def __init__(self, title: str, name: str, content: QWidget, window: QMainWindow, area: Qt.DockWidgetArea) -> None:
        super().__init__(title, window)
        self.setObjectName(name)
        self.setWidget(content)
        self.hide()
        window.addDockWidget(area, self)
        self._window = window
        self.topLevelChanged.connect(self._step_aside)

    def _step_aside(self, floating: bool) -> None:
        """Floated by its button, it would stay exactly over what takes its place, and look like part of that."""
        if floating and QApplication.mouseButtons() == Qt.MouseButton.NoButton:
            inwards = self._window.geometry().center() - self.geometry().center()
            self.move(self.pos() + QPoint(*(_ASIDE if way > 0 else -_ASIDE for way in (inwards.x(), inwards.y()))))
