import json
import os
import zipfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.errors import UserError
from core.project import file
from core.project.engine import Engine
from core.project.file import SavedProject, load_project, save_project
from core.project.saved_columns import outdated_columns, saving_step
from core.task import Cancelled, Task
from tests.support import about, project_of, results_of, table

RELEASED = sorted((Path(__file__).parents[1] / "projects").glob("*.plainfit"))


@pytest.fixture
def saved(tmp_path):
    path = tmp_path / "work.plainfit"
    save_project(SavedProject(project_of(table({"y": [1, 2, 3]}))), path, Task())
    return path


@given(st.lists(st.tuples(st.floats(), st.none() | st.text(min_size=1)), min_size=1, max_size=20), st.text(min_size=1))
def test_data_comes_back_exactly(tmp_path_factory, rows, name):
    data = table({f"{name}1": [number for number, _ in rows], f"{name}2": [text for _, text in rows]})
    path = tmp_path_factory.mktemp("exact") / "data.plainfit"
    save_project(SavedProject(project_of(data, exclude=[1])), path, Task())
    reopened = load_project(path, Task()).project
    assert reopened.first.excluded.tolist() == [1]
    for before, after in zip(data.columns, reopened.first.source.data.columns, strict=True):
        assert (before.name, before.kind, before.levels) == (after.name, after.kind, after.levels)
        assert np.array_equal(before.values, after.values, equal_nan=True)


@pytest.mark.parametrize(("fault", "raised"), [(OSError(28, "No space left"), UserError), (Cancelled(), Cancelled)])
def test_a_save_that_stops_leaves_the_earlier_file_and_no_draft(saved, monkeypatch, fault, raised):
    def fail(*_):
        raise fault

    before = saved.read_bytes()
    monkeypatch.setattr(file, "write_table", fail)
    with pytest.raises(raised):
        save_project(SavedProject(project_of(table({"y": [9]}))), saved, Task())
    assert saved.read_bytes() == before
    assert list(saved.parent.iterdir()) == [saved]


@pytest.mark.skipif(os.name != "posix", reason="file modes")
def test_a_private_file_stays_private(saved):
    saved.chmod(0o600)
    save_project(load_project(saved, Task()), saved, Task())
    assert saved.stat().st_mode & 0o777 == 0o600


def test_a_damaged_file_is_named(saved):
    whole = saved.read_bytes()
    middle = whole.index(b"PAR1") + 20
    for spoilt in (b"", whole[: len(whole) // 2], whole[:middle] + b"xx" + whole[middle + 2 :]):
        saved.write_bytes(spoilt)
        with pytest.raises(UserError, match=r"“work\.plainfit” is damaged"):
            load_project(saved, Task())


def test_a_newer_format_asks_for_an_update(saved):
    with zipfile.ZipFile(saved, "w") as archive:
        archive.writestr("manifest.json", json.dumps({"format": file.FORMAT + 1, "program": "9.0"}))
    with pytest.raises(UserError, match=r"newer Plainfit \(9.0\)"):
        load_project(saved, Task())


def test_a_file_that_unpacks_past_the_limit_is_refused(saved, monkeypatch):
    monkeypatch.setattr(file, "MOST_UNPACKED_BYTES", 100)
    with pytest.raises(UserError, match="unpacks to more than"):
        load_project(saved, Task())


def test_there_is_a_kept_project_of_every_format():
    formats = {json.loads(zipfile.ZipFile(path).read("manifest.json"))["format"] for path in RELEASED}
    assert formats == set(range(1, file.FORMAT + 1))


@pytest.mark.parametrize("path", RELEASED, ids=lambda path: path.name)
def test_a_kept_project_opens_whole_and_gives_the_numbers_that_it_was_saved_with(path):
    kept = load_project(path, Task())
    for entry, result in zip(kept.project.entries, results_of(kept.project), strict=True):
        # CHANGELOG.md has the corrections: ICA's third decimal, forecast intervals, and standardised interactions.
        slack = 3e-3 if entry.analysis.key == "ica" and path.name.startswith("format-1") else 1e-6
        for old in kept.findings[entry.id].tables:
            now = result.findings.table(old.key).as_json()
            for row, cells in old.as_json().items():
                if old.key == "forecasts":
                    cells = {"estimate": cells["estimate"]}
                if any(len(term) > 1 for term in getattr(entry.options, "terms", ())):
                    cells.pop("standardized", None)
                assert [now[row][key] for key in cells] == about(cells.values(), rel=1e-4, abs=slack)


def test_a_column_that_an_earlier_version_saved_is_not_called_outdated():
    project = load_project(RELEASED[0].with_name("format-1-every-analysis.plainfit"), Task()).project
    data = Engine().prepare(project, Task())
    assert any(saving_step(project.first, column) for column in data.columns)
    assert not outdated_columns(project, data)
