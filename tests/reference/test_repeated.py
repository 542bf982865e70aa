"""Repeated-measures ANOVA against afex, and patterns of errors against nlme and emmeans. See repeated.R."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.stats.contingency_tables import cochrans_q, mcnemar

from core.errors import UserError
from core.project.opening import EXAMPLES
from core.results.plot import Intervals
from core.task import Task
from tests.contract.answers import assert_answers_first
from tests.contract.test_frequency_weights import assert_same_findings, weighted_and_repeated
from tests.support import project_of, results_of, table

R = json.loads(Path(__file__).with_name("repeated.json").read_text())
WIDE = pd.read_csv(EXAMPLES / "jaw_growth.csv")
AGES = list(WIDE.columns[2:])
LONG = WIDE.melt(["child", "sex"], var_name="age", value_name="y")
LONG = LONG.assign(years=LONG["age"].str[4:].astype(int), family=[f"f{row % 27 // 3}" for row in range(108)])
GAPPY = LONG.drop(np.array([30, 57, 60, 84, 87, 95, 101]) - 1)
IN_COLUMNS = {"analysis": "repeated_anova", "occasions": AGES, "between": ["sex"]}
IN_ROWS = {"analysis": "repeated_anova", "outcome": "y", "subject": "child", "within": ["age"], "between": ["sex"]}


def result_of(frame, recipe):
    result = results_of(project_of(table(frame.to_dict("list")), recipe))[0]
    assert_answers_first(result.findings)
    return result


def column(findings, key, heading):
    return [row[heading] for row in findings.table(key).as_json().values()]


def assert_as_in_r(findings, expected, tolerance, only=None):
    """In any order of the rows."""
    for key in only or expected:
        for heading, values in expected[key].items():
            # In the small second term of Mauchly's p, car has the number of occasions for that of the contrasts.
            own = 0.002 if (key, heading) == ("sphericity", "p") else tolerance
            assert sorted(column(findings, key, heading)) == pytest.approx(sorted(values), own, 1e-7), (key, heading)


@pytest.mark.parametrize(("frame", "recipe"), [(WIDE, IN_COLUMNS), (LONG.sample(frac=1, random_state=1), IN_ROWS)])
def test_either_layout_gives_afex(frame, recipe):
    assert_as_in_r(result_of(frame, recipe).findings, R["complete"], 1e-7)


def test_a_covariate():
    assert_as_in_r(
        result_of(WIDE, IN_COLUMNS | {"occasions": AGES[1:], "covariates": AGES[:1]}).findings, R["covariate"], 1e-7
    )


def test_names_that_cross_two_factors():
    names = dict(zip(AGES, ["pre_left", "post_left", "pre_right", "post_right"], strict=True))
    recipe = {"analysis": "repeated_anova", "occasions": [*names.values()], "factors": "phase, side"}
    tests, (a, b, c, d) = result_of(WIDE.rename(columns=names), recipe).findings.table("anova"), WIDE[AGES].values.T
    for term, contrast in {"phase": a - b + c - d, "side": a + b - c - d, "phase:side": a - b - c + d}.items():
        assert tests.value(term, "p") == pytest.approx(stats.ttest_1samp(contrast, 0).pvalue)


def test_a_simple_effect_of_groups_is_their_t_test():
    found = result_of(WIDE, IN_COLUMNS).findings.table("simple_effects").value("sex|occasion|age 12", "p")
    assert found == pytest.approx(stats.ttest_ind(*(own for _, own in WIDE.groupby("sex")["age 12"])).pvalue)


def test_the_bars_are_cousineau_and_moreys():
    bars = result_of(WIDE, IN_COLUMNS | {"between": []}).plots[0].build(Task()).layers
    (bars,), own = (
        (each for each in bars if isinstance(each, Intervals)),
        WIDE[AGES].sub(WIDE[AGES].mean(axis=1), axis=0),
    )
    assert bars.high - bars.estimate == pytest.approx(stats.t.ppf(0.975, 26) * own.sem().values * (4 / 3) ** 0.5)


def test_with_dropouts_the_mixed_model_leads_and_says_why():
    findings = result_of(GAPPY, IN_ROWS).findings
    assert_as_in_r(findings, R["unstructured"], 1e-4, ["means", "comparisons"])
    assert "change in y with age differs by sex" in findings.headline and "all 27 subjects" in findings.summary
    assert f"{findings.table('mixed_tests').value('sex:age', 'p'):.3f}" in findings.headline
    omitted = result_of(GAPPY, IN_ROWS | {"dropouts": "omit"}).findings
    assert omitted.table("anova").columns == findings.table("anova").columns
    assert "subjects_dropped" in [notice.code for notice in omitted.notices if notice.level == "warning"]


def test_the_mixed_test_is_hotellings_when_the_gaps_say_nothing():
    """A child seen once tells nothing of how the later ages follow from the first."""
    extra = pd.DataFrame({"child": ["new"], "sex": ["Male"], "age 8": [WIDE["age 8"][WIDE["sex"] == "Male"].mean()]})
    found = result_of(pd.concat([WIDE, extra]), IN_COLUMNS).findings.table("mixed_tests").as_json()["sex:occasion"]
    f, df, p = (R["hotelling"][0][key] for key in ("approx F", "den Df", "Pr(>F)"))
    assert (found["statistic"], found["df_denominator"], found["p"]) == pytest.approx((f, df, p), 0.04)


@pytest.mark.parametrize("frame", [WIDE, GAPPY.pivot(index=["child", "sex"], columns="age", values="y").reset_index()])
def test_frequency_weights_count_subjects(frame):
    tables = weighted_and_repeated(frame.drop(columns="child").to_dict("list"), np.arange(27) % 4)
    assert_same_findings(*(results_of(project_of(data, IN_COLUMNS))[0].findings for data in tables))


def test_few_subjects_get_ar1_errors():
    findings = result_of(GAPPY[GAPPY["child"] < "F09"], IN_ROWS | {"between": []}).findings
    assert "AR(1)" in findings.summary and "all 8 subjects" in findings.summary


def test_friedman_and_conover():
    findings = result_of(WIDE, IN_COLUMNS | {"between": [], "by_rank": True}).findings
    test, ranks = stats.friedmanchisquare(*WIDE[AGES].values.T), WIDE[AGES].rank(axis=1)
    assert (
        findings.table("tests").value("friedman", "p") == pytest.approx(test.pvalue) and "Friedman" in findings.headline
    )
    # Conover (1999), section 5.8.
    sums, squares = ranks.sum(), (ranks**2).values.sum()
    t = (sums.iloc[0] - sums.iloc[1]) / np.sqrt(2 * (27 * squares - sums @ sums) / (26 * 3))
    assert findings.table("rank_pairs").value("age 8 vs age 10", "statistic") == pytest.approx(t)


def test_cochran_and_mcnemar():
    tall = WIDE[AGES] > 23
    findings = result_of(tall.replace({True: "yes", False: "no"}), IN_COLUMNS | {"between": []}).findings
    assert findings.table("tests").value("cochran", "p") == pytest.approx(cochrans_q(tall).pvalue)
    pair = mcnemar(pd.crosstab(tall["age 8"], tall["age 12"])).pvalue
    assert findings.table("rank_pairs").value("age 8 vs age 12", "p") == pytest.approx(pair)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"within": ["sex"], "between": ["age"]}, "“age” changes within one “child”"),
        ({"within": ["sex"], "between": []}, "No “child” has more than one “sex”"),
        ({"between": ["sex", "family"]}, "cannot be told apart"),
        ({"between": ["age"]}, "in two places"),
        ({"outcome": "family"}, "holds categories"),
    ],
)
def test_refusals(changes, message):
    with pytest.raises(UserError, match=message):
        result_of(LONG, IN_ROWS | changes)


MIXED = {"analysis": "mixed", "outcome": "y", "terms": ["age", "sex", ["age", "sex"]], "random": [{"group": "child"}]}


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("unstructured", {"errors": "unstructured", "visit": "age", "means": ["age", "sex"]}),
        ("unstructured_ml", {"errors": "unstructured", "visit": "age", "method": "ml"}),
        ("ar1", {"errors": "ar1", "visit": "years"}),
        ("ar1_by_visit", {"errors": "ar1", "visit": "years", "spread_by": "age"}),
        (
            "slopes_by_sex",
            {"terms": ["years", "sex", ["years", "sex"]], "spread_by": "sex"}
            | {"random": [{"group": "child", "slopes": ["years"]}]},
        ),
        ("nested", {"terms": ["years"], "spread_by": "sex", "random": [{"group": "family"}, {"group": "child"}]}),
    ],
)
def test_patterns_of_errors_as_nlme_fits_them(name, options):
    references = {"references": {"age": "age 8"}} if "terms" not in options else {}
    findings = result_of(GAPPY, MIXED | references | options).findings
    expected = {key: {h: np.ravel(v) for h, v in each.items()} for key, each in R[name].items() if key != "comparisons"}
    if options.get("method") == "ml":  # gls scales ML's errors up by n / (n − p), which lme4 and we do not.
        expected["coefficients"]["se"] = expected["coefficients"]["se"] * np.sqrt(1 - 8 / len(GAPPY))
    assert_as_in_r(findings, expected, 2e-3)


def test_means_of_a_factor_with_another_nested_in_it():
    place = GAPPY["child"].astype("category").cat.codes + 1
    kin = (GAPPY["sex"] + (place % 3).astype(str)).replace("Male2", "Male1")
    recipe = MIXED | {"terms": ["sex", "kin", "years"], "means": ["sex"]}
    assert_as_in_r(result_of(GAPPY.assign(kin=kin), recipe).findings, R["nested_means"], 1e-4)
