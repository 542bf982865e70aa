"""A slim strip beside the table that says one thing at a time, with buttons for what can be done about it."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QFrame, QLabel, QWidget

from widgets.basics import Text, clear, column, one_line, row, tool_button, tooltip, unwrapped
from widgets.flow import Flow
from widgets.icons import level_icon

Button = tuple[str, Callable[[], object]]
_LONGEST = 260


class Banner(QFrame):
    # Carries 1 for the next message and -1 for the one before.
    turned = Signal(int)
    dismissed = Signal()

    def __init__(self, dismissable: bool = True) -> None:
        super().__init__()
        self._mark, self.text, self._count = QLabel(), Text(), unwrapped(role="muted")
        self._pager = QWidget()
        back = tool_button("", "caret-left", lambda: self.turned.emit(-1), "Previous message")
        on = tool_button("", "caret-right", lambda: self.turned.emit(1), "Next message")
        self._pager.setLayout(row(back, self._count, on, spacing=0))
        self._beside, self._below = row(spacing=0), Flow(0)
        line = row(self._mark, self.text, self._beside, self._pager, grows=self.text)
        if dismissable:
            line.addWidget(tool_button("", "x", self.dismissed.emit, "Dismiss this message"))
        self.setLayout(column(line, row(self._below, margins=(14, 0, 0, 0)), margins=(8, 2, 2, 2), spacing=0))
        self.hide()

    def say(self, level: str, text: str, buttons: Sequence[Button], place: int = 0, count: int = 1) -> None:
        if self.property("role") != level:
            self.setProperty("role", level)
            self.style().polish(self)
        self._mark.setPixmap(level_icon(level).pixmap(16, 16))
        self.text.setText(one_line(text, _LONGEST))
        self.text.setToolTip(tooltip(text) if len(text) > _LONGEST else "")
        self._count.setText(f"{place + 1:,} of {count:,}")
        self._pager.setVisible(count > 1)
        clear(self._beside)
        clear(self._below)
        for label, do in buttons:
            button = tool_button(label, None, do, role="link")
            button.setCursor(Qt.CursorShape.PointingHandCursor)
            (self._below if level == "warning" else self._beside).addWidget(button)
        self.show()
