"""Counts over an exposure: the check of proportion, and how rates and their tests are told."""

import numpy as np
import pytest

from core.data.column import Column, Kind
from core.models.scale import per_unit
from core.task import Task
from tests.support import about, analyse, project_of, remedied, results_of, table

LENGTHS = [2, 4, 8, 16, 32, 64, 3, 6, 12, 24, 48, 96]
FLAT = [5, 7, 6, 9, 8, 6, 10, 7, 9, 8, 11, 9]
RATE = {"outcome": "y", "terms": ["g"], "exposure": "Length (m)", "family": "poisson"}


def transects(counts, lengths=LENGTHS):
    return table({"y": counts, "Length (m)": lengths, "g": ["a"] * 6 + ["b"] * 6})


def check(result):
    return next((each for each in result.findings.notices if each.code == "not_proportional"), None)


def test_counts_that_ignore_their_exposure_are_warned_of_and_the_remedy_frees_the_slope():
    project = project_of(transects(FLAT), {"analysis": "count_regression", **RATE})
    (result,) = results_of(project)
    notice = check(result)
    # R: glm(y ~ g + log(e), poisson) has the slope 0.0442828183, with SE 0.0867.
    assert notice.level == "warning" and "is 0.04 (SE 0.087)" in notice.text
    assert next(each for each in result.plots if each.key == notice.plot).build(Task()).layers
    (freed,) = results_of(remedied(project, notice, notice.remedies[0]))
    estimates = [line["estimate"] for line in freed.findings.table("coefficients").as_json().values()]
    assert estimates == about([1.8130082360, 0.2574568421, 0.0442828183], 1e-6)
    assert check(freed) is None


@pytest.mark.parametrize(
    ("counts", "lengths", "level"),
    [
        ([2 * each + i % 2 for i, each in enumerate(LENGTHS)], LENGTHS, "passed"),
        (FLAT, [100, 101, 102] * 4, "not_checked"),
        (FLAT, [10] * 6 + [20] * 6, "not_checked"),
        ([1, 1, 0, 1, 0, 0] * 2, LENGTHS, "not_checked"),
        (FLAT, [10] * 12, None),
    ],
)
def test_a_tick_needs_a_test_that_could_tell(counts, lengths, level):
    notice = check(analyse(transects(counts, lengths), "count_regression", **RATE))
    assert (notice and notice.level) == level


def test_a_zero_inflated_model_is_checked_too():
    assert check(analyse(transects([0, *FLAT[1:-1], 0]), "zero_inflated", **RATE)).level == "warning"


def test_rates_say_per_what_and_a_negative_binomial_says_that_its_shape_is_held():
    result = analyse(transects(FLAT), "count_regression", **RATE | {"family": "negative_binomial", "means": ["g"]})
    means = result.findings.table("means")
    assert (means.title, means.headings[1].label) == ("Rates per m by g", "Rate per m")
    assert "own units" not in means.note and "θ fixed" in means.note
    assert next(each for each in result.plots if each.key == "means").build(Task()).y.label == "Rate of y (per m)"


@pytest.mark.parametrize(
    ("name", "said"),
    [("T (person-years)", "per person-year"), ("T (ms)", "per ms"), ("Holders", "per unit of Holders")],
)
def test_per_unit(name, said):
    assert per_unit(Column(name, Kind.NUMBER, np.ones(1))) == said


def test_a_mixed_count_model_with_a_year():
    y = [3, 9, 14, 30, 5, 2, 41, 18, 7, 22, 1, 6, 12, 35, 9, 4, 27, 50, 3, 11, 16, 8, 2, 19]
    units = [f"u{i // 3}" for i in range(24)]
    data = table({"y": y, "u": units, "Year": [1961, 1962, 1962, 1961] * 6, "b": ["p"] * 12 + ["q"] * 12})
    options = {"family": "negative_binomial", "random": [{"group": ["u"]}], "small_sample": True}
    result = analyse(data, "mixed", outcome="y", terms=["Year", "b"], **options)
    intercept, year, between = result.findings.table("coefficients").as_json().values()
    # R: nlme::lme(y ~ Year + b, random = ~ 1 | u) has these.
    assert (year["df_denominator"], between["df_denominator"]) == (15, 6)
    assert intercept["ratio"] is None and intercept["estimate"] and year["ratio"]
    assert result.fit.design.variables["Year"].spoken_typical == "1961.5"
