"""The table of crude and adjusted ratios. Expected values are from ratios.R."""

import json
from pathlib import Path

import numpy as np
import pytest

from core.errors import UserError
from core.results.plot import Intervals
from core.task import Task
from tests.contract.answers import assert_answers_first
from tests.support import project_of, raised, results_of, table

R = json.loads(Path(__file__).with_name("ratios.json").read_text())
CELLS = json.loads(Path(__file__).with_name("single_index.json").read_text())["data"]
MODELS = {
    "cox": {"analysis": "cox", "time": "time", "status": "status", "strata": "site"},
    "logistic": {"analysis": "logistic", "outcome": "status"},
    "counts": {"analysis": "count_regression", "outcome": "count", "exposure": "time", "family": "quasi_poisson"},
    "ordinal": {"analysis": "ordinal", "outcome": "rating"},
    "matched": {"analysis": "conditional_logistic", "outcome": "status", "strata": "pair"},
    "linear": {"analysis": "linear", "outcome": "time"},
}
EFFECT = {"term": "group", "levels": {"group": "b"}}


def tabulated(model, cells=CELLS, terms=("group", "x"), **options):
    asked = {"analysis": "ratios", "model": "m", **options}
    result = results_of(project_of(table(cells), asked, {"id": "m", "terms": list(terms), **model}))[0]
    assert_answers_first(result.findings)
    return result


def ends(lines, rows, key):
    return np.array([[lines[row][key + end] for end in ("", "_ci_low", "_ci_high")] for row in rows])


@pytest.mark.parametrize("name", MODELS)
def test_crude_adjusted_and_within_subgroups(name):
    cells = CELLS | {"age": CELLS["x"]}
    found, expected = tabulated(MODELS[name], cells, effect=EFFECT, subgroups="age").findings, R[name]
    lines, groups = found.table("ratios").as_json(), found.table("subgroups").as_json()
    back = np.array if name == "linear" else np.exp
    for key in ("crude", "adjusted"):
        assert ends(lines, ["group[b]", "group[c]", "x"], key) == pytest.approx(back(expected[key]), rel=1e-4)
        assert lines["group"][f"{key}_p"] == pytest.approx(expected[f"{key}_p"], rel=1e-3)
        assert lines["group[a]"][key] == "Reference"
    assert ends(groups, list(groups)[2:], "within") == pytest.approx(back(expected["within"]), rel=1e-4)
    assert groups["age"]["interaction_p"] == pytest.approx(expected["interaction_p"], rel=1e-3)
    own = np.array(CELLS["group"]) == "b"
    events = {"counts": "count", "ordinal": None, "linear": None}.get(name, "status")
    assert lines["group[b]"]["n"] == own.sum()
    assert lines["group[b]"].get("events") == (events and np.array(CELLS[events])[own].sum())


def test_standardised_risks():
    result = tabulated(MODELS["logistic"], terms=["group", "x", ["group", "x"]], risks=True)
    lines = result.findings.table("risks").as_json()
    for row, expected in R["risks"].items():
        found = [ends(lines, [row], key) for key in ("risk_difference", "risk_ratio")]
        assert np.ravel(found) == pytest.approx(expected, rel=1e-4)


def test_cases_and_controls_in_two_columns_are_counted_as_people():
    cells = {"cases": [30, 10], "controls": [70, 90], "smokes": ["yes", "no"]}
    model = {"analysis": "logistic", "outcome": "cases", "failures": "controls"}
    line = tabulated(model, cells, ["smokes"]).findings.table("ratios").as_json()["smokes[yes]"]
    assert (line["n"], line["events"], line["adjusted"]) == (100, 30, pytest.approx(30 * 90 / 700))
    assert "crude" not in line


def test_the_first_plot_is_a_forest_of_what_the_headline_tells():
    result = tabulated(MODELS["cox"] | {"of_interest": "x"})
    ratio = np.exp(R["cox"]["adjusted"][2][0])
    assert f"for each extra unit of x (adjusted hazard ratio {ratio:.3f}" in result.findings.headline
    plot = result.plots[0].build(Task())
    crude, adjusted = (layer for layer in plot.layers if isinstance(layer, Intervals))
    assert plot.x.log and adjusted.estimate[2] == pytest.approx(ratio)
    assert crude.estimate == pytest.approx(np.exp(R["cox"]["crude"])[:, 0])


def test_a_level_with_no_events_has_no_ratio_and_the_warning_is_passed_on():
    status = np.where(np.array(CELLS["group"]) == "c", 0, CELLS["status"])
    result = tabulated(MODELS["cox"], CELLS | {"status": status})
    line = result.findings.table("ratios").as_json()["group[c]"]
    assert (line["events"], line["crude"], line["adjusted"]) == (0, None, None)
    assert "no finite estimate" in raised(result)["model_warnings"].text


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"risks": True}, "model of a yes or no"),
        ({"subgroups": "status"}, "part of the outcome"),
        ({"subgroups": "group"}, "the effect in question"),
        ({"effect": "site"}, "has no effect"),
    ],
)
def test_what_cannot_be_tabulated_is_refused(options, said):
    with pytest.raises(UserError, match=said):
        tabulated(MODELS["cox"], **options)
