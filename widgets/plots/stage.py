"""Holds the large plot: above the results, or spread over the window."""

from PySide6.QtCore import QEvent, QObject, QRect, Qt
from PySide6.QtWidgets import QDockWidget, QMainWindow, QSplitter, QWidget

from widgets.basics import column, framed, named
from widgets.icons import icon
from widgets.plots.panel import PlotPanel

# The plot's height against that of the results under it.
_SHARES = [8000, 2000]


class Stage(QObject):
    """Spreading lays the plot over the other panels, so their arrangement, which is saved, stays as it is."""

    def __init__(self, window: QMainWindow, results: QWidget, panel: PlotPanel, builder: QDockWidget) -> None:
        super().__init__(window)
        self._window, self._panel, self._builder = window, panel, builder
        self._splitter = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False)
        holder = results.parentWidget()
        lines = holder.layout() if holder else None
        assert lines is not None
        lines.replaceWidget(results, self._splitter)
        self._splitter.addWidget(panel)
        self._splitter.addWidget(results)
        self._splitter.setSizePolicy(results.sizePolicy())
        self._splitter.setSizes(_SHARES)
        self._lines = column(margins=2)
        self.cover = framed("card", self._lines)
        self.cover.setParent(window)
        self.cover.hide()
        panel.resize_wanted.connect(lambda: self._spread(self.cover.isHidden()))
        panel.shown.connect(lambda: self._spread(self.cover.isVisible() and not panel.isHidden()))
        for watched in (window, builder):
            watched.installEventFilter(self)

    def _spread(self, spread: bool) -> None:
        if spread == self.cover.isVisible():
            return
        if spread:
            self._lines.addWidget(self._panel)
            self._fit()
            self.cover.raise_()
        else:
            hidden = self._panel.isHidden()
            self._splitter.insertWidget(0, self._panel)
            self._splitter.setSizes(_SHARES)
            self._panel.setHidden(hidden)
        self.cover.setVisible(spread)
        name = "Show the other panels again" if spread else "Enlarge"
        named(self._panel.resizer, name, tip=name).setIcon(icon("arrows-in-simple" if spread else "arrows-out-simple"))

    def _fit(self) -> None:
        area = QRect(self._window.centralWidget().geometry())
        for dock in self._window.findChildren(QDockWidget):
            if dock is not self._builder and not dock.visibleRegion().isEmpty() and not dock.isFloating():
                area |= dock.geometry()
        self.cover.setGeometry(area)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize and self.cover.isVisible():
            self._fit()
        return False
