"""The Cox and the ordinal model. Expected values are from single_index.R."""

import json
from pathlib import Path

import numpy as np
import pytest
from scipy import special, stats

from core.errors import UserError
from core.steps.set_column import SetColumn
from core.task import Task
from tests.support import analyse, project_of, raised, remedied, results_of, table

R = json.loads(Path(__file__).with_name("single_index.json").read_text())
DATA = table(R["data"])
COX = {"analysis": "cox", "time": "time", "status": "status", "terms": ["x", "group"], "horizon": 6}
ORDINAL = {"analysis": "ordinal", "outcome": "rating", "terms": ["x", "group"]}
MODELS = {
    "plain": COX,
    "strata": COX | {"strata": "site"},
    "many_strata": COX | {"strata": "pair", "horizon": None},
    "late": COX | {"strata": "site", "start": "start"},
    "interaction": COX | {"terms": ["x", "group", ["x", "group"]]},
    "ordinal": ORDINAL,
    "weighted": ORDINAL | {"weights": "count"},
}


def column(result, key, heading):
    return [line[heading] for line in result.findings.table(key).as_json().values()]


def asked(name, **question):
    return results_of(project_of(DATA, {"model": "m", **question}, MODELS[name] | {"id": "m"}))[0]


def close(expected):
    return pytest.approx(expected, rel=2e-6, abs=1e-7)


@pytest.mark.parametrize("name", MODELS)
def test_estimates_and_tests_of_terms(name):
    result, expected = analyse(DATA, **MODELS[name]), R[name]
    assert column(result, "coefficients", "estimate") == close(expected["estimate"])
    assert column(result, "coefficients", "se") == close(expected["se"])
    assert column(result, "fit", "log_likelihood") == close([expected["log_likelihood"]])
    dropped = np.atleast_1d(expected["dropped"])[: 1 if name == "interaction" else 2]
    assert column(result, "anova", "statistic")[-len(dropped) :] == close(dropped)


@pytest.mark.parametrize("name", [name for name, model in MODELS.items() if model["analysis"] == "cox"])
def test_cox_concordance_residuals_and_proportional_hazards(name):
    result, expected = analyse(DATA, **MODELS[name]), R[name]
    assert column(result, "fit", "concordance") == close([expected["concordance"]])
    assert column(result, "proportional_hazards", "statistic") == close(expected["zph"])
    assert result.fit.residuals(Task()) == close(expected["martingale"])


@pytest.mark.parametrize("name", ["plain", "strata", "late"])
def test_what_if_and_sensitivity_of_a_cox_model(name):
    (line,) = (
        asked(name, analysis="what_if", values={"x": 60, "group": "c"}).findings.table("prediction").as_json().values()
    )
    assert [line[key] for key in ("estimate", "ci_low", "ci_high")] == close(R[name]["chance"])
    findings = asked(name, analysis="sensitivity", effect="x").findings
    assert findings.table("variants").value("robust", "se") == close(R[name]["robust"])
    assert findings.sentences[1].startswith("As fitted, the hazard of the event is 1.0")


@pytest.mark.parametrize("name", ["ordinal", "weighted"])
def test_thresholds_chances_and_proportional_odds(name):
    result, expected = analyse(DATA, **MODELS[name]), R[name]
    assert column(result, "thresholds", "estimate") == close(expected["thresholds"])
    assert column(result, "thresholds", "se") == close(expected["threshold_se"])
    assert column(result, "proportional_odds", "statistic")[::2] == close([expected["score_x"], expected["score_all"]])
    what_if, chances = asked(name, analysis="what_if", values={"x": 60, "group": "c"}), np.array(expected["chances"])
    reach = stats.norm.ppf(0.975) * np.array(expected["chance_se"]) / chances / (1 - chances)
    assert column(what_if, "prediction", "estimate") == close(chances)
    assert column(what_if, "prediction", "ci_low") == close(special.expit(special.logit(chances) - reach))


def test_with_two_levels_the_ordinal_model_is_logistic_even_in_its_influence():
    data = table(R["data"] | {"rating": np.array(R["data"]["rating"]) > 2})
    ordinal, logistic = (analyse(data, key, outcome="rating", terms=["x"]).fit for key in ("ordinal", "logistic"))
    x, misses = np.column_stack([np.ones(len(data)), data["x"].values]), logistic.residuals(Task())
    chance = logistic.fitted_rows(logistic.design.rows, Task())
    expected = np.linalg.solve(x.T * chance * (1 - chance) @ x, x.T * misses)[1]
    assert ordinal.effect_influence(0, np.array([0, 1.0])).dfbeta(Task()).change == close(expected)


@pytest.mark.parametrize(
    ("model", "changed"),
    [
        (COX, {"status": [0] * 30 + R["data"]["status"][30:]}),
        (ORDINAL, {"rating": [5] * 30 + R["data"]["rating"][30:]}),
    ],
)
def test_a_level_with_no_finite_estimate_has_none_and_the_others_are_those_without_it(model, changed):
    data = table(R["data"] | changed | {"group": ["d"] * 30 + R["data"]["group"][30:]})
    result, without = analyse(data, **model), analyse(data, **model, exclude=range(1, 31))
    assert "separation" in raised(result)
    *finite, infinite = column(result, "coefficients", "estimate")
    assert infinite is None and finite == close(column(without, "coefficients", "estimate"))
    assert column(result, "anova", "p")[1] < 1e-6


def test_one_row_far_out_is_not_an_infinite_estimate():
    data = table(R["data"] | {"x": [9_999_999, *R["data"]["x"][1:]], "rating": [5, *R["data"]["rating"][1:]]})
    result, without = analyse(data, **ORDINAL), analyse(data, **ORDINAL, exclude=[1])
    assert column(result, "coefficients", "se") == pytest.approx(column(without, "coefficients", "se"), rel=1e-3)


def test_words_in_alphabetical_order_are_not_fitted_until_that_is_their_order():
    data = table(
        {"x": R["data"]["x"], "y": [["soil", "soil", "stem", "leaf", "leaf"][k - 1] for k in R["data"]["rating"]]}
    )
    recipe = {"analysis": "ordinal", "outcome": "y", "terms": ["x"]}
    (asking,) = results_of(project := project_of(data, recipe))
    assert asking.fit is None
    (notice,) = asking.findings.notices
    assert results_of(remedied(project, notice, notice.remedies[0]))[0].fit.levels == ["leaf", "soil", "stem"]
    steps = [SetColumn(column="y", levels=("soil", "stem", "leaf"))]
    assert results_of(project_of(data, recipe, steps=steps))[0].fit.levels == ["soil", "stem", "leaf"]


def test_crossing_hazards_are_found_and_strata_mend_them():
    random = np.random.default_rng(2)
    arm = np.arange(400) % 2
    data = table(
        {"time": random.weibull(np.where(arm, 2.5, 0.7)), "status": [1] * 400, "arm": arm, "x": random.normal(size=400)}
    )
    project = project_of(data, {"analysis": "cox", "time": "time", "status": "status", "terms": ["arm", "x"]})
    (notice,) = (each for each in results_of(project)[0].findings.notices if each.code == "not_proportional")
    assert notice.level == "warning" and "“arm”" in notice.text
    assert "not_proportional" not in raised(results_of(remedied(project, notice, notice.remedies[0]))[0])


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"status": "site"}, "Under “Event”, choose the value"),
        ({"start": "x"}, "“time” is not after “x” in rows"),
        ({"terms": ["status"]}, "“status” is in two places"),
        ({"horizon": 1e6}, "to the end of follow-up"),
    ],
)
def test_a_cox_model_that_makes_no_sense_is_refused(changes, message):
    with pytest.raises(UserError, match=message):
        analyse(DATA, **COX | changes)


@pytest.mark.parametrize("model", [COX, ORDINAL])
def test_a_curve_is_found_where_there_is_one(model):
    assert "nonlinear" not in raised(analyse(DATA, **model))
    bent = np.sqrt(np.array(R["data"]["x"]) - min(R["data"]["x"])) * (-1) ** np.arange(len(DATA))
    project = project_of(table(R["data"] | {"x": bent}), model)
    (notice,) = (each for each in results_of(project)[0].findings.notices if each.code == "nonlinear")
    assert notice.level == "warning"
    after = results_of(remedied(project, notice, notice.remedies[0]))[0].findings
    assert "spline(x)[1]" in after.table("coefficients").row_keys
