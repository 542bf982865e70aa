"""Against glmnet, MASS, lars and pls (see prediction.R), and against exact arithmetic."""

import json
from pathlib import Path

import numpy as np
import pytest

from core.analyses.penalized.study import Study
from core.errors import UserError
from core.stats.penalized.folds import dealt
from tests.support import analyse, raised, table

R = json.loads(Path(__file__).with_name("prediction.json").read_text())


def made_up(rows, width, signal=1.0):
    random = np.random.default_rng(3)
    x = random.normal(size=(rows, width))
    y = signal * (3 * x[:, 0] - 2 * x[:, 1]) + random.normal(size=rows)
    names = [f"x{i}" for i in range(width)]
    return table({"y": y, **dict(zip(names, x.T, strict=True))}), names, x, y


@pytest.mark.parametrize("case", R["cases"])
def test_as_in_r(case):
    data = table({name: cells[: case["rows"]] for name, cells in R["cars"].items()})
    found = analyse(data, **case["recipe"]).findings.table(case["table"])
    values = {key: found.value(key, case["column"]) for key in case["values"]}
    assert values == pytest.approx(case["values"], rel=1e-5, abs=1e-7)


@pytest.mark.parametrize(("rows", "width"), [(60, 5), (20, 30)])
def test_each_fold_is_scaled_and_fitted_by_itself(rows, width):
    data, names, x, y = made_up(rows, width)
    curve = analyse(data, "penalized", method="ridge", outcome="y", terms=names).findings.table("validation")
    folds, misses = dealt(rows, 10, 1), []
    for held in (folds == fold for fold in range(10)):
        z = (x - x[~held].mean(axis=0)) / x[~held].std(axis=0)
        slopes = np.linalg.solve(
            z[~held].T @ z[~held] + curve.value("60", "lambda") * np.eye(width), z[~held].T @ y[~held]
        )
        misses += list(y[held] - y[~held].mean() - z[held] @ slopes)
    assert curve.value("60", "error") == pytest.approx(np.mean(np.square(misses)))


def test_a_wide_lasso_meets_its_conditions_and_finds_the_signal():
    data, names, x, y = made_up(50, 3000)
    result = analyse(data, "penalized", outcome="y", terms=names, **{"lambda": 0.05})
    slopes = result.fit.betas[0]
    pull = (y - result.fit.intercepts - x @ slopes) @ x / x.std(axis=0) / len(y)
    assert np.abs(pull).max() == pytest.approx(0.05)
    assert pull[slopes != 0] == pytest.approx(0.05 * np.sign(slopes[slopes != 0]))
    assert "moves with x0 (up), x1 (down)" in result.findings.summary


def test_one_se_keeps_fewer_and_real_columns_always_stay():
    data, names, *_ = made_up(100, 20)
    best, simple = (analyse(data, "penalized", outcome="y", terms=names, choose=rule) for rule in ("best", "one_se"))
    assert 2 <= np.count_nonzero(simple.fit.betas) < np.count_nonzero(best.fit.betas)
    stays = simple.findings.table("coefficients")
    assert stays.value("x0", "stays") == 100 > stays.value("x9", "stays")


def test_another_penalty_repeats_no_cross_validation(monkeypatch):
    data, names, *_ = made_up(40, 4)
    first = analyse(data, "penalized", outcome="y", terms=names)
    monkeypatch.delattr(Study, "of")
    assert analyse(data, "penalized", outcome="y", terms=names, **{"lambda": 1}).keeps_alive is first.keeps_alive


@pytest.mark.parametrize("analysis", ["penalized", "lars"])
def test_copied_and_constant_columns_change_no_prediction(analysis):
    _, _, x, y = made_up(40, 2)
    data = table({"y": y, "a": x[:, 0], "b": x[:, 1], "copy": 2 * x[:, 0], "same": np.full(40, 0.1)})
    plain, more = (analyse(data, analysis, outcome="y", terms=terms) for terms in (["a", "b"], list(data.names[1:])))
    assert more.columns[0].build().values == pytest.approx(plain.columns[0].build().values, abs=1e-6)
    assert "“same”" in raised(more)["constant"].text


def test_noise_is_called_noise():
    data, names, *_ = made_up(60, 200, signal=0)
    assert "no_skill" in raised(analyse(data, "component_regression", outcomes=["y"], columns=names))


def test_groups_stay_in_one_fold():
    groups = np.repeat(np.arange(13), np.arange(1, 14))
    folds = dealt(len(groups), 5, 1, groups)
    assert len(set(zip(groups, folds, strict=True))) == 13
    assert set(folds) == set(range(5))


@pytest.mark.parametrize(
    ("options", "said"),
    [({"family": "poisson"}, "negative"), ({"family": "binomial"}, "0 or 1"), ({"choose": "gcv"}, "ridge")],
)
def test_refusals(options, said):
    data, names, *_ = made_up(20, 2)
    with pytest.raises(UserError, match=said):
        analyse(data, "penalized", outcome="y", terms=names, **options)
