"""A screen of dose-response curves."""

import numpy as np
import pandas as pd
from scipy.optimize import curve_fit

from tests.benchmarks.harness import Workload, analysis_run

NLS = """
lapply(split(d, d$compound), function(s) try(coef(summary(minpack.lm::nlsLM(
  y ~ bottom + (top - bottom) / (1 + (ec50 / dose)^hill), s,
  start = c(bottom = min(s$y), top = max(s$y), ec50 = median(s$dose), hill = sign(cor(log(s$dose), s$y)))))), TRUE))
"""


def screen(count=500):
    random, dose = np.random.default_rng(1), np.repeat(np.geomspace(0.01, 100, 8), 3)
    ec50, hill = np.exp(random.normal(0, 0.8, (count, 1))), random.uniform(0.8, 2, (count, 1))
    y = 5 + 90 / (1 + (ec50 / dose) ** hill) + random.normal(0, 4, (count, len(dose)))
    names = np.repeat([f"c{each}" for each in range(count)], len(dose))
    return pd.DataFrame({"compound": names, "dose": np.tile(dose, count), "y": y.ravel()}).round(4)


def scipy_fits(path):
    def shape(x, bottom, top, ec50, hill):
        return bottom + (top - bottom) / (1 + (ec50 / x) ** hill)

    frame = pd.read_csv(path)
    curves = [(each.dose.to_numpy(), each.y.to_numpy()) for _, each in frame.groupby("compound")]
    return np.errstate(all="ignore")(
        lambda: [curve_fit(shape, x, y, [y.min(), y.max(), np.median(x), 1]) for x, y in curves]
    )


WORKLOADS = [
    Workload(
        "curves",
        "500 dose-response curves of 24 points",
        at_least=3,
        table=screen,
        ours=analysis_run(
            {"analysis": "curve", "shape": "dose_response", "outcome": "y", "x": "dose", "group": "compound"}
        ),
        python_peers={"SciPy `curve_fit`": scipy_fits},
        r_peers={"R `nlsLM`": NLS},
    ),
]
