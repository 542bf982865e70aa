"""What the window shows at rest must be what a headless run of the saved project gives."""

import pytest

from core.errors import UserError
from core.project.engine import Engine
from core.project.file import SavedProject, save_project
from core.project.headless import run_file
from core.task import Task
from tests.gui.meddler import cells
from widgets.results.state import Status


def check_against_a_fresh_run(user, path):
    """Gives whether there was a result to compare."""
    session, results = user.session, user.space.results
    is_covered = user.space.layout.filled_by == "data"
    if session.state.status is Status.STOPPED:
        if is_covered:
            return False
        assert "out of date" in user.results_text
        user.press("Update", results)
    save_project(SavedProject(session.project), path, Task())
    fresh, shown = run_file(path), user.space.table.source.dataset
    assert session.data_is_current and shown is session.data
    assert shown.table == session.table_id and (session.entry is None or session.entry.table == shown.table)
    if fresh.error:
        assert fresh.error == Engine().prepare(session.project, Task()).failure.text
        if session.project.first in session.project.ancestry(shown.table):
            assert shown.failure.text.endswith(fresh.error) and session.state.current_result is None
        return False
    data = fresh.tables.get(session.table.name, fresh.data) if shown.table else fresh.data
    assert cells(shown) == cells(data) and shown.in_use.tolist() == data.in_use.tolist()
    assert shown.notes == data.notes
    if session.entry is None:
        return False
    outcome = fresh.outcomes[session.project.entries.index(session.entry)]
    if outcome.result is None:
        assert session.state.message == outcome.error and not results.sections
        return False
    findings = outcome.result.findings
    assert repr(session.state.current_result.findings) == repr(findings)
    assert is_covered or all(sentence in user.results_text for sentence in findings.sentences)
    assert {key: repr(section.table) for key, section in results.sections.items()} == {
        table.key: repr(session.entry.shown(table)) for table in findings.tables
    }
    offers = {offer.key: offer for offer in outcome.result.plots}
    for view in (view for view in user.space.plots.showing if not view.previewed):
        try:
            assert view._plain.ranges == offers[view.offer.key].build(Task()).ranges
        except UserError:
            pytest.fail(f"{view.offer.key} is on screen, but a fresh run cannot draw it")
    return True
