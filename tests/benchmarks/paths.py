"""Mediation and multiple imputation."""

import numpy as np
import pandas as pd

from tests.benchmarks.harness import Workload, analysis_run

BOOT = """
z <- cbind(1, as.matrix(d))
boot::boot(z, function(z, i) {
  z <- z[i, ]
  .lm.fit(z[, 1:2], z[, 3:4])$coefficients[2, ] * .lm.fit(z[, 1:4], z[, 5])$coefficients[3:4]
}, 5000)
"""


def chain():
    x, a, b, noise = np.random.default_rng(1).normal(size=(4, 2000))
    m1, m2 = 0.4 * x + a, 0.2 * x + b
    return pd.DataFrame({"x": x, "m1": m1, "m2": m2, "y": 0.1 * x + 0.3 * m1 + 0.5 * m2 + noise}).round(3)


WORKLOADS = [
    Workload(
        "mediation",
        "Mediation, 2,000 rows, two mediators, 5,000 resamples",
        at_least=10,
        table=chain,
        ours=analysis_run({"analysis": "mediation", "outcome": "y", "cause": "x", "mediators": ["m1", "m2"]}),
        r_peers={"R `boot` on `.lm.fit`": BOOT},
    ),
]
