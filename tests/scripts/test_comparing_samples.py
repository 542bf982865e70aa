"""Under sampling weights, R's survey package prints our summaries, shares and tests. So do exact tests in few rows."""

from dataclasses import replace

import pytest

from core.data.study import Study, Weight
from tests.scripts.case import ROWS, Case, sample
from tests.scripts.test_analyses import check
from tests.support import project_of

TEST = {"tests": "statistic p"}
CASES = {
    "describe": ({"analysis": "describe", "columns": ["gappy"], "by": "arm"}, {"summary": "mean se ci_low sd median"}),
    "frequencies": ({"analysis": "frequencies", "column": "group"}, {"counts": "count percent ci_low ci_high"}),
    "crosstab": ({"analysis": "crosstab", "rows": "group", "columns": "site"}, TEST),
    "share": ({"analysis": "proportion", "column": "cured", "level": "yes", "null_value": 0.4}, TEST),
    "shares": ({"analysis": "proportion", "column": "group"}, {"tests": "p"}),
    "groups": ({"analysis": "t_test", "outcome": "gappy", "group": "arm"}, TEST),
    "pairs": ({"analysis": "t_test", "outcome": "x", "paired_with": "gappy"}, TEST),
}


@pytest.mark.parametrize("name", CASES)
def test_the_script_of_a_sample_prints_our_numbers(name, run, language):
    recipe, printed = CASES[name]
    data = replace(sample(), study=Study(weight=Weight("z", "sampling", "half", "subject")))
    check(Case(recipe, {}, printed, tolerance=1e-3), project_of(data, recipe, exclude=[1, 2, 3]), run, language)


@pytest.mark.parametrize("method", ["spearman", "kendall"])
def test_rank_correlations_in_few_rows(method, run, language):
    recipe = {"analysis": "correlation", "columns": ["x", "y", "score"], "method": method}
    check(Case(recipe, {"pairs": "r p"}), project_of(sample(), recipe, exclude=range(8, ROWS + 1)), run, language)
