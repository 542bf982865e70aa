"""Buttons with a title and some lines beneath it."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QIcon, QKeyEvent
from PySide6.QtWidgets import QLabel, QPushButton, QSizePolicy

from widgets.basics import Text, column, row


class Card(QPushButton):
    def __init__(self, picture: QIcon) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self.setAutoDefault(False)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self._picture, self.title, self.about = QLabel(), Text(bold=True), Text(role="muted")
        self.set_picture(picture)
        self.lines = column(self.title, self.about, spacing=1)
        self._parts = row(self._picture, column(None, self.lines, None, spacing=0), margins=(10, 6, 10, 6), spacing=10)
        self._parts.setStretch(1, 1)
        self.setLayout(self._parts)
        policy = QSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Preferred)
        policy.setHeightForWidth(True)
        self.setSizePolicy(policy)

    def set_picture(self, picture: QIcon) -> None:
        self._picture.setPixmap(picture.pixmap(18, 18))

    def set_texts(self, title: str, about: str) -> None:
        self.title.setText(title)
        self.about.setText(about)
        self.setAccessibleName(title)
        self.setAccessibleDescription(about)

    def sizeHint(self) -> QSize:
        return self._parts.sizeHint()

    def minimumSizeHint(self) -> QSize:
        return self._parts.minimumSize()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and not self.isCheckable():
            self.click()
        else:
            super().keyPressEvent(event)
