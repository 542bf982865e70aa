"""Regressions under a table's weights."""

from dataclasses import replace

import numpy as np
import pytest

from core.data.study import Role, Study, Weight
from core.stats.survival.ties import Ties
from tests.contract.test_every_analysis import ROWS, sample_columns
from tests.contract.test_frequency_weights import COUNTS, weighted_and_repeated
from tests.support import about, analyse, table

RANDOM = np.random.default_rng(5)
COLUMNS = sample_columns() | {
    "w": RANDOM.integers(1, 4, ROWS),
    "misses": RANDOM.integers(1, 9, ROWS),
    "spread": RANDOM.negative_binomial(1, 0.2, ROWS),
    "site": [f"s{i // 6}" for i in range(ROWS)],
}
COLUMNS["y"] = COLUMNS["y"] + np.repeat(RANDOM.normal(0, 2, 8), 6)
COLUMNS["time"] = COLUMNS["spread"] + 2
COLUMNS["entry"] = RANDOM.integers(0, 2, ROWS)
CROSSED = {"terms": ["x", "group", "z", ["x", "group"]]}
ASKED = CROSSED | {"means": ["group"], "predict": [{"x": 9}], "compare_with": ["z"]}
MODELS = [
    ("linear", ASKED | {"outcome": "y", "ss": 3, "within": "x"}),
    ("linear", ASKED | {"outcome": "y", "robust": True, "weights": "w", "log": "take", "coding": "weighted"}),
    ("anova", {"outcome": "y", "terms": ["group", "arm", ["group", "arm"]]}),
    ("logistic", ASKED | {"outcome": "arm", "weights": "w"}),
    ("logistic", CROSSED | {"outcome": "arm", "firth": True}),
    ("logistic", ASKED | {"outcome": "count", "failures": "misses"}),
    ("count_regression", ASKED | {"outcome": "spread", "exposure": "misses"}),
    *(
        ("glm", ASKED | {"outcome": "time", "family": family, "link": "log", "weights": "w"})
        for family in ("poisson", "quasi_poisson", "negative_binomial", "gamma", "inverse_gaussian", "gaussian")
    ),
    ("multinomial", {"outcome": "group", "terms": ["x", "arm"], "means": ["arm"], "weights": "w", "predict": [{}]}),
    ("mixed", ASKED | {"outcome": "y", "random": [{"group": "site"}], "ss": 3, "weights": "w"}),
    ("mixed", {"outcome": "y", "terms": ["x"], "random": [{"group": "site", "slopes": ["z"]}], "method": "ml"}),
    ("ordinal", CROSSED | {"outcome": "count", "weights": "w"}),
    ("cox", CROSSED | {"time": "time", "status": "arm"}),
    ("cox", {"time": "time", "status": "arm", "terms": ["x"], "start": "entry", "strata": ["group"]}),
]
# The checks have tests of their own.
OF_CHECKS = ("checks", "equal_slopes")


def unrelated(data):
    """Repeated rows look as if they shared a unit."""
    refused = tuple(Role("unit", name, applies=False) for name in data.names)
    return replace(data, study=Study(refused, data.study.weight))


@pytest.mark.parametrize(("key", "options"), MODELS)
def test_frequency_weights_give_the_numbers_and_words_of_repeated_rows(key, options):
    weighted, repeated = (
        analyse(unrelated(data), key, **options) for data in weighted_and_repeated(COLUMNS, 7 * COUNTS)
    )
    for theirs in repeated.findings.tables:
        if not theirs.row_ids and theirs.key not in OF_CHECKS:
            ours = weighted.findings.table(theirs.key).as_json()
            for row, cells in theirs.as_json().items():
                assert [*ours[row].values()] == about(cells.values(), 1e-3 if key == "mixed" else 1e-5, 1e-7), (
                    theirs.key,
                    row,
                )
    assert weighted.findings.sentences == repeated.findings.sentences and weighted.fit
    found = [each.fit.predictions(each.fit.design.typical_frame(1, {}), 1, 0.95) for each in (weighted, repeated)]
    assert np.ravel(found[0].average) == pytest.approx(np.ravel(found[1].average), rel=1e-4)


@pytest.mark.parametrize(("key", "options"), [each for each in MODELS if not each[1].get("firth")])
def test_a_billion_cases_for_each_row_are_fitted(key, options):
    data = replace(table(COLUMNS | {"cases": 1e9 * (COUNTS + 1)}), study=Study(weight=Weight("cases")))
    result = analyse(unrelated(data), key, **options)
    assert result.findings.table("fit").value("model", "n") == 1e9 * (COUNTS + 1).sum()
    assert result.fit.converged
    assert np.isfinite(result.fit.equations[0].coefficients.each.se[1:]).all()


@pytest.mark.parametrize("at_risk", [1, 1.001, 50])
def test_few_terms_give_efrons_sum_over_many_ties(at_risk):
    deaths = np.array([3, 11, 250_000])
    few, every = Ties.of_cases(deaths), Ties.of(deaths)
    sums = [
        np.add.reduceat(each.weights * each.gone / (at_risk - each.gone) ** 2, each.starts) for each in (few, every)
    ]
    assert few.sizes[-1] < 200
    assert sums[0] == pytest.approx(sums[1], rel=1e-9)


def test_failures_stand_for_trials_less_successes():
    counts, misses = np.append(COLUMNS["count"][1:], 0), np.append(COLUMNS["misses"][1:], 0)
    data = table(COLUMNS | {"count": counts, "misses": misses, "tries": counts + misses})
    ours = analyse(data, "glm", outcome="count", terms=["x"], failures="misses").findings
    theirs = analyse(data, "glm", [ROWS], outcome="count", terms=["x"], trials="tries").findings
    for key in ("coefficients", "fit", "anova"):
        assert ours.table(key).as_json() == theirs.table(key).as_json()
