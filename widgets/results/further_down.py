"""Points to warnings that lie below what is in view, so that long findings are not read without them."""

from PySide6.QtCore import QEvent, QObject, QPoint, Qt, QTimer
from PySide6.QtWidgets import QFrame, QPushButton, QScrollArea

from core.results.notice import Notice
from widgets.icons import level_icon
from widgets.results.notices import NoticeList

# A card counts as in view once this much of it is: enough for its title.
_TITLE_HEIGHT, _MARGIN, _MOST_LETTERS = 30, 6, 44


class FurtherDown(QPushButton):
    def __init__(self, page: QScrollArea, notices: NoticeList) -> None:
        super().__init__(page)
        self._page, self._notices = page, notices
        self.setToolTip("Scroll down to what the checks found.")
        # Tab goes through the checks themselves, and scrolling to them takes this away.
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.hide()
        # Cards have no place until the layout has run.
        self._soon = QTimer(self, singleShot=True, interval=30)
        self._soon.timeout.connect(self._follow)
        self.clicked.connect(self._scroll)
        notices.changed.connect(self._soon.start)
        page.verticalScrollBar().valueChanged.connect(self._follow)
        for watched in (page, notices):
            watched.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Move, QEvent.Type.Resize):
            self._soon.start()
        return False

    def _top(self, card: QFrame) -> int:
        return card.mapTo(self._page.widget(), QPoint()).y()

    def _below(self) -> list[tuple[Notice, QFrame]]:
        bottom = self._page.verticalScrollBar().value() + self._page.viewport().height()
        return [(notice, card) for notice, card in self._notices.cards if self._top(card) + _TITLE_HEIGHT > bottom]

    def _follow(self) -> None:
        below = self._below()
        # Once the first card is in view, the reader has found them.
        wanted = bool(below) and len(below) == len(self._notices.cards)
        if wanted:
            first, view = below[0][0], self._page.viewport().geometry()
            title = first.title if len(first.title) <= _MOST_LETTERS else f"{first.title[:_MOST_LETTERS]}…"
            more = f", and {len(below) - 1} more" * (len(below) > 1)
            self.setIcon(level_icon(first.level))
            self.setText(f"{title.replace('&', '&&')}{more} ↓")
            self.adjustSize()
            self.move(view.right() - self.width() - _MARGIN, view.bottom() - self.height() - _MARGIN)
            self.raise_()
        self.setVisible(wanted)

    def _scroll(self) -> None:
        if below := self._below():
            self._page.setFocus()
            self._page.verticalScrollBar().setValue(self._top(below[0][1]) - _MARGIN)
