"""Discriminants, MANOVA, learners, clusters, maps and forecasts. The comments give the R that gave the numbers."""

import numpy as np
import pandas as pd
import pytest

from core.errors import UserError
from core.project.opening import EXAMPLES
from core.results.plot import HeatMap, Line, Points
from core.task import Task
from tests.support import analyse, project_of, results_of, table

MTCARS = pd.read_csv(EXAMPLES / "mtcars.csv").set_axis(["mpg", "wt", "hp", "cyl", "am"], axis=1)
CARS = table(MTCARS.assign(wt=MTCARS["wt"] / 1000, cyl=MTCARS["cyl"].astype(str)).to_dict("list"))
PASSENGERS = pd.read_csv(EXAMPLES / "air_passengers.csv").iloc[:, 1].tolist()


def level_of(result, code):
    return next(each.level for each in result.findings.notices if each.code == code)


def saved(result, key):
    return next(each for each in result.columns if each.key == key).build().values


def drawn(result, key, kind):
    layers = next(each for each in result.plots if each.key == key).build(Task()).layers
    return [each for each in layers if isinstance(each, kind)]


@pytest.mark.parametrize(
    ("test", "expected"),
    [  # summary(manova(cbind(mpg, hp, wt) ~ factor(cyl), mtcars), test = …)
        ("pillai", (0.9536360955, 8.506221897, 6, 56, 1.413407424e-06)),
        ("wilks", (0.1614432575, 13.39920237, 6, 54, 3.099557890e-09)),
        ("hotelling", (4.481310653, 19.41901283, 6, 52, 9.882548727e-12)),
        ("roy", (4.316160132, 40.28416123, 3, 28, 2.732604252e-10)),
    ],
)
def test_the_four_multivariate_tests(test, expected):
    found = analyse(CARS, "manova", outcomes=["mpg", "hp", "wt"], terms=["cyl"], test=test).findings.table("tests")
    assert [found.value("cyl", key) for key in (test, "statistic", "df", "df_denominator", "p")] == pytest.approx(
        expected, 1e-7, 0
    )


@pytest.mark.parametrize("method", ["linear", "quadratic"])
def test_leaving_one_out_in_closed_form_is_refitting(method):
    x, groups = MTCARS[["mpg", "hp", "wt"]].to_numpy(float), MTCARS["cyl"].to_numpy() // 2 - 2
    priors, calls = np.bincount(groups) / 32, []
    for row in range(32):
        own = [x[(groups == each) & (np.arange(32) != row)] for each in range(3)]
        pooled = sum(np.cov(each.T) * (len(each) - 1) for each in own) / 28
        shapes = [pooled if method == "linear" else np.cov(each.T) for each in own]
        gaps = [x[row] - each.mean(axis=0) for each in own]
        costs = [
            gap @ np.linalg.solve(shape, gap) + np.linalg.slogdet(shape)[1]
            for gap, shape in zip(gaps, shapes, strict=True)
        ]
        calls.append(np.argmin(costs - 2 * np.log(priors)))
    result = analyse(CARS, "discriminant", outcome="cyl", columns=["mpg", "hp", "wt"], method=method)
    assert saved(result, "called").tolist() == calls != groups.tolist()


def noise(seed, copies):
    random = np.random.default_rng(seed)
    columns = {name: random.normal(size=60) for name in "abcy"} | {"kind": random.choice(["p", "q"], 60)}
    columns["patient"] = np.array([f"p{each}" for each in range(60)])
    return {name: np.repeat(cells, copies).tolist() for name, cells in columns.items()}


@pytest.mark.parametrize("method", ["tree", "forest", "boosting", "neighbours"])
@pytest.mark.parametrize(("copies", "named"), [(1, False), (4, True), (4, False)], ids=["noise", "units", "copies"])
def test_no_learner_beats_chance_on_noise(method, copies, named):
    skills = []
    for seed, outcome in enumerate(["y", "kind", "y"]):
        columns = noise(seed, copies)
        if named:  # A unit's rows differ a little, so only its name gives them away.
            columns |= {
                name: (columns[name] + np.random.default_rng(place).normal(0, 0.01, 240)).tolist()
                for place, name in enumerate("abc")
            }
        else:
            del columns["patient"]
        size = {"size": 30} if method == "forest" else {}
        result = analyse(table(columns), "learner", method=method, outcome=outcome, terms=[*"abc"], folds=3, **size)
        assert level_of(result, "no_skill") != "passed"
        skills.append(result.findings.table("fit").value("model", "skill"))
    assert np.mean(skills) < 0.03


def test_a_discriminant_holds_out_whole_units():
    columns = noise(1, 4) | {
        f"n{i}": np.repeat(np.random.default_rng(i + 9).normal(size=60), 4).tolist() for i in range(20)
    }
    result = analyse(table(columns), "discriminant", outcome="kind", columns=[f"n{i}" for i in range(20)])
    fit = result.findings.table("fit").as_json()["model"]
    assert level_of(result, "no_skill") != "passed" and fit["leave_one_out_accuracy"] < 0.6 < 0.7 < fit["accuracy"]


def test_a_tree_finds_a_planted_rule_through_blanks():
    x = np.arange(200) % 20
    columns = {
        "x": [None if row % 20 == 19 else each for row, each in enumerate(x.tolist())],
        "group": [*"abc" * 67][:200],
    }
    columns |= {
        "y": np.where(x < 10, 1, np.where(np.array(columns["group"]) == "b", 9, 5)).tolist(),
        "idle": (np.arange(200) % 7).tolist(),
    }
    result = analyse(table(columns), "learner", outcome="y", terms=["idle", "x", "group"])
    assert {row: cells["verdict"] for row, cells in result.findings.table("rules").as_json().items()} == {
        "x ≤ 9": "1",
        "x > 9 or blank, group is not b": "5",
        "x > 9 or blank, group is b": "9",
    }
    assert result.findings.table("importance").row_keys == ("x", "group", "idle")


def test_a_forest_beats_a_line_where_the_truth_is_a_checkerboard():
    a, b, errors = np.random.default_rng(3).normal(size=(3, 300))
    data, model = table({"a": a, "b": b, "y": np.sign(a * b) + 0.3 * errors}), {"outcome": "y", "terms": ["a", "b"]}
    recipes = (
        {"analysis": "linear", "id": "line", **model},
        {"analysis": "learner", "id": "forest", "method": "forest", "size": 30, **model},
    )
    contest = {"analysis": "compare_prediction", "models": ["line", "forest"], "folds": 3}
    scores = results_of(project_of(data, *recipes, contest))[2].findings.tables[0]
    assert "forest" in scores.row_labels[0] and scores.value(scores.row_keys[0], "skill") > 0.3


@pytest.mark.parametrize("method", ["density", "spanning_tree"])
def test_two_rings_are_two_clusters(method):
    turn, radius = np.linspace(0, 4 * np.pi, 200, endpoint=False), np.repeat([1, 3], 100)
    data = table({"x": radius * np.cos(turn), "y": radius * np.sin(turn)})
    labels = saved(analyse(data, "shaped_clusters", columns=["x", "y"], method=method), "cluster")
    assert len({*zip(labels, radius, strict=True)}) == len({*labels}) == 2


@pytest.mark.parametrize("count", [1, 3])
def test_bic_finds_how_many_clouds_there_are(count):
    x, y = np.random.default_rng(5).normal(size=(2, 300))
    data = table({"x": x + 7 * (np.arange(300) % count), "y": y + 0.8 * x})
    assert len(analyse(data, "shaped_clusters", columns=["x", "y"]).findings.table("clusters").row_keys) == count


def test_scaling_recovers_a_plane_from_its_distances():
    places = np.random.default_rng(1).normal(size=(8, 2))
    apart = np.linalg.norm(places[:, None] - places, axis=2)
    data = table({f"c{i}": line for i, line in enumerate(apart)})
    result = analyse(data, "row_map", columns=list(data.names), distance="given")
    found = np.column_stack([saved(result, "Map 1"), saved(result, "Map 2")])
    assert np.linalg.norm(found[:, None] - found, axis=2) == pytest.approx(apart)
    with pytest.raises(UserError, match="a column for each row"):
        analyse(data, "row_map", columns=list(data.names)[:5], distance="given")


def test_the_airline_model_is_found_and_forecasts_as_in_r():
    # predict(arima(log(AirPassengers), c(0, 1, 1), c(0, 1, 1)), 12)
    findings = analyse(table({"y": PASSENGERS}), "forecast", outcome="y", method="arima").findings
    assert [np.log(findings.table("forecast").value(step, "estimate")) for step in ("1", "12")] == pytest.approx(
        [6.11019, 6.16802], abs=1e-4
    )
    assert findings.table("accuracy").value("naive", "mae") == pytest.approx(
        np.mean(np.abs(np.subtract(PASSENGERS[-12:], PASSENGERS[-24:-12])))
    )


def test_the_trial_of_a_forecast_cannot_see_a_break_in_its_last_stretch():
    result = analyse(
        table({"y": [*PASSENGERS[:-12], *[2 * each for each in PASSENGERS[-12:]]]}), "forecast", outcome="y", season=12
    )
    assert (
        result.findings.table("accuracy").value("model", "mae") > 400
        and level_of(result, "narrow_intervals") == "warning"
    )


def test_coefficients_without_each_row_and_their_covariance():
    result = analyse(CARS, "linear", outcome="mpg", terms=["wt"])
    # coef(m)[2] - dfbeta(m)[1:2, 2], and vcov(m)[1, 2]
    assert saved(result, "without:wt")[:2] == pytest.approx([-5.392483878, -5.355465138])
    assert result.findings.table("coefficient_covariances").value("wt", "(Intercept)") == pytest.approx(-1.005692978)


def test_standardised_pearson_residuals_of_two_groups():
    counts, means = np.array([1, 2, 6, 4, 8]), np.array([3, 3, 3, 6, 6])
    result = analyse(table({"y": counts, "g": [*"aaabb"]}), "glm", family="poisson", outcome="y", terms=["g"])
    leverages = 1 / np.array([3, 3, 3, 2, 2])
    assert saved(result, "standardized") == pytest.approx((counts - means) / np.sqrt(means * (1 - leverages)))


def test_the_fitted_surface_of_an_exact_plane():
    data = table({"a": [0, 4, 0, 4, 1, 3], "b": [0, 0, 8, 8, 3, 2], "y": [0, 4, 16, 20, 7, 7]})
    (surface,) = drawn(analyse(data, "linear", outcome="y", terms=["a", "b"]), "surface:a|b", HeatMap)
    assert surface.values[0, -1] == pytest.approx(3.95 + 2 * 0.1)


@pytest.mark.parametrize("solver", ["exact", "oja"])
def test_columns_rebuilt_from_the_first_component(solver):
    names = ["mpg", "hp", "wt"]
    result = analyse(CARS, "pca", columns=names, components=1, solver=solver)
    x = np.column_stack([CARS[name].values for name in names])
    z = (x - x.mean(axis=0)) / x.std(axis=0, ddof=1)
    axis = np.linalg.svd(z)[2][0]
    nearest = np.outer(z @ axis, axis)
    assert saved(result, "rebuilt:hp") == pytest.approx(x[:, 1].mean() + x[:, 1].std(ddof=1) * nearest[:, 1])
    assert result.findings.table("variance").value("PC1", "rmse") == pytest.approx(np.sqrt(np.mean((z - nearest) ** 2)))


def test_jitter_moves_points_a_little_and_bumps_have_an_area_of_one():
    data = table({"x": [1, 1, 2, 2, 3, 3.0], "y": [1, 1, 2, 2, 4, 4.0]})
    (points,) = drawn(analyse(data, "plot", x="x", y="y", kind="scatter", jitter="x"), "scatter", Points)
    assert (
        len({*points.x}) == 6
        and np.abs(points.x - data["x"].values).max() <= 1 / 3
        and (points.y == data["y"].values).all()
    )
    (bumps,) = drawn(analyse(data, "plot", x="y", kind="density", bumps="yes"), "density", Line)
    assert np.nansum(np.diff(bumps.x) * bumps.y[1:]) == pytest.approx(1, 0.01)
