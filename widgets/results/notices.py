"""The checks: a card for each warning or note, and one line that unfolds the borderline, passed and unmade ones."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QFrame, QLabel, QWidget

from core import words
from core.results.notice import Notice, RestoreRows
from widgets.basics import Text, clear, column, framed, push_button, row, tool_button
from widgets.flow import Flow
from widgets.icons import level_icon
from widgets.results.sentence import Sentence

# Buttons with more than this between them would squeeze the title, and go under the text.
_MOST_LETTERS_BESIDE = 24
_ORDER = ("warning", "borderline", "note")
_SUMMED = {"passed": "passed", "not_checked": "not checked"}


def message_card(level: str, *parts: QWidget) -> QFrame:
    mark = QLabel()
    mark.setPixmap(level_icon(level).pixmap(16, 16))
    mark.setAccessibleName(level)
    mark.setFixedHeight(
        parts[0].minimumSizeHint().height()
        if len(parts) > 1 and level != "not_checked"
        else parts[0].fontMetrics().height()
    )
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
        self._cards, self._line, self._folds = column(), Flow(), column(spacing=4)
        # The codes of the borderline checks, and the other levels, that the user has opened.
        self._opened: set[str] = set()
        self.setLayout(column(self._line, self._folds, self._cards))

    def show_notices(self, notices: Sequence[Notice]) -> None:
        # A borderline with no evidence to show is a question, and must be seen.
        folded = [each for each in notices if not each.is_raised or (each.level == "borderline" and each.plot)]
        raised = sorted((each for each in notices if each not in folded), key=lambda each: _ORDER.index(each.level))
        if folded != self._shown[0]:
            clear(self._line)
            clear(self._folds)
            for notice in (each for each in folded if each.is_raised):
                self._fold(
                    notice.code, notice.title.removesuffix("?"), notice.level, notice.on_screen, self._card(notice)
                )
            for level, told in _SUMMED.items():
                if own := [each for each in folded if each.level == level]:
                    titles = words.long_listing(each.title for each in own)
                    self._fold(
                        level,
                        f"{words.count(len(own), 'check') if level == 'passed' else len(own)} {told}",
                        level,
                        titles,
                        self._ticks(own),
                    )
        if raised != self._shown[1]:
            clear(self._cards)
            self.cards = [(notice, self._card(notice)) for notice in raised]
            for _, card in self.cards:
                self._cards.addWidget(card)
            self.changed.emit()
        self._shown = folded, raised

    def _fold(self, key: str, title: str, level: str, tip: str, content: QWidget) -> None:
        def toggle() -> None:
            self._opened ^= {key}
            content.setVisible(key in self._opened)
            self.changed.emit()

        button = tool_button(title, level_icon(level), toggle, tip, "verdict")
        button.setCheckable(True)
        button.setChecked(key in self._opened)
        button.setAccessibleName(f"{title}: borderline" if level == "borderline" else title)
        self._line.addWidget(button)
        self._folds.addWidget(content)
        content.setVisible(key in self._opened)

    def _ticks(self, notices: Sequence[Notice]) -> QWidget:
        """What was not checked says why."""
        if notices[0].level == "not_checked":
            return message_card(
                "not_checked", *(Sentence(f"“{each.title}” is not checked. {each.text}") for each in notices)
            )
        ticks = QWidget()
        ticks.setLayout(flow := Flow())
        for notice in notices:
            show = partial(self.evidence_wanted.emit, notice)
            flow.addWidget(tool_button(notice.title, level_icon(notice.level), show, notice.on_screen, "check"))
        return ticks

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
