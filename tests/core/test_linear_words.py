"""What the linear model says. The data are built so that the true answers are plain."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.data.column import Column, Kind
from core.errors import UserError
from tests.support import analyse, raised, table

N = 120
# Orthogonal to X and to GROUP, so that the fitted coefficients are exactly the planted ones.
X = np.repeat(np.arange(N / 4), 4)
GROUP = ["a", "a", "b", "b"] * (N // 4)
IS_B = np.array(GROUP) == "b"
WOBBLE = np.tile([1.0, -1.0], N // 2)


def sentences(columns, **options):
    return analyse(table(columns), "linear", outcome=next(iter(columns)), **options).findings.sentences


def test_units_come_from_the_names():
    columns = {"mass (kg)": 50 - 2.5 * X + 4 * IS_B + WOBBLE, "time (days)": X, "diet": GROUP}
    slope, level = sentences(columns, terms=["time (days)", "diet"])
    assert "for diet, mass is about 2.500 kg lower for each extra day of time (95% CI 2.479 to 2.521)" in slope
    assert "about 4.00 kg higher where diet is b than where it is a" in level


def test_a_large_scale_gets_a_large_step():
    assert "3.000 higher for each extra 1,000 of x" in sentences({"y": 3 * X + WOBBLE, "x": X * 1000}, terms=["x"])[0]


def test_an_interaction_gives_the_slope_in_each_group():
    columns = {"y": np.where(IS_B, 3, -1) * X + WOBBLE, "x": X, "g": GROUP}
    slopes = sentences(columns, terms=["x", "g", ["x", "g"]])[0]
    assert "for each extra unit of x it rises 3.000 for b and falls 1.000 for a, a difference of 4.000" in slopes


def test_rounding_error_in_a_perfect_fit_is_not_told_as_a_difference():
    told = sentences({"y": 20 + X / 3, "x": X, "g": GROUP}, terms=["x", "g"])[1]
    assert told == "On average, y does not differ with g, among rows with the same x."


def test_an_interval_around_zero_is_not_called_no_effect():
    assert "leave the direction open" in sentences({"y": 0.001 * X + WOBBLE, "x": X}, terms=["x"])[0]


def test_a_date_counts_in_days_and_can_be_predicted_for():
    data = table({"y": 2 * X + WOBBLE}).with_column(Column("when", Kind.DATE, X + 19_723)).stamped("dated")
    findings = analyse(data, "linear", outcome="y", terms=["when"], predict=[{"when": "2024-01-11"}]).findings
    assert "2.000 higher for each extra day of when" in findings.summary
    assert findings.table("predictions").value("1", "estimate") == pytest.approx(20)


def test_a_combination_without_rows_is_not_predicted():
    a, b = list("xxxxyyyyzz") * 2, list("ppqqppqqpp") * 2
    predict = [{"a": "z", "b": "q"}, {"a": "z", "b": "p"}]
    data = table({"y": np.arange(20.0), "a": a, "b": b})
    result = analyse(data, "linear", outcome="y", terms=["a", "b", ["a", "b"]], predict=predict)
    assert result.findings.table("predictions").columns[0] == (None, pytest.approx(13.5))


def noise(seed=0, n=N):
    return np.random.default_rng(seed).normal(size=n)


def spiked(values, row, value):
    return np.where(np.arange(len(values)) == row - 1, value, values)


SHUFFLED = np.random.default_rng(5).permutation(X)
FAULTS = {
    "nonlinear": ({"y": (SHUFFLED - 15) ** 2 / 20 + noise(), "x": SHUFFLED}, "“x”"),
    "unequal_variance": ({"y": SHUFFLED + noise() * (1 + SHUFFLED / 5), "x": SHUFFLED}, "high values of “x”"),
    "non_normal": ({"y": (SHUFFLED + noise() ** 2)[:60], "x": SHUFFLED[:60]}, "towards high values"),
    "autocorrelated": ({"y": SHUFFLED + np.cumsum(noise()), "x": SHUFFLED}, "neighbours"),
    "outlier": ({"y": SHUFFLED + spiked(noise(), 7, 9), "x": SHUFFLED}, "Row 7"),
    "influential": ({"y": SHUFFLED + noise(), "x": spiked(SHUFFLED, 9, 150)}, "Row 9"),
    "collinear": ({"y": SHUFFLED + noise(), "x": SHUFFLED, "z": SHUFFLED + noise(1)}, "“z”"),
    "perfect_fit": ({"y": 0.1 * X + 0.3, "x": X}, "exactly"),
    "rows_dropped": ({"y": SHUFFLED + noise(), "x": spiked(SHUFFLED, 3, np.nan)}, "in x. See row 3"),
}


@pytest.mark.parametrize("code", FAULTS)
def test_a_planted_fault_is_found_and_named(code):
    columns, named = FAULTS[code]
    assert named in raised(analyse(table(columns), "linear", outcome="y", terms=list(columns)[1:]))[code].on_screen


@pytest.mark.parametrize("rows", [30, 300])
def test_few_sound_models_get_any_warning(rows):
    def warned(seed):
        x, z, error = np.random.default_rng(seed).normal(size=(3, rows))
        data = table({"y": x + z + error, "x": x, "z": z, "g": ["a", "b", "c"] * (rows // 3)})
        return "warning" in [
            n.level for n in analyse(data, "linear", outcome="y", terms=["x", "z", "g"]).findings.notices
        ]

    assert sum(map(warned, range(200))) <= 20


@pytest.mark.parametrize(
    ("options", "named"),
    [
        ({"outcome": "g", "terms": ["x"]}, "“g” holds categories"),
        ({"outcome": "y", "terms": ["X"]}, "Did you mean “x”?"),
        ({"outcome": "y", "terms": ["same"]}, "“same” is 5 in every row"),
        ({"outcome": "same", "terms": ["x"]}, "nothing to explain"),
        ({"outcome": "y", "terms": ["blank"]}, "“blank” is blank in every row"),
        ({"outcome": "y", "terms": ["id"]}, "too few rows"),
        ({"outcome": "y", "terms": ["y"]}, "is the outcome"),
        ({"outcome": "y", "terms": [["g", "g"]]}, "no powers"),
        ({"outcome": "y", "terms": [["x"] * 200]}, "too large"),
        ({"outcome": "y", "terms": ["x"], "weights": "signed"}, "row 2"),
        ({"outcome": "y", "terms": ["x"], "compare_with": ["g"]}, "which this model lacks"),
        ({"outcome": "y", "terms": ["g"], "predict": [{"g": "c"}]}, "“a” or “b”"),
        ({"outcome": "y", "terms": ["g"], "references": {"g": "c"}}, "no level “c”"),
        ({"outcome": "y", "terms": ["x"], "confidence": 95}, "must be between"),
        ({"outcome": "y", "terms": ["x"], "weigths": "x"}, "no setting called “weigths”"),
        ({"outcome": "y", "terms": ["x"], "robust": "yes"}, "“robust” should be true or false"),
    ],
)
def test_bad_input_is_refused_by_name(options, named):
    columns = {"y": [1, 4, 2, 8], "x": [1, 2, 3, 40], "g": list("aabb"), "id": list("pqrs")}
    with pytest.raises(UserError) as refusal:
        analyse(table(columns | {"same": [5] * 4, "blank": [None] * 4, "signed": [1, -1, 1, 1]}), "linear", **options)
    assert named in str(refusal.value)


def test_an_identifier_is_refused_before_any_matrix_is_made():
    data = table({"y": np.arange(5000.0), "id": [f"p{i}" for i in range(5000)]})
    with pytest.raises(UserError, match="“id” alone needs 4,999"):
        analyse(data, "linear", outcome="y", terms=["id"])


@given(st.integers(0, 1000), st.integers(-12, 12), st.integers(0, 6))
def test_row_order_and_units_do_not_matter(seed, scale, offset):
    order, y = np.random.default_rng(seed).permutation(N), X + noise(seed)
    moved = {"y": y[order], "x": (X[order] + 10.0**offset) * 10.0**scale, "g": [GROUP[i] for i in order]}
    before, after = (
        analyse(table(columns), "linear", outcome="y", terms=["x", "g", ["x", "g"]]).findings.table("anova")
        for columns in ({"y": y, "x": X, "g": GROUP}, moved)
    )
    assert after.columns[0] == pytest.approx(before.columns[0], rel=1e-5, abs=1e-7)
