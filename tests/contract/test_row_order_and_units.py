"""What must make no difference to any analysis."""

from collections import defaultdict

import numpy as np
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from core.analysis import catalogue
from tests.support import results_of, sample_project, table

ROWS = 60
WITH_DATA = [key for key, analysis in catalogue().items() if analysis.needs_data]
# A series is in the order of its rows, and folds and resamples are dealt by position.
BY_POSITION = {"autoregression", "compare_prediction", "component_regression", "penalized", "sensitivity"}
BY_POSITION |= {"forecast", "learner"}
# These rightly change: a test of neighbouring rows, and a rate for one unit of exposure.
CHANGING = {"durbin_watson", "(Intercept)"}
# The parts of a result that have no units.
UNITLESS = {"p", "p_adjusted", "df", "n", "r", "r2", "auc", "size", "proportion", "skill", "leverage", "cooks_d"}


def columns(seed):
    random = np.random.default_rng(seed)
    x, z, group = random.uniform(6, 14, ROWS), random.exponential(1, ROWS) + 1, np.arange(ROWS) % 3
    return {
        "y": 20 + x + 4 * group + random.uniform(-2, 2, ROWS),
        "x": x,
        "z": z + 3 * group,
        "count": random.poisson(4, ROWS),
        "visits": random.poisson(5, ROWS) * (np.arange(ROWS) % 5 > 1),
        "group": np.array(["a", "b", "c"])[group],
        "arm": np.array(["control", "treated"])[np.arange(ROWS) % 2],
    }


def numbers(key, data):
    """By table and column, sorted, since a table of rows names them by position."""
    recipe = {"analysis": key, **catalogue()[key].sample}
    findings = results_of(sample_project(table({name: cells.tolist() for name, cells in data.items()}), recipe))[
        0
    ].findings
    found = defaultdict(list)
    for each in findings.tables:
        for row, cells in each.as_json().items():
            for name, cell in cells.items():
                if row not in CHANGING and isinstance(cell, int | float):
                    # Clusters of one size are numbered by their first rows.
                    found[each.key, "cluster" if name.isdigit() else name].append(cell)
    return {where: sorted(cells) for where, cells in found.items()}


def assert_alike(one, other):
    assert one.keys() == other.keys()
    assert [where for where in one if one[where] != pytest.approx(other[where], rel=1e-4, abs=1e-6)] == []


@pytest.mark.parametrize("key", [key for key in WITH_DATA if key not in BY_POSITION])
@settings(max_examples=3, phases=[Phase.generate])
@given(seed=st.integers(0, 10_000))
def test_the_order_of_the_rows(key, seed):
    data, order = columns(seed), np.random.default_rng(seed).permutation(ROWS)
    assert_alike(numbers(key, data), numbers(key, {name: cells[order] for name, cells in data.items()}))


@pytest.mark.parametrize("key", WITH_DATA)
@settings(max_examples=3, phases=[Phase.generate])
@given(seed=st.integers(0, 10_000), powers=st.tuples(*[st.integers(-6, 6)] * 3))
def test_the_units_of_the_columns(key, seed, powers):
    data = columns(seed)
    scaled = {name: data[name] * 2.54 * 10.0**power for name, power in zip("xyz", powers, strict=True)}
    if "outcomes" in catalogue()[key].sample:  # As in R, several outcomes count by their sizes.
        del scaled["y"]
    if key == "meta_analysis":  # An estimate and its error share a unit.
        scaled = {name: data[name] * 2.54 * 10.0 ** powers[0] for name in "xyz"}
    one, other = (
        {at: found for at, found in numbers(key, each).items() if at[1] in UNITLESS} for each in (data, data | scaled)
    )
    assert_alike(one, other)
