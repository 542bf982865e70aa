"""A heading that folds away what is under it."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from widgets.basics import button_text, column, row, tool_button
from widgets.icons import icon
from widgets.theme import font


class Section(QWidget):
    toggled = Signal(bool)

    def __init__(self, title: str, unfolded: bool = False) -> None:
        super().__init__()
        self.heading = tool_button(title, "caret-right-bold", None, role="section")
        self.heading.setFont(font(bold=True))
        self.heading.setCheckable(True)
        self.heading.toggled.connect(self._show_body)
        self.heading.clicked.connect(self.toggled)
        self.bar = row(self.heading, None)
        self.body = column(margins=(2, 0, 0, 6))
        self._holder = QWidget()
        self._holder.setLayout(self.body)
        self.setLayout(column(self.bar, self._holder, spacing=2))
        self._holder.hide()
        self.heading.setChecked(unfolded)

    @property
    def unfolded(self) -> bool:
        return self.heading.isChecked()

    def set_title(self, title: str) -> None:
        self.heading.setText(button_text(title))
        self.heading.setAccessibleName(title)

    def _show_body(self, unfolded: bool) -> None:
        self.heading.setIcon(icon("caret-down-bold" if unfolded else "caret-right-bold"))
        self._holder.setVisible(unfolded)
