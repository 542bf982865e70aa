"""A strip under the results that points to warnings out of view, so that long findings are not read without them."""

from PySide6.QtCore import QEvent, QObject, QPoint, Qt, QTimer
from PySide6.QtWidgets import QFrame, QPushButton, QScrollArea, QSizePolicy

from core.results.notice import Notice
from widgets.basics import button_text
from widgets.icons import level_icon
from widgets.results.notices import NoticeList

# A card counts as in view once this much of it is: enough for its title.
_TITLE_HEIGHT, _MARGIN, _MOST_LETTERS = 30, 6, 44


class FurtherDown(QPushButton):
    def __init__(self, page: QScrollArea, notices: NoticeList) -> None:
        super().__init__()
        self._page, self._notices = page, notices
        self.setProperty("role", "strip")
        self.setToolTip("Scroll down to what the checks found.")
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        # Tab goes through the checks themselves, and scrolling to them takes this away.
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.hide()
        # Cards have no place until the layout has run.
        self._soon = QTimer(self, singleShot=True, interval=30)
        self._soon.timeout.connect(self._follow)
        self.clicked.connect(self._scroll)
        notices.changed.connect(self._soon.start)
        page.verticalScrollBar().valueChanged.connect(lambda _: self._soon.start())
        for watched in (page, notices):
            watched.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Move, QEvent.Type.Resize):
            self._soon.start()
        return False

    def _top(self, card: QFrame) -> int:
        return card.mapTo(self._page.widget(), QPoint()).y()

    def _first_unseen(self) -> tuple[Notice, QFrame] | None:
        """Once the first card is in view, the reader has found them."""
        # The room that this takes is not counted: a large plot would get most of it, and this would come and go.
        bottom = self._page.verticalScrollBar().value() + self._page.height()
        return next((each for each in self._notices.cards[:1] if self._top(each[1]) + _TITLE_HEIGHT > bottom), None)

    def _follow(self) -> None:
        if unseen := self._first_unseen():
            first, others = unseen[0], len(self._notices.cards) - 1
            self.setIcon(level_icon(first.level))
            self.setText(f"{button_text(first.title, _MOST_LETTERS)}{f', and {others} more' * bool(others)} ↓")
            if self.property("level") != first.level:
                self.setProperty("level", first.level)
                self.style().polish(self)
        self.setVisible(unseen is not None)

    def _scroll(self) -> None:
        if unseen := self._first_unseen():
            self._page.setFocus()
            self._page.verticalScrollBar().setValue(self._top(unseen[1]) - _MARGIN)
            self.hide()
