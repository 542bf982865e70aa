"""Numbers compare as the decimals that people see. The expected values are exact decimal arithmetic."""

from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.data.decimals import without_noise
from core.project.engine import Engine
from core.steps.base import step_from_recipe
from core.task import Task
from tests.core.data.tables import column_of, read
from tests.support import project_of, results_of, table

WEIGHTS = {"before": [72.4, 65.2, 80.7, 58.3, 91.1, 70], "after": [72.3, 65.1, 80.6, 58.2, 90.9, 70], "g": [*"aaabbb"]}
LOSS = {"step": "formula", "name": "loss", "formula": "before - after"}
DECIMALS = st.decimals(-9999, 9999, places=3)


def project(data, *steps, analyses=()):
    made = [step_from_recipe({"id": f"s{place}", **raw}) for place, raw in enumerate(steps)]
    return project_of(data, *analyses, steps=made)


def last_column(columns, *steps):
    return Engine().prepare_whole(project(table(columns), *steps), Task()).columns[-1]


@given(DECIMALS, DECIMALS, DECIMALS)
def test_arithmetic_is_exact(a, b, c):
    columns = {"a": [float(a)], "b": [float(b)], "c": [float(c)]}
    cases = {
        "a - b + c": a - b + c,
        "(a - b) * 2.5": (a - b) * Decimal("2.5"),
        "SUM(a, b, c)": a + b + c,
        "a / 0.1": a * 10,
    }
    for formula, exact in cases.items():
        assert last_column(columns, {"step": "formula", "formula": formula}).values[0] == float(exact), formula


@pytest.mark.parametrize(
    ("formula", "value"),
    [
        ("FLOOR(0.3 / 0.1)", 3),
        ("MOD(0.3, 0.1)", 0),
        ("CEILING(1.1 * 100 / 10)", 11),
        ("INT(LOG(1000, 10))", 3),
        ("1 / 3", 1 / 3),
    ],
)
def test_whole_numbers_are_whole(formula, value):
    assert last_column({"x": [1]}, {"step": "formula", "formula": formula}).values[0] == value


def test_filters_bins_counts_modes_and_ties_agree():
    at_least = [{"column": "loss", "test": "at_least", "values": [0.1]}]
    analyses = (
        {"analysis": "describe", "columns": ["loss"], "filter": at_least},
        {"analysis": "frequencies", "column": "loss"},
    )
    summary, counts = (
        each.findings.tables[0].as_json() for each in results_of(project(table(WEIGHTS), LOSS, analyses=analyses))
    )
    assert summary["loss"]["n"] == 5 and counts["0.1"]["count"] == 4
    assert last_column(WEIGHTS, LOSS).cell(3) == "0.1"
    assert (
        last_column(WEIGHTS, LOSS, {"step": "bins", "column": "loss", "method": "cuts", "cuts": [0.1]}).values.sum()
        == 1
    )
    ranks = last_column(WEIGHTS, LOSS, {"step": "transform", "column": "loss", "function": "rank"})
    assert ranks.values.tolist() == [3.5, 3.5, 3.5, 3.5, 6, 1]


@pytest.mark.parametrize(
    ("step", "values"),
    [
        ({"step": "lag", "column": "x", "difference": True}, [np.nan, 0.1, 0.1]),
        ({"step": "transform", "column": "x", "function": "centre"}, [-0.1, 0, 0.1]),
        ({"step": "reverse", "column": "x", "lowest": 0, "highest": 72.5}, [0.3, 0.2, 0.1]),
        ({"step": "across", "columns": ["x", "y"], "statistic": "sum"}, [0.1, 0.1, 0.1]),
        ({"step": "aggregate", "by": ["g"], "columns": ["x"]}, [72.3]),
    ],
)
def test_every_step_gives_decimals(step, values):
    columns = {"x": [72.2, 72.3, 72.4], "y": [-72.1, -72.2, -72.3], "g": [*"aaa"]}
    np.testing.assert_array_equal(last_column(columns, step).values, values)


def test_an_hour_is_an_hour():
    data = table({"x": [1, 2]})
    for name, cells in {
        "a": ("2024-03-04 09:10", "2024-03-09 17:35"),
        "b": ("2024-03-04 10:10", "2024-03-09 18:35"),
    }.items():
        data = data.with_column(column_of(*cells, name=name))
    hours = project(data.stamped("v"), {"step": "formula", "formula": "(b - a) * 24"})
    assert Engine().prepare(hours, Task()).columns[-1].values.tolist() == [1, 1]


@pytest.mark.parametrize("suffix", [".dta", ".parquet"])
def test_single_precision_is_read_as_it_was_typed(tmp_path, suffix):
    frame, path = pd.DataFrame({"x": np.float32([0.3, 0.1, 123_456_792, 1e-7, np.nan])}), tmp_path / f"d{suffix}"
    frame.to_stata(path, write_index=False) if suffix == ".dta" else frame.to_parquet(path)
    np.testing.assert_array_equal(read(path)["x"].values, [0.3, 0.1, 123_456_792, 1e-7, np.nan])


def test_another_program_s_rounding_errors_are_dropped_and_nothing_else(tmp_path):
    losses = np.subtract(WEIGHTS["before"], WEIGHTS["after"])
    (tmp_path / "d.csv").write_text("loss\n" + "".join(f"{each:.15g}\n" for each in losses))
    assert read(tmp_path / "d.csv")["loss"].values.tolist() == [0.1, 0.1, 0.1, 0.1, 0.2, 0]
    for kept in ([1000000000000.4, 1000000000000.3], [0.30000000000000004, 1 / 3], [1e-20, 1], [1e15 + 1, 1e15 + 2]):
        assert without_noise(np.array(kept)).tolist() == kept
