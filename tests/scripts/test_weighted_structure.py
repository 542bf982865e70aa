"""Scripts of the analyses of many columns follow a table's weights and roles."""

from dataclasses import replace

import numpy as np
import pytest

from core.data.study import Role, Study
from tests.scripts.case import Case, sample
from tests.scripts.test_analyses import check
from tests.scripts.test_study import weighted
from tests.support import project_of, table

COLUMNS = ["y", "x", "z"]
CASES = [
    Case({"analysis": "pca", "columns": COLUMNS}, {"variance": "sd"}),
    Case({"analysis": "hierarchical", "columns": COLUMNS, "clusters": 3}, {"merges": "height", "clusters": "size"}),
    Case({"analysis": "lars", "outcome": "y", "terms": ["x", "z"]}, {"coefficients": "estimate"}),
]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.recipe["analysis"])
def test_a_weighted_analysis_s_script_prints_its_numbers(case, run, language):
    check(case, weighted(sample(), case.recipe, "weight"), run, language)


def test_a_series_is_put_in_the_order_of_its_role(run, language):
    random = np.random.default_rng(1)
    times = random.permutation(40)
    data = table({"y": np.sin(times / 2) + random.normal(0, 0.3, 40), "t": times})
    case = Case({"analysis": "autoregression", "outcome": "y", "order": 2}, {"forecasts": "estimate se pi_low"})
    check(case, project_of(replace(data, study=Study((Role("order", "t"),))), case.recipe), run, language)
