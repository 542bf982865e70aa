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


def gappy():
    random = np.random.default_rng(1)
    values = random.normal(size=(5000, 12)) + random.normal(size=(5000, 1))
    return pd.DataFrame(np.where(random.random(values.shape) < 0.08, np.nan, values), columns=NAMES).round(3)


NAMES = [f"v{place}" for place in range(12)]
MICE = f"mice::pool(with(mice::mice(d, m = 20, printFlag = FALSE), lm(v0 ~ {' + '.join(NAMES[1:])})))"
WORKLOADS = [
    Workload(
        "imputation",
        "20 imputations and a pooled regression, 5,000 × 12",
        at_least=3,
        table=gappy,
        ours=analysis_run({"analysis": "linear", "outcome": "v0", "terms": NAMES[1:], "impute": True}),
        r_peers={"R mice": MICE},
    ),
    Workload(
        "mediation",
        "Mediation, 2,000 rows, two mediators, 5,000 resamples",
        at_least=10,
        table=chain,
        ours=analysis_run({"analysis": "mediation", "outcome": "y", "cause": "x", "mediators": ["m1", "m2"]}),
        r_peers={"R `boot` on `.lm.fit`": BOOT},
    ),
]
