"""One tab for each table, as a workbook has for its sheets."""

from collections.abc import Sequence

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QTabBar

from core import words
from core.project.table import Table
from widgets.basics import button_text, named, tooltip
from widgets.icons import icon


class TableTabs(QTabBar):
    # Carries the table's id.
    chosen = Signal(str)

    def __init__(self) -> None:
        super().__init__(expanding=False, elideMode=Qt.TextElideMode.ElideNone)
        named(self, "Tables", "slim")
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.currentChanged.connect(lambda place: self.chosen.emit(self.tabData(place)))
        self.hide()

    def show_tables(self, tables: Sequence[Table], current: str) -> None:
        """It takes no room while there is only one."""
        self.setVisible(len(tables) > 1)
        titles = {table.id: table.title for table in tables}
        with QSignalBlocker(self):
            while self.count() > len(tables):
                self.removeTab(self.count() - 1)
            for place, table in enumerate(tables):
                if place == self.count():
                    self.addTab("")
                follows = "" if table.parent is None else f"\nFollows {words.quoted(titles[table.parent])}."
                self.setTabText(place, button_text(table.title, 30))
                self.setTabIcon(place, icon("link-simple") if follows else QIcon())
                self.setTabToolTip(place, tooltip(f"{table.title}{follows}\nDouble-click to rename it."))
                self.setTabData(place, table.id)
            self.setCurrentIndex(list(titles).index(current))
