import numpy as np

from core.data.dataset import FIRST_TABLE
from core.project.engine import Engine
from core.steps.base import step_from_recipe
from core.task import Task
from tests.support import project_of, table


def test_renaming_what_labels_the_rows_renews_a_result_that_names_them():
    data = table({"town": ["Ayr", "Bath", "Cork", "Diss"], "x": [1, 2, 10, 11], "y": [1, 3, 10, 13]})
    before = project_of(data, {"analysis": "hierarchical", "columns": ["x", "y"], "clusters": 2})
    edit = step_from_recipe({"step": "edit_cells", "columns": {"town": {"rows": [1], "cells": ["Alloa"]}}})
    engine = Engine()
    for project, name in ((before, "Ayr"), (before.with_table(FIRST_TABLE, steps=(edit,)), "Alloa")):
        result = engine.analyse(project, project.entries[0], engine.prepare(project, Task()), Task())
        assert name in result.findings.summary


def test_renaming_a_grouping_that_a_logistic_model_leaves_out_renews_its_warning():
    random, site = np.random.default_rng(1), np.arange(300) // 50
    y = random.binomial(1, 0.1 + 0.16 * site)
    columns = {"site": [f"s{i}" for i in site], "x": random.normal(size=300), "y": y}
    before = project_of(table(columns), {"analysis": "logistic", "outcome": "y", "terms": ["x"]})
    rename = step_from_recipe({"step": "rename_column", "column": "site", "name": "clinic"})
    engine = Engine()
    for project, name in ((before, "site"), (before.with_table(FIRST_TABLE, steps=(rename,)), "clinic")):
        result = engine.analyse(project, project.entries[0], engine.prepare(project, Task()), Task())
        (warning,) = (notice for notice in result.findings.notices if notice.code == "grouped")
        assert name in warning.text and [name] in map(list, warning.remedies[0].changes["terms"])
