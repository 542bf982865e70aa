"""Roles are proposed from the cells, and an analysis that would ignore one says so."""

import json
from dataclasses import replace

import numpy as np
import pytest

from core.data.dataset import Dataset
from core.data.design_roles import open_questions, roles_of
from core.data.design_roles.asking import question_about
from core.data.readers import ReadChoices, read_file
from core.data.study import Role, Weight
from core.project import edits
from core.project.engine import Engine
from core.project.file import SavedProject, load_project, save_project
from core.project.headless import run_file
from core.project.opening import EXAMPLES
from core.steps.edit_columns import DeleteColumns, RenameColumn
from core.task import Task
from tests.support import project_of, remedied, results_of, table

RANDOM = np.random.default_rng(11)
PLANTS = {
    "a": [f"P{i}" for i in range(12) for _ in range(7)],
    "b": ["north"] * 42 + ["south"] * 42,
    "c": [1, 2, 4, 8, 12, 20, 30] * 12,
    "d": RANDOM.normal(size=84) + np.repeat(RANDOM.normal(size=12), 7),
}
TIMES = {"days": RANDOM.exponential(100, 60).round() + 1, "status": [0, 1, 1] * 20, "arm": ["p", "q"] * 30}
T_TEST = {"analysis": "t_test", "outcome": "d", "group": "b"}


def proposed(data):
    return [(role.role, role.column, role.of) for role in roles_of(data)]


def blinded(name):
    data = read_file(EXAMPLES / f"{name}.csv", ReadChoices(), Task())
    return Dataset.of(replace(column, name="abcdefghijkl"[place] * 2) for place, column in enumerate(data.columns))


def prepared(project):
    return Engine().prepare(project, Task())


@pytest.mark.parametrize(
    ("name", "roles"),
    [
        ("sleepstudy", [("unit", "cc", None), ("order", "bb", "cc")]),
        ("housing", [("weight", "ee", None)]),
        ("beetles", [("trials", "cc", "bb")]),
        ("sunspots", [("order", "aa", None)]),
        *((name, []) for name in ("iris", "trees", "birthweight", "plants_three", "usarrests")),
    ],
)
def test_roles_are_found_without_the_headings(name, roles):
    assert proposed(blinded(name)) == roles


@pytest.mark.parametrize("order", ["by unit", "by visit", "shuffled"])
@pytest.mark.parametrize("people", [40, 20_000])
def test_a_unit_is_found_however_the_rows_lie(order, people):
    who, when = np.repeat(np.arange(people), 4), np.tile([0, 2, 6, 12], people)
    rows = {"by unit": np.arange(len(who)), "by visit": np.argsort(when, kind="stable")}.get(order)
    rows = RANDOM.permutation(len(who)) if rows is None else rows
    data = table({"aa": who[rows] + 1, "bb": when[rows], "cc": RANDOM.normal(size=len(who))})
    assert proposed(data) == [("unit", "aa", None), ("order", "bb", "aa")]


def test_a_unit_is_found_in_a_crossover_and_when_its_numbers_start_again():
    who, when = np.tile(np.repeat(np.arange(1, 8), 6), 2), np.tile([0, 2, 4, 8, 15, 30], 14)
    data = table({"aa": who, "bb": ["p"] * 42 + ["q"] * 42, "cc": when, "dd": RANDOM.normal(size=84)})
    assert proposed(data) == [("unit", "aa", None), ("order", "cc", "aa")]


def test_start_and_stop_times_are_no_count_out_of_a_total():
    stop = RANDOM.integers(1, 40, (30, 4)).cumsum(axis=1)
    start = np.column_stack([np.zeros(30), stop[:, :-1]])
    assert proposed(table({"bb": start.ravel(), "cc": stop.ravel()})) == []


def test_one_unit_may_lie_within_another():
    pupil = np.repeat(np.arange(60), 4)
    data = table(
        {"aa": [f"s{i // 6}" for i in pupil], "bb": pupil + 1, "cc": [1, 2, 3, 4] * 60, "dd": RANDOM.normal(size=240)}
    )
    assert [role.column for role in roles_of(data) if role.role == "unit"] == ["bb", "aa"]


def test_a_sorted_file_has_no_order_but_a_series_has():
    x, walk = np.sort(RANDOM.normal(size=200)), RANDOM.normal(size=(2, 200)).cumsum(axis=1)
    assert proposed(table({"aa": np.arange(1, 201), "bb": x, "cc": x + RANDOM.normal(size=200) / 9})) == []
    assert proposed(table({"bb": walk[0], "cc": walk[1]})) == [("order", "", None)]


def test_matched_sets_have_one_case_each():
    data = table(
        {
            "aa": np.repeat(np.arange(1, 31), 3),
            "bb": [1, 0, 0] * 30,
            "cc": np.repeat(RANDOM.integers(30, 70, 30), 3),
            "dd": RANDOM.normal(size=90),
        }
    )
    assert proposed(data) == [("matched_set", "aa", "bb")]


def test_the_question_is_in_plain_words():
    data = table({"Plant": PLANTS["a"], "d": PLANTS["d"]})
    assert question_about(roles_of(data)[0], data) == "Are the 7 rows with the same “Plant” from one plant?"


def test_a_t_test_on_rows_that_share_a_unit_offers_a_mixed_model():
    project = project_of(table(PLANTS), T_TEST)
    findings = results_of(project)[0].findings
    notice = findings.notices[0]
    assert "84 rows as unrelated" in findings.headline and "12 values" in findings.headline
    assert all(each.is_raised for each in findings.notices)
    (mixed,) = results_of(remedied(project, notice, notice.remedies[0]))
    # With equal sizes, this is the t test of the twelve plants' means.
    assert mixed.findings.table("coefficients").value("b[south]", "df") == pytest.approx(10, abs=1e-3)
    refused = remedied(project, notice, notice.remedies[-1])
    assert "ignores_unit" not in {each.code for each in results_of(refused)[0].findings.notices}
    assert not open_questions(prepared(refused))


def test_a_stated_role_withholds_the_numbers_too():
    project = edits.state_role("", Role("unit", "a"))(project_of(table(PLANTS), T_TEST))
    assert not results_of(project)[0].findings.tables


@pytest.mark.parametrize("scope", [{"for_each": ["c"]}, {"filter": [{"column": "c", "test": "is", "values": [1]}]}])
def test_one_row_of_each_unit_ignores_nothing(scope):
    findings = results_of(project_of(table(PLANTS), T_TEST | scope))[0].findings
    assert "ignores_unit" not in {notice.code for notice in findings.notices}


def test_a_t_test_on_a_censored_time_offers_a_cox_model():
    project = project_of(table(TIMES), {"analysis": "t_test", "outcome": "days", "group": "arm"})
    notice = results_of(project)[0].findings.notices[0]
    assert notice.code == "ignores_status"
    assert (
        results_of(remedied(project, notice, notice.remedies[1]))[0].findings.table("fit").value("model", "events")
        == 40
    )


def test_a_tally_is_weighted_in_one_click():
    project = project_of(blinded("housing"), {"analysis": "frequencies", "column": "aa"})
    notice = results_of(project)[0].findings.notices[0]
    weighted = remedied(project, notice, notice.remedies[0])
    assert prepared(weighted).study.weight == Weight("ee")
    assert "1,681 cases" in results_of(weighted)[0].findings.summary


def test_codes_in_a_model_are_asked_about():
    data = table({"y": RANDOM.normal(size=60), "race": [1, 2, 3] * 20})
    project = project_of(data, {"analysis": "linear", "outcome": "y", "terms": ["race"]})
    notice = results_of(project)[0].findings.notices[0]
    groups, amount = (results_of(remedied(project, notice, remedy))[0].findings for remedy in notice.remedies)
    assert notice.code == "codes" and "codes" not in {each.code for each in (*groups.notices, *amount.notices)}
    assert "race[3]" in groups.table("coefficients").row_keys and "race" in amount.table("coefficients").row_keys


def test_a_role_follows_its_column_and_is_saved(tmp_path):
    project = edits.state_role("", Role("unit", "a", applies=False))(project_of(table(PLANTS)))
    project = edits.state_role("", Role("unit", "a"))(project)
    project = edits.put_step(RenameColumn(column="a", name="Pflanze"))(project)
    save_project(SavedProject(project), tmp_path / "p.plainfit", Task())
    opened = load_project(tmp_path / "p.plainfit", Task()).project
    assert len(opened.first.steps) == 2 and prepared(opened).study.roles == (Role("unit", "Pflanze"),)
    assert prepared(edits.put_step(DeleteColumns(columns=("Pflanze",)))(opened)).study.roles == ()


@pytest.mark.parametrize(
    ("stated", "message"),
    [
        ({"roles": [{"role": "status", "column": "killed"}]}, "the other column"),
        ({"roles": [{"role": "unit", "column": "Killed"}]}, "Did you mean “killed”"),
        ({"weight": {"column": "log dose"}}, "not a whole number"),
    ],
)
def test_a_recipe_that_misstates_the_study_is_told_why(tmp_path, stated, message):
    recipe = {
        "data": str(EXAMPLES / "beetles.csv"),
        **stated,
        "analyses": [{"analysis": "describe", "columns": ["killed"]}],
    }
    (tmp_path / "r.json").write_text(json.dumps(recipe), "utf-8")
    run = run_file(tmp_path / "r.json")
    assert message in (run.error or run.outcomes[0].error)
