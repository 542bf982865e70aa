"""Every warning, in every analysis, shows its evidence in a plot and has a remedy that works."""

import numpy as np
import pytest

from core.analysis import catalogue
from core.errors import UserError
from core.results.change import what_changed
from core.task import Task
from tests.support import remedied, results_of, sample_project, table

ROWS = 48


def awkward(fault):
    rng = np.random.default_rng(3)
    x, z, noise = rng.normal(size=(3, ROWS))
    place = np.arange(ROWS)
    group, arm, site = np.array(list("abc"))[place % 3], np.array(list("pq"))[place // 3 % 2], place // 6
    y, count = 20 + x + noise, rng.poisson(4, ROWS).astype(float)
    match fault:
        case "curve":
            y, count = y + 3 * x**2, rng.poisson(np.exp(x**2 / 2 + 1))
        case "product":
            x, z = x + 3, z + 3
            y = y + 4 * x * z
        case "skew":
            y, count = np.exp(x + 1.5 * noise), rng.negative_binomial(0.5, 0.1, ROWS)
        case "spread":
            y = 50 + x + noise * np.where(group == "a", 9, 1)
        case "flat":
            y = np.where(group == "a", 20, y)
        case "outlier":
            y[5], count[5] = 60, 70
        case "lever":
            x[5], z[5] = 40, 40
        case "overlap":
            z = x + 0.05 * z
        case "copy":
            z = 2 * x
        case "exact":
            y = 20 + 2 * x
        case "blanks":
            z[::3], x[1:30:2] = np.nan, np.nan
        case "drift":
            y, site = 100 + np.cumsum(noise + 0.5), place % 8
        case "season":
            y = y + 5 * (place % 6 == 0)
        case "sites":
            y = y + 4 * rng.normal(size=8)[site]
        case "slopes":
            y = y + 4 * x * (arm == "p")
        case "split":
            arm, group = np.where(x > 0, "p", "q"), np.array(list("abc"))[np.digitize(x, [-0.5, 0.5])]
        case "rare":
            arm = np.where(place < 3, "p", "q")
        case "units":
            z = 1000 * z
    columns = {"y": y, "x": x, "z": z, "count": count, "group": group, "arm": arm, "site": site, "each": place}
    columns["visits"] = count * (place % 5 > 1)
    return table({name: values[: 7 if fault == "few" else ROWS].tolist() for name, values in columns.items()})


FAULTS = [
    "none",
    "curve",
    "product",
    "skew",
    "spread",
    "flat",
    "outlier",
    "lever",
    "overlap",
    "copy",
    "exact",
    "blanks",
    "drift",
    "season",
    "sites",
    "slopes",
    "split",
    "rare",
    "units",
    "few",
]
NUMBERS = ["y", "x", "z"]
RECIPES = [{"analysis": key, **each.sample} for key, each in catalogue().items()] + [
    {"analysis": "linear", "outcome": "y", "terms": ["x", "z"]},
    {"analysis": "linear", "outcome": "y", "terms": ["x", "arm"], "log": "take"},
    {"analysis": "logistic", "outcome": "arm", "terms": ["x", "z"]},
    {"analysis": "glm", "family": "poisson", "outcome": "count", "terms": ["x", "z"]},
    {"analysis": "one_way", "outcome": "y", "group": "group", "equal_spread": True},
    {"analysis": "mixed", "outcome": "y", "terms": ["x", "z"], "random": [{"group": "site", "slopes": "x"}, "each"]},
    {"analysis": "mixed", "outcome": "y", "terms": ["x"], "random": [{"group": "site", "slopes": "x"}, "group"]},
    {"analysis": "pca", "columns": NUMBERS, "scale": False},
    {"analysis": "kmeans", "columns": NUMBERS, "clusters": 6, "fuzziness": 10},
    {"analysis": "hierarchical", "columns": NUMBERS, "clusters": 2, "linkage": "single"},
    {"analysis": "autoregression", "outcome": "y", "order": 1},
    {"analysis": "select_features", "columns": ["x", "z"], "method": "association", "outcome": "y", "keep": 2},
    {"analysis": "power", **catalogue()["power"].sample, "find": "power", "n": 10},
]


@pytest.mark.parametrize("recipe", RECIPES, ids=lambda recipe: recipe["analysis"])
def test_warnings_show_evidence_and_can_be_remedied(recipe):
    tried, ran = set(), False
    for fault in FAULTS:
        project = sample_project(awkward(fault), recipe)
        try:
            result = results_of(project)[0]
        except UserError:
            continue
        ran = True
        for notice in (each for each in result.findings.notices if each.level == "warning"):
            where, plots = (fault, notice.title), {offer.key: offer for offer in result.plots}
            assert notice.plot in plots, where
            assert notice.remedies, where
            for remedy in (each for each in notice.remedies if (notice.code, each.label) not in tried):
                tried.add((notice.code, remedy.label))
                spec = plots[notice.plot].build(Task())
                assert spec.all_layers and np.isfinite(spec.ranges).all(), where
                mended = remedied(project, notice, remedy)
                after = results_of(mended)[-1 if len(mended.entries) > len(project.entries) else 0]
                assert after.findings != result.findings, where
                assert what_changed(result.findings, after.findings, remedy), where
    assert ran
