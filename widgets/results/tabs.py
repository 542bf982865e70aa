"""One tab for each analysis."""

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QTabBar

from core.project.project import Project
from widgets.basics import button_text, tooltip

START = "Start here"


class AnalysisTabs(QTabBar):
    # Each carries the analysis's id; `moved` also its new place.
    chosen = Signal(str)
    closed = Signal(str)
    moved = Signal(str, int)

    def __init__(self) -> None:
        super().__init__(movable=True, tabsClosable=True, expanding=False, elideMode=Qt.TextElideMode.ElideNone)
        self.setAccessibleName("Analyses")
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self._order: list[str] = []
        self.currentChanged.connect(lambda place: self.chosen.emit(self.tabData(place) or ""))
        self.tabCloseRequested.connect(lambda place: self.closed.emit(self.tabData(place)))

    def show_entries(self, project: Project, current: str | None) -> None:
        """If none is current, as with a table that has none, a last tab stands in for it."""
        entries, waiting = project.entries, current is None and bool(project.entries)
        self._order = [entry.id for entry in entries] + [""] * waiting
        with QSignalBlocker(self):
            while self.count() > len(self._order):
                self.removeTab(self.count() - 1)
            for place, entry_id in enumerate(self._order):
                if place == self.count():
                    self.addTab("")
                text, tip = START, ""
                if entry_id:
                    text, tip = entries[place].title, f"{entries[place].title}\n{entries[place].analysis.menu_text}"
                    tip += f"\nTable: {project.table(entries[place].table).title}" * (len(project.tables) > 1)
                self.setTabText(place, button_text(text, 34))
                self.setTabToolTip(place, tooltip(tip))
                self.setTabData(place, entry_id)
                if self.isTabVisible(place) != (
                    shown := not entry_id or entry_id == current or not entries[place].is_blank
                ):
                    self.setTabVisible(place, shown)
                for side in QTabBar.ButtonPosition:
                    if closer := self.tabButton(place, side):
                        closer.setVisible(bool(entry_id))
            self.setMovable(not waiting)
            if self._order:
                self.setCurrentIndex(self._order.index(current or ""))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.RightButton and (place := self.tabAt(event.position().toPoint())) >= 0:
            self.setCurrentIndex(place)
        super().mousePressEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        # One drag is one step of Undo, however many tabs it passed.
        if [self.tabData(place) for place in range(self.count())] != self._order:
            self.moved.emit(self.tabData(self.currentIndex()), self.currentIndex())
