"""Mixed models of a yes or no. Run as a module, it reports the time and peak memory of three with a million rows."""

import subprocess
import sys
import time

import numpy as np
import pandas as pd
from scipy import special

from tests.benchmarks.harness import Workload, analysis_run
from tests.support import analyse, table

FIXED = {"outcome": "y", "terms": ["x", "z", "arm"], "family": "binomial"}
SLOPES, CROSSED = [{"group": "a", "slopes": ["x"]}], [{"group": "a"}, {"group": "b"}]
MEMORY_CASES = {
    "100,000 groups by quadrature": ((100_000, 1, 0), [{"group": "a"}]),
    "20,000 groups with slopes": ((20_000, 1, 0.5), SLOPES),
    "20,000 crossed with 500": ((20_000, 500, 0), CROSSED),
}


def columns(rows, groups, others, slope_sd):
    random = np.random.default_rng(1)
    a, b, arm = (random.integers(count, size=rows) for count in (groups, others, 2))
    x, z = random.normal(size=(2, rows))
    linear = random.normal(size=groups)[a] + (0.5 + slope_sd * random.normal(size=groups)[a]) * x + 0.3 * z + 0.2 * arm
    y = random.random(rows) < special.expit(linear + 0.7 * random.normal(size=others)[b] * (others > 1) - 0.5)
    arms = np.array(["control", "treated"])[arm]
    return {"y": y.astype(int), "x": x.round(4), "z": z.round(4), "arm": arms, "a": a, "b": b}


def _in_r(random):
    given = f"y ~ x + z + arm + {random}, d, family = binomial"
    return {"R glmer": f"summary(lme4::glmer({given}))", "R glmmTMB": f"summary(glmmTMB::glmmTMB({given}))"}


WORKLOADS = [
    Workload(
        "yes_no_mixed_slopes",
        "Yes/no mixed, a slope, 100k rows, 2,000 groups",
        at_least=20,
        table=lambda: pd.DataFrame(columns(100_000, 2000, 1, 0.5)),
        ours=analysis_run({"analysis": "mixed", **FIXED, "random": SLOPES}),
        r_peers=_in_r("(1 + x | a)"),
    ),
    Workload(
        "yes_no_mixed_crossed",
        "Yes/no mixed, crossed, 40k rows, 1,000 × 200",
        at_least=5,
        table=lambda: pd.DataFrame(columns(40_000, 1000, 200, 0)),
        ours=analysis_run({"analysis": "mixed", **FIXED, "random": CROSSED}),
        r_peers=_in_r("(1 | a) + (1 | b)"),
    ),
]


def report_memory(case):
    import resource  # Not on Windows, where the workloads must still load.

    sizes, random = MEMORY_CASES[case]
    data, started = table(columns(1_000_000, *sizes)), time.perf_counter()
    analyse(data, "mixed", **FIXED, random=random)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    print(f"{case}, 1M rows: {time.perf_counter() - started:.1f} s, peak {peak:.0f} MB")


if __name__ == "__main__":
    if sys.argv[1:]:
        report_memory(sys.argv[1])
    else:
        for name in MEMORY_CASES:
            subprocess.run([sys.executable, "-m", "tests.benchmarks.generalized_mixed", name], check=True)
