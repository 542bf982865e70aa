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
