"""Adjusted means, comparisons and one-way ANOVA against R (anova.R) and published tables."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from core.data.column import Kind
from core.data.dataset import Dataset
from core.data.kinds import converted
from core.data.readers import ReadChoices, read_file
from core.project.opening import EXAMPLES
from core.results.plot import Brackets, Labels
from core.stats.significance.simultaneous import against_control, all_pairs
from core.task import Task
from tests.support import about, analyse, raised, table

CASES = json.loads(Path(__file__).with_name("anova.json").read_text())


def cars():
    columns = read_file(EXAMPLES / "mtcars.csv", ReadChoices(), Task()).columns
    data = Dataset.of(replace(column, name=column.noun) for column in columns)
    return data.with_column(converted(data["cylinders"], Kind.CATEGORY)).stamped("cars")


@pytest.mark.parametrize("name", CASES)
def test_against_r(name):
    case = CASES[name]
    result = analyse(cars(), **case["options"])
    for key, expected in case["tables"].items():
        lines = list(result.findings.table(key).as_json().values())
        for heading, values in expected.items():
            found = [line[heading] for line in lines[: len(values)]]
            assert found == about(values, rel=case["tolerance"], abs=1e-9), (key, heading)
    assert all(offer.build(Task()).layers for offer in result.plots)


def test_critical_values_match_the_published_tables():
    # Harter (1960) for the studentized range; Dunnett (1964), two-sided.
    assert all_pairs(3).critical(0.95, np.array([1, 10, 120])) * np.sqrt(2) == pytest.approx(
        [26.98, 3.877, 3.356], rel=3e-4
    )
    assert all_pairs(20).critical(0.99, 20) * np.sqrt(2) == pytest.approx(6.823, rel=3e-4)
    assert against_control((1 + np.eye(5)) / 2).critical(0.95, 20) == pytest.approx(2.73, abs=0.005)


def spaced(centres):
    """Groups of four with these means, and a standard error of 0.82 for a difference."""
    return table(
        {
            "y": np.add.outer(centres, [-1, -1, 1, 1]).ravel(),
            "g": [f"g{i}" for i in range(len(centres)) for _ in range(4)],
        }
    )


def marks(kind, centres, marks):
    plot = analyse(spaced(centres), "anova", outcome="y", terms=["g"], marks=marks).plots[0].build(Task())
    return next(layer for layer in plot.layers if isinstance(layer, kind))


def test_groups_share_a_letter_unless_they_clearly_differ():
    assert marks(Labels, [0, 2, 4, 20], "letters").texts == ("c", "bc", "b", "a")


def test_brackets_join_only_the_clear_pairs():
    brackets = marks(Brackets, [0, 2, 4], "brackets")
    assert (brackets.start.tolist(), brackets.end.tolist()) == ([0], [2])


def test_a_large_p_is_not_called_no_difference():
    summary = analyse(spaced([0, 0.5, 1]), "one_way", outcome="y", group="g").findings.summary
    assert "does not show that the groups are alike" in summary


def test_after_a_log_the_sentences_are_in_percentages_and_original_units():
    data = table({"log10(mass)": [0.9, 1.1, 1.9, 2.1], "g": list("aabb")})
    summary = analyse(data, "linear", outcome="log10(mass)", terms=["g"], means=["g"], log="is_log10").findings.summary
    assert "mass is about 900% higher where g is b" in summary
    assert "geometric mean mass is highest for b, at 100 " in summary


def test_a_mean_that_needs_an_empty_cell_is_left_blank():
    data = table({"y": [1, 3, 4, 6, 8, 10], "a": list("xxxxyy"), "b": list("ppqqpp")})
    means = analyse(data, "anova", outcome="y", terms=["a", "b", ["a", "b"]]).findings.table("means")
    assert [(own["n"], own["estimate"]) for own in means.as_json().values()] == [(4, pytest.approx(3.5)), (2, None)]


def test_unequal_slopes_are_found_with_their_remedy():
    x = np.tile(np.arange(20.0), 2)
    y = np.repeat([1, -1], 20) * x + np.random.default_rng(0).normal(size=40)
    notice = raised(
        analyse(table({"y": y, "x": x, "g": ["a"] * 20 + ["b"] * 20}), "anova", outcome="y", terms=["g", "x"])
    )
    assert notice["unequal_slopes"].remedies[0].changes["terms"][-1] == ["g", "x"]


def test_a_group_of_one_falls_back_to_equal_spread_and_says_so():
    result = analyse(table({"y": [1, 2, 3, 5, 7, 9], "g": list("aaabbc")}), "one_way", outcome="y", group="g")
    assert "do not vary within “c”" in raised(result)["no_spread"].text
    assert "(one-way ANOVA, F(2, 3)" in result.findings.summary
