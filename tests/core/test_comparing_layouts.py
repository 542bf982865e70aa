"""Weights, scales, times and other layouts of a table, in summaries and comparisons."""

import numpy as np
import pytest
from msgspec.structs import replace

from core.task import Task
from tests.contract.answers import assert_answers_first
from tests.contract.test_every_analysis import run_whole, sample_columns
from tests.contract.test_frequency_weights import COUNTS, assert_same_findings, weighted_and_repeated
from tests.support import analyse, project_of, raised, table


@pytest.mark.parametrize(
    "recipe",
    [
        {"analysis": "correlation", "columns": ["y", "count", "gappy"], "method": "kendall"},
        {"analysis": "correlation", "columns": ["y", "count", "gappy"], "method": "spearman"},
        {"analysis": "correlation", "columns": ["y", "x"], "within": "group"},
        {"analysis": "t_test", "outcome": "gappy", "paired_with": "z"},
        {"analysis": "t_test", "group_columns": ["gappy", "z"]},
        {"analysis": "one_way", "group_columns": ["gappy", "z", "count"], "repeated": True},
        {"analysis": "one_way", "outcome": "y", "more_outcomes": ["gappy"], "group": "group", "adjust": "bh"},
        {"analysis": "frequencies", "column": "group", "more_columns": ["count"], "by": "arm"},
    ],
)
def test_weights_equal_repeated_rows(recipe):
    columns = sample_columns()
    columns["gappy"] = np.where(np.arange(48) % 9, columns["x"] / 2, np.nan)
    results = [analyse(data, **recipe) for data in weighted_and_repeated(columns, COUNTS)]
    weighted, repeated = (replace(each.findings, notices=()) for each in results)
    assert_same_findings(weighted, repeated)
    assert_answers_first(weighted)
    assert all(offer.build(Task()).layers for offer in results[0].plots)


def test_columns_of_unequal_length_are_groups():
    wide = analyse(table({"a": [1, 2, 4, None], "b": [3, 5, 8, 9]}), "t_test", group_columns=["a", "b"])
    long = analyse(table({"y": [1, 2, 4, 3, 5, 8, 9], "g": list("aaabbbb")}), "t_test", outcome="y", group="g")
    assert wide.findings.table("tests").columns == long.findings.table("tests").columns
    assert wide.findings.headline.startswith("On average, a is about 3.92 lower than b")
    assert "rows_dropped" not in raised(wide)


def test_options_are_counted_among_those_who_answered():
    data = table({"pet: cat": ["Yes", "No", "Yes", None, "Yes"], "pet: dog": ["Yes", "No", "No", None, None]})
    recipe = {"analysis": "frequencies", "column": "pet: cat", "more_columns": ["pet: dog"]}
    counts = run_whole(project_of(data, recipe)).findings.table("counts")
    assert (counts.value("cat", "percent"), counts.value("dog", "percent")) == (75, 25)


def test_times_of_day_are_averaged_across_midnight():
    data = table({"bed": [23 * 3600, 0, 2 * 3600, 23 * 3600 + 1800]})
    data = data.with_column(data["bed"].changed(clock="time_of_day")).stamped("times")
    assert "averages 0:07:30" in analyse(data, "describe", columns=["bed"]).findings.headline


def test_series_warn_of_drift_and_a_sorted_table_does_not():
    walks = np.random.default_rng(1).normal(size=(2, 200))
    series = table({"a": walks[0].cumsum(), "b": walks[1].cumsum()})
    assert raised(analyse(series, "correlation", columns=["a", "b"]))["autocorrelated"].level == "warning"
    assert "autocorrelated" not in raised(analyse(series, "correlation", columns=["a", "b"], changes=True))
    ordered = table({"a": np.sort(walks[0]), "b": np.sort(walks[0]) + 0.2 * walks[1]})
    assert "autocorrelated" not in raised(analyse(ordered, "correlation", columns=["a", "b"]))


def test_a_small_but_real_difference_in_spread_gets_no_tick():
    values = np.random.default_rng(2).normal(size=2000) * np.repeat([1, 1.2], 1000)
    found = analyse(table({"y": values, "g": ["a"] * 1000 + ["b"] * 1000}), "t_test", outcome="y", group="g")
    assert raised(found)["unequal_variance"].level == "borderline"
