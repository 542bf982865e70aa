"""What t tests, tables of counts and power say and refuse. Their numbers are checked in tests/reference/compare."""

import itertools
import math

import numpy as np
import pytest
from scipy import stats

from core.errors import Incomplete, UserError
from core.options.fields import Renaming
from core.project.recipe import entry_from_recipe
from core.stats.significance import fisher
from core.stats.significance import proportions as shares
from core.task import Task
from tests.support import analyse, raised, table

# Student's sleep data.
BEFORE = [0.7, -1.6, -0.2, -1.2, -0.1, 3.4, 3.7, 0.8, 0.0, 2.0]
AFTER = [1.9, 0.8, 1.1, 0.1, -0.1, 4.4, 5.5, 1.6, 4.6, 3.4]
SLEEP = table({"sleep (h)": BEFORE + AFTER, "drug": ["A"] * 10 + ["B"] * 10, "code": [0] * 10 + [1] * 10})
THREE = table({"y": [1, 2, 4, 7, 20, 23], "g": list("aabbcc")})
BELL = stats.norm.ppf((np.arange(30) + 0.5) / 30)


def counted(cells, rows="ab", columns=("no", "yes")):
    pairs = list(itertools.product(rows, columns))
    return table({"r": [r for r, _ in pairs], "c": [c for _, c in pairs], "n": np.ravel(cells)})


def crosstab(data, **options):
    return analyse(data, "crosstab", rows="r", columns="c", count="n", **options)


def power(**options):
    return analyse(table({}), "power", **options)


def test_a_large_p_leaves_the_direction_open():
    findings = analyse(SLEEP, "t_test", outcome="sleep (h)", group="drug").findings
    assert findings.sentences[0].startswith(
        "On average, sleep is about 1.58 h lower where drug is A than where it is B "
        "(95% CI 3.37 lower to 0.21 higher). The data leave the direction open"
    )
    assert "about 7.9% of such samples (Welch's t(17.8) = −1.86, p = 0.079)" in findings.summary


def test_pairs_are_told_in_their_own_names():
    findings = analyse(
        table({"after": AFTER, "before": BEFORE}), "t_test", outcome="after", paired_with="before"
    ).findings
    assert findings.sentences == (
        "On average, after is about 1.58 higher than before in the same row (95% CI 0.70 to 2.46).",
    )


def test_groups_can_be_codes_turned_round_or_two_of_three():
    def gap(data, **options):
        return analyse(data, "t_test", **options).findings.table("tests").value("welch", "estimate")

    assert gap(SLEEP, outcome="sleep (h)", group="code") == pytest.approx(-1.58)
    assert gap(SLEEP, outcome="sleep (h)", group="code", first=1) == pytest.approx(1.58)
    assert gap(THREE, outcome="y", group="g", first="c", second="a") == pytest.approx(20)


def test_a_difference_survives_a_huge_offset():
    data = table({"y": 2.0**45 + np.array([0, 1, 1, 2, 2, 2.5]), "g": list("aaabbb")})
    assert analyse(data, "t_test", outcome="y", group="g").findings.tables[0].value(
        "welch", "estimate"
    ) == pytest.approx(-1.5)


@pytest.mark.parametrize(
    ("data", "options", "said"),
    [
        (THREE, {"group": "g"}, "“g” has 3 groups"),
        (THREE, {"group": "g", "first": "a", "second": "a"}, "same group"),
        (THREE, {"group": "g", "first": "a", "second": "d"}, "no level “d”"),
        (THREE, {"paired_with": "y"}, "with itself"),
        (table({"y": [1, 2, 3], "g": list("aab")}), {"group": "g"}, "Only one row"),
        (table({"y": [1.3, 2.3, 3.3], "x": [1.2, 2.2, 3.2]}), {"paired_with": "x"}, "“y” minus “x” is the same"),
        (table({"y": [1, 2], "x": [2, 5], "g": list("ab")}), {"paired_with": "x", "group": "g"}, "either"),
    ],
)
def test_t_test_refusals(data, options, said):
    with pytest.raises(UserError, match=said):
        analyse(data, "t_test", outcome="y", **options)


@pytest.mark.parametrize(
    ("second", "codes"),
    [
        (BELL + 1, set()),
        (BELL * 3, {"unequal_variance"}),
        ([*BELL[:-1], 9], {"outlier"}),
        (BELL > 0, {"non_normal", "unequal_variance"}),
    ],
)
def test_each_fault_raises_its_own_check(second, codes):
    result = analyse(table({"y": [*BELL, *second], "g": ["a"] * 30 + ["b"] * 30}), "t_test", outcome="y", group="g")
    assert set(raised(result)) == codes
    if "outlier" in codes:
        assert list(raised(result)["outlier"].row_ids) == [60]


def test_levels_follow_a_renaming_and_are_forgotten_with_their_column():
    options = entry_from_recipe(
        {"analysis": "proportion", "column": "g", "level": "a", "expected": {"a": 1, "b": 2}}
    ).options
    renamed = options.renamed(Renaming({"g": "h"}, {"g": {"a": "b"}}))
    assert (renamed.column, renamed.level, renamed.expected) == ("h", "b", {"b": 3})
    assert (options.changed(column="k").level, options.changed(column="k").expected) == (None, {})
    assert options.changed(confidence=0.9).level == "a"


@pytest.mark.parametrize(
    ("measure", "cells", "limits"),
    [
        # Newcombe (1998), Statistics in Medicine 17: 873-890, table II, method 10.
        (shares.risk_difference, [[32, 48], [14, 56]], (0.0524, 0.3339)),
        (shares.risk_difference, [[29, 0], [51, 5]], (-0.0381, 0.1926)),
        (shares.risk_difference, [[20, 0], [10, 0]], (-0.1611, 0.2775)),
        # Newcombe (1998), Statistics in Medicine 17: 2635-2650, table III, method 10.
        (shares.paired_difference, [[16, 12], [2, 20]], (0.0562, 0.3292)),
        (shares.paired_difference, [[0, 12], [2, 36]], (0.0569, 0.3404)),
        (shares.paired_difference, [[24, 0], [0, 30]], (-0.0358, 0.0358)),
    ],
)
def test_newcombes_intervals_are_those_of_his_papers(measure, cells, limits):
    assert measure(np.array(cells, float), 0.95)[1:] == pytest.approx(limits, abs=5e-5)


def test_two_by_two_names_its_direction_which_can_be_turned():
    data = counted([[32, 48], [14, 56]])
    assert crosstab(data).findings.sentences[0] == (
        "Where r is b, c is yes in 80% of cases, against 60% where r is a: about 20.0 percentage points higher "
        "(95% CI 5.2 to 33.4)."
    )
    turned = crosstab(data, reference="b", event="no").findings.table("effect")
    assert turned.value("relative_risk", "estimate") == pytest.approx(0.4 / 0.2)


def test_raw_rows_and_counts_give_the_same_findings():
    raw = table({"r": list("aaaaabbb"), "c": ["no", "no", "no", "yes", "yes", "no", "yes", "yes"]})
    assert analyse(raw, "crosstab", rows="r", columns="c").findings == crosstab(counted([[3, 2], [1, 2]])).findings


def test_a_perfectly_even_small_table_does_not_rule_out_a_link():
    result = crosstab(counted(np.full((3, 2), 4), "abc"))
    assert result.findings.table("effect").value("cramers_v", "ci_high") > 0.5
    assert "Fisher's exact test" in result.findings.summary
    assert "small_expected_counts" in raised(result)


def test_past_its_limit_fishers_test_is_simulated_and_says_so():
    cells = np.random.default_rng(2).poisson(3, (7, 7))
    tests = crosstab(counted(cells, "abcdefg", "abcdefg")).findings.table("tests")
    assert "fisher" not in tests.row_keys and "10,000" in tests.note
    peer = stats.fisher_exact(cells, method=stats.MonteCarloMethod(20_000, rng=1)).pvalue
    assert tests.value("fisher_simulated", "p") == pytest.approx(peer, abs=0.02)


def test_fishers_test_far_into_the_tail_and_on_huge_counts():
    assert fisher.exact_p(np.array([[200.0, 0], [0, 200]]), Task()) == pytest.approx(
        2 / math.comb(400, 200), rel=1e-9, abs=0
    )
    huge = np.array([[1e9, 1e9 + 1e5], [1e9, 1e9]])
    assert fisher.exact_p(huge, Task()) == pytest.approx(stats.chi2_contingency(huge).pvalue, rel=1e-4)


def test_mcnemar_matches_levels_by_name_and_copes_with_no_change():
    assert crosstab(counted([[6, 4]], ["yes"]), paired=True).findings.table("counts").as_json() == {
        "no": {"no": 0, "yes": 0, "total": 0},
        "yes": {"no": 6, "yes": 4, "total": 10},
        "total": {"no": 6, "yes": 4, "total": 10},
    }
    for levels in ("ab", "abc"):
        steady = crosstab(counted(5 * np.eye(len(levels)), levels, levels), paired=True)
        assert "0 changed" in steady.findings.summary and "p = 1.000" in steady.findings.summary


@pytest.mark.parametrize(
    ("cells", "options", "said"),
    [
        ([1, 2.5, 3, 4], {}, "2.5 in row 2"),
        ([1, -2, 3, 4], {}, "whole numbers from 0 up"),
        ([0, 0, 0, 0], {}, "add up"),
        ([1, 2, 3, 1e12], {}, "add up"),
        ([1, 2, 0, 0], {}, "“r” is “a” for every case"),
        ([1, 2, 3, 4], {"paired": True}, "no level in common"),
    ],
)
def test_crosstab_refusals(cells, options, said):
    with pytest.raises(UserError, match=said):
        crosstab(counted(cells), **options)


@pytest.mark.parametrize(("levels", "said"), [(101, "10,201 cells"), (501, "more than 500"), (2000, "more than 500")])
def test_too_many_levels(levels, said):
    names = [f"id{i}" for i in range(levels)]
    with pytest.raises(UserError, match=said):
        analyse(table({"r": names, "c": names}), "crosstab", rows="r", columns="c")


def test_an_expected_level_that_never_occurs_counts_against_the_fit():
    result = analyse(THREE, "proportion", exclude=[5, 6], column="g", expected={"a": 1, "b": 1, "c": 2})
    assert result.findings.table("tests").value("pearson", "statistic") == pytest.approx(1 + 1 + 2)
    with pytest.raises(Incomplete, match="“c”"):
        analyse(THREE, "proportion", column="g", expected={"a": 1, "b": 1})
    with pytest.raises(UserError, match="cannot be 0"):
        analyse(THREE, "proportion", column="g", expected={"a": 1, "b": 1, "c": 0})


def test_the_sentence_for_a_proposal():
    assert power(difference=5, sd=10, unit="kg", power=0.8, dropout=0.2).findings.sentences == (
        "You need 80 in each of 2 groups (160 in all), allowing for dropout. If the effect is as large as planned, "
        "the chance of finding it is then 80%.",
        "A sample of 64 in each of 2 groups (128 in all) gives 80.1% power to detect a difference of 5 kg between the "
        "means, assuming a standard deviation of 10 kg in each group (Cohen's d = 0.5), using a two-sided two-sample t "
        "test at the 5% significance level. Allowing for 20% dropout, 80 in each of 2 groups (160 in all) will be "
        "recruited.",
    )


@pytest.mark.parametrize(
    ("given", "name", "real", "effect"),
    [
        ({"test": "paired", "sd": 8}, "difference", 2, 0.25),
        ({"test": "anova", "groups": 4, "sd": 2}, "difference", 3, np.std([0, 1.5, 1.5, 3]) / 2),
        ({"test": "regression", "predictors": 2}, "r_squared", 0.2, 0.25),
        ({"test": "proportions", "share": 0.25}, "other_share", 0.5, math.pi / 6),
        ({"test": "proportions", "share": 0.75}, "other_share", 0.5, math.pi / 6),
    ],
)
def test_real_units_go_both_ways(given, name, real, effect):
    forward = power(n=30, **given, **{name: real}).findings.table("result")
    assert forward.value("design", "effect") == pytest.approx(effect)
    back = power(n=30, power=forward.value("design", "power"), effect_as="real", **given)
    assert back.findings.table("result").value("design", "real_effect") == pytest.approx(real)
    assert all(np.isfinite(offer.build(Task()).ranges).all() for offer in back.plots)


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"n": 20}, "Give two"),
        ({"n": 20, "effect": 1, "power": 0.8}, "Give two"),
        ({"effect": 0.5, "power": 1}, "100% power"),
        ({"n": 20, "power": 0.04}, "no more than the significance level"),
        ({"effect": 0, "power": 0.8}, "effect of zero"),
        ({"effect": 1e-6, "power": 0.8}, "more than 1,000,000,000"),
        ({"difference": 1, "sd": 0, "power": 0.8}, "SD of 0"),
        ({"test": "correlation", "effect": 1, "n": 9}, "between −1 and 1"),
        ({"test": "regression", "predictors": 9, "effect": 1, "n": 10}, "at least 11"),
        ({"test": "proportions", "share": 0.5, "n": 3, "power": 0.9}, "largest possible effect"),
    ],
)
def test_an_impossible_plan_says_why(options, said):
    with pytest.raises(UserError, match=said):
        power(**options)
