"""A check's evidence and its remedies."""

from app.workspace import Workspace
from core.project import edits
from core.results.notice import Notice, Remedy


class RemedyCommands:
    def __init__(self, space: Workspace) -> None:
        self._space, self._session = space, space.session
        space.results.notices.evidence_wanted.connect(self._show_evidence)
        space.results.notices.remedy_chosen.connect(self._apply)

    def _show_evidence(self, notice: Notice) -> None:
        if notice.packed_row_ids:
            self._space.selection.select_ids(notice.row_ids)
        self._space.plots.bring_up(notice.plot)

    def _apply(self, notice: Notice, remedy: Remedy) -> None:
        session = self._session
        if session.state.current_result and session.entry_id:
            session.apply(remedy.label, edits.apply_remedy(session.entry_id, notice, remedy))
