"""What stands in for the results until there is an analysis."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QGridLayout, QWidget

from core.guide.questions import QUESTIONS
from widgets.basics import Text, column, scrolling
from widgets.guide.cards import Card
from widgets.icons import ACCENT, icon

HEADING = "What do you want to find out?"
_ACROSS = 2


class FrontPage(QWidget):
    # Carries the question's key.
    chosen = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName(HEADING)
        grid = QGridLayout()
        grid.setSpacing(6)
        for place, question in enumerate(QUESTIONS.values()):
            card = Card(icon(question.picture, ACCENT))
            card.set_texts(question.text, question.example)
            card.clicked.connect(partial(self.chosen.emit, question.key))
            grid.addWidget(card, *divmod(place, _ACROSS))
            grid.setColumnStretch(place % _ACROSS, 1)
        self.shortcut = Text(role="muted")
        page = column(
            Text(HEADING, scale=1.4, bold=True), grid, self.shortcut, None, margins=(16, 10, 16, 8), spacing=10
        )
        self.setLayout(column(scrolling(page)))
