"""The short cuts that only long tables take. Repeating every row changes no estimate."""

import numpy as np
import pytest

from core.stats.cluster import fuzzy
from core.task import Task
from tests.support import analyse, raised, table

ROWS, TIMES = 60, 400


def columns():
    random = np.random.default_rng(3)
    x = random.normal(50, 5, ROWS)
    return {
        "x": x.tolist(),
        "group": ["a", "b", "c"] * (ROWS // 3),
        "yes": (x + random.normal(0, 6, ROWS) > 50).astype(float).tolist(),
        "count": random.poisson(x / 10).tolist(),
    }


def repeated(columns):
    return table({name: cells * TIMES for name, cells in columns.items()})


@pytest.mark.parametrize(
    ("family", "outcome", "terms"),
    [("binomial", "yes", ["x", "group"]), ("poisson", "count", ["x", "group"]), ("multinomial", "group", ["x"])],
)
def test_repeated_rows_shrink_only_the_errors(family, outcome, terms):
    once, often = (
        analyse(data, "glm", family=family, outcome=outcome, terms=terms).findings.table("coefficients")
        for data in (table(columns()), repeated(columns()))
    )
    for row in once.row_keys:
        assert often.value(row, "estimate") == pytest.approx(once.value(row, "estimate"), rel=1e-6, abs=1e-9)
        assert often.value(row, "se") * TIMES**0.5 == pytest.approx(once.value(row, "se"), rel=1e-5)


def test_separation_is_still_found():
    cells = columns()
    cells["yes"][::3] = [0.0] * (ROWS // 3)
    assert "separation" in raised(analyse(repeated(cells), "logistic", outcome="yes", terms=["x", "group"]))


def test_fuzzy_clusters_that_blur_end_at_the_weighted_means_of_their_members(monkeypatch):
    monkeypatch.setattr(fuzzy, "_ROWS_BEFORE_SHORT_CUT", 0)
    monkeypatch.setattr(fuzzy, "_MOST_ROUNDS", 100)
    x = np.random.default_rng(1).gamma(3, size=(6000, 4))
    split = fuzzy.fuzzy_kmeans(x - 3, 3, 2, 3, 1, Task())
    pulls = split.memberships**2
    assert split.converged
    np.testing.assert_allclose(pulls @ (x - 3) / pulls.sum(axis=1, keepdims=True), split.centres, atol=1e-6)
