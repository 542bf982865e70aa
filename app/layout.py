"""Where the panels are: the standard arrangement, and the user's own as plain values."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from PySide6.QtCore import QByteArray, Qt
from PySide6.QtWidgets import QDockWidget, QMainWindow, QWidget

from app.plot_docks import PlotDocks
from widgets.dock import Dock

_AREA = Qt.DockWidgetArea
_STANDARD_PLOTS = 2
# On a short screen the data gives way, so that the results keep about this many lines of text.
_LINES_ABOVE_DATA = 33


class Layout:
    def __init__(
        self, window: QMainWindow, builder: QWidget, table: QWidget, steps: QWidget, outline: QWidget, plots: PlotDocks
    ) -> None:
        self._window, self._plots = window, plots
        dock = partial(Dock, window=window, area=_AREA.LeftDockWidgetArea)
        self.builder, self.table = dock("Model builder", "builder", builder), dock("Data", "data", table)
        self.steps, self.outline = dock("Steps", "steps", steps), dock("Outline", "outline", outline)
        self._has_steps = False
        # "data" or "results" while one has the whole window, and the panels as they were before that.
        self.filled_by = ""
        self._before: dict[str, Any] = {}
        # The Data panel's height before it was last given more, and since.
        self._lent: tuple[int, int] | None = None
        plots.ensure(_STANDARD_PLOTS)
        window.setDockNestingEnabled(True)
        window.statusBar().setSizeGripEnabled(False)
        window.setCorner(Qt.Corner.BottomLeftCorner, _AREA.LeftDockWidgetArea)
        window.setCorner(Qt.Corner.BottomRightCorner, _AREA.RightDockWidgetArea)

    @property
    def docks(self) -> list[QDockWidget]:
        return [self.builder, self.table, self.steps, self.outline, *(each.dock for each in self._plots.docks)]

    def fill_with(self, part: str) -> None:
        """Gives the window to "data", or to "results" and their plots. Empty brings every panel back."""
        if part == self.filled_by:
            return
        if self.filled_by:
            self.restore(self._before)
            self.offer_steps(self._has_steps)
        if part:
            self._before, self.filled_by = self.capture(), part
            kept = [self.table] if part == "data" else [self.outline, *(each.dock for each in self._plots.docks)]
            for dock in self.docks:
                dock.setVisible(dock in kept and (dock is self.table or not dock.isHidden()))
            self._window.centralWidget().setVisible(part != "data")
            self.table.raise_()

    def _unfill(self) -> None:
        self.filled_by = ""
        if centre := self._window.centralWidget():
            centre.show()

    def reset(self) -> None:
        window = self._window
        self._unfill()
        left, bottom = _AREA.LeftDockWidgetArea, _AREA.BottomDockWidgetArea
        areas = [left, bottom, bottom, left]
        for dock in self.docks:
            dock.setFloating(False)
            window.removeDockWidget(dock)
        for place, dock in enumerate(self.docks):
            window.addDockWidget(areas[place] if place < len(areas) else _AREA.RightDockWidgetArea, dock)
            dock.setVisible(place < len(areas) + _STANDARD_PLOTS and dock is not self.outline)
        window.tabifyDockWidget(self.builder, self.outline)
        window.tabifyDockWidget(self.table, self.steps)
        self.offer_steps(self._has_steps)
        first, second = self.docks[len(areas) :][:_STANDARD_PLOTS]
        letters = window.fontMetrics()
        form = max(letters.height() * 16, letters.horizontalAdvance("n" * 36), window.width() // 6)
        widths = [form, window.width() * 3 // 10]
        window.resizeDocks([self.builder, first], widths, Qt.Orientation.Horizontal)
        self._size_table(self.usual_table_height)
        window.resizeDocks([first, second], [window.height()] * 2, Qt.Orientation.Vertical)

    @property
    def usual_table_height(self) -> int:
        height = self._window.height()
        spare = height - self._window.fontMetrics().height() * _LINES_ABOVE_DATA
        return max(min(height * 27 // 100, spare), height // 5)

    def _size_table(self, height: int) -> None:
        self._window.resizeDocks([self.table], [height], Qt.Orientation.Vertical)

    def show_outline(self) -> None:
        """On a tab beside the builder, which must keep its height."""
        window = self._window
        if self.filled_by == "data":
            self.fill_with("")
        if self.outline.isHidden() and not self.outline.isFloating() and not self.builder.isHidden():
            window.tabifyDockWidget(self.builder, self.outline)
        self.outline.show()
        self.outline.raise_()

    def lend_to_table(self, height: int) -> None:
        if self.table.height() < height:
            self._lent = self.table.height(), height
            self._size_table(height)

    def take_back_from_table(self) -> None:
        """Unless the user has since made it taller still."""
        if self._lent and self._lent[0] < self.table.height() <= self._lent[1] + 1:
            self._size_table(self._lent[0])
        self._lent = None

    @property
    def under_results(self) -> list[QDockWidget]:
        """The open panels that take height from the results."""
        below = (dock for dock in self.docks if self._window.dockWidgetArea(dock) == _AREA.BottomDockWidgetArea)
        return [dock for dock in below if not dock.isHidden() and not dock.isFloating()]

    def offer_steps(self, has_steps: bool) -> None:
        """The steps take no room until there are some, and then wait on a tab behind the data."""
        self._has_steps = has_steps
        self.steps.setVisible(has_steps and not self.table.isHidden())
        self.table.raise_()

    def capture(self) -> dict[str, Any]:
        if self.filled_by:
            return self._before
        return {"plots": len(self._plots.docks), "docks": bytes(self._window.saveState().toBase64().data()).decode()}

    def restore(self, captured: Any) -> None:
        """Anything that `capture` did not give leads to the standard arrangement."""
        self._unfill()
        if isinstance(captured, Mapping) and isinstance(count := captured.get("plots"), int):
            self._plots.ensure(count)
            if self._window.restoreState(QByteArray.fromBase64(str(captured.get("docks")).encode())):
                for each in self._plots.docks[max(count, _STANDARD_PLOTS) :]:
                    each.dock.hide()
                return
        self.reset()

    def hide(self) -> None:
        self._unfill()
        for dock in self.docks:
            dock.hide()
