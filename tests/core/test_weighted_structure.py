"""The analyses of many columns, and of prediction, under weights and roles."""

from dataclasses import replace

import numpy as np
import pytest

from core.data.study import Role, Study, Weight
from core.errors import UserError
from core.stats.cluster.partitions import adjusted_rand, crossed
from tests.contract.test_every_analysis import run_whole, sample_columns
from tests.contract.test_frequency_weights import COUNTS, assert_same_findings, weighted_and_repeated
from tests.support import analyse, project_of, table

RANDOM = np.random.default_rng(11)
WIDE = {f"w{i}": RANDOM.normal(size=len(COUNTS)) for i in range(40)}
NUMBERS, TERMS = {"columns": ["y", "x", "z", "count"]}, {"terms": ["x", "z", "group"]}
YES_NO = {"outcome": "arm", "terms": ["y", "x", "z"]}


def level_of(result, code):
    return next(notice.level for notice in result.findings.notices if notice.code == code)


@pytest.mark.parametrize(
    ("key", "options"),
    [
        ("penalized", {**YES_NO, "resamples": 10}),
        ("penalized", {**YES_NO, "method": "ridge"}),
        ("penalized", {"outcome": "count", "terms": ["x", *WIDE], "family": "poisson", "method": "ridge"}),
        ("penalized", {"outcome": "y", "terms": ["x", *WIDE], "method": "ridge", "choose": "gcv"}),
        ("penalized", {"outcome": "y", "terms": ["x", "z"], "method": "elastic_net", "keep_together": "count"}),
        ("lars", {"outcome": "y", **TERMS, "method": "stagewise", "keep_together": "count"}),
        ("component_regression", {"outcomes": ["y"], "columns": ["x", "z"], "validation": "leave_one_out"}),
        ("compare_prediction", {**YES_NO, "folds": 2}),
        ("kmeans", {**NUMBERS, "fuzziness": 2, "clusters": 2}),
        ("kmeans", NUMBERS),
        ("hierarchical", {**NUMBERS, "linkage": "average", "distance": "mahalanobis"}),
        ("hierarchical", {**NUMBERS, "linkage": "centroid"}),
        ("hierarchical", {**NUMBERS, "linkage": "complete"}),
        ("hierarchical", {**NUMBERS, "of": "columns", "distance": "correlation"}),
        ("hierarchical", {**NUMBERS, "of": "columns", "distance": "manhattan"}),
        ("select_features", NUMBERS),
        ("select_features", {**NUMBERS, "method": "cluster"}),
        ("select_features", {**NUMBERS, "method": "association", "outcome": "group"}),
    ],
)
def test_other_options_also_equal_repeated_rows(key, options):
    if key in ("penalized", "lars", "component_regression", "compare_prediction"):
        options |= {"by_unit": False}
    tables = weighted_and_repeated(sample_columns() | WIDE, COUNTS)
    found = [run_whole(project_of(data, {"analysis": key, **options})).findings for data in tables]
    assert_same_findings(*found, tolerance=1e-4)


def test_billions_of_cases_take_no_more_room_than_their_rows():
    columns = sample_columns()
    data = replace(table({**columns, "n": 10**8 * (COUNTS + 1)}), study=Study(weight=Weight("n")))
    x, root = np.column_stack([np.ones(len(COUNTS)), columns["x"], columns["z"]]), np.sqrt(COUNTS + 1)
    slopes = np.linalg.lstsq(x * root[:, None], columns["y"] * root)[0]
    found = analyse(data, "penalized", outcome="y", terms=["x", "z"], resamples=10, **{"lambda": 0}).findings
    assert found.table("coefficients").value("x", "estimate") == pytest.approx(slopes[1])
    for key in ("kmeans", "hierarchical"):
        sizes = analyse(data, key, **NUMBERS, clusters=2).findings.table("clusters")
        assert sizes.value("1", "size") + sizes.value("2", "size") == 10**8 * (COUNTS + 1).sum()
    assert analyse(data, "ica", **NUMBERS).findings.headline


@pytest.mark.parametrize("key", ["penalized", "lars", "component_regression", "compare_prediction"])
def test_a_model_gets_no_credit_for_recognising_a_unit(key):
    random, unit = np.random.default_rng(2), np.repeat(np.arange(12), 8)
    own = {name: random.normal(size=12)[unit] + random.normal(0, 0.05, 96) for name in ["y", *"abcdefghijklmno"]}
    data = replace(table(own | {"u": unit}), study=Study((Role("unit", "u"),)))
    options = {"outcome": "y", "terms": list("abcdefghijklmno")}
    if key == "component_regression":
        options = {"outcomes": ["y"], "columns": options["terms"]}
    result = analyse(data, key, **options)
    assert level_of(result, "no_skill") != "passed" and "each u " in " ".join(result.findings.context)
    assert level_of(analyse(data, key, **options, by_unit=False), "no_skill") in ("passed", "not_checked")


def test_a_series_follows_the_order_role_and_several_are_not_joined():
    y, shuffled = np.sin(np.arange(60) / 3) + RANDOM.normal(0, 0.1, 60), RANDOM.permutation(60)
    data = replace(table({"y": y[shuffled], "t": shuffled}), study=Study((Role("order", "t"),)))
    found, wanted = (analyse(each, "autoregression", outcome="y", order=2) for each in (data, table({"y": y})))
    assert found.findings.table("coefficients") == wanted.findings.table("coefficients")
    panel = table({"y": y, "t": np.arange(60) % 20, "u": np.arange(60) // 20})
    with pytest.raises(UserError, match="a series for each “u”"):
        analyse(
            replace(panel, study=Study((Role("unit", "u"), Role("order", "t", "u")))), "autoregression", outcome="y"
        )


def test_a_trend_under_noise_is_no_steady_level():
    data = table({"y": np.arange(100) / 30 + np.random.default_rng(1).normal(size=100)})
    assert level_of(analyse(data, "autoregression", outcome="y", order=1), "non_stationary") == "warning"


@pytest.mark.parametrize("key", ["kmeans", "hierarchical"])
def test_one_cloud_is_not_well_separated_and_two_are(key):
    x, side = np.random.default_rng(4).normal(size=300), np.arange(300) % 2
    for cloud in (x, np.exp(x), (3 * x).round()):
        assert level_of(analyse(table({"x": cloud}), key, columns=["x"], clusters=2), "weak_clusters") != "passed"
    two = analyse(table({"x": x + 7 * side}), key, columns=["x"], clusters=2)
    assert level_of(two, "weak_clusters") == "passed"
    assert adjusted_rand(crossed(two.columns[0].build().values, side, 2, 2)) == 1


@pytest.mark.parametrize(
    ("key", "options"), [("pca", {"columns": ["s", "x"]}), ("penalized", {"outcome": "s", "terms": ["x"]})]
)
def test_an_ordered_scale_goes_in_by_its_scores(key, options):
    codes, x = np.arange(30) % 3, np.arange(30) % 3 + np.random.default_rng(1).normal(size=30)
    data = table({"s": ["abc"[code] for code in codes], "x": x})
    ordered = data.with_column(replace(data["s"], ordered=True))
    found, wanted = (analyse(each, key, **options).findings for each in (ordered, table({"s": codes + 1, "x": x})))
    assert found.tables == wanted.tables
