"""Remedies lead to the model that R fits, and what changed is told truly."""

import numpy as np
import pytest

from core.data.column import Column, Kind
from core.project.engine import Engine
from core.results.change import what_changed
from core.task import Task
from tests import support
from tests.support import analyse, project_of, raised, results_of, table

LINE = {"analysis": "linear", "outcome": "y", "terms": ["x"]}
# From Anscombe (1973).
X = [10, 8, 13, 9, 11, 14, 6, 4, 12, 7, 5]
CURVED = [9.14, 8.14, 8.74, 8.77, 9.26, 8.1, 6.13, 3.1, 9.13, 7.26, 4.74]
ONE_OFF = [7.46, 6.77, 12.74, 7.11, 7.81, 8.84, 6.08, 5.39, 8.15, 6.42, 5.73]


def remedied(columns, recipe, code, label):
    project = project_of(table(columns), recipe)
    (before,) = results_of(project)
    notice = raised(before)[code]
    remedy = next(each for each in notice.remedies if each.label == label)
    after = results_of(support.remedied(project, notice, remedy))[-1]
    return after, " ".join(what_changed(before.findings, after.findings, remedy))


def in_sites(slopes=0):
    rng = np.random.default_rng(2)
    site, x = np.arange(400) % 10, rng.normal(size=400)
    return {"x": x, "site": site, "y": 20 + x * (1 + slopes * (site - 4.5)) + site + rng.normal(size=400)}


def test_excluding_says_how_the_estimate_moved():
    _, said = remedied({"x": X, "y": ONE_OFF}, LINE, "outlier", "Exclude")
    assert "No warning is left" in said and "The conclusion holds" in said
    # R gives 0.4997 (0.2331 to 0.7663) with row 3, and 0.3454 without.
    assert "was 0.500 (95% CI 0.233 to 0.766) and is now 0.345" in said


def test_a_slope_is_not_compared_with_part_of_a_curve():
    _, said = remedied({"x": X, "y": CURVED}, LINE, "nonlinear", "Add the curve")
    assert "“Missed curve” has gone" in said and "Before, the finding was" in said and "The estimate" not in said


def test_one_click_adds_every_curve_that_is_missed():
    x, z, noise = np.random.default_rng(1).normal(size=(3, 300))
    columns = {"x": x, "z": z, "y": 3 * x**2 + z**2 + noise}
    _, said = remedied(columns, {**LINE, "terms": ["x", "z"]}, "nonlinear", "Add the curve")
    assert "“Missed curve”" in said and "No warning is left" in said


def test_a_conclusion_that_rested_on_one_row_is_said_to_change():
    columns = {"x": [*range(12), 90], "y": [*[1, 2, 2, 1] * 3, 60]}
    _, said = remedied(columns, LINE, "influential", "Exclude")
    assert "The conclusion has changed: the direction for “x” is now open." in said


def test_estimates_in_other_units_are_not_compared():
    rng = np.random.default_rng(1)
    x = rng.uniform(0, 3, 200)
    _, said = remedied({"x": x, "y": np.exp(x + rng.normal(0, 0.4, 200))}, LINE, "unequal_variance", "Use the log")
    assert "The estimate" not in said and "Before, the finding was" in said


@pytest.mark.parametrize(("slopes", "wanted"), [(0, []), (0.3, ["x"])])
@pytest.mark.parametrize("log", ["no", "take"])
def test_adding_the_grouping_gives_the_mixed_model(slopes, wanted, log):
    columns = in_sites(slopes)
    given = columns | {"y": np.exp(columns["y"])} if log == "take" else columns
    after, _ = remedied(given, LINE | {"log": log}, "grouped", "Add the grouping")
    direct = analyse(table(columns), "mixed", outcome="y", terms=["x"], random=[{"group": "site", "slopes": wanted}])
    found, expected = (each.findings.table("coefficients").value("x", "se") for each in (after, direct))
    assert found == pytest.approx(expected, rel=1e-4)


def test_a_grouping_of_yes_no_outcomes_becomes_a_term():
    columns = in_sites()
    columns["y"] = (columns["y"] + np.random.default_rng(1).normal(0, 5, 400) > 24.5) * 1.0
    after, _ = remedied(columns, LINE | {"analysis": "logistic"}, "grouped", "Add the grouping")
    assert after.findings.table("anova").value("site", "df") == 9 and "grouped" not in raised(after)


@pytest.mark.parametrize("analysis", ["linear", "glm"])
def test_a_change_to_the_grouping_column_is_noticed(analysis):
    engine, project = Engine(), project_of(table(in_sites()), LINE | {"analysis": analysis})
    shuffled = Column("site", Kind.NUMBER, np.arange(400) // 40 * 1.0, version="shuffled")
    tables = project.first.source.data, project.first.source.data.with_column(shuffled)
    results = [engine.analyse(project, project.entries[0], data, Task()) for data in tables]
    assert ["grouped" in raised(result) for result in results] == [True, False]


def test_correlated_errors_are_mended_by_the_row_before():
    rng = np.random.default_rng(1)
    x, y = rng.normal(size=200), np.zeros(200)
    for row in range(1, 200):
        y[row] = 0.8 * y[row - 1] + x[row] + rng.normal()
    after, _ = remedied({"x": x, "y": y}, LINE, "autocorrelated", "Allow for the row before")
    expected = np.linalg.lstsq(np.column_stack([np.ones(199), x[1:], y[:-1]]), y[1:])[0][2]
    assert after.findings.table("coefficients").value("previous y", "estimate") == pytest.approx(expected)
    assert "autocorrelated" not in raised(after)


@pytest.mark.parametrize(("analysis", "test"), [("t_test", "Mann-Whitney"), ("one_way", "Kruskal-Wallis")])
def test_the_rank_test_can_lead(analysis, test):
    skewed = [1, 1.1, 1.2, 1.3, 1.4, 1.5, 1.6, 1.7, 2, 9, 12, 15, 17]
    columns = {"y": skewed + [value + 20 for value in skewed], "g": ["a"] * 13 + ["b"] * 13}
    after, _ = remedied(
        columns, {"analysis": analysis, "outcome": "y", "group": "g"}, "non_normal", "Use the rank test"
    )
    assert all(part in after.findings.sentences[0] for part in ("median", " 1.6 ", " 21.6", test))
    assert raised(after)["non_normal"].level == "note"


RARE = ["a"] * 20 + ["b"] * 14 + ["c", "c", "d"]


def test_merging_rare_levels_keeps_their_expected_shares():
    recipe = {"analysis": "proportion", "column": "g", "expected": {"a": 10, "b": 7, "c": 2, "d": 1}}
    after, said = remedied({"g": RARE}, recipe, "small_expected_counts", "Merge the 2 rarest levels")
    counts = after.findings.table("counts")
    assert counts.value("Other", "count") == 3 and counts.value("Other", "expected") == pytest.approx(37 * 0.15)
    assert "“Small expected counts” has gone" in said


def test_merging_rare_levels_asked_twice_gives_the_exact_test():
    recipe = {"analysis": "crosstab", "rows": "g", "columns": "h", "paired": True}
    after, _ = remedied(
        {"g": RARE, "h": RARE[3:] + ["b"] * 3}, recipe, "small_expected_counts", "Merge the 3 rarest levels"
    )
    # Three leave “a” and none join it.
    assert after.findings.table("tests").value("mcnemar_exact", "p") == pytest.approx(2 / 2**3)


def test_a_sparse_table_with_fishers_test_gets_only_a_note():
    columns = {"g": ["a"] * 20 + ["b"] * 5 + ["c"] * 5, "h": ["p", "q"] * 15}
    recipe = {"analysis": "crosstab", "rows": "g", "columns": "h", "reference": "c"}
    assert raised(analyse(table(columns), **recipe))["small_expected_counts"].level == "note"
    after, _ = remedied(columns, recipe, "small_expected_counts", "Merge the 2 rarest levels")
    assert after.findings.table("counts").value("Other", "p") == 5 and not raised(after)


@pytest.mark.parametrize(("label", "groups"), [("Filter them out", {"a"}), ("Analyse all groups as one", set())])
def test_groups_that_cannot_be_analysed(label, groups):
    columns, recipe = {"x": X, "y": CURVED, "g": ["a"] * 10 + ["b"]}, LINE | {"for_each": ["g"]}
    before = analyse(table(columns), **recipe)
    plot = next(offer for offer in before.plots if offer.key == raised(before)["group_failed"].plot).build(Task())
    assert plot.ranges and "b (left out)" in str(plot)
    after, said = remedied(columns, recipe, "group_failed", label)
    assert set(getattr(after, "groups", ())) == groups and "group_failed" not in raised(after) and "gone" in said


def test_a_model_that_cannot_be_compared_can_be_unticked():
    compare = {"analysis": "compare_prediction", "models": ["good", "bad"], "folds": 3}
    data = table({"x": X, "y": CURVED, "each": list("abcdefghijk")})
    project = project_of(data, LINE | {"id": "good"}, LINE | {"id": "bad", "terms": ["each", "x"]}, compare)
    engine, entry = Engine(), project.entries[-1]
    notice = raised(engine.analyse(project, entry, engine.prepare(project, Task()), Task()))["model_failed"]
    assert support.remedied(project, notice, notice.remedies[0], -1).entries[-1].options.models == ("good",)


def test_a_plan_for_more_rows_does_not_claim_to_mend_the_result():
    after, said = remedied({"x": X[:5], "y": CURVED[:5]}, LINE, "few_rows", "Plan a sample size")
    # pwr.f2.test(u = 1, f2 = 0.15, power = 0.8) gives v = 52.3.
    assert "55" in after.findings.sentences[0] and "its warning stand" in said


def test_gaps_are_a_warning_when_a_high_order_loses_many_values():
    y = np.random.default_rng(1).normal(size=120)
    y[5::10] = np.nan
    recipe = {"analysis": "autoregression", "outcome": "y", "order": 4}
    after, said = remedied({"y": y.tolist()}, recipe, "gaps", "Use order 1")
    assert raised(after)["gaps"].level == "note" and "“Gaps in the series”" in said


def test_hazard_ratios_by_period_are_not_said_to_have_stayed_the_same():
    columns = {"time": range(1, 81), "died": [1] * 80, "x": [1] * 20 + [0] * 40 + [1] * 20}
    cox = {"analysis": "cox", "time": "time", "status": "died", "terms": ["x"]}
    _, said = remedied(columns, cox, "not_proportional", "Split follow-up at 40")
    assert "Before, the finding was" in said and "stays at" not in said and "conclusion holds" not in said


def test_each_warning_has_its_own_title_and_ratios_are_told_as_ratios():
    random = np.random.default_rng(1)
    dose, age, arm = np.floor(random.lognormal(1, 2, 800)), random.normal(size=800), np.arange(800) % 2
    time = random.exponential(1 / (dose + 1) / np.exp(age**2 / 3 + arm))
    columns = {"time": time, "died": [1] * 800, "dose (mg)": dose, "age": age, "arm": arm}
    cox = {"analysis": "cox", "time": "time", "status": "died", "terms": ["dose (mg)", "age", "arm"]}
    assert "also misses a curve in “age”" in raised(analyse(table(columns), **cox))["nonlinear"].text
    after, said = remedied(columns, cox | {"of_interest": "arm"}, "nonlinear", "Use log(dose + 1)")
    assert "“Needs a log” has gone for “dose (mg)”. “Missed curve” is now raised for “age”." in said
    ratio = after.findings.table("coefficients").value("arm", "ratio")
    assert "The hazard ratio for “arm” was" in said and f"is now {ratio:.2f}" in said


@pytest.mark.parametrize(
    ("name", "noun", "unit"),
    [
        ("log PgR (fmol/l)", "log PgR", ""),
        ("log(PgR + 1)", "log(PgR + 1)", ""),
        ("log10 load (log copies)", "log10 load", "log copies"),
        ("logging time (h)", "logging time", "h"),
    ],
)
def test_a_log_is_not_in_the_unit_of_its_amount(name, noun, unit):
    assert Column(name, Kind.NUMBER, np.empty(0)).noun_and_unit == (noun, unit)
