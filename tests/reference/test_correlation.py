"""Correlations against R (explore.R) and SciPy, and the checks against Anscombe's four sets."""

import numpy as np
import pytest
from scipy import stats

from core.errors import UserError
from core.results.plot import Points
from core.task import Task
from tests.reference.explore import AIR, R, assert_matches, column_of, table_of
from tests.support import analyse, raised, table

METHODS = {"pearson": "holm", "spearman": "bh", "kendall": "by"}
ANSCOMBE = table(R["anscombe"])


@pytest.mark.parametrize("method", METHODS)
def test_pairwise_results_match_r(method):
    options = {"columns": ["Ozone", "Solar.R", "Wind", "Day"], "method": method, "adjust": METHODS[method]}
    expected = R["correlation"][method]
    assert_matches(analyse(table_of(AIR), "correlation", **options).findings.table("pairs"), expected)


@pytest.mark.parametrize("rows", [13, 32, 33, 65, 1000, 70_001])
@pytest.mark.parametrize("method", METHODS)
def test_ties_and_blanks_at_any_length(method, rows):
    random = np.random.default_rng(rows)
    x = random.normal(size=rows).round(1)
    y = (0.02 * x + random.normal(size=rows)).round(2)
    x[1::7] = np.nan
    known = ~np.isnan(x)
    test = {"pearson": stats.pearsonr, "spearman": stats.spearmanr}.get(method)
    expected = test(x[known], y[known]) if test else stats.kendalltau(x[known], y[known], method="asymptotic")
    line = analyse(table({"x": x, "y": y}), "correlation", columns=["x", "y"], method=method).findings.table("pairs")
    assert (line.value("x|y", "r"), line.value("x|y", "p")) == pytest.approx(tuple(expected), rel=1e-8)


def test_shared_rows_far_from_a_columns_other_rows():
    data = table({"x": [0] * 9 + [1e12 + 1, 1e12 + 2, 1e12 + 3], "y": [None] * 9 + [1, 3, 2]})
    assert column_of(analyse(data, "correlation", columns=["x", "y"]), "pairs", "r") == pytest.approx([0.5])


@pytest.mark.parametrize(
    ("number", "warned", "rows"),
    [(1, [], []), (2, ["nonlinear"], []), (3, ["influential"], [3]), (4, ["influential"], [8])],
)
def test_anscombes_four_sets(number, warned, rows):
    for names in ([f"x{number}", f"y{number}"], [f"y{number}", f"x{number}"]):
        result = analyse(ANSCOMBE, "correlation", columns=names)
        assert list(raised(result)) == warned
        assert [row for notice in raised(result).values() for row in notice.row_ids] == rows
        assert ("is misleading" in result.findings.summary) == bool(warned)


def test_ranks_follow_a_steady_curve_but_not_one_that_turns():
    x = np.linspace(-3, 3, 80)
    data = table({"x": x, "growth": np.exp(x), "bowl": x * x + np.cos(37 * x)})
    assert raised(analyse(data, "correlation", columns=["x", "growth"]))["nonlinear"].remedies
    assert not raised(analyse(data, "correlation", columns=["x", "growth"], method="spearman"))
    assert (
        "not rise or fall"
        in raised(analyse(data, "correlation", columns=["x", "bowl"], method="kendall"))["nonlinear"].text
    )


def test_a_wild_value_among_many_rows_is_found():
    x, y = np.random.default_rng(1).normal(size=(2, 5000))
    y += x
    y[1234], x[7] = 1e9, np.nan
    assert list(raised(analyse(table({"x": x, "y": y}), "correlation", columns=["x", "y"]))["influential"].row_ids) == [
        1235
    ]


@pytest.mark.parametrize("rows", [8, 30, 200])
def test_sound_data_seldom_raises_a_warning(rows):
    random = np.random.default_rng(rows)
    tables = (
        table(dict(zip("abcd", random.normal(size=(4, rows)) + random.normal(size=rows), strict=True)))
        for _ in range(60)
    )
    assert sum(bool(raised(analyse(data, "correlation", columns=list("abcd")))) for data in tables) <= 4


@pytest.mark.parametrize("method", METHODS)
def test_a_constant_column_is_named_and_is_no_test(method):
    data = table({"x": [1, 2, 3, 5, 4, 6], "y": [2, 1, 4, 3, 6, 5], "flat": [0.1] * 6})
    result = analyse(data, "correlation", columns=["x", "y", "flat"], method=method)
    assert column_of(result, "pairs", "p_adjusted") == [column_of(result, "pairs", "p")[0], None, None]
    assert "“flat”" in raised(result)["undefined"].text
    with pytest.raises(UserError, match="“flat” has no two different values"):
        analyse(data, "correlation", columns=["x", "flat"], method=method)


def test_a_cell_of_the_heat_map_names_its_scatter_plot():
    offers = {offer.key: offer for offer in analyse(ANSCOMBE, "correlation", columns=["x1", "y1", "y2"]).plots}
    cell = offers["heat_map"].build(Task()).layers[0].opens[2]
    points = next(layer for layer in offers[cell].build(Task()).layers if isinstance(layer, Points))
    assert (points.x.tolist(), points.y.tolist()) == (R["anscombe"]["x1"], R["anscombe"]["y2"])
