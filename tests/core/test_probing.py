from itertools import combinations

import numpy as np
import pytest
from scipy import stats

from core.errors import UserError
from core.options.fields import Renaming
from core.results.profile import Profile
from core.task import Task
from tests.support import analyse, project_of, raised, results_of, table


def asked(columns, model, analysis, **options):
    recipes = {"analysis": analysis, "model": "m", **options}, {"analysis": "linear", "id": "m", **model}
    return results_of(project_of(table(columns), *recipes))[0]


def lines_of(result):
    return result.findings.table("variants").as_json()


def simpson(rows=300):
    """Within each group y falls with x, but the groups with more x have more y."""
    random, group = np.random.default_rng(3), np.arange(rows) % 3
    x = 2 * group + random.normal(size=rows)
    y = 5 * group - x + random.normal(size=rows)
    return {"y": y, "x": x, "group": np.array(list("abc"))[group], "noise": random.normal(size=rows)}


@pytest.mark.parametrize("seed", [0, 1, 3, 4, 7])
def test_the_rows_found_do_overturn_it_and_are_nearly_the_fewest(seed):
    random = np.random.default_rng(seed)
    x = random.normal(size=14)
    y = 0.7 * x + random.normal(size=14)
    result, whole = analyse(table({"y": y, "x": x}), "sensitivity", outcome="y", terms=["x"]), stats.linregress(x, y)

    def overturned(rows):
        return (stats.linregress(np.delete(x, rows), np.delete(y, rows)).pvalue < 0.05) != (whole.pvalue < 0.05)

    fewest = next((size for size in (1, 2, 3, 4) if any(map(overturned, combinations(range(14), size)))), None)
    found = raised(result).get("overturned_significance")
    assert (found is None) == (fewest is None)
    assert found is None or (overturned(found.row_ids - 1) and len(found.row_ids) <= fewest + 1)


def test_a_large_table_is_searched_and_resampled_in_bundles():
    random = np.random.default_rng(5)
    x = np.sort(random.normal(size=400_000))
    y = 0.01 * x + random.normal(size=len(x)) * (1 + abs(x))
    others = {f"z{i}": random.normal(size=len(x)) for i in range(7)}
    result = analyse(table({"y": y, "x": x, **others}), "sensitivity", outcome="y", terms=["x", *others])
    lines, kept = lines_of(result), np.ones(len(x), bool)
    kept[raised(result)["overturned_sign"].row_ids - 1] = False
    matrix = np.column_stack([x, np.ones(len(x)), *others.values()])
    assert np.linalg.lstsq(matrix[kept], y[kept])[0][0] == pytest.approx(lines["sign"]["estimate"])
    assert lines["sign"]["estimate"] < 0 < lines["fitted"]["estimate"]
    assert lines["bootstrap"]["se"] == pytest.approx(lines["robust"]["se"], rel=0.08)
    assert lines["robust"]["se"] > 1.3 * lines["fitted"]["se"]


def test_terms_are_left_out_on_the_same_rows():
    columns = simpson()
    columns["noise"][:50] = np.nan
    lines = lines_of(asked(columns, {"outcome": "y", "terms": ["x", "noise"]}, "sensitivity"))
    slope = stats.linregress(columns["x"][50:], columns["y"][50:]).slope
    assert lines["without:noise"]["estimate"] == pytest.approx(slope)


def test_a_reversal_is_told():
    result = asked(simpson(), {"outcome": "y", "terms": ["x", "group", "noise"]}, "sensitivity")
    assert "it reverses without group" in result.findings.summary
    assert lines_of(result)["without:noise"]["verdict"] == "Same"


@pytest.mark.parametrize(
    ("analysis", "outcome", "options"),
    [("linear", "y", {}), ("logistic", "high", {}), ("mixed", "y", {"random": [{"group": "batch"}]})],
)
def test_a_model_notes_its_own_reversal_and_no_other(analysis, outcome, options):
    columns = simpson()
    columns["high"] = columns["y"] + np.random.default_rng(1).normal(0, 3, 300) > 3
    data = table({**columns, "batch": np.arange(300) // 10})
    notice = raised(analyse(data, analysis, outcome=outcome, terms=["noise", "x", "group"], **options))["reversal"]
    assert notice.title == "The effect of x reverses with group"
    assert "reversal" not in raised(analyse(data, analysis, outcome=outcome, terms=["noise", "x"], **options))


def test_weights_that_count_cases_give_the_robust_error_of_the_cases():
    counts = {"y": ["no", "yes"] * 2, "arm": ["a", "a", "b", "b"], "n": [30, 10, 15, 25]}
    model = {"analysis": "logistic", "outcome": "y", "terms": ["arm"]}
    cases = {name: np.repeat(cells, counts["n"]) for name, cells in counts.items()}
    counted, listed = (
        lines_of(asked(counts, {**model, "weights": "n"}, "sensitivity")),
        lines_of(asked(cases, model, "sensitivity")),
    )
    assert counted["robust"]["se"] == pytest.approx(listed["robust"]["se"])


def test_the_seed_fixes_the_bootstrap():
    once, again = (lines_of(asked(simpson(60), {"outcome": "y", "terms": ["x"]}, "sensitivity")) for _ in range(2))
    assert once["bootstrap"] == again["bootstrap"]


@pytest.mark.parametrize(
    ("model", "analysis", "options", "message"),
    [
        ({}, "sensitivity", {"effect": "noise"}, "has no effect “noise”"),
        ({"analysis": "penalized"}, "sensitivity", {}, "no intervals to check"),
        ({"terms": []}, "what_if", {}, "no columns"),
        ({"for_each": ["group"]}, "what_if", {}, "does not fit one model"),
        ({}, "what_if", {"for_each": ["group"]}, "uses the rows of"),
        ({}, "what_if", {"values": {"x": "many"}}, "Change it to a number"),
        ({"id": "other"}, "what_if", {}, "no longer in the project"),
    ],
)
def test_refusals(model, analysis, options, message):
    with pytest.raises(UserError, match=message):
        asked(simpson(), {"outcome": "y", "terms": ["x"], **model}, analysis, **options)


def test_renaming_follows_into_the_effect():
    recipe = {"analysis": "sensitivity", "effect": {"term": "group", "levels": {"group": "b"}}}
    options = project_of(table(simpson()), recipe).entries[0].options
    effect = options.renamed(Renaming({"group": "site"}, {"group": {"b": "north"}})).effect
    assert (effect.term, effect.levels) == (("site",), {"site": "north"})


def cloud():
    """`a` and `b` rise together, and `total` is nearly the sum of three unrelated columns."""
    random = np.random.default_rng(2)
    a, c, d, noise, error = random.uniform(-1, 1, (5, 2000))
    level = np.where(c > 0, "high", "low")
    return {
        "y": a + c + noise,
        "a": a,
        "b": a + 0.1 * noise,
        "c": c,
        "d": d,
        "total": a + c + d + 0.02 * error,
        "level": level,
    }


@pytest.mark.parametrize(
    ("terms", "values", "why"),
    [
        (["a", "b"], {"a": 0.8, "b": 0.8}, None),
        (["a", "b"], {"a": 1.2, "b": 1}, "runs only from"),
        (["a", "b"], {"a": 0.8, "b": -0.8}, "No rows are near where a is 0.8 and b is −0.8"),
        (["c", "level"], {"c": 0.5, "level": "high"}, None),
        (["c", "level"], {"c": 0.5, "level": "low"}, "No rows are near"),
        (["a", "c", "d", "total"], {"a": 0.3, "c": 0.3, "d": 0.3, "total": 0.9}, None),
        (["a", "c", "d", "total"], {"a": 0.3, "c": 0.3, "d": 0.3, "total": 0}, "together they are further"),
    ],
)
def test_combinations_outside_the_data(terms, values, why):
    result = asked(cloud(), {"outcome": "y", "terms": terms}, "what_if", values=values)
    notice, title = raised(result).get("outside_data"), result.plots[0].build(Task()).title
    assert (notice is not None) == (why is not None) == ("Outside the data" in title)
    assert why is None or why in notice.text


def test_no_real_row_is_outside_the_data():
    columns = cloud()
    terms = list(columns)[1:]
    profiler = asked(columns, {"outcome": "y", "terms": terms}, "what_if").profiler
    design = profiler.predictor.design
    assert not profiler.coverage.outside(design.frame(design.rows), len(design.rows)).any()


@pytest.mark.parametrize("analysis", ["penalized", "lars", "component_regression"])
def test_hundreds_of_columns_give_panels_to_those_that_matter(analysis):
    random = np.random.default_rng(4)
    x = random.normal(5, 1, size=(200, 300))
    columns = {"y": 4 * x[150] - 3 * x[40] + random.normal(size=300), **{f"x{i}": x[i] for i in range(200)}}
    names = ("outcomes", "columns") if analysis == "component_regression" else ("outcome", "terms")
    model = {"analysis": analysis, "id": "m", names[0]: "y", names[1]: list(columns)[1:]}
    recipe = {"analysis": "what_if", "model": "m", "values": {"x150": 6, "x7": 4}}
    result, fitted = results_of(project_of(table(columns), recipe, model))
    point, equations = x.mean(axis=1), fitted.fit
    point[[150, 7]] = 6, 4
    assert result.findings.table("prediction").as_json() == {
        "y": {"estimate": pytest.approx(equations.intercepts[0] + equations.betas[0] @ point)}
    }
    panels = result.plots[0].build(Task()).panels
    assert [panel.title for panel in panels[:2]] == ["x150", "x40"] and len(panels) <= 8


def test_moving_one_dial_moves_the_other_panels():
    columns = simpson()
    columns["y"] = columns["x"] * columns["noise"] + 1e-6 * columns["y"]
    result = asked(columns, {"outcome": "y", "terms": ["x", "noise", ["x", "noise"]]}, "what_if")
    (profile,) = result.plots[0].build(Task()).panels[0].layers
    (other,) = profile.dial.plot_at(3).panels[1].layers
    assert isinstance(other, Profile) and other.estimate[0] == pytest.approx(3 * other.x, abs=1e-4)
    assert profile.dial.value_at(3) == {"x": 3}


@pytest.mark.parametrize("levels", [["low", "high", "high"], ["low", "mid", "high"]])
def test_an_outcome_told_for_certain_has_chances_but_no_interval(levels):
    columns = {"y": np.repeat(levels, 10), "x": np.arange(30)}
    result = asked(columns, {"analysis": "glm", "outcome": "y", "terms": ["x"]}, "what_if", values={"x": 0})
    assert result.findings.table("prediction").columns[0][len(set(levels)) - 2] == pytest.approx(1)
    assert "CI" not in result.findings.sentences[0] and "for certain" in result.findings.summary
