"""From a question to an analysis: the question, the columns, and what suits them, side by side."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtWidgets import QButtonGroup, QDialog, QDialogButtonBox, QListWidget, QListWidgetItem, QWidget

from core.data.dataset import Dataset
from core.guide.question import Question, Suggestion
from core.guide.questions import QUESTIONS
from core.options.base import Options
from widgets.basics import Text, clear, column, discard, framed, row, scrolling, tooltip
from widgets.builder.chips import ChipBox
from widgets.builder.form import OptionsForm
from widgets.guide.cards import Card
from widgets.guide.front_page import HEADING
from widgets.icons import ACCENT, icon
from widgets.laying_out import laid_out_once

_GUESSED = "Filled in with a guess. To change it, click an entry's × or the empty part of its box."


class GuideDialog(QDialog):
    # Carries the question's key.
    asked = Signal(str)
    # Carries a dict of the answers to change.
    answered = Signal(object)
    show_wanted = Signal()

    def __init__(self, parent: QWidget, has_data: bool) -> None:
        super().__init__(parent)
        self.setWindowTitle(HEADING)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.resize(QSize(1020, 540).boundedTo(parent.size()))
        self.form: OptionsForm | None = None
        self._suggestions: Sequence[Suggestion] = ()
        self._cards = QButtonGroup(self)
        self._cards.buttonToggled.connect(self._mark_chosen)

        self.questions = QListWidget()
        self.questions.setAccessibleName("Questions")
        self.questions.setProperty("role", "roomy")
        self.questions.ensurePolished()
        self.questions.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        for question in QUESTIONS.values():
            item = QListWidgetItem(icon(question.picture, ACCENT), question.text, self.questions)
            item.setToolTip(tooltip(question.example))
            item.setHidden(question.needs_data and not has_data)
        self.questions.setFixedWidth(max(self.fontMetrics().horizontalAdvance(q.text) for q in QUESTIONS.values()) + 48)
        self.questions.currentRowChanged.connect(lambda place: self.asked.emit([*QUESTIONS][place]))

        self._about, self._answers, self._found = Text(role="muted"), column(), column(spacing=6)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        self.show_button = buttons.addButton("Show the Answer", QDialogButtonBox.ButtonRole.AcceptRole)
        self.show_button.setDefault(True)
        buttons.accepted.connect(self.show_wanted)
        buttons.rejected.connect(self.reject)
        steps = row(spacing=8)
        for title, body, share in (
            ("1  Your question", self.questions, 0),
            ("2  The details", scrolling(column(self._about, self._answers, None, spacing=8)), 4),
            ("3  How to answer it", scrolling(column(self._found, None)), 5),
        ):
            steps.addWidget(framed("card", column(Text(title, scale=1.1, bold=True), body, margins=12)), share)
        self.setLayout(column(steps, buttons, margins=10, spacing=10))

    def go_to(self, key: str) -> None:
        self.questions.setCurrentRow([*QUESTIONS].index(key))

    def show_answers(self, question: Question[Any], answers: Options, data: Dataset) -> None:
        if self.form is None or self.form.options_type is not question.answers:
            self._remove_form()
            self.form = OptionsForm(question.answers)
            self.form.edited.connect(lambda _, changes: self.answered.emit(changes))
            self._answers.addWidget(self.form)
            for box in self.form.findChildren(ChipBox):
                box.setAcceptDrops(False)
            guessed = f" {_GUESSED}" if answers.columns_used() else ""
            self._about.setText(f"{question.example}.{guessed}")
        self.form.show_options(answers, data)

    def show_waiting(self) -> None:
        self._remove_form()
        self._about.setText("Looking at the columns…")
        self.show_suggestions(())

    def _remove_form(self) -> None:
        if self.form:
            self._answers.removeWidget(self.form)
            discard(self.form)
        self.form = None

    def show_suggestions(self, suggestions: Sequence[Suggestion], message: str = "") -> None:
        """With none, `message` says what is missing."""
        was = self.chosen.title if self.chosen and self._cards.checkedId() else None
        self._suggestions = suggestions
        for card in self._cards.buttons():
            self._cards.removeButton(card)
        with laid_out_once(self._found.parentWidget()):
            self._fill(suggestions, message, was)

    def _fill(self, suggestions: Sequence[Suggestion], message: str, was: str | None) -> None:
        clear(self._found)
        if message:
            self._found.addWidget(Text(message, scale=1.1))
        for place, suggestion in enumerate(suggestions):
            if place < 2:
                self._found.addWidget(Text("Also possible" if place else "Best for this", "muted"))
            self._found.addWidget(card := _card_for(suggestion))
            self._cards.addButton(card, place)
            card.setChecked(not place or suggestion.title == was)

    @property
    def chosen(self) -> Suggestion | None:
        return self._suggestions[self._cards.checkedId()] if self._suggestions else None

    def _mark_chosen(self, card: Card, chosen: bool) -> None:
        card.set_picture(icon("check-circle-fill", ACCENT) if chosen else icon("circle"))


def _card_for(suggestion: Suggestion) -> Card:
    card = Card(icon("circle"))
    card.setCheckable(True)
    card.set_texts(suggestion.title, suggestion.reason)
    card.about.setProperty("role", "")
    for line in filter(None, (f"Method: {suggestion.method}", suggestion.preparation)):
        card.lines.addWidget(Text(line, "muted"))
    card.lines.setSpacing(4)
    return card
