"""Random runs of every kind of edit. PLAINFIT_RUNS sets how many, for a longer search."""

import os
import random

import pytest

from tests.gui.fresh_run import check_against_a_fresh_run
from tests.gui.meddler import ROWS, Meddler, write


def keys_by_id(data):
    if "key" not in data:  # A table of groups.
        return {}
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
        check_against_a_fresh_run(user, tmp_path / "check.plainfit")
        for row_id, key in keys_by_id(session.data).items():
            assert known.setdefault(row_id, key) == key
        if session.data.failure:
            session.document.undo()
            user.settle()
