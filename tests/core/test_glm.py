"""What generalized linear models say and refuse. Expected numbers are exact arithmetic on small tables."""

import math

import numpy as np
import pytest
from scipy import stats

from core import words
from core.errors import UserError
from core.project.engine import Engine
from core.task import Task
from tests.support import analyse, project_of, raised, table

# 6 of 20 in a, 15 of 20 in b, and none of 10 in c.
GROUPS = {"g": ["a"] * 20 + ["b"] * 20 + ["c"] * 10, "y": ["yes"] * 6 + ["no"] * 14 + ["yes"] * 15 + ["no"] * 15}
IN_C = range(41, 51)


def estimates(result):
    return [line["estimate"] for line in result.findings.table("coefficients").as_json().values()]


def remedied(data, options, notice):
    return analyse(data, "glm", **{**options, **notice.remedies[0].changes})


@pytest.mark.parametrize(
    ("cells", "said"),
    [
        (["no", "yes"], "logistic regression, chosen because “y” has two values, for the chance that y is yes"),
        ([0, 1], "logistic regression, chosen because “y” is always 0 or 1"),
        ([0, 3, 7], "Poisson model with the log link, chosen because “y” holds whole numbers"),
        ([0.5, 2.5, 9], "gamma model with the log link, chosen because “y” holds amounts above zero"),
        ([0.1, 0.5, 1], "quasi-binomial"),
        ([0, 2.5, 9], "quasi-Poisson"),
        ([-1, 2, 4], "Gaussian"),
        (["a", "b", "c"], "multinomial logistic model, chosen because “y” has 3 categories"),
    ],
)
def test_the_family_is_proposed_with_its_reason(cells, said):
    assert said in analyse(table({"y": cells * 4}), "glm", outcome="y").findings.summary


@pytest.mark.parametrize(
    ("cells", "options", "said"),
    [
        ([1, -2, 3], {"family": "poisson"}, "“y” is negative in row 2"),
        ([1, 2.5, 3], {"family": "negative_binomial"}, "“y” is not a whole number in row 2"),
        ([1, 0, 3], {"family": "gamma"}, "“y” is zero in row 2"),
        ([1, 0, 3], {"family": "binomial"}, "“y” is above 1.*Trials"),
        ([1, 0, 9], {"trials": "n"}, "“y” is more than “n” in row 3"),
        (["a", "b", "c"], {"family": "binomial"}, "“y” has 3 categories"),
        (["a", "b", "a"], {"family": "poisson"}, "“y” holds categories"),
        (["a", "b", "a"], {"event": "c"}, "“y” is never “c”"),
        (["a", "b", "a"], {"exposure": "n"}, "An exposure needs"),
        ([1, 2, 3], {"family": "multinomial"}, "“y” holds numbers"),
        ([1, 2, 3], {"family": "poisson", "link": "probit"}, "cannot take the probit link"),
        ([1, 2, 3], {"exposure": "n", "link": "sqrt"}, "needs the log link"),
    ],
)
def test_an_unsuitable_outcome_is_refused_by_name(cells, options, said):
    with pytest.raises(UserError, match=said):
        analyse(table({"y": cells, "n": [4, 5, 6]}), "glm", outcome="y", **options)


def test_sentences_give_odds_then_chances():
    told = analyse(table(GROUPS), "glm", exclude=IN_C, outcome="y", terms=["g"]).findings.sentences[0]
    assert told.startswith(
        "The odds that y is yes are 7.0 times as high where g is b as where it is a (odds ratio 7.0,"
    )
    assert told.endswith("The chance is 75% against 30%.")


def test_a_ratio_for_a_column_on_a_large_scale_is_told_for_a_step_that_can_be_read():
    # The odds go from 3:7 to 3:1 over 100,000, so 10,000 multiplies them by 7 ** 0.1 and one by 7 ** 0.00001.
    data = table({"income": [0] * 20 + [100_000] * 20, "y": GROUPS["y"][:40]})
    found = analyse(data, "glm", outcome="y", terms=["income"]).findings
    assert "7.0 times as high where income is 100,000 as where it is 0" in found.headline
    assert "each extra 10,000 of income, 1.21 (" in found.table("coefficients").note
    assert found.table("coefficients").as_text()[2][:2] == ["income", "1.0000195"]


def test_groups_are_compared_in_words_that_point_the_way_of_their_averages():
    odds = analyse(table(GROUPS), "glm", exclude=IN_C, outcome="y", terms=["g"], means=["g"]).findings.detail
    assert "the odds for a are 0.143 times as high as for b" in " ".join(odds)
    amounts = table({"g": ["a", "a", "b", "b"] * 5, "y": [1, 3, 7, 9] * 5})
    inverse = " ".join(analyse(amounts, "glm", outcome="y", terms=["g"], means=["g"], family="gamma").findings.detail)
    assert "a is about 0.375 higher on the inverse scale" in inverse and "which means a lower average" in inverse


@pytest.mark.parametrize(
    ("ends", "said"),
    [
        ((0.5237, 0.3296, 0.8322), ("0.52", "95% CI 0.33 to 0.83")),
        ((1.2, 1.0021, 1.437), ("1.200", "95% CI 1.002 to 1.437")),
        ((3, 0, math.inf), ("3", "95% CI 0 to ∞")),
    ],
)
def test_a_ratio_and_its_ends_are_rounded_alike(ends, said):
    assert words.ratio_with_interval(*ends, 0.95) == said


@pytest.mark.parametrize("link", ["logit", "probit", "cloglog", "cauchit"])
def test_separation_in_one_group_costs_only_that_group(link):
    result = analyse(table(GROUPS), "glm", outcome="y", terms=["g"], link=link, predict=[{"g": "b"}, {"g": "c"}])
    notice = raised(result)["separation"]
    assert "Where “g” is “c”, the event never happens" in notice.text
    assert estimates(result)[2] is None
    assert list(result.findings.table("predictions").columns[0]) == [pytest.approx(0.75), None]
    likelihood_ratio = stats.chi2_contingency([[6, 14], [15, 5], [0, 10]], lambda_="log-likelihood").statistic
    assert result.findings.table("anova").value("g", "statistic") == pytest.approx(likelihood_ratio, rel=1e-4)


def test_firth_s_fit_adds_a_half_to_each_cell():
    data, options = table(GROUPS), {"outcome": "y", "terms": ["g"]}
    notice = raised(analyse(data, "glm", **options))["separation"]
    assert list(notice.row_ids) == list(IN_C)
    result, first = remedied(data, options, notice), math.log(6.5 / 14.5)
    assert "separation" not in raised(result)
    assert estimates(result) == pytest.approx([first, math.log(15.5 / 5.5) - first, math.log(0.5 / 10.5) - first])


def test_a_group_of_zero_counts_is_separation_too():
    data, options = table({"g": list("aabb"), "y": [3, 5, 0, 0]}), {"outcome": "y", "terms": ["g"]}
    notice = raised(analyse(data, "glm", **options))["separation"]
    assert "Where “g” is “b”, every count is zero" in notice.text
    assert estimates(remedied(data, options, notice)) == pytest.approx([math.log(8.5 / 2), math.log(0.5 / 8.5)], 1e-5)


def test_complete_separation_gives_no_estimate_but_one_overlap_does():
    x, y = np.arange(2000), 1 * (np.arange(2000) >= 1000)
    result = analyse(table({"x": x, "y": y}), "glm", outcome="y", terms=["x"])
    assert "“x” splits the rows cleanly" in raised(result)["separation"].text
    assert estimates(result) == [None, None]
    assert "odds" not in result.findings.summary
    y[[999, 1000]] = 1, 0
    result = analyse(table({"x": x, "y": y}), "glm", outcome="y", terms=["x"])
    assert "separation" not in raised(result)
    assert result.findings.table("doses").value("x", "estimate") == pytest.approx(999.5)


def test_a_fit_at_the_edge_names_its_rows_and_offers_another_link():
    data, options = table({"x": range(8), "y": [0, 0, 0, 0, 1, 3, 9, 30]}), {"outcome": "y", "terms": ["x"]}
    result = analyse(data, "glm", **options, link="identity")
    # Through the origin, the best slope is the sum of y over the sum of x.
    assert estimates(result) == pytest.approx([0, 43 / 28], abs=1e-7)
    assert raised(result)["not_converged"].row_ids.tolist() == [1]
    assert "not_converged" not in raised(remedied(data, options, raised(result)["not_converged"]))


def test_overdispersion_leads_to_a_family_with_bell_shaped_quantile_residuals():
    random = np.random.default_rng(1)
    x = random.normal(size=2000)
    data, options = (
        table({"x": x, "y": random.poisson(random.gamma(2, np.exp(1 + x / 2)))}),
        {"outcome": "y", "terms": ["x"]},
    )
    result = remedied(data, options, raised(analyse(data, "glm", **options))["overdispersed"])
    assert not raised(result)
    residuals = next(offer for offer in result.columns if offer.key == "quantile").build().values
    assert stats.kstest(residuals, "norm").pvalue > 0.05


def test_a_saturated_table_is_fitted_exactly():
    data = table({"a": list("ppqq"), "b": list("rsrs"), "y": [10, 20, 30, 15]})
    result = analyse(data, "glm", outcome="y", terms=["a", "b", ["a", "b"]])
    assert result.findings.table("coefficients").value("a[q]:b[s]", "ratio") == pytest.approx(10 * 15 / (20 * 30))
    assert result.findings.table("fit").value("model", "deviance") == 0


def test_a_fit_refits_and_predicts_other_rows():
    fit = analyse(table(GROUPS), "glm", exclude=IN_C, outcome="y", terms=["g"]).fit
    again = fit.refit(fit.design.on_rows(np.arange(2, 40)), Task())
    assert again.fitted_rows(np.array([0, 20, 45]), Task()) == pytest.approx([4 / 18, 0.75, np.nan], nan_ok=True)
    data = table({"g": list("aaaabbbbb"), "y": list("pqrrpqqrq")})
    fit = analyse(data, "multinomial", outcome="y", terms=["g"], baseline="q").fit
    chances = fit.refit(fit.design.on_rows(np.arange(8)), Task()).predict_rows(np.array([0, 8]), Task())
    assert pytest.approx(np.array([[1, 1, 2], [2, 1, 1]]) / 4, abs=1e-6) == chances.T


def test_a_new_threshold_keeps_the_fit():
    recipes = [{"analysis": "logistic", "outcome": "y", "terms": ["g"], "threshold": each} for each in (0.5, 0.2)]
    project, engine = project_of(table(GROUPS), *recipes, exclude=IN_C), Engine()
    high, low = (engine.analyse(project, entry, engine.prepare(project, Task()), Task()) for entry in project.entries)
    assert high.fit is low.fit
    assert [each.findings.table("confusion").columns[0] for each in (high, low)] == [(15, 5), (21, 19)]


@pytest.mark.parametrize("family", ["binomial", "multinomial"])
def test_one_row_far_out_is_not_separation(family):
    data = table({"x": [0] * 20 + [1] * 20 + [9_999_999], "y": [*GROUPS["y"][:40], "yes"]})
    result = analyse(data, "glm", outcome="y", terms=["x"], family=family)
    assert estimates(result) == pytest.approx([math.log(6 / 14), math.log(7)])


@pytest.mark.parametrize("link", ["logit", "probit", "cloglog", "cauchit"])
def test_a_column_that_separates_completely_takes_all_the_deviance(link):
    data = table({"x": np.arange(40) ** 2, "z": [0, 1] * 20, "y": [0] * 20 + [1] * 20})
    tests = analyse(data, "glm", outcome="y", terms=["x", "z"], link=link).findings.table("anova")
    assert tests.columns[0] == pytest.approx([80 * math.log(2), 0], abs=1e-3)


def test_the_roc_curve_passes_through_each_group():
    result = analyse(table(GROUPS), "glm", exclude=IN_C, outcome="y", terms=["g"])
    curve = next(offer for offer in result.plots if offer.key == "roc").build(Task()).layers[1]
    assert [*curve.x, *curve.y] == pytest.approx([1, 5 / 19, 0, 1, 15 / 21, 0])


@pytest.mark.parametrize("seed", [67, 96, 187])
def test_under_separation_each_term_s_test_matches_a_fresh_fit(seed):
    random = np.random.default_rng(seed)
    n = random.choice([30, 80, 300])
    (x, z), a = random.normal(size=(2, n)), random.choice(list("abc"), n)
    certain = (a != "a") & (z > 0) if seed % 2 else x > 0.8
    y = np.where(certain, "r", np.where(random.random(n) < 1 / (1 + np.exp(-x)), "p", "q"))
    data, names = table({"x": x, "z": z, "a": list(a), "y": list(y)}), ["x", "z", "a"]
    for name in names:
        found = analyse(data, "glm", outcome="y", terms=names, compare_with=[n for n in names if n != name]).findings
        afresh = found.table("model_comparison").value("test", "statistic")
        assert found.table("anova").value(name, "statistic") == pytest.approx(afresh, abs=1e-4)


def saved(result, key):
    return next(offer for offer in result.columns if offer.key == key).build().values


@pytest.mark.parametrize("key", ["pearson", "deviance", "leverage", "cooks_d"])
def test_a_multinomial_of_two_levels_has_the_logistic_model_s_row_values(key):
    data = table({**GROUPS, "x": np.arange(50) % 7, "w": 1 + np.arange(50) % 3})
    several, two = (
        analyse(data, "glm", outcome="y", terms=["x"], weights="w", family=family)
        for family in ("multinomial", "binomial")
    )
    assert saved(several, key) == pytest.approx(np.abs(saved(two, key)), rel=1e-5)


def test_row_values_of_three_levels_in_groups_are_those_of_their_shares():
    # A group's 8 rows have shares of 1/2, 1/4 and 1/4, and four coefficients are fitted.
    result = analyse(
        table({"g": ["a"] * 8 + ["b"] * 8, "y": list("ppqr") * 4}), "multinomial", outcome="y", terms=["g"]
    )
    assert saved(result, "leverage") == pytest.approx(np.full(16, 1 / 8))
    assert saved(result, "pearson") ** 2 == pytest.approx([1, 1, 3, 3] * 4)
    assert saved(result, "cooks_d") == pytest.approx(np.array([1, 1, 3, 3] * 4) * (1 / 8) / (7 / 8) ** 2 / 4)
    below = stats.norm.cdf(saved(result, "quantile")).reshape(4, 4)
    assert np.all((below > [0, 0, 0.5, 0.75]) & (below < [0.5, 0.5, 0.75, 1]))


@pytest.mark.parametrize(("cells", "left_open"), [("pqr" * 19 + "ppq", True), ("ppppqr" * 5 + "pqrrrr" * 5, False)])
def test_a_multinomial_says_when_its_widest_gap_may_be_chance(cells, left_open):
    result = analyse(table({"g": ["a"] * 30 + ["b"] * 30, "y": list(cells)}), "multinomial", outcome="y", terms=["g"])
    assert ("leave open whether y differs with g" in result.findings.summary) == left_open


def test_three_levels_are_told_once_and_unclear_differences_are_left_open():
    result = analyse(table({"g": list("abc") * 8, "y": [2, 3, 3, 4] * 6}), "glm", outcome="y", terms=["g"])
    assert result.findings.headline == "The data leave open whether y differs with g (p = 1.000)."


@pytest.mark.parametrize("family", ["binomial", "multinomial"])
def test_terms_of_nothing_but_zeros_need_the_intercept(family):
    with pytest.raises(UserError, match="Turn the intercept on"):
        analyse(table({**GROUPS, "x": [0] * 50}), "glm", outcome="y", terms=["x"], intercept=False, family=family)


def test_a_line_through_zero_that_must_go_negative_does_not_settle():
    options = {"family": "negative_binomial", "link": "sqrt", "intercept": False}
    result = analyse(table({"x": [-2, -1, 1, 2], "y": [1, 5, 2, 9]}), "glm", outcome="y", terms=["x"], **options)
    assert "not_converged" in raised(result)


@pytest.mark.parametrize("link", ["log", "inverse"])
def test_the_clearest_of_several_columns_leads_and_the_rest_get_their_directions(link):
    random = np.random.default_rng(1)
    (x, noise), late = random.uniform(size=(2, 400)), np.arange(400) % 2
    data = table(
        {"x": x, "noise": noise, "z": noise[::-1], "g": ["ab"[i] for i in late], "y": random.gamma(9, np.exp(x - late))}
    )
    result = analyse(data, "glm", outcome="y", terms=["x", "noise", "g", "z"], family="gamma", link=link)
    assert result.findings.headline.startswith("Of the 4 columns, g has the clearest effect.")
    assert (
        f"y {'rises' if link == 'log' else 'differs'} with x. The data leave open whether it" in result.findings.summary
    )


@pytest.mark.parametrize(("family", "far", "seen"), [("binomial", 2000, 0), ("poisson", -2000, 1)])
def test_a_row_very_far_out_counts_in_full(family, far, seen):
    """Its linear predictor is past what a float can exponentiate. The rest are two groups, so the fit is exact."""
    size, events = 40_000, np.array([10_000, 30_000])
    x = np.append(np.repeat([0, 1], size), far)
    y = np.append(np.arange(size) < events[:, None], seen)
    result = analyse(table({"x": x, "y": y}), "glm", family=family, outcome="y", terms=["x"])
    # The scores are zero where the far row's miss, of one, is made up by the two groups.
    miss = 1 if seen else -1
    means = (events + miss * np.array([1 - far, far])) / size
    linear = np.log(means / (1 - means) if family == "binomial" else means)
    assert estimates(result) == pytest.approx([linear[0], linear[1] - linear[0]])
    own = stats.bernoulli.logpmf if family == "binomial" else stats.poisson.logpmf
    likelihood = own(y[:-1], means[x[:-1]]).sum() - abs(linear[0] + far * (linear[1] - linear[0]))
    gain = 2 * (likelihood - own(y, y.mean()).sum())
    assert result.findings.table("anova").value("x", "statistic") == pytest.approx(gain)
    assert "influential" in raised(result)
