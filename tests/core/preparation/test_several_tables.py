"""Tables made from others, tables beside others, and what one analysis alone needs. The numbers are exact."""

import json
from dataclasses import replace

import numpy as np
import pytest

from core.data.related_rows import related_rows
from core.errors import UserError
from core.export.report.json_line import json_line
from core.project import edits, tried
from core.project.engine import Engine
from core.project.exclusion import exclude_rows, give_reason, restore_rows, rows_by_reason
from core.project.file import SavedProject, load_project, save_project
from core.project.headless import run_file
from core.project.recipe import entry_from_recipe
from core.project.table import Source
from core.steps.base import step_from_recipe
from core.task import Task
from tests.support import project_of, raised, results_of, table

PEOPLE = {"id": [*"pqrs"], "arm": [*"aabb"], "pre": [3, 4, 5, 6], "post": [5, 7, 5, 9]}
LONG = {"step": "to_long", "columns": ["pre", "post"]}
BY_ARM = {"step": "aggregate", "by": ["arm"], "columns": ["post"]}
WIDE = {"step": "to_wide", "keys": ["id"], "names_from": "measure", "values_from": ["value"]}


def derived(project, *steps, parent=-1):
    return edits.derive_table(project.tables[parent].id, *map(step_from_recipe, steps))(project)


def data_of(project, place=-1):
    return Engine().prepare_whole(project, Task(), project.tables[place].id)


def excluding(project, place, *rows, edit=exclude_rows):
    data = data_of(project, place)
    return edit(data, data.row_ids[list(rows)])(project)


def excluded(project):
    return [np.flatnonzero(data_of(project, place).excluded).tolist() for place in range(len(project.tables))]


def with_analysis(project, **recipe):
    return edits.add_entry(replace(entry_from_recipe(recipe), table=project.tables[-1].id))(project)


@pytest.fixture
def long():
    return derived(project_of(table(PEOPLE)), LONG)


def test_a_table_follows_edits_filters_and_names(long):
    project = with_analysis(
        long, analysis="describe", columns=["value"], filter=[{"column": "measure", "values": ["pre"]}]
    )
    project = excluding(project, 1, 2)
    for step in (
        {"step": "edit_cells", "columns": {"pre": {"rows": [1], "cells": ["30"]}}},
        {"step": "rename_column", "column": "pre", "name": "before"},
        {"step": "filter", "conditions": [{"column": "id", "test": "is_not", "values": ["s"]}]},
    ):
        project = edits.put_step(step_from_recipe(step))(project)
    data = data_of(project)
    assert data["value"].values.tolist() == [30, 5, 4, 7, 5, 5] and data["measure"].levels == ("before", "post")
    assert excluded(project) == [[], [2]]
    (result,) = results_of(project)
    assert result.findings.table("summary").value("value", "mean") == 17.5
    assert "made from “Data” without 1 row that is excluded or filtered out" in result.findings.summary


def test_a_summary_keeps_its_analysis_when_its_column_is_renamed():
    project = with_analysis(derived(project_of(table(PEOPLE)), BY_ARM), analysis="describe", columns=["mean post"])
    project = edits.put_step(step_from_recipe({"step": "rename_column", "column": "post", "name": "end"}))(project)
    assert results_of(project)[0].findings.table("summary").value("mean end", "mean") == 6.5


def test_exclusions_carry_down_and_up_and_back(long):
    assert excluded(excluding(long, 0, 1)) == [[1], [2, 3]]
    one = excluding(long, 1, 2)
    assert excluded(one) == [[], [2]]
    both = excluding(one, 1, 3)
    assert excluded(both) == [[1], [2, 3]]
    assert excluded(excluding(both, 0, 1, edit=restore_rows)) == [[], []]
    assert excluded(excluding(both, 1, 3, edit=restore_rows)) == [[], [2]]


def test_an_excluded_row_leaves_its_group_s_summary_and_an_excluded_group_its_rows():
    project = derived(project_of(table(PEOPLE)), BY_ARM)
    assert data_of(excluding(project, 0, 0))["mean post"].values.tolist() == [7, 7]
    assert excluded(excluding(project, 1, 1)) == [[2, 3], [1]]


def test_exclusions_and_reasons_pass_through_a_table_between(long):
    project = excluding(derived(long, WIDE), 2, 3)
    assert excluded(project) == [[3], [6, 7], [3]]
    wide = data_of(project)
    project = give_reason(wide, wide.row_ids[3:], "moved away")(project)
    found = [rows_by_reason(project, data_of(project, place))["moved away"].tolist() for place in range(3)]
    assert found == excluded(project)


def test_a_selection_carries_between_relatives_only(long):
    project = edits.add_table(Source(table(PEOPLE)))(derived(long, BY_ARM, parent=0))
    people, stacked, arms, other = (data_of(project, place) for place in range(4))
    chosen = stacked.row_ids[[5]]
    assert people.rows_of(related_rows(chosen, stacked, people)).tolist() == [2]
    assert arms.rows_of(related_rows(chosen, stacked, arms)).tolist() == [1]
    assert stacked.rows_of(related_rows(arms.row_ids[:1], arms, stacked)).tolist() == [0, 1, 2, 3]
    assert not len(related_rows(people.row_ids, people, other))
    assert excluded(excluding(project, 3, 0)) == [[], [], [], [0]]


def test_a_failed_step_stops_the_tables_made_from_it(long):
    project = edits.put_step(step_from_recipe({"step": "delete_columns", "columns": ["absent"]}))(long)
    project = edits.put_step(step_from_recipe({"step": "transform", "column": "absent"}))(project)
    with pytest.raises(UserError, match=r"made from “Data”\. A step cannot be done"):
        results_of(with_analysis(project, analysis="describe", columns=["value"]))


def test_deleting_a_table_takes_only_what_is_made_from_it(long):
    project = with_analysis(derived(long, WIDE), analysis="describe", columns=["pre"])
    project = edits.remove_table(project.tables[1].id)(derived(project, BY_ARM, parent=0))
    assert [each.title for each in project.tables] == ["Data", "Data by group"] and not project.entries


def test_all_tables_survive_saving(long, tmp_path):
    project = edits.add_table(Source(table({"x": [1, 2, 6]}), str(tmp_path / "more.csv")))(excluding(long, 1, 0))
    project = with_analysis(excluding(project, 2, 2), analysis="describe", columns=["x"])
    save_project(SavedProject(project), tmp_path / "p.plainfit", Task())
    back = load_project(tmp_path / "p.plainfit", Task()).project
    assert [each.title for each in back.tables] == ["Data", "Data long", "more"] and excluded(back) == [[], [0], [2]]
    assert back.files == [tmp_path / "more.csv"]
    assert results_of(back)[0].findings.table("summary").value("x", "mean") == 1.5


def run(tmp_path, **recipe):
    (tmp_path / "a.csv").write_text("id,pre,post\n1,3,5\n2,4,7\n")
    (tmp_path / "b.csv").write_text("x\n1\n2\n9\n")
    (tmp_path / "r.json").write_text(json.dumps({"data": "a.csv", **recipe}))
    return json.loads(json_line(run_file(tmp_path / "r.json")))


def test_a_recipe_names_its_tables(tmp_path):
    means = {"step": "aggregate", "by": ["measure"], "columns": ["value"]}
    line = run(
        tmp_path,
        tables=[
            {"name": "long", "steps": [LONG]},
            {"name": "means", "from": "long", "steps": [means]},
            {"name": "other", "data": "b.csv", "exclude": [3]},
        ],
        analyses=[
            {"analysis": "describe", "table": "means", "columns": ["mean value"]},
            {"analysis": "describe", "table": "other", "columns": ["x"]},
            {"analysis": "describe", "table": "lung", "columns": ["x"]},
        ],
    )
    assert line["results"][0]["tables"]["summary"]["mean value"]["max"] == 6
    assert line["results"][1]["tables"]["summary"]["x"]["mean"] == 1.5
    assert line["results"][2]["error"].startswith("There is no table called “lung”. Choose “a”, “long”")
    assert {name: each["rows"] for name, each in line["tables"].items()} == {"long": 4, "means": 2, "other": 3}


@pytest.mark.parametrize(
    ("tables", "said"),
    [
        ([{"name": "t", "from": "t"}], "no table called “t”"),
        ([{"steps": [LONG]}], "needs a “name”"),
        ([{"name": "t"}, {"name": "t"}], "needs a “name”"),
        ([{"name": "t", "data": "b.csv", "from": "a"}], "both “data” and “from”"),
    ],
)
def test_a_faulty_table_in_a_recipe_is_named(tmp_path, tables, said):
    assert said in run(tmp_path, tables=tables)["error"]


DOSES = {"dose": [1, 1, 2, 2, 3, 3], "y": [1, 3, 8, 10, 3, 5]}
SLOPE = {"analysis": "linear", "id": "slope", "outcome": "y", "terms": ["dose"]}
APART = SLOPE | {"id": "apart", "steps": [{"step": "set_column", "column": "dose", "kind": "category"}]}


def test_one_analysis_reads_a_number_as_categories_and_the_others_do_not():
    asked = {"analysis": "what_if", "model": "apart", "values": {"dose": "2"}}
    compared = {"analysis": "models_tried", "outcome": "y"}
    project = project_of(table(DOSES), SLOPE, APART, asked, compared)
    slope, apart, what_if, both = results_of(project)
    assert slope.findings.table("coefficients").value("dose", "estimate") == pytest.approx(1)
    assert apart.findings.table("coefficients").value("dose[2]", "estimate") == pytest.approx(7)
    assert "9.0" in what_if.findings.sentences[0]
    assert len(tried.models_tried(project, "", "y")) == 2 and "model_failed" not in raised(both)
    assert "dose[2]" in repr(both.findings.tables)


def test_an_analysis_s_own_step_follows_a_name_and_goes_with_its_column():
    project = edits.put_step(step_from_recipe({"step": "rename_column", "column": "dose", "name": "mg"}))(
        project_of(table(DOSES), APART)
    )
    assert results_of(project)[0].findings.table("coefficients").value("mg[3]", "estimate") == pytest.approx(2)
    assert not edits.set_options("apart", terms=())(project).entries[0].steps


def test_an_analysis_cannot_reshape_for_itself():
    with pytest.raises(UserError, match="among the steps of a table"):
        entry_from_recipe(SLOPE | {"steps": [LONG]})
