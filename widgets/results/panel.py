"""The results, read top down: the finding, whether to trust it, and then the tables."""

from collections.abc import Mapping
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame

from core.results.findings import Findings
from core.results.table import Table
from core.results.table_look import TableLook
from widgets.basics import Text, clear, column, discard, framed, push_button, row, scrolling
from widgets.laying_out import laid_out_once
from widgets.progress import ProgressStrip
from widgets.results.change import ChangeCard
from widgets.results.further_down import FurtherDown
from widgets.results.notices import NoticeList, message_card
from widgets.results.sentence import Sentence
from widgets.results.state import ResultState, Status
from widgets.results.table_view import TableSection
from widgets.results.tabs import AnalysisTabs
from widgets.section import Section
from widgets.veil import Veil


class ResultsPanel(QFrame):
    update_wanted = Signal()
    # Carries row ids.
    rows_chosen = Signal(object)
    # Carries a table.
    copy_wanted = Signal(object)
    data_wanted = Signal(object)
    format_wanted = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self.state = ResultState(Status.PROMPT)
        # By table key, for those that the user has folded or unfolded.
        self.unfolded: dict[str, bool] = {}
        self.sections: dict[str, TableSection] = {}
        self._looks: Mapping[str, TableLook] = {}
        # Above the checks, for the user's own words.
        self.notes = column()
        self.tabs = AnalysisTabs()
        self.bar = row(self.tabs, None, margins=(6, 2, 6, 0), spacing=2)
        self.progress = ProgressStrip()
        update = push_button("Update", self.update_wanted.emit)
        stopped = row(Text("Stopped. What is shown is out of date."), update, margins=(12, 4, 6, 4))
        stopped.setStretch(0, 1)
        self._stopped = framed("warning", stopped)
        self._stopped.hide()
        self._sentences, self._tables = column(spacing=9), column(spacing=0)
        self.change, self.notices = ChangeCard(), NoticeList()
        # For buttons that ask something further of the result.
        self.questions = row(None, spacing=4)
        # And for those that take its model to other rows.
        self.uses = row(None, spacing=4)
        self.detail, self._detail_text = Section("More detail"), Sentence("")
        self.detail.body.addWidget(self._detail_text)
        self.detail.hide()
        parts = (
            self.change,
            self._sentences,
            self.notes,
            self.notices,
            column(self.questions, self.uses, spacing=0),
            column(self.detail, self._tables, spacing=0),
        )
        self.page = scrolling(column(*parts, None, margins=(16, 10, 16, 10), spacing=10))
        self.veil = Veil(self.page)
        further = FurtherDown(self.page, self.notices)
        self.setLayout(
            column(framed("bar", self.bar), self.progress, self._stopped, self.page, further, margins=1, spacing=0)
        )

    def show_state(self, state: ResultState) -> None:
        old, self.state = self.state, state
        if state.status is Status.WORKING:
            self.progress.start("Updating…")
        else:
            self.progress.stop()
        self._stopped.setVisible(state.status is Status.STOPPED)
        self.veil.set_drawn(state.stale)
        if state.findings is old.findings and state.message == old.message:
            return
        with laid_out_once(self.page.widget()):
            self._fill(state)
        if state.entry_id != old.entry_id:
            self.page.verticalScrollBar().setValue(0)

    def show_looks(self, entry_id: str | None, looks: Mapping[str, TableLook]) -> None:
        was, self._looks = self._looks, looks
        if looks != was and self.state.findings and self.state.entry_id == entry_id:
            self._show_tables(self.state.findings.tables)

    def _fill(self, state: ResultState) -> None:
        clear(self._sentences)
        findings = state.findings or Findings(sentences=())
        self._show_message(state)
        for place, sentence in enumerate(findings.sentences):
            self._sentences.addWidget(Sentence(sentence, scale=1.05 if place else 1.2))
        if small_print := " ".join((*findings.context, *findings.advice)):
            self._sentences.addWidget(Sentence(small_print, "muted"))
        self._detail_text.say("\n\n".join(findings.further))
        self.detail.setVisible(bool(findings.further))
        self.notices.show_notices(findings.notices)
        self._show_tables(findings.tables)

    def _show_message(self, state: ResultState) -> None:
        if state.message:
            level = "warning" if state.status is Status.FAILED else "note"
            self._sentences.addWidget(message_card(level, Text(state.message, scale=1.1, selectable=True)))

    def _show_tables(self, tables: tuple[Table, ...]) -> None:
        spare, self.sections = self.sections, {}
        for place, table in enumerate(self._looks.get(each.key, TableLook()).on(each) for each in tables):
            unfolded = self.unfolded.get(table.key, table.unfolded)
            if section := spare.pop(table.key, None):
                section.show_table(table)
                section.heading.setChecked(unfolded)
            else:
                section = TableSection(table, unfolded)
                section.toggled.connect(partial(self._remember_folding, table.key))
                section.rows_chosen.connect(self.rows_chosen)
                section.copy_wanted.connect(self.copy_wanted)
                section.data_wanted.connect(self.data_wanted)
                section.format_wanted.connect(self.format_wanted)
            if self._tables.indexOf(section) != place:
                self._tables.removeWidget(section)
                self._tables.insertWidget(place, section)
            self.sections[table.key] = section
        for section in spare.values():
            self._tables.removeWidget(section)
            discard(section)

    def _remember_folding(self, key: str, unfolded: bool) -> None:
        self.unfolded[key] = unfolded
