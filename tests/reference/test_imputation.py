"""Multiple imputation: its coverage where complete rows are biased, and Rubin's rules against mice."""

import os

import numpy as np
import pytest

from core.models.pooled import PooledCoefficients
from core.stats.estimates import Coefficients
from tests.contract.answers import assert_answers_first
from tests.support import analyse, project_of, raised, remedied, results_of, table


def study(seed, rows=200):
    """Blanks in x and in the group are likelier where y is high."""
    random = np.random.default_rng(seed)
    x, z, noise = random.normal(size=(3, rows))
    group = random.integers(3, size=rows)
    y = x + 0.5 * z + 0.5 * (group == 1) + noise
    gone = random.random((2, rows)) < np.array([[0.9], [0.2]]) / (1 + np.exp(1 - 2 * y))
    named = [None if blank else "abc"[code] for code, blank in zip(group, gone[1], strict=True)]
    return {"y": y, "z": z, "x": np.where(gone[0], np.nan, x), "group": named}


def test_pooled_intervals_cover_where_complete_rows_are_biased():
    """PLAINFIT_STUDIES=1000 gives the figure in the manual."""
    count, covered = int(os.environ.get("PLAINFIT_STUDIES", "100")), []
    for seed in range(count):
        result = analyse(table(study(seed)), "linear", outcome="y", terms=["x", "z", "group"], impute=True)
        found = result.findings.table("coefficients").as_json()["x"]
        covered.append([found[f"{key}_low"] < 1 < found[f"{key}_high"] for key in ("ci", "complete_ci")])
    print(pooled_and_complete := np.mean(covered, axis=0))
    assert pooled_and_complete[0] >= 0.9 > 0.8 > pooled_and_complete[1]


def test_rubins_rules_as_mice_applies_them():
    # mice::pool.scalar(c(1, 1.4, 0.9), c(0.04, 0.09, 0.0625), n = 22, k = 2)
    plain = np.zeros(1), np.ones(1, bool), np.zeros((1, 0)), 20
    fits = [Coefficients(np.array([b]), np.array([[se]]), *plain) for b, se in ((1, 0.2), (1.4, 0.3), (0.9, 0.25))]
    each = PooledCoefficients.of(fits).each
    assert (each.value[0], each.se[0] ** 2, each.df[0]) == pytest.approx((1.1, 0.1575, 3.225821), 1e-6)


@pytest.mark.parametrize(
    "key", ["linear", "logistic", "ordinal", "multinomial", "robust_regression", "count_regression"]
)
def test_an_outcome_is_filled_in_from_its_twin(key):
    """With a twin to fill it from, the answer is that of the whole table."""
    random = np.random.default_rng(2)
    x = random.normal(size=400)
    y = np.digitize(x + random.logistic(size=400), [0] if key == "logistic" else [-1, 1]) * 1.0
    cells = ["abc"[int(each)] for each in y] if key == "multinomial" else list(y)
    data = table({"x": x, "whole": cells, "y": [None if row % 3 == 0 else cell for row, cell in enumerate(cells)]})
    pooled = analyse(data, key, outcome="y", terms=["x"], impute=True, impute_with=["whole"])
    whole = analyse(data, key, outcome="whole", terms=["x"])
    assert_answers_first(pooled.findings)
    for ours, wanted in zip(pooled.fit.equations, whole.fit.equations, strict=True):
        found, expected = ours.coefficients.each, wanted.coefficients.each
        assert (found.value[1], found.se[1]) == pytest.approx((expected.value[1], expected.se[1]), 0.03)


def test_it_is_the_remedy_when_blanks_cost_many_rows():
    project = project_of(table(study(1)), {"analysis": "linear", "outcome": "y", "terms": ["x", "z"]})
    notice = raised(results_of(project)[0])["rows_dropped"]
    after = results_of(remedied(project, notice, notice.remedies[0]))[0]
    assert "rows_dropped" not in raised(after) and "Based on 200 rows" in after.findings.summary
