"""The Cox and the ordinal model."""

import numpy as np
import pandas as pd

from tests.benchmarks.harness import Workload, analysis_run


def predictors(rows, numbers):
    """With a category of five levels."""
    random = np.random.default_rng(1)
    x, group = random.normal(size=(numbers, rows)).round(3), random.integers(5, size=rows)
    frame = pd.DataFrame({f"x{i}": each for i, each in enumerate(x)} | {"group": np.array(list("abcde"))[group]})
    return frame, np.linspace(-0.3, 0.3, numbers) @ x + 0.1 * group, random


def followed():
    frame, index, random = predictors(500_000, 11)
    event, leaving = random.exponential(500 / np.exp(index)), random.uniform(0, 2000, len(index))
    return frame.assign(time=np.ceil(np.minimum(event, leaving)), status=(event <= leaving).astype(int))


def rated():
    frame, index, random = predictors(200_000, 8)
    return frame.assign(y=np.digitize(index + random.logistic(size=len(index)), [-1.5, -0.3, 0.6, 2]))


def terms(numbers):
    return [*(f"x{i}" for i in range(numbers)), "group"]


WORKLOADS = [
    Workload(
        "cox",
        "Cox, 500k rows with ties, 15 coefficients, proportional hazards",
        at_least=3,
        table=followed,
        ours=analysis_run({"analysis": "cox", "time": "time", "status": "status", "terms": terms(11)}),
        r_peers={"R `coxph` + `cox.zph`": "library(survival); cox.zph(coxph(Surv(time, status) ~ ., d, x = TRUE))"},
    ),
    Workload(
        "ordinal",
        "Ordinal, 200k rows, 12 coefficients, term tests",
        at_least=5,
        table=rated,
        ours=analysis_run({"analysis": "ordinal", "outcome": "y", "terms": terms(8)}),
        r_peers={"R `clm` + `drop1`": f"drop1(ordinal::clm(factor(y) ~ {' + '.join(terms(8))}, data = d))"},
    ),
]
