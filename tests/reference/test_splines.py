"""Logs and splines as terms, against splines.R."""

import json
from pathlib import Path

import numpy as np
import pytest

from core.errors import UserError
from core.options.fields import Renaming
from core.project.recipe import entry_from_recipe, entry_to_recipe
from core.stats.splines import natural_basis, natural_knots
from tests.contract.answers import assert_answers_first
from tests.support import about, analyse, project_of, raised, remedied, results_of, table

R = json.loads(Path(__file__).with_suffix(".json").with_stem("splines").read_text())
BIRTHS = table(R["births"])
AGE, WEIGHT = {"spline": "age", "df": 3}, {"log": "lwt"}


def cells(result, key, *columns):
    rows = next(each for each in result.findings.tables if each.key == key).as_json().values()
    return [row[column] for row in rows for column in columns]


@pytest.mark.parametrize("ties", R["tied"])
def test_the_basis_is_rs_whatever_the_ties_and_beyond_the_ends(ties):
    x = np.array(R["tied"][ties], float)
    values, counts = np.unique(x, return_counts=True)
    for df, expected in enumerate(R["bases"][ties], 2):
        knots = natural_knots(x, df)
        assert natural_knots(values[::-1], df, 1.0 * counts[::-1]) == pytest.approx(knots)
        if knots.count(4) < 3 or df < 5:
            np.testing.assert_allclose(natural_basis(np.array(R["at"]), knots).T, expected, atol=1e-10)


def test_a_linear_model_and_the_test_of_its_bend():
    result = analyse(BIRTHS, "linear", outcome="bwt", terms=[AGE, WEIGHT, "smoke"], of_interest="lwt")
    assert cells(result, "coefficients", "estimate", "se") == about(np.ravel(R["linear"]).tolist())
    assert cells(result, "bends", "statistic", "df", "p") == about(R["bend"])
    assert f"about {R['linear'][4][0] * np.log(2):.0f} higher for each doubling of lwt" in result.findings.headline


def test_in_an_interaction_and_a_prediction():
    cases = [{"age": 20, "smoke": 1, "lwt": 120}, {"age": 50, "smoke": 0, "lwt": 120}]
    result = analyse(BIRTHS, "logistic", outcome="low", terms=[AGE, "smoke", [AGE, "smoke"], WEIGHT], predict=cases)
    assert cells(result, "predictions", "estimate") == about(R["logistic"], 1e-4)
    assert_answers_first(result.findings)


def test_the_dose_for_a_chance_comes_back_out_of_the_log():
    result = analyse(BIRTHS, "logistic", outcome="low", terms=[WEIGHT], dose_for=0.5)
    assert cells(result, "doses", "estimate", "ci_low", "ci_high") == about(R["dose"], 1e-5)


@pytest.mark.parametrize(
    ("curve", "told"),
    [
        (lambda x: -((x - 6) ** 2), "it rises to a peak at about 6, then falls."),
        (lambda x: 20 * np.exp(-x), "then levels off."),
        (lambda x: x + x * x / 5, "it rises, ever more steeply."),
        (lambda x: 20 / (1 + np.exp(12 - 2.4 * x)), "it is level until about 4, rises until about"),
        (lambda x: x, "shows no clear bend"),
    ],
)
def test_the_shape_is_told(curve, told):
    x = np.linspace(0, 10, 201)
    data = table({"x": x, "y": curve(x) + 0.05 * np.resize([1, -1], len(x))})
    assert told in analyse(data, "linear", outcome="y", terms=[{"spline": "x", "df": 8}]).findings.headline


def test_a_link_that_falls_does_not_turn_the_shape_over():
    x = np.linspace(0, 10, 201)
    data = table({"x": x, "y": np.exp(-((x - 5) ** 2) / 30) * np.resize([1.05, 0.95], len(x))})
    result = analyse(data, "glm", outcome="y", terms=[{"spline": "x"}], family="gamma", link="inverse")
    assert "rises to a peak at about 5" in result.findings.headline


def test_they_are_saved_renamed_and_dropped_with_their_column():
    entry = entry_from_recipe({"analysis": "linear", "outcome": "bwt", "terms": [AGE, WEIGHT]})
    options = entry_from_recipe(json.loads(json.dumps(entry_to_recipe(entry)))).options
    assert options.bases == {"age": 3, "lwt": "log"}
    assert options.renamed(Renaming({"age": "years"}, {})).bases == {"years": 3, "lwt": "log"}
    assert options.changed(terms=(("lwt",),)).bases == {"lwt": "log"}


@pytest.mark.parametrize(
    ("terms", "message"),
    [
        ([{"log": "smoke"}], "has no logarithm"),
        ([{"spline": "smoke"}], "only 2 different values"),
        ([{"spline": "age", "df": 1}], "from 2 to 30"),
        (["lwt", WEIGHT], "in two ways"),
        ([{"sqrt": "age"}], "Write a curved term as"),
    ],
)
def test_what_cannot_be_is_refused(terms, message):
    with pytest.raises(UserError, match=message):
        analyse(BIRTHS, "linear", outcome="bwt", terms=terms)


SHAPES = {"log": lambda x: np.log(x), "wave": lambda x: 1.5 * np.sin(x), "hinge": lambda x: np.maximum(x - 6, 0)}


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("analysis", ["linear", "logistic", "ordinal", "cox"])
def test_add_the_curve_clears_its_warning(analysis, shape):
    rng = np.random.default_rng(3)
    x = rng.uniform(0.05, 10, 600)
    latent = 2 * (SHAPES[shape](x) - SHAPES[shape](x).mean()) + rng.logistic(size=len(x))
    y = {"linear": latent, "logistic": latent > 0, "ordinal": np.digitize(latent, [-1, 1]), "cox": np.exp(latent)}
    recipe = {"analysis": analysis, "terms": ["x"], "time" if analysis == "cox" else "outcome": "y"}
    columns = {"x": x, "y": y[analysis], "ended": rng.uniform(size=len(x)) < 0.9}
    project = project_of(table(columns), recipe | ({"status": "ended"} if analysis == "cox" else {}))
    notice = raised(results_of(project)[0])["nonlinear"]
    (after,) = results_of(remedied(project, notice, notice.remedies[-1]))
    assert "nonlinear" not in raised(after)
    if analysis == "linear":
        assert (notice.remedies[-1].changes["bases"]["x"] == "log") == (shape == "log")


def test_a_spline_that_is_too_stiff_gets_no_tick():
    result = analyse(table(R["motorcycle"]), "linear", outcome="accel", terms=[{"spline": "times", "df": 3}])
    assert raised(result)["nonlinear"].remedies[0].changes["bases"] == {"times": 8}
