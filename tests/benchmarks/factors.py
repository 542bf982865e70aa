"""Exploratory and confirmatory factor analysis."""

from functools import partial

import numpy as np
import pandas as pd

from tests.benchmarks.harness import Workload, analysis_run

FACTORS = 5


def answers(rows, items):
    """Ratings from 1 to 6, of factors that correlate 0.3."""
    random = np.random.default_rng(1)
    traits = random.multivariate_normal(np.zeros(FACTORS), 0.3 + 0.7 * np.eye(FACTORS), rows)
    loadings = random.uniform(0.5, 0.8, items)
    x = (
        traits.repeat(items // FACTORS, axis=1) * loadings
        + random.normal(size=(rows, items)) * (1 - loadings**2) ** 0.5
    )
    return pd.DataFrame(1 + np.digitize(x, [-1.4, -0.7, 0, 0.7, 1.4])).add_prefix("q")


PLANNED = {f"f{f}": [f"q{8 * f + i}" for i in range(8)] for f in range(FACTORS)}
MODEL = "; ".join(f"{factor} =~ {' + '.join(items)}" for factor, items in PLANNED.items())
WORKLOADS = [
    Workload(
        "cfa",
        "Confirmatory factor analysis, 5,000 × 40, with fit and modification indices",
        at_least=5,
        table=partial(answers, 5000, 40),
        ours=analysis_run({"analysis": "cfa", "factors": PLANNED}),
        r_peers={"R lavaan": f"library(lavaan); m <- cfa('{MODEL}', d, std.lv = TRUE); fitMeasures(m); modindices(m)"},
    ),
    Workload(
        "efa",
        "Exploratory factor analysis, 20k × 50, oblimin",
        at_least=2,
        table=partial(answers, 20_000, 50),
        ours=analysis_run({"analysis": "factor_analysis", "columns": [f"q{i}" for i in range(50)], "factors": FACTORS}),
        r_peers={"R `factanal`": f"library(GPArotation); factanal(d, {FACTORS}, rotation = 'oblimin')"},
    ),
]
