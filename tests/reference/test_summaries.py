"""Summaries and frequencies against R (explore.R) and exact arithmetic."""

import numpy as np
import pytest

from core.errors import UserError
from core.stats import summary
from core.task import Task
from tests.reference.explore import AIR, R, assert_matches, column_of, table_of
from tests.support import analyse, raised, table

OPTIONS = {"columns": ["Ozone", "Wind"], "by": "Month", "overall": True, "percentiles": [2.5, 90], "confidence": 0.9}


@pytest.mark.parametrize("block", [1, 50, 10_000])
def test_every_statistic_matches_r(block, monkeypatch):
    monkeypatch.setattr(summary, "_VALUES_A_BLOCK", block)
    result = analyse(table_of(AIR), "describe", **OPTIONS)
    assert_matches(result.findings.table("summary"), R["summary"])
    assert "Ozone (37)" in raised(result)["rows_dropped"].text


def test_large_values_close_together_keep_their_digits():
    result = analyse(table({"x": [1e15 + 1, 1e15 + 2, 1e15 + 3]}), "describe", columns="x")
    assert (column_of(result, "summary", "mean"), column_of(result, "summary", "sd")) == ([1e15 + 2], [1])


def test_what_a_group_cannot_tell_is_left_empty():
    data = table({"x": [None, 5, 0.1, 0.1, 0.1, 0.1, -1, 1], "g": list("abccccdd")})
    result = analyse(data, "describe", columns="x", by="g")
    assert column_of(result, "summary", "n") == [0, 1, 4, 2]
    assert column_of(result, "summary", "sd") == [None, None, 0, np.sqrt(2)]
    assert column_of(result, "summary", "skewness") == [None] * 4
    assert column_of(result, "summary", "mode") == [None, 5, 0.1, -1]
    assert column_of(result, "summary", "harmonic_mean") == [None, 5, 0.1, None]


def test_two_grouping_columns_give_the_combinations_that_occur():
    data = table({"x": [1, 2, 4, 8, 16], "a": ["p", "q", "p", "q", None], "b": list("vuvvu")})
    result = analyse(data, "describe", columns="x", by=["a", "b"])
    assert_matches(result.findings.table("summary"), {"x|p|v": {"sum": 5}, "x|q|u": {"sum": 2}, "x|q|v": {"sum": 8}})
    assert list(raised(result)["rows_dropped"].row_ids) == [5]
    assert result.plots[1].build(Task()).x.categories == ("p, v", "q, u", "q, v")


def test_an_extreme_value_is_judged_within_its_group():
    data = table({"x": [*range(10), 105, *range(100, 111)], "g": ["a"] * 11 + ["b"] * 11})
    assert list(raised(analyse(data, "describe", columns="x", by="g"))["outlier"].row_ids) == [11]
    assert "outlier" not in raised(analyse(data, "describe", columns="x"))


def test_the_sentence_and_the_note_on_shape():
    result = analyse(table_of(AIR), "describe", columns=["Ozone", "Temp"])
    assert result.findings.sentences[0].startswith("Ozone averages 42.1 (95% CI 36.1 to 48.2), with an SD of 33.")
    assert result.findings.context == ("Based on 116 to 153 rows.",)
    assert raised(result)["skewed"].text.startswith("“Ozone” trails off towards high values")


def test_counts_match_r():
    assert_matches(analyse(table_of(AIR), "frequencies", column="Month").findings.table("counts"), R["counts"])


def test_counts_of_numbers_by_group_commonest_first():
    data = table({"x": [10, 2, 10, 10, 2, 7, None], "g": list("aaabbbb")})
    assert analyse(data, "frequencies", column="x").findings.table("counts").row_keys == ("2", "7", "10")
    result = analyse(data, "frequencies", column="x", by="g", commonest_first=True)
    assert result.findings.table("counts").row_keys == ("10", "2", "7")
    assert column_of(result, "group_counts", "count") == [2, 1, 0, 1, 1, 1]
    assert column_of(result, "group_counts", "cumulative_percent")[:3] == pytest.approx([200 / 3, 100, 100])


def test_too_many_different_values_are_refused():
    with pytest.raises(UserError, match="100,001 different values of “x”"):
        analyse(table({"x": np.arange(100_001)}), "frequencies", column="x")
