"""Mediation, blocks and partial correlations against R (paths.R)."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from core.errors import UserError
from core.project.opening import EXAMPLES
from core.project.tried import models_tried
from core.stats import mediation
from tests.support import analyse, project_of, raised, table

R = json.loads(Path(__file__).with_name("paths.json").read_text())
FRAME = pd.read_csv(EXAMPLES / "sugar_story.csv", header=0, names=["x", "m1", "m2", "y", "gender", "age"])
DATA = table(FRAME.assign(x=FRAME.x == "front page").to_dict("list"))
SERIES = {"mediators": ["m1", "m2"], "in_series": True, "covariates": ["age"]}


def effects(data=DATA, **options):
    found = analyse(data, "mediation", outcome="y", cause="x", **options).findings.table("effects").as_json()
    return {key: [cells[name] for name in ("estimate", "ci_low", "ci_high")] for key, cells in found.items()}


def test_products_and_their_bootstrap_intervals():
    series, first = effects(**SERIES), effects(mediators=["m1"], moderator="age")
    second = effects(mediators=["m1"], moderator="gender", moderates="second_and_direct")
    ours = [series[f"indirect|{route}"] for route in ("m1", "m2", "m1|m2")]
    ours += [first["index|m1"], first["indirect|m1|3"], second["index|m1"]]
    for found, (estimate, low, high) in zip(ours, R["effects"], strict=True):
        assert found[0] == pytest.approx(estimate)
        assert found[1:] == pytest.approx([low, high], abs=0.06 * (high - low))
    assert series["direct"] + series["total"] == pytest.approx(R["direct"] + R["total"])


def test_normal_draws_are_the_limit_of_the_bootstrap(monkeypatch):
    x, a, b = np.random.default_rng(1).normal(size=(3, 3000))
    data = table({"x": x, "m": (m := 0.5 * x + a * abs(x)), "y": m + b})
    _, low, high = effects(data, mediators=["m"])["indirect|m"]
    monkeypatch.setattr(mediation, "MOST_RESAMPLED", 100)
    assert effects(data, mediators=["m"])["indirect|m"][1:] == pytest.approx([low, high], abs=0.05 * (high - low))


def test_a_covariate_that_resamples_lack_does_no_harm():
    data = table(FRAME.assign(rare=["a"] + ["b"] * 122).to_dict("list"))
    with_it = effects(data, mediators=["m1"], covariates=["rare"])["indirect|m1"]
    assert with_it == pytest.approx(effects(data, mediators=["m1"])["indirect|m1"], abs=0.05)


def test_a_fault_in_any_regression_is_raised():
    x, a, b = np.random.default_rng(2).normal(size=(3, 200))
    result = analyse(
        table({"x": x, "m": (m := x + x**2 + a), "y": m + b}), "mediation", outcome="y", cause="x", mediators=["m"]
    )
    assert raised(result)["nonlinear"].text.startswith("In the regression of m:")


def test_a_column_cannot_be_in_two_places():
    with pytest.raises(UserError, match="two places"):
        effects(mediators=["m1"], covariates=["m1"])


def test_blocks():
    recipe = {"outcome": "y", "block_1": ["age", "gender"], "block_2": ["m1", "m2", "age"]}
    found = analyse(DATA, "blocks", **recipe).findings.table("blocks").as_json()
    assert [found["block 2"][key] for key in ("r2", "r2_change", "f_change", "p")] == pytest.approx(R["block"])
    assert found["block 2|m1"]["standardized"] == pytest.approx(R["beta"])
    assert not models_tried(project_of(DATA, {"analysis": "blocks", **recipe}), "", "y")


def test_blocks_share_their_rows():
    data = table(FRAME.assign(m1=FRAME.m1.mask(FRAME.index < 20)).to_dict("list"))
    found = analyse(data, "blocks", outcome="y", block_1=["age"], block_2=["m1"]).findings.table("blocks")
    assert [found.value(f"block {i}", "df_residual") for i in (1, 2)] == [101, 100]


@pytest.mark.parametrize("method", ["pearson", "spearman"])
def test_partial_correlations(method):
    found = analyse(DATA, "correlation", columns=["y", "m1"], allowing_for=["age", "m2"], method=method).findings
    assert [found.table("pairs").value("y|m1", key) for key in ("r", "p")] == pytest.approx(R[method])
    assert found.headline.startswith("Allowing for age and m2")
