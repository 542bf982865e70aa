"""Random runs of every kind of edit. PLAINFIT_RUNS sets how many, for a longer search."""

import os
import random

import pytest

from core.project.file import SavedProject, save_project
from core.project.headless import run_file
from core.task import Task
from tests.gui.meddler import ROWS, Meddler, cells, write


def keys_by_id(data):
    return dict(zip(data.row_ids.tolist(), data["key"].as_text().to_pylist(), strict=True))


@pytest.mark.parametrize("seed", range(int(os.environ.get("PLAINFIT_RUNS", "3"))))
def test_after_any_edits_the_window_shows_what_a_fresh_run_gives(user, tmp_path, seed):
    user.open(write(tmp_path / "first.csv", range(ROWS)))
    user.double_click_columns("y", "x", "g")
    session, meddler, known = user.session, Meddler(user, tmp_path, seed), {}
    for move in random.Random(seed).choices([name for name in vars(Meddler) if name[0] != "_"], k=30):
        print(move)
        getattr(meddler, move)()
        user.settle()
        if user.dialog:
            user.dialog.reject()
        save_project(SavedProject(session.project), tmp_path / "check.plainfit", Task())
        fresh, shown = run_file(tmp_path / "check.plainfit"), user.space.table.source.dataset
        assert session.data_is_current and shown is session.data
        for row_id, key in keys_by_id(shown).items():
            assert known.setdefault(row_id, key) == key
        if shown.failure:
            assert fresh.error == shown.failure.text and session.state.current_result is None
            session.document.undo()
            user.settle()
            continue
        assert cells(shown) == cells(fresh.data) and shown.notes == fresh.data.notes
        assert shown.in_use.tolist() == fresh.data.in_use.tolist()
        if result := fresh.outcomes[0].result:
            assert repr(session.state.current_result.findings) == repr(result.findings)
        else:
            assert session.state.message == fresh.outcomes[0].error
