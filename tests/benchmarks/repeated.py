"""Repeated-measures ANOVA."""

import numpy as np
import pandas as pd

from tests.benchmarks.harness import Workload, analysis_run


def measured():
    random = np.random.default_rng(1)
    subject, phase, hour = np.indices((3000, 3, 4)).reshape(3, -1)
    y = random.normal(size=3000)[subject] + 0.1 * phase * (subject % 2) + random.normal(size=len(subject))
    named = {"id": subject, "arm": subject % 2, "phase": phase, "hour": hour}
    return pd.DataFrame({name: np.char.add(name, codes.astype(str)) for name, codes in named.items()} | {"y": y})


RECIPE = {"outcome": "y", "subject": "id", "within": ["phase", "hour"], "between": ["arm"]}
WORKLOADS = [
    Workload(
        "repeated_anova",
        "Repeated-measures ANOVA, 3,000 subjects × 12 cells",
        at_least=2,
        table=measured,
        ours=analysis_run({"analysis": "repeated_anova", **RECIPE}),
        r_peers={"R afex": 'summary(afex::aov_ez("id", "y", d, "arm", c("phase", "hour")))'},
    )
]
