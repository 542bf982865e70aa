"""Whole projects, the command, and the files that it writes."""

import ast
import json
import os
import subprocess
from dataclasses import replace
from pathlib import Path

import pytest

from app.cli import main
from core.errors import UserError
from core.export.scripts.export import export_script
from core.export.scripts.writing import analysis_script, project_script
from core.project.engine import Engine
from core.project.opening import EXAMPLES, open_project
from core.project.table import Reason
from core.scripting.code import comment, r_name, string
from core.task import Task
from tests.scripts.awkward import made_awkward
from tests.scripts.case import sample
from tests.scripts.running import R_PREFIX, Outcome
from tests.scripts.test_preparation import project_with, step
from tests.support import project_of, results_of, table

PROJECTS = [*sorted((Path(__file__).parents[1] / "projects").glob("*.plainfit"))]
PROJECTS += [path for path in sorted(EXAMPLES.glob("*.json")) if path.stem != "index"]


@pytest.mark.parametrize("path", PROJECTS, ids=lambda path: path.stem)
def test_a_whole_project_runs_and_prints_its_coefficients(path, run, language):
    project, engine = open_project(path, Task()).project, Engine()
    written = project_script(engine, project, Task())
    outcome = run(written)
    assert not written.remarks
    assert str(path.parent) not in outcome.text and "import plainfit" not in outcome.text.lower()
    for entry in project.entries:
        data = engine.prepare(project, Task(), table_id=entry.table)
        for own in engine.analyse(project, entry, data, Task()).findings.tables:
            if own.key == "coefficients" and (language == "r" or "R script" not in outcome.text):
                estimates = [value for line in own.as_json().values() if (value := line.get("estimate"))]
                assert [value for value in estimates if not outcome.shows(value, 5e-3)] == [], entry.title


@pytest.fixture
def recipe(tmp_path):
    (tmp_path / "study-data.csv").write_text("y;x\n1,5;1\n2,5;2\n2,0;4\n7,5;5\n")
    analyses = [{"analysis": "linear", "outcome": "y", "terms": ["x"]}, {"analysis": "describe", "columns": ["y"]}]
    (tmp_path / "recipe.json").write_text(json.dumps({"data": "study-data.csv", "analyses": analyses}))
    return tmp_path / "recipe.json"


def names_in(folder):
    return sorted(path.name for path in folder.iterdir())


def test_the_user_s_data_file_is_never_replaced(recipe, capfd):
    folder, original = recipe.parent, recipe.with_name("study-data.csv").read_bytes()
    for name in ("study.R", "study.R", "study.py"):
        assert main(["script", str(recipe), str(folder / name)]) == 0
    assert recipe.with_name("study-data.csv").read_bytes() == original
    assert names_in(folder) == ["recipe.json", "study-2-data.csv", "study-data.csv", "study.R", "study.py"]
    assert 'read.csv("study-2-data.csv"' in (folder / "study.R").read_text("utf-8")
    assert "study-2-data.csv" in capfd.readouterr().out


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["study-data.csv"], "End it in .R or .py"),
        (["nowhere/a.R"], "could not be saved"),
        (["a.R", "--analysis", "3"], "2 for"),
    ],
)
def test_a_refusal_names_the_way_out_and_writes_nothing(recipe, capfd, monkeypatch, arguments, said):
    monkeypatch.chdir(recipe.parent)
    assert main(["script", recipe.name, *arguments]) == 1
    assert said in capfd.readouterr().err
    assert names_in(recipe.parent) == ["recipe.json", "study-data.csv"]


def test_one_analysis_takes_only_its_own_rows_and_columns_along():
    data = table({"y": [1, 2, 4, 8, 3], "who": ["a", "a", "b", "b", "secret"], "private": [1, 2, 3, 4, 5]})
    project = project_of(data, {"analysis": "linear", "outcome": "y", "terms": ["who"]}, exclude=[5])
    written = analysis_script(Engine(), project, project.entries[0], Task())
    assert [(column.name, len(column)) for column in written.files["-data.csv"]] == [("y", 4), ("who", 4)]
    assert "secret" not in written.text("r", "a") + written.text("python", "a")


def test_a_deleted_column_stays_out_of_the_file_unless_a_step_needs_it():
    project = project_with([step("transform", column="z"), step("delete_columns", columns=["note", "z"])])
    names = [column.name for column in project_script(Engine(), project, Task()).files["-data.csv"]]
    assert "z" in names and "note" not in names


def test_an_unfinished_analysis_is_left_out_and_the_rest_run(run):
    project = project_of(sample(), {"analysis": "linear"}, {"analysis": "describe", "columns": ["y"]})
    written = project_script(Engine(), project, Task())
    assert len(written.remarks) == 1
    assert run(written).shows(sample()["y"].values.mean(), 1e-9)


def test_a_perfect_fit_does_not_stop_the_script(run):
    project = project_of(
        table({"y": [3.25, 5.5, 7.75, 10], "x": [1, 2, 3, 4]}), {"analysis": "linear", "outcome": "y", "terms": ["x"]}
    )
    assert run(project_script(Engine(), project, Task())).shows(2.25, 1e-9)


def test_notes_stay_in_their_comments(run):
    note = '<b>=1+1</b> 体重\u2028"\rquit()\nquit()'
    project = project_of(sample(), {"analysis": "describe", "columns": ["y"]}, exclude=[2])
    project = replace(project, entries=(replace(project.entries[0], reason=note),)).with_table(
        "", reasons=(Reason(note, project.first.excluded),)
    )
    outcome = run(project_script(Engine(), project, Task()))
    assert outcome.text.count('<b>=1+1</b> 体重 " quit() quit()') == 2 and outcome.shows(89, 0)


def test_a_table_of_counts_is_compared_case_by_case(run):
    data = table({"lived": list("nyny"), "arm": list("aabb"), "cases": [20, 9, 12, 25]})
    model = {"analysis": "logistic", "id": "m", "outcome": "lived", "terms": ["arm"], "weights": "cases"}
    project = project_of(data, {"analysis": "compare_prediction", "models": ["m"]}, model)
    outcome = run(analysis_script(Engine(), project, project.entries[0], Task()))
    lines = results_of(project)[0].findings.table("comparison").as_json().values()
    assert "One row for each case" in outcome.text and all(outcome.shows(line["brier"], 1e-6) for line in lines)


@pytest.mark.skipif(not R_PREFIX, reason="Part of .ci/scripts")
def test_rscript_itself_runs_awkward_names_where_the_locale_is_not_utf_8(tmp_path):
    project = made_awkward(project_of(sample(), {"analysis": "linear", "outcome": "y", "terms": ["z", "cured"]}))
    export_script(project_script(Engine(), project, Task()), tmp_path / "é.R", Task())
    command = [Path(R_PREFIX) / "bin" / "Rscript", "--vanilla", "é.R"]
    printed = subprocess.check_output(command, cwd=tmp_path, env=os.environ | {"LC_ALL": "C"}).decode()
    slopes = [line["estimate"] for line in results_of(project)[0].findings.table("coefficients").as_json().values()]
    assert "体重" in printed and all(Outcome("", printed, {}).shows(slope, 1e-6) for slope in slopes)


def test_a_choice_that_does_not_apply_cannot_smuggle_code_in():
    project = project_of(sample(), {"analysis": "linear", "outcome": "y", "adjust": '"); quit("'})
    with pytest.raises(UserError, match="cannot be"):
        analysis_script(Engine(), project, project.entries[0], Task())


def test_every_character_stays_within_its_literal():
    text = "".join(map(chr, [*range(1, 0x2100), 0xFEFF, 0x1F600, 0xE0001]))
    assert ast.literal_eval(string(text)) == text
    assert all(written.isprintable() for written in (string(text), r_name(text), comment(text)))
