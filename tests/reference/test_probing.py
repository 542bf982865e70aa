"""Expected values are from probing.R."""

import json
from pathlib import Path

import pytest

from core.data.readers import ReadChoices, read_file
from core.project.opening import EXAMPLES
from core.task import Task
from tests.support import project_of, raised, results_of, table

R = json.loads(Path(__file__).with_name("probing.json").read_text())
GAPS = [*range(3, 9), 25, *range(41, 45), 100, *range(171, 176)]


def example(name, *names):
    columns = read_file(EXAMPLES / f"{name}.csv", ReadChoices(), Task()).columns
    cells = ([column.cell(row) for row in range(len(column))] if column.levels else column.values for column in columns)
    return dict(zip(names, cells, strict=True))


CARS = table(example("mtcars", "mpg", "weight", "power", "cylinders", "gearbox"))
_sleep = example("sleepstudy", "Reaction", "Days", "Subject")
SLEEP = table({**_sleep, "visit": _sleep["Days"].astype(str), "zigzag": _sleep["Reaction"] + 40 * (_sleep["Days"] % 2)})
_flowers = example("iris", "length", "width", "petal_length", "petal_width", "species")
FLOWERS = table({**_flowers, "size": ["abc"[int(w > 1.25) + int(w > 1.75)] for w in _flowers["petal_width"]]})
MODELS = {
    "linear": (CARS, {"outcome": "mpg", "terms": ["weight", "power", "gearbox"], "weights": "cylinders"}),
    "gamma": (CARS, {"outcome": "mpg", "terms": ["weight", "power", "gearbox"], "family": "gamma", "link": "log"}),
    "logistic": (FLOWERS, {"outcome": "species", "terms": ["width", "length"], "event": "virginica"}),
    "multinomial": (FLOWERS, {"outcome": "size", "terms": ["width", "length"]}),
    "mixed": (SLEEP, {"outcome": "Reaction", "terms": ["Days"], "random": [{"group": "Subject", "slopes": ["Days"]}]}),
    "crossed": (
        SLEEP,
        {"outcome": "zigzag", "terms": ["Days"], "random": [{"group": "Subject"}, {"group": "visit"}]},
    ),
    "curved": (
        CARS,
        {
            "outcome": "mpg",
            "log": "take",
            "terms": ["weight", ["weight", "weight"], "power", "gearbox", ["power", "gearbox"]],
        },
    ),
}


def asked(name, analysis, **options):
    data, model = MODELS[name]
    key = {"gamma": "glm", "curved": "linear", "crossed": "mixed"}.get(name, name)
    recipes = {"analysis": analysis, "model": "m", **options}, {"analysis": key, "id": "m", **model}
    return results_of(project_of(data, *recipes, exclude=GAPS if key == "mixed" else ()))[0].findings


def variants(name, effect):
    lines = asked(name, "sensitivity", effect=effect).table("variants")
    return lines.as_json(), dict(zip(lines.row_keys, lines.row_labels, strict=True))


def pair(line):
    return pytest.approx([line["estimate"], line["se"]], rel=1e-4)


def resampling_agrees(line, expected):
    """Two sets of resamples differ by chance."""
    return [line["ci_low"], line["ci_high"]] == pytest.approx(expected, abs=0.06 * (expected[1] - expected[0]))


@pytest.mark.parametrize(("name", "effect"), [("linear", "gearbox"), ("gamma", "power"), ("logistic", "width")])
def test_an_effect_estimated_every_way(name, effect):
    (lines, labels), expected = variants(name, effect), R[name]
    assert expected["fitted"] == pair(lines["fitted"])
    assert lines["robust"]["se"] == pytest.approx(expected["robust"], rel=1e-5)
    assert labels["influential_row"] == f"Without row {expected['row']}"
    assert expected["without_row"] == pair(lines["influential_row"])
    for term, refit in expected["without"].items():
        assert refit == pair(lines[f"without:{term}"])
    assert resampling_agrees(lines["bootstrap"], expected["bootstrap"])


def test_a_mixed_model_is_checked_by_whole_groups():
    (lines, labels), expected = variants("mixed", "Days"), R["mixed"]
    assert expected["fitted"] == pair(lines["fitted"])
    assert lines["robust"]["se"] == pytest.approx(expected["robust"], rel=1e-4)
    assert labels["influential_group"] == f"Without Subject {expected['group']}"
    assert expected["without_group"] == pair(lines["influential_group"])
    assert resampling_agrees(lines["bootstrap"], expected["bootstrap"])


def test_crossed_groups_get_errors_clustered_two_ways_and_no_bootstrap():
    lines = variants("crossed", "Days")[0]
    assert lines["robust"]["se"] == pytest.approx(R["crossed"], rel=1e-4)
    assert "bootstrap" not in lines


def test_one_level_of_a_multinomial():
    lines, expected = variants("multinomial", {"term": "width", "levels": {"size": "c"}})[0], R["multinomial"]
    assert expected["fitted"] == pair(lines["fitted"])
    assert lines["robust"]["se"] == pytest.approx(expected["robust"], rel=1e-4)
    assert expected["without"] == pair(lines["without:length"])


def test_a_column_that_interacts_is_averaged_over_its_partner():
    assert R["averaged"] == pair(variants("curved", "power")[0]["fitted"])


@pytest.mark.parametrize(
    ("name", "values", "expected"),
    [
        ("curved", {"weight": 2800, "power": 150, "gearbox": "manual"}, R["curved"]),
        ("logistic", {"width": 3, "length": 7}, R["chance"]),
        ("mixed", {"Days": 7}, R["day"]),
    ],
)
def test_a_prediction_and_its_intervals(name, values, expected):
    cells = asked(name, "what_if", values=values).table("prediction").columns
    assert [cell for (cell,) in cells] == pytest.approx(expected, rel=1e-4)


def test_the_chance_of_each_level():
    chances = asked("multinomial", "what_if", values={"width": 3, "length": 6}).table("prediction").columns[0]
    assert chances == pytest.approx(R["multinomial"]["chances"], rel=1e-4)


def test_students_default_more_until_their_balance_is_allowed_for():
    """James, Witten, Hastie and Tibshirani, An Introduction to Statistical Learning, tables 4.2 and 4.3."""
    data = read_file(EXAMPLES / "default.csv", ReadChoices(), Task())
    model = {"analysis": "logistic", "id": "m", "outcome": "default", "terms": ["student", "balance", "income"]}
    own, checked = results_of(project_of(data, model, {"analysis": "sensitivity", "model": "m"}))
    lines = checked.findings.table("variants").as_json()
    assert [lines[key]["estimate"] for key in ("fitted", "alone")] == pytest.approx([-0.6468, 0.4049], abs=2e-3)
    assert "it reverses without balance" in checked.findings.summary
    assert raised(own)["reversal"].title == "The effect of student reverses with balance"
