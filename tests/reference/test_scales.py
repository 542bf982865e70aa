"""Reliability and factors against psych, GPArotation and lavaan. scales.R made the expected values."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from core.project.opening import EXAMPLES
from core.stats.factors.polychoric import polychoric
from core.task import Task
from tests.support import analyse, table

R = json.loads(Path(__file__).with_name("scales.json").read_text())
FIVE = pd.read_csv(EXAMPLES / "personality.csv").iloc[:, :25]
ITEMS = list(FIVE)
PLANNED = {
    "Visual": ["perception", "cubes", "lozenges", "capitals"],
    "Verbal": ["paragraphs", "sentences", "words"],
    "Speed": ["addition", "dots", "capitals"],
}


def of(frame, analysis, **options):
    return analyse(table(frame.to_dict("list")), analysis, **options)


def frame(result, key):
    return pd.DataFrame(result.findings.table(key).as_json()).T


def close(expected, tolerance=1e-4):
    return pytest.approx(np.array(expected, float), abs=tolerance)


def test_a_scale():
    result, wanted = of(FIVE, "reliability", columns=ITEMS[:5], reverse=["A1"]), R["scale"]
    scale, items = frame(result, "scale").loc["all"], frame(result, "items")
    for key in ("alpha", "omega"):
        assert scale[[key, f"{key}_low", f"{key}_high"]].values == close(wanted[key])
    assert scale[["mean", "sd"]].values == close([wanted["mean"], wanted["sd"]])
    assert close([wanted["rest"], wanted["without"]]) == items[["item_rest", "alpha_without"]].values.T


@pytest.mark.parametrize(
    ("key", "analysis", "options"),
    [
        ("ml", "factor_analysis", {}),
        ("promax", "factor_analysis", {"rotation": "promax"}),
        ("minres", "factor_analysis", {"method": "minres"}),
        ("pa", "factor_analysis", {"method": "pa", "rotation": "varimax"}),
        ("polychoric", "factor_analysis", {"method": "minres", "correlation": "polychoric"}),
        ("pca_varimax", "pca", {"rotation": "varimax"}),
        ("pca_oblimin", "pca", {"rotation": "oblimin"}),
    ],
)
def test_rotated_loadings(key, analysis, options):
    count = {"components" if analysis == "pca" else "factors": 5}
    result, wanted = of(FIVE, analysis, columns=ITEMS, **count, **options), R["explored"][key]
    assert frame(result, "loadings").values.T[:5] == close(wanted["loadings"], 3e-4)
    if options.get("rotation") != "varimax":
        assert frame(result, "factor_correlations").values == close(wanted["phi"], 3e-4)
    if analysis == "pca":
        scores = pd.DataFrame({offer.key: offer.build().values for offer in result.columns})
        assert scores.cov().values == close(wanted["phi"], 3e-4)


def test_suitability_and_scores():
    result, wanted = of(FIVE.dropna(), "factor_analysis", columns=ITEMS, factors=5), R["suitability"]
    assert frame(result, "loadings").kmo.values == close(wanted["kmo"])
    fit = frame(result, "fit").loc["model"]
    assert [fit.sphericity, fit.statistic] == pytest.approx([wanted["bartlett"], wanted["statistic"]], rel=1e-6)
    assert result.columns[0].build().values[:3] == close(wanted["scores"])


def test_polychoric_correlations_even_with_empty_cells():
    x = FIVE.dropna().astype(int)
    assert polychoric(x[ITEMS[:5]].values.T - 1, None, Task()) == close(R["coarse"]["five"])
    rare = (x[["A2", "A3", "N1", "O4", "O1"]] > 1).astype(int)
    assert (pd.crosstab(rare.O4, rare.O1) == 0).any(axis=None)
    assert polychoric(rare.values.T, None, Task()) == close(R["coarse"]["two"])


@pytest.mark.parametrize("kind", ["plain", "robust"])
def test_a_confirmatory_model(kind):
    options = {"factors": PLANNED, "correlated": [["cubes", "addition"]], "robust": kind == "robust"}
    result, wanted = of(pd.read_csv(EXAMPLES / "abilities.csv"), "cfa", **options), R["confirmed"][kind]
    found = pd.concat(frame(result, key) for key in ("loadings", "correlations", "errors"))
    found["standardized"] = found.standardized.fillna(found.estimate)
    assert len(found) == len(wanted["estimates"])
    for left, right, *numbers in wanted["estimates"]:
        assert found.loc[f"{left}|{right}", ["estimate", "se", "standardized"]].values == close(numbers)
    fit = frame(result, "fit")[["statistic", "p", "cfi", "tli", "rmsea", "rmsea_low", "rmsea_high", "srmr"]]
    assert fit.values[0] == close(wanted["fit"])
    assert result.columns[0].build().values[:3] == close(wanted["scores"])
    changes = frame(result, "modifications")
    for left, right, index, size in wanted["modifications"][:2]:
        # Ours is of the scaled χ², which is the one reported.
        scaling = result.findings.table("fit").as_json()["model"].get("scaling", 1)
        assert changes.loc[f"{left}|{right}"].values * [scaling, 1] == close([index, size], 2e-3)
