"""What is said of scales and factors, on items whose structure is known."""

import numpy as np
import pytest

from core.errors import UserError
from core.guide.profiles import Survey
from core.guide.questions import QUESTIONS
from core.task import Task
from tests.contract.answers import assert_answers_first
from tests.contract.test_frequency_weights import assert_same_findings, weighted_and_repeated
from tests.support import analyse, project_of, raised, remedied, results_of, table

A, B = ["a1", "a2", "a3", "a4"], ["b1", "b2", "b3", "b4"]


def items(rows=400, between=0.3, seed=1):
    """Two factors, with loadings of 0.7."""
    random = np.random.default_rng(seed)
    factors = random.multivariate_normal([0, 0], [[1, between], [between, 1]], rows).T.repeat(4, axis=0)
    return dict(zip(A + B, 0.7 * factors + 0.71 * random.normal(size=(8, rows)), strict=True))


def rated(columns, cuts=(-1.2, -0.4, 0.4, 1.2)):
    return {name: 1 + np.digitize(values, cuts) for name, values in columns.items()}


def mended(cells, code, **recipe):
    project = project_of(table(cells), recipe)
    notice = raised(results_of(project)[0])[code]
    return results_of(remedied(project, notice, notice.remedies[0]))[-1]


@pytest.mark.parametrize(
    "recipe",
    [
        {"analysis": "reliability", "columns": A},
        {"analysis": "factor_analysis", "columns": A + B},
        {"analysis": "cfa", "factors": {"a": A, "b": B}},
    ],
    ids=lambda recipe: recipe["analysis"],
)
def test_sound_items_are_seldom_warned_of(recipe):
    results = [analyse(table(rated(items(seed=seed))), **recipe) for seed in range(20)]
    assert sum(any(each.level == "warning" for each in raised(result).values()) for result in results) <= 2
    assert_answers_first(results[0].findings)


def test_a_reversed_item_is_spotted_and_turned_between_the_ends():
    plain = rated(items())
    result = mended(plain | {"a2": 6 - plain["a2"]}, "reversed_items", analysis="reliability", columns=A)
    assert not raised(result)
    assert result.columns[0].build().values == pytest.approx(np.mean([plain[name] for name in A], axis=0))


def test_the_rule_for_blanks():
    data = table({"p": [1, 2, None, 4, 5, None], "q": [2, 2, 3, 5, 4, None], "r": [5, 3, 2, 1, 2, 1]})
    options = {"columns": ["p", "q", "r"], "reverse": ["r"]}
    scores = analyse(data, "reliability", fewest=2, **options).columns[0].build().values
    assert scores == pytest.approx([4 / 3, 7 / 3, 3.5, 14 / 3, 13 / 3, np.nan], nan_ok=True)
    sums = analyse(data, "reliability", fewest=2, statistic="sum", highest=7, **options).columns[0].build().values
    assert sums == pytest.approx([6, 9, np.nan, 16, 15, np.nan], nan_ok=True)
    with pytest.raises(UserError, match="off a scale"):
        analyse(data, "reliability", highest=4, **options)


@pytest.mark.parametrize("between", [0, 0.3, 0.6])
def test_two_things_in_one_scale_get_no_tick(between):
    for seed in range(5):
        result = analyse(table(items(between=between, seed=seed)), "reliability", columns=A + B)
        assert "dimensions" in raised(result)


def test_a_stray_item_is_weak_and_not_reversed():
    columns = items(between=0)
    assert mended(columns, "weak_items", analysis="reliability", columns=[*A, "b1"]).findings.table(
        "items"
    ).row_keys == (*A,)


def test_parallel_analysis_counts_the_factors_and_finds_none_in_noise():
    assert analyse(table(items()), "factor_analysis", columns=A + B).findings.table("factors").row_keys == ("F1", "F2")
    noise = dict(zip(A + B, np.random.default_rng(2).normal(size=(8, 200)), strict=True))
    result = analyse(table(noise), "factor_analysis", columns=A + B)
    assert "no clear factor" in result.findings.headline
    assert "factorable" in raised(result)


def test_heywood_cases_are_named():
    # The one loading that fits is √(0.8 × 0.8 / 0.5), which is above 1.
    z = np.linalg.qr((z := np.random.default_rng(0).normal(size=(200, 3))) - z.mean(axis=0))[0]
    x = z @ np.linalg.cholesky([[1, 0.8, 0.8], [0.8, 1, 0.5], [0.8, 0.5, 1]]).T
    data, names = table(dict(zip("pqr", x.T, strict=True))), list("pqr")
    assert "“p”" in raised(analyse(data, "factor_analysis", columns=names))["heywood"].text
    result = analyse(data, "cfa", factors={"f": names})
    assert "“p” is negative" in raised(result)["heywood"].text
    assert result.findings.table("loadings").value("f|p", "standardized") == pytest.approx(1.28**0.5)


def test_a_total_among_its_items_is_named():
    columns = items()
    with pytest.raises(UserError, match="“a1”, “a2” and “total” follow exactly"):
        analyse(table(columns | {"total": columns["a1"] + columns["a2"]}), "factor_analysis", columns=[*A, "total"])


def test_a_wrong_model_fits_poorly_and_its_remedy_finds_the_missing_loading():
    wrong = {"a": A[:3], "b": ["a4", *B]}
    assert "fits poorly" in analyse(table(items()), "cfa", factors=wrong).findings.headline
    assert "fits well" in mended(items(), "poor_fit", analysis="cfa", factors=wrong).findings.headline


def test_a_model_that_is_not_identified_is_refused():
    with pytest.raises(UserError, match=r"“b”.*not identified"):
        analyse(table(items()), "cfa", factors={"a": A, "b": B[:2]}, correlated=[B[:2]])


def test_heavy_tails_are_met_by_robust_tests():
    spread = np.random.default_rng(3).chisquare(5, 400) ** -0.5
    heavy = {name: values * spread for name, values in items().items()}
    result = mended(heavy, "heavy_tails", analysis="cfa", factors={"a": A, "b": B})
    assert result.findings.table("fit").value("model", "scaling") > 1.3


@pytest.mark.parametrize(
    "recipe",
    [
        {"analysis": "factor_analysis", "columns": A + B, "correlation": "polychoric"},
        {"analysis": "cfa", "factors": {"a": A, "b": B}, "robust": True},
        {"analysis": "frequencies", "column": "a1", "more_columns": B, "by": "a2"},
    ],
    ids=lambda recipe: recipe["analysis"],
)
def test_frequency_weights(recipe):
    tables = weighted_and_repeated(rated(items(150)), np.random.default_rng(4).integers(1, 4, 150))
    assert_same_findings(*(analyse(data, **recipe).findings for data in tables))


def test_answers_at_a_glance():
    data = table({"p": [1, 2, 3, 4, 5, 5], "q": [5, 4, 4, 3, None, 1], "arm": [*"xxxyyy"]})
    result = analyse(data, "frequencies", column="p", more_columns=["q"], by="arm")
    assert "for p: from 0% where arm is x to 100% where arm is y" in result.findings.headline
    assert result.findings.table("glance").as_json()["q|y"] == {"below": 50, "middle": 50, "above": 0}
    bars = result.plots[0].build(Task()).panels[1].layers[0]
    assert (bars.left[5:].tolist(), bars.right[5:].tolist()) == ([-75, -25, -25, 25, 25], [-25, -25, 25, 25, 25])
    assert bars.members.rows[bars.members.marks == 4].tolist() == [4, 5]


def test_the_guide_tells_one_scale_from_several():
    def suggested(columns):
        survey, question = Survey(table(columns | {"age": np.arange(400) % 50 + 18}), Task()), QUESTIONS["scale"]
        return question.suggest(question.guess(survey), survey)

    ratings = rated(items())
    one = suggested(
        {f"I feel {word}": ratings[name] for word, name in zip(("sad", "low", "blue", "flat"), A, strict=True)}
    )
    assert (one[0].analysis, len(one[0].options["columns"])) == ("reliability", 4)
    explore, confirm, *_ = suggested(rated(items(), cuts=(-0.5, 0.5)))
    assert explore.options == {"columns": (*A, *B), "correlation": "polychoric"}
    assert confirm.options == {"factors": {"a": (*A,), "b": (*B,)}}
