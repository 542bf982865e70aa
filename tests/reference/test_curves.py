"""
Curves from the gallery on made-up data, against SciPy started at the truth. PLAINFIT_CURVES=1000 gives the manual's
figures.
"""

import os

import numpy as np
import pandas as pd
import pytest
from scipy import optimize

from core.analyses.curve.options import CurveOptions
from core.analyses.curve.points import Observations
from core.errors import UserError
from core.inference.curves.fit import fit_curves
from core.inference.curves.shapes import SHAPES
from core.project.opening import EXAMPLES
from core.stats.nonlinear.expression import evaluated
from core.stats.nonlinear.marquardt import X
from core.task import Task
from tests.support import analyse, project_of, raised, remedied, results_of, table


@np.errstate(all="ignore")
def tried(seed):
    """Whether the least sum of squares was reached, and for each parameter whether its interval holds the truth."""
    shape, random = list(SHAPES.values())[seed % len(SHAPES)], np.random.default_rng(seed)
    x = np.repeat(np.geomspace(0.01, 10, 10) if shape.has_ec50 else np.linspace(0.2, 10, 15), 3)
    truth = np.array(shape.typical) * random.uniform(0.8, 1.25, len(shape.typical))

    def curve(values):
        return evaluated(shape.tree, {**dict(zip(shape.names, values, strict=True)), X: x}, {})[0]

    y = curve(truth) + random.normal(0, 0.03 * np.ptp(curve(truth)), len(x))
    least = 2 * optimize.least_squares(lambda values: np.nan_to_num(curve(values) - y, nan=1e9), truth).cost
    data, options = table({"x": x, "y": y}), CurveOptions(outcome="y", x="x", shape=shape.key)
    reached = fit_curves(shape, Observations.of(options, data).cells, Task()).rss[0] <= least * (1 + 1e-5)
    try:
        found = analyse(data, "curve", **options.to_recipe()).findings.table("parameters").as_json()
    except (UserError, KeyError):  # The least squares lie where a parameter is infinite.
        return reached, []
    own = [found[name] for name in shape.names]
    ends = [
        [default if each[key] is None else each[key] for key, default in (("ci_low", -np.inf), ("ci_high", np.inf))]
        for each in own
    ]
    return reached, [low <= value <= high for value, (low, high) in zip(truth, ends, strict=True)]


def test_starts_reach_the_least_squares_and_intervals_cover():
    reached, covered = zip(*map(tried, range(int(os.environ.get("PLAINFIT_CURVES", "100")))), strict=True)
    print(shares := (np.mean(reached), np.mean(np.concatenate(covered)), np.mean([not each for each in covered])))
    assert shares[0] >= 0.99 and shares[2] <= 0.04 and 0.92 <= shares[1] <= 0.98


def test_add_the_curve_names_a_dose_response():
    data = table(pd.read_csv(EXAMPLES / "ryegrass.csv").set_axis(["root", "dose"], axis=1).to_dict("list"))
    project = project_of(data, {"analysis": "linear", "outcome": "root", "terms": ["dose"]})
    notice = raised(results_of(project)[0])["nonlinear"]
    (after,) = results_of(
        remedied(project, notice, next(each for each in notice.remedies if each.label == "Add the curve"))
    )
    # drc::drm(rootl ~ conc, data = ryegrass, fct = LL.4())
    assert after.findings.table("parameters").value("ec50", "estimate") == pytest.approx(3.058, 1e-3)
    assert not raised(after)


# Dry matter of white mustard under two herbicides (Christensen et al. 2003), in tenths of a gram.
GLYPHOSATE = "47 46 41 44 32 30 38 39 38 38 38 33 41 35 41 32 28 30 37 34 18 16 23 17 11 13 10 12 9 9 9 9"
BENTAZONE = "41 34 26 35 43 42 41 45 35 38 39 37 32 35 30 40 11 14 14 9 9 6 7 8 7 7 5 6 8 5 7 8 6 7 6 8"


def mustard(dose="dose", times=1.0, names=("a", "b")):
    doses = np.repeat([0, 0, 10, 20, 40, 80, 160, 320, 640], 4) * times
    matter, group = [*map(float, f"{BENTAZONE} {GLYPHOSATE}".split())], [names[0]] * 36 + [names[1]] * 32
    data = table({dose: [*doses, *doses[:32]], "y": matter, "group": group})
    return analyse(data, "curve", outcome="y", x=dose, group="group", shape="dose_response", read_at=[20]).findings


@pytest.mark.parametrize("names", ["ab", "ba"])
def test_a_profile_follows_a_curve_that_turns_into_a_step(names):
    (found,) = mustard(names=names).table("differences").as_json().values()
    ends = sorted(found[key] ** (1 if names == "ab" else -1) for key in ("ci_low", "ci_high"))
    # R: lm.fit for the plateaus, within searches of the slopes and the first EC50.
    assert ends == pytest.approx([1.40697, 2.83149], abs=1e-3)


@pytest.mark.parametrize(
    ("dose", "times", "told", "unit"),
    [
        ("dose (M)", 1e-9, "62 nM for", "nM"),
        ("dose (mg/mL)", 1e-6, "62 ng/mL for", "ng/mL"),
        ("dose (mol/L)", 1e-6, "62 µmol/L for", "µmol/L"),
        ("dose", 1e-6, "6.20e−05 for", "× 10⁻⁶"),
    ],
)
def test_tiny_doses_are_told_in_a_unit_that_suits_them(dose, times, told, unit):
    findings = mustard(dose, times)
    assert told in findings.headline
    first, read = findings.tables[0], findings.table("unknowns_rescaled")
    # R's nlsLM has 62.048, with a standard error of 7.1507.
    assert [first.value("b|ec50", key) for key in ("estimate", "se")] == pytest.approx([62.048, 7.1507], rel=1e-4)
    assert f"b: IC50 ({unit})" in first.row_labels and read.headings[1].label == f"dose ({unit})"
    assert 62 < read.value("b", "estimate") < 80
    assert findings.table("parameters").value("b|ec50", "estimate") == pytest.approx(62.048 * times, rel=1e-4)
