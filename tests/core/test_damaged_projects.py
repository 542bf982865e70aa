"""A spoilt project either opens as one that works, or is refused in words and never written over."""

import io
import json
import random
import zipfile
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from core.errors import UserError
from core.export.report.html import findings_html
from core.project import file
from core.project.edits import put_step
from core.project.file import SavedProject, Unopenable, load_project, save_project
from core.project.saving import save_guarded
from core.steps.combine import Join
from core.task import Task
from tests.support import project_of, results_of, table

JUNK = [None, True, -1, 2**70, 1e300, "", "\0<b>", [], [[]], {}, {"a": None}]


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    data = table({"y": [1, 3, 2, 5, 4, 9], "g": list("aabbcc")})
    other = table({"g": list("abc"), "x": [1, 2, 4]})
    project = project_of(data, {"analysis": "linear", "outcome": "y", "terms": ["x"]}, exclude=[1])
    project = put_step(Join(id="join", file="x.csv", table=other.version, on=(("g", "g"),)), other)(project)
    path = tmp_path_factory.mktemp("original") / "work.plainfit"
    findings = {project.entries[0].id: results_of(project)[0].findings}
    save_project(SavedProject(project, findings, {"plots": {"a": ["b"]}}), path, Task())
    return path


@pytest.fixture
def members(original):
    with zipfile.ZipFile(original) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def zipped(members):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, member in members.items():
            archive.writestr(name, member)
    return content.getvalue()


def with_spoilt_bytes(content, chance):
    at, spoilt = chance.randrange(len(content)), bytearray(content)
    spoilt[at : at + chance.choice([1, 1, 1, 8, len(content)])] = chance.randbytes(chance.choice([0, 1, 1, 8]))
    return bytes(spoilt)


def with_spoilt_value(value, chance):
    if not value or not isinstance(value, list | dict) or chance.random() < 0.1:
        return chance.choice(JUNK)
    key, value = chance.choice(list(value) if isinstance(value, dict) else range(len(value))), value.copy()
    if chance.random() < 0.15:
        del value[key]
    else:
        value[key] = with_spoilt_value(value[key], chance)
    return value


def with_spoilt_json(content, chance):
    return json.dumps(with_spoilt_value(json.loads(content), chance)).encode()


def parquet(stored):
    content = io.BytesIO()
    pq.write_table(stored, content, compression="zstd")
    return content.getvalue()


def with_spoilt_facts(content, chance):
    stored = pq.read_table(pa.BufferReader(content))
    facts = with_spoilt_json(stored.schema.metadata[b"plainfit"], chance)
    return parquet(stored.replace_schema_metadata({b"plainfit": facts}))


def refusal_of(content, path):
    path.write_bytes(content)
    try:
        opened = load_project(path, Task())
    except Unopenable as refusal:
        assert str(refusal).startswith("“work.plainfit” ")
        assert not save_guarded(SavedProject(project_of(table({"y": [1]}))), path, True, Task()).can_replace
        assert path.read_bytes() == content
        return str(refusal)
    assert all(map(findings_html, opened.findings.values()))
    for column in opened.project.first.source.data.columns:
        assert len(column.as_text()) == len(opened.project.first.source.data)
    with suppress(UserError):
        results_of(opened.project)
    return None


def test_damage_anywhere_in_the_file_never_changes_the_data_unnoticed(original, tmp_path):
    chance, path, refused = random.Random(1), tmp_path / "work.plainfit", 0
    for _ in range(200):
        if refusal_of(with_spoilt_bytes(original.read_bytes(), chance), path):
            refused += 1
        else:
            assert load_project(path, Task()).project.first.source.data["y"].values.tolist() == [1, 3, 2, 5, 4, 9]
    assert refused > 150


@pytest.mark.parametrize("start", ["manifest", "recipe", "results", "view", "data", "tables/"])
def test_damage_to_a_member_behind_a_sound_checksum(members, start, tmp_path):
    chance, path = random.Random(start), tmp_path / "work.plainfit"
    name = next(name for name in members if name.startswith(start))
    spoilers = [with_spoilt_bytes, with_spoilt_json if name.endswith(".json") else with_spoilt_facts] * 50
    assert any([refusal_of(zipped(members | {name: spoil(members[name], chance)}), path) for spoil in spoilers])  # noqa: C419
    del members[name]
    assert "is damaged" in refusal_of(zipped(members), path)


def test_a_later_release_with_an_unknown_analysis_asks_for_an_update(members, tmp_path):
    members["manifest.json"] = json.dumps({"format": file.FORMAT, "program": "99.1.0"})
    assert not refusal_of(zipped(members), tmp_path / "work.plainfit")
    members["recipe.json"] = members["recipe.json"].replace(b'"linear"', b'"survival"')
    assert "newer Plainfit (99.1.0)" in refusal_of(zipped(members), tmp_path / "work.plainfit")


def test_a_small_file_whose_table_unpacks_past_the_limit_is_refused(members, tmp_path, monkeypatch):
    monkeypatch.setattr(file, "MOST_UNPACKED_BYTES", 2**20)
    members["data.parquet"] = parquet(pa.table({"id": np.zeros(200_000, np.int64)}))
    assert len(zipped(members)) < 20_000
    assert "unpacks to more than" in refusal_of(zipped(members), tmp_path / "work.plainfit")


def test_a_project_too_large_to_open_is_not_saved(tmp_path, monkeypatch):
    monkeypatch.setattr(file, "MOST_UNPACKED_BYTES", 2**20)
    with pytest.raises(UserError, match="could not be opened again"):
        save_project(SavedProject(project_of(table({"y": np.zeros(200_000)}))), tmp_path / "work.plainfit", Task())


def test_running_out_of_memory_is_not_called_damage(original, monkeypatch):
    def exhausted(*_):
        raise pa.ArrowMemoryError

    monkeypatch.setattr(file, "read_table", exhausted)
    with pytest.raises(UserError, match="does not fit in memory"):
        load_project(original, Task())
