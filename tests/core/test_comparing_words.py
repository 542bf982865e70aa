"""How differences between groups are worded, and columns that are awkward as groups."""

import numpy as np
import pytest

from core.errors import UserError
from core.results.gap import Gap
from core.task import Task
from tests.support import analyse, table

INF = float("inf")
MONTHS = table({"y": [1, 2, 3, 11, 12, 13, 21, 22, 23], "month": [5, 5, 5, 6, 6, 6, 10, 10, 10]})


@pytest.mark.parametrize(
    ("gap", "said"),
    [
        (Gap(-113, -352, 126, 0.95), "about 113 lower; 95% CI 352 lower to 126 higher"),
        (Gap(-163, -314, -12, 0.95, "g"), "about 163 g lower; 95% CI 12 to 314"),
        (Gap(120, -10, 400, 0.9, relative=True), "about 120% higher; 90% CI 10% lower to 400% higher"),
        (Gap(150, 20, INF, 0.95, "", "greater"), "about 150 higher; one-sided 95% CI: at least 20 higher"),
        (Gap(-113, -311, INF, 0.95, "", "greater"), "about 113 lower; one-sided 95% CI: at most 311 lower"),
        (Gap(-150, -INF, -20, 0.95, "", "less"), "about 150 lower; one-sided 95% CI: at least 20 lower"),
        (Gap(-150, -INF, 66, 0.95, "", "less"), "about 150 lower; one-sided 95% CI: at most 66 higher"),
        (Gap(1e-14, -200, 200, 0.95), "the same; 95% CI 200 lower to 200 higher"),
    ],
)
def test_a_difference_is_told_without_minus_signs(gap, said):
    assert f"{gap.size}; {gap.interval}" == said


def test_a_one_sided_test_that_looks_the_wrong_way_does_not_call_the_direction_open():
    result = analyse(MONTHS, "t_test", outcome="y", group="month", first="5", second="10", alternative="greater")
    assert "about 20.0 lower" in result.findings.summary
    assert "asks only whether it is higher" in result.findings.summary
    assert "direction open" not in result.findings.summary


def test_equal_groups_are_not_called_higher_and_lower():
    data = table({"y": [1, 2, 3, 0, 2, 4], "g": list("aaabbb")})
    assert "the same where g is a as where it is b" in analyse(data, "t_test", outcome="y", group="g").findings.summary
    assert "Every average is 2" in analyse(data, "one_way", outcome="y", group="g").findings.summary
    assert "the same as the expected 50%" in analyse(data, "proportion", column="g").findings.summary


def test_a_finding_is_no_surer_than_its_exact_test():
    """Newcombe's interval for 3 of 3 against 0 of 3 leaves out zero, but Fisher's p is 2 / 20."""
    data = table({"r": list("aaabbb"), "c": list("nnnyyy")})
    findings = analyse(data, "crosstab", rows="r", columns="c").findings
    assert findings.table("effect").value("risk_difference", "ci_low") > 0
    assert "leaves the direction open" in findings.sentences[0]


def test_number_codes_serve_as_groups():
    described = analyse(MONTHS, "describe", columns=["y"], by="month")
    assert described.findings.table("summary").value("y|10", "mean") == 22
    compared = analyse(MONTHS, "one_way", outcome="y", group="month")
    assert compared.findings.table("tests").value("fisher", "statistic") == pytest.approx(300)
    assert "month 5 is about 20.0 lower than month 10" in compared.findings.summary
    for result in (described, compared):
        assert result.plots[1 if result is described else 0].build(Task()).x.categories == ("5", "6", "10")


@pytest.mark.parametrize(
    "options",
    [{"analysis": "one_way", "outcome": "y", "group": "y"}, {"analysis": "describe", "columns": "y", "by": "y"}],
)
def test_a_column_is_not_grouped_by_itself(options):
    with pytest.raises(UserError, match="“y” cannot be"):
        analyse(MONTHS, **options)


def test_codes_equal_but_for_rounding_error_are_one_level():
    data = table({"code": [0.3, 0.1 + 0.2, 0.1 + 0.2, 1, 1], "c": list("nynny")})
    assert analyse(data, "crosstab", rows="code", columns="c").findings.table("counts").value("0.3", "total") == 3
    assert analyse(data, "proportion", column="code").findings.table("counts").value("0.3", "count") == 3


@pytest.mark.parametrize(("size", "fault"), [(1e160, "large"), (1e-170, "small")])
@pytest.mark.parametrize(
    "options",
    [
        {"analysis": "t_test", "outcome": "x", "paired_with": "y"},
        {"analysis": "correlation", "columns": ["x", "y"]},
        {"analysis": "autoregression", "outcome": "y"},
        {"analysis": "describe", "columns": ["x", "y"]},
    ],
)
def test_values_that_cannot_be_squared_are_refused(options, size, fault):
    data = table({"x": np.arange(9), "y": size * np.sin(np.arange(9))})
    with pytest.raises(UserError, match=f"“y” are too {fault}"):
        analyse(data, **options)


def test_an_anova_says_how_to_compare_its_other_factor_and_calls_no_share_nil():
    data = table({"y": [1, 2, 11, 12, 1, 2, 11, 12.01], "a": list("ppppqqqq"), "b": list("uuvvuuvv")})
    summary = analyse(data, "anova", outcome="y", terms=["a", "b"]).findings.summary
    assert "For another category's means" in summary
    assert "a accounts for under 0.1%" in summary and "0% to 0%" not in summary


def test_the_shares_plotted_have_the_intervals_of_the_table():
    """R: prop.test(3, 9, correct = FALSE)."""
    *_, intervals = analyse(MONTHS, "frequencies", column="month").plots[0].build(Task()).layers
    assert (intervals.low[0], intervals.high[0]) == pytest.approx((12.0584, 64.5798), abs=1e-4)
