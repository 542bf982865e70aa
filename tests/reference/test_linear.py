"""The linear model against R (linear.R) and against exact arithmetic."""

import json
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest

from core.data.column import Kind
from core.data.readers import ReadChoices, read_file
from core.errors import UserError
from core.project.opening import EXAMPLES
from core.stats.linear import blocks, triangle
from core.steps.set_column import SetColumn
from core.task import Task
from tests.support import about, analyse, project_of, raised, results_of, table

CASES = json.loads(Path(__file__).with_name("linear.json").read_text())


def air_project(options):
    data = read_file(EXAMPLES / "airquality.csv", ReadChoices(), Task())
    return project_of(data, {"analysis": "linear", **options}, steps=[SetColumn(column="Month", kind=Kind.CATEGORY)])


@pytest.fixture(params=["qr", "cross-products in many blocks"])
def route(request, monkeypatch):
    if request.param != "qr":
        monkeypatch.setattr(triangle, "_CHEAP_QR", 0)
        monkeypatch.setattr(blocks, "_CELLS_A_BLOCK", 100)


@pytest.mark.parametrize("name", CASES)
def test_against_r(name, route):
    findings = results_of(air_project(CASES[name]["options"]))[0].findings
    for key, expected in CASES[name]["tables"].items():
        lines = list(findings.table(key).as_json().values())
        for heading, values in expected.items():
            assert [line[heading] for line in lines[: len(values)]] == about(values), (key, heading)


def exact_least_squares(rows, y):
    """Gauss-Jordan on the normal equations, in fractions."""
    columns = [[Fraction(value) for value in column] for column in (*zip(*rows, strict=True), y)]
    lines = [[sum(a * b for a, b in zip(left, right, strict=True)) for right in columns] for left in columns[:-1]]
    for i in range(len(lines)):
        lines[i] = [value / lines[i][i] for value in lines[i]]
        lines = [
            line if j == i else [a - line[i] * b for a, b in zip(line, lines[i], strict=True)]
            for j, line in enumerate(lines)
        ]
    return [float(line[-1]) for line in lines]


@pytest.mark.parametrize(("start", "degree"), [(40, 8), (1990, 4)])
def test_a_badly_conditioned_polynomial_keeps_every_term(start, degree, route):
    x = [start + i for i in range(50)]
    y = [(i * 7919) % 101 for i in range(50)]
    result = analyse(table({"x": x, "y": y}), "linear", outcome="y", terms=[["x"] * k for k in range(1, degree + 1)])
    expected = exact_least_squares([[value**k for k in range(degree + 1)] for value in x], y)
    assert result.findings.table("coefficients").columns[0] == pytest.approx(expected, rel=1e-5)


def test_a_difference_of_timestamps_is_redundant_despite_rounding(route):
    random = np.random.default_rng(3)
    start, length = 1.7e9 + random.uniform(0, 1e4, 40).round(2), random.uniform(0, 100, 40).round(2)
    data = table({"start": start, "end": start + length, "length": length, "y": random.normal(size=40)})
    result = analyse(data, "linear", outcome="y", terms=["start", "end", "length"])
    assert result.findings.table("coefficients").value("length", "estimate") is None
    assert "“length” is left out" in raised(result)["aliased"].text
    assert "from “start” and “end”" in raised(result)["aliased"].text


@pytest.mark.parametrize(("outcome", "terms"), [("flat", []), ("flat", ["x"]), ("x", ["flat"])])
def test_a_column_that_varies_only_by_rounding_is_refused(outcome, terms):
    data = table({"flat": [0.1 + 0.2, 0.3] * 3, "x": [2, 1, 4, 3, 6, 5]})
    with pytest.raises(UserError, match=r"“flat” is 0\.3 in every row used"):
        analyse(data, "linear", outcome=outcome, terms=terms)
