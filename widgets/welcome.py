"""What the window shows until some data is open."""

from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QIcon, QKeyEvent, QKeySequence, QShortcut
from PySide6.QtWidgets import QLabel, QListWidgetItem, QPushButton, QSizePolicy, QWidget

import resources
from widgets.basics import Text, column, framed, one_line, push_button, row
from widgets.two_lines import TitledList

# A title, a line about it, and the file.
Choice = tuple[str, str, Path]


def program_icon() -> QIcon:
    return QIcon(str(resources.FOLDER / "icons" / "plainfit.svg"))


class _Choices(TitledList):
    chosen = Signal(object)

    def __init__(self, name: str, picture: str) -> None:
        super().__init__(name)
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor)
        self._picture = picture
        self._paths: list[Path] = []
        self.itemClicked.connect(self._choose)

    def offer(self, choices: Sequence[Choice]) -> None:
        self.clear()
        self._paths = [path for _, _, path in choices]
        for title, about, _ in choices:
            self.add(self._picture, f"{one_line(title)}\n{one_line(about, 200)}", about)

    def _choose(self, item: QListWidgetItem) -> None:
        self.clearSelection()
        self.chosen.emit(self._paths[self.row(item)])

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space) and self.currentItem():
            self._choose(self.currentItem())
        else:
            super().keyPressEvent(event)


class Welcome(QWidget):
    open_wanted = Signal()
    paste_wanted = Signal()
    sheet_wanted = Signal()
    file_chosen = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        logo = QLabel()
        logo.setPixmap(program_icon().pixmap(64, 64))
        names = column(
            Text("Plainfit", scale=2.2, bold=True),
            Text("Open a spreadsheet, ask a question, and read the answer in plain words.", "muted", 1.1),
            spacing=0,
        )
        self.heading = row(logo, names, spacing=16, grows=names)
        self.open_button = push_button("Open a file…", self.open_wanted.emit)
        self.open_button.setProperty("role", "primary")
        self.starts = row(self.open_button, Text("or drop a file anywhere here", "muted"), spacing=10)
        self.starts.setStretch(1, 1)
        self.add_start("Paste a table", self.paste_wanted.emit)
        self.add_start("Type in data", self.sheet_wanted.emit)
        QShortcut(QKeySequence.StandardKey.Paste, self).activated.connect(self.paste_wanted)

        self.recent = _Choices("Recent files", "clock-counter-clockwise")
        self.examples = _Choices("Examples", "chart-line-up")
        self._no_recent = Text("Files that you open or save will be listed here.", "muted")
        cards = row(spacing=14)
        for title, parts in (("Recent", (self._no_recent, self.recent)), ("Examples", (self.examples,))):
            cards.addWidget(framed("card", column(Text(title, bold=True), *parts, margins=14)), 1)
            parts[-1].chosen.connect(self.file_chosen)

        self.sections = column(self.heading, self.starts, cards, spacing=20)
        page = framed("page", self.sections)
        page.setMaximumSize(940, 600)
        across = row(None, page, None, margins=20)
        across.setStretch(1, 50)
        self.setLayout(across)

    def add_start(self, text: str, clicked: Callable[[], object]) -> QPushButton:
        """Another way to begin, for those with no file."""
        button = push_button(text, clicked)
        button.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Ignored)
        self.starts.addWidget(button)
        return button

    def show_recent(self, paths: Sequence[Path]) -> None:
        self.recent.offer([(path.name, str(path.parent), path) for path in paths])
        self._no_recent.setVisible(not paths)
