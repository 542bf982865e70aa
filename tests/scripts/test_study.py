"""Scripts honour a table's weights, its ordered scales and its times."""

from dataclasses import replace

import numpy as np
import pytest

from core.data.dataset import Dataset
from core.errors import UserError
from core.export.scripts.writing import analysis_script, project_script
from core.project.engine import Engine
from core.steps.base import step_from_recipe
from core.task import Task
from tests.scripts.case import Case, sample
from tests.scripts.test_analyses import check
from tests.support import project_of, table

LINEAR = {"analysis": "linear", "outcome": "y", "terms": ["x"]}


def weighted(data, recipe, column="n"):
    return project_of(data, recipe, steps=[step_from_recipe({"step": "weight", "id": "w", "column": column})])


def scripts_of(project):
    return project_script(Engine(), project, Task()), analysis_script(Engine(), project, project.entries[0], Task())


def test_rows_are_repeated_and_those_of_no_weight_dropped(run):
    data = table({"y": [1, 5, 2, 9, 4, 7], "x": [1, 2, 3, 4, 5, 6], "n": [2, 0, 1, None, 3, 1]})
    for script in scripts_of(weighted(data, LINEAR)):
        assert run(script).data["y"]["cells"] == [1, 1, 2, 4, 4, 4, 7]


def test_a_weighted_model_s_script_prints_its_numbers(run, language):
    check(Case(LINEAR, {"coefficients": "estimate se p"}), weighted(sample(), LINEAR, "weight"), run, language)


def test_too_many_cases_to_repeat_are_refused():
    project = weighted(table({"y": [1, 5, 2, 9], "x": [1, 2, 3, 4], "n": [1e9] * 4}), LINEAR)
    with pytest.raises(UserError, match="too many"):
        analysis_script(Engine(), project, project.entries[0], Task())


def test_a_scale_gives_its_scores_and_a_time_its_seconds(run):
    y, x = table({"y": ["a", "d", "b", "d", None], "x": [61.5, 3600, 5, 90, 7]}).columns
    y = replace(y, ordered=True, level_codes=(("a", 0), ("b", 2), ("d", 10)))
    for script in scripts_of(project_of(Dataset.of([y, replace(x, clock="duration")]), LINEAR)):
        outcome = run(script)
        np.testing.assert_equal(outcome.data["y"]["cells"][:4], [0, 10, 2, 10])
        assert outcome.data["x"]["cells"][:4] == [61.5, 3600, 5, 90] and "seconds" in outcome.text
