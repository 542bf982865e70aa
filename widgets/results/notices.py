"""The checks: a card for each one that has something to say, and a line of ticks for the rest."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QFrame, QLabel, QWidget

from core.results.notice import Notice, RestoreRows
from widgets.basics import Text, clear, column, framed, push_button, row, tool_button
from widgets.flow import Flow
from widgets.icons import level_icon
from widgets.results.sentence import Sentence

# Buttons with more than this between them would squeeze the title, and go under the text.
_MOST_LETTERS_BESIDE = 24
_ORDER = ("warning", "borderline", "note")


def message_card(level: str, *parts: QWidget) -> QFrame:
    mark = QLabel()
    mark.setPixmap(level_icon(level).pixmap(16, 16))
    mark.setAccessibleName(level)
    mark.setFixedHeight(parts[0].minimumSizeHint().height() if len(parts) > 1 else parts[0].fontMetrics().height())
    across = row(mark, column(*parts, spacing=3), margins=(10, 7, 10, 8), spacing=8)
    across.setAlignment(mark, Qt.AlignmentFlag.AlignTop)
    across.setStretch(1, 1)
    return framed(level, across)


class NoticeList(QWidget):
    # Each carries the notice; the second also the remedy.
    evidence_wanted = Signal(object)
    remedy_chosen = Signal(object, object)
    reason_wanted = Signal()
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._shown: tuple[Sequence[Notice], Sequence[Notice]] = ((), ())
        self.cards: list[tuple[Notice, QFrame]] = []
        self._cards, self._ticks = column(), Flow()
        self.setLayout(column(self._ticks, self._cards))

    def show_notices(self, notices: Sequence[Notice]) -> None:
        passed = [notice for notice in notices if not notice.is_raised]
        raised = sorted((n for n in notices if n.is_raised), key=lambda notice: _ORDER.index(notice.level))
        if passed != self._shown[0]:
            clear(self._ticks)
            for notice in sorted(passed, key=lambda notice: notice.level != "passed"):
                show = partial(self.evidence_wanted.emit, notice)
                title = notice.title + ": not checked" * (notice.level == "not_checked")
                self._ticks.addWidget(tool_button(title, level_icon(notice.level), show, notice.on_screen, "check"))
        if raised != self._shown[1]:
            clear(self._cards)
            self.cards = [(notice, self._card(notice)) for notice in raised]
            for _, card in self.cards:
                self._cards.addWidget(card)
            self.changed.emit()
        self._shown = passed, raised

    def _card(self, notice: Notice) -> QFrame:
        buttons = [push_button(r.label, partial(self.remedy_chosen.emit, notice, r)) for r in notice.remedies]
        if any(isinstance(remedy, RestoreRows) for remedy in notice.remedies):
            buttons.append(push_button("Say why…", self.reason_wanted.emit))
        if notice.plot or notice.packed_row_ids:
            buttons.insert(0, push_button("Show", partial(self.evidence_wanted.emit, notice)))
        title, text, bar = Text(notice.title, bold=True), Sentence(notice.on_screen), QWidget()
        for button in buttons:
            button.setAccessibleDescription(notice.title)
        if sum(len(button.text()) for button in buttons) <= _MOST_LETTERS_BESIDE:
            bar.setLayout(line := row(title, *buttons))
            line.setStretch(0, 1)
            return message_card(notice.level, bar, text)
        bar.setLayout(flow := Flow(6, 4))
        for button in buttons:
            flow.addWidget(button)
        return message_card(notice.level, title, text, bar)
