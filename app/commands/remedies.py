"""A check's evidence, its remedies, and what a remedy changed."""

from dataclasses import dataclass

from app.workspace import Workspace
from core.project import edits
from core.results.change import what_changed
from core.results.findings import Findings
from core.results.notice import Notice, Remedy


@dataclass(frozen=True, eq=False)
class _Applied:
    remedy: Remedy
    before: Findings
    # The analysis that had the notice, and the one that shows the outcome.
    from_id: str
    to_id: str | None
    change: str | None


class RemedyCommands:
    def __init__(self, space: Workspace) -> None:
        self._space, self._session, self._card = space, space.session, space.results.change
        self._applied: _Applied | None = None
        space.results.notices.evidence_wanted.connect(self._show_evidence)
        space.results.notices.remedy_chosen.connect(self._apply)
        space.session.changed.connect(self._show_change)
        space.session.result_changed.connect(self._show_change)
        space.session.replaced.connect(self._forget)
        self._card.dismissed.connect(self._forget)
        self._card.undo_wanted.connect(lambda: space.table.after_typing(self._undo))

    def _show_evidence(self, notice: Notice) -> None:
        if notice.packed_row_ids:
            self._space.selection.select_ids(notice.row_ids)
        self._space.plots.bring_up(notice.plot)

    def _apply(self, notice: Notice, remedy: Remedy) -> None:
        session = self._session
        result, entry_id, project = session.state.current_result, session.entry_id, session.project
        if result and entry_id:
            session.apply(remedy.label, edits.apply_remedy(entry_id, notice, remedy, session.data))
            if session.project is not project:
                change = session.document.last_change
                self._applied = _Applied(remedy, result.findings, entry_id, session.entry_id, change)
                self._show_change()

    def _show_change(self) -> None:
        """Only while the remedy is the last thing done, so that the card's Undo undoes just that."""
        session, applied, state = self._session, self._applied, self._session.state
        last = session.document.last_change
        if not applied or last != applied.change or state.entry_id != applied.to_id or state.stale:
            self._card.hide()
        elif self._card.isHidden():
            failed = ("With this change there is no result, for the reason below.",)
            said = what_changed(applied.before, state.findings, applied.remedy) if state.findings else failed
            self._card.say(applied.remedy.label, said)
            self._space.results.page.verticalScrollBar().setValue(0)

    def _forget(self) -> None:
        self._applied = None
        self._card.hide()

    def _undo(self) -> None:
        if self._applied and self._applied.change == self._session.document.last_change:
            self._session.document.undo()
            self._session.show_entry(self._applied.from_id)
