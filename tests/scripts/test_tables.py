"""Scripts make every table of a project, and give each analysis its own reading of the columns."""

from dataclasses import replace

import numpy as np
import pytest

from core.export.scripts.writing import project_script
from core.project import edits
from core.project.engine import Engine, stepped
from core.project.exclusion import exclude_rows
from core.project.recipe import entry_from_recipe
from core.project.table import Source
from core.steps.base import step_from_recipe
from core.task import Task
from tests.scripts.case import Case, sample
from tests.scripts.test_analyses import check
from tests.support import project_of, table

ABOVE = {"step": "filter", "conditions": [{"column": "x", "test": "above", "values": [3]}]}
AS_CATEGORIES = {"step": "set_column", "column": "rating", "kind": "category"}


def ends_with_the_data_of_its_last_analysis(project, run, **recipe):
    entry = replace(entry_from_recipe({"analysis": "describe", **recipe}), table=project.tables[-1].id)
    project = edits.add_entry(entry)(project)
    data = stepped(Engine().prepare_whole(project, Task(), entry.table), entry.steps, Task())
    outcome = run(project_script(Engine(), project, Task()))
    for name in recipe["columns"]:
        theirs = np.array(outcome.data[name]["cells"], float)
        np.testing.assert_allclose(theirs, data[name].values[data.in_use], 1e-11)


@pytest.mark.parametrize(
    ("step", "column"),
    [
        ({"step": "to_long", "columns": ["x", "z"]}, "value"),
        ({"step": "aggregate", "by": ["subject"], "columns": ["y"]}, "mean y"),
        ({"step": "to_wide", "keys": ["subject"], "names_from": "item", "values_from": ["y"]}, "i3"),
    ],
)
def test_a_table_made_from_another(step, column, run):
    project = project_of(sample(), steps=[step_from_recipe({"id": "f", **ABOVE})], exclude=[4, *range(13, 19)])
    project = edits.derive_table("", step_from_recipe(step))(project)
    data = Engine().prepare(project, Task(), project.tables[1].id)
    ends_with_the_data_of_its_last_analysis(exclude_rows(data, data.row_ids[-1:])(project), run, columns=[column])


def test_a_second_file(run):
    project = edits.add_table(Source(table({"v": [4, 5, 9]})))(project_of(sample()))
    ends_with_the_data_of_its_last_analysis(project, run, columns=["v"])


def test_an_analysis_s_own_column(run):
    project = project_of(sample(), steps=[step_from_recipe({"id": "f", **ABOVE})], exclude=[4, 9])
    steps = [{"step": "transform", "column": "y", "function": "log", "name": "z"}, {"step": "lag", "column": "z"}]
    made = step_from_recipe(steps[1]).column_made()
    ends_with_the_data_of_its_last_analysis(project, run, columns=["z", made], steps=steps)


@pytest.mark.parametrize(
    "case",
    [
        Case({"analysis": "compare_prediction", "models": ["slope", "apart"]}, {"comparison": "skill"}),
        Case({"analysis": "models_tried", "outcome": "y"}, {"models": "aic"}),
    ],
    ids=lambda case: case.recipe["analysis"],
)
def test_models_that_read_one_column_in_two_ways(case, run, language):
    slope = {"analysis": "linear", "id": "slope", "outcome": "y", "terms": ["rating", "x"]}
    check(
        case, project_of(sample(), slope, slope | {"id": "apart", "steps": [AS_CATEGORIES]}, case.recipe), run, language
    )
