"""
Seeded generalized mixed designs. `python -m tests.reference.glmm_designs` fits them with glmmTMB, which needs
RSCRIPT, and keeps its log-likelihoods in glmm_designs.json. With `null`, it counts false findings.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from core.errors import UserError
from tests.support import analyse, table

COUNT, KEPT = 200, Path(__file__).with_name("glmm_designs.json")
_FAMILIES = {"binomial": "binomial", "poisson": "poisson", "negative_binomial": "glmmTMB::nbinom2"}
_LAYOUTS = {
    "(1 | g)": [{"group": "g"}],
    "(x | g)": [{"group": "g", "slopes": ["x"]}],
    "(1 | g) + (1 | h)": [{"group": "g"}, {"group": "h", "crossed": True}],
    "(1 | g) + (1 | g:h)": [{"group": "g"}, {"group": ["g", "h"]}],
}


def design(seed, effect=0.4):
    """The table, our options, and glmmTMB's formula and family."""
    random, family, layout = np.random.default_rng(seed), list(_FAMILIES)[seed % 3], list(_LAYOUTS)[seed // 3 % 4]
    groups, size, others = random.integers(20, 60), random.integers(6, 16), 6 if layout.endswith("| h)") else 3
    g, h = np.repeat(np.arange(groups), size), random.integers(others, size=groups * size)
    x, sd = random.normal(size=len(g)), random.uniform(0.2, 1.2)
    eta = effect * (x + g % 2) + sd * random.normal(size=groups)[g]
    eta += 0.4 * x * random.normal(size=groups)[g] * ("x" in layout)
    eta += 0.5 * random.normal(size=(groups, others))[g * (":" in layout), h] * ("h" in layout)
    rate = np.exp(eta) * (random.gamma(2, 0.5, len(g)) if family == "negative_binomial" else 1)
    y = random.binomial(1, rate / (1 + rate)) if family == "binomial" else random.poisson(2 * rate)
    named = {name: [f"{name}{code}" for code in codes] for name, codes in {"g": g, "h": h, "arm": g % 2}.items()}
    options = {"outcome": "y", "terms": ["x", "arm"], "random": _LAYOUTS[layout], "family": family}
    return (
        {"y": y, "x": x * 10.0 ** random.integers(-1, 3), **named},
        options,
        f"y ~ x + arm + {layout}",
        _FAMILIES[family],
    )


def log_likelihood(seed):
    columns, options, *_ = design(seed)
    return (
        analyse(table(columns), "mixed", **options, quadrature=1).findings.table("fit").value("model", "log_likelihood")
    )


def _in_r():
    with tempfile.TemporaryDirectory() as folder:
        lines = []
        for seed in range(COUNT):
            columns, _, formula, family = design(seed)
            pd.DataFrame(columns).to_csv(path := Path(folder, f"{seed}.csv"), index=False)
            lines.append(f'cat(-glmmTMB::glmmTMB({formula}, read.csv("{path}"), {family})$fit$objective, "")')
        program = "options(digits = 12)\n" + "\n".join(lines)
        printed = subprocess.run(
            [os.environ["RSCRIPT"], "-"], input=program, text=True, capture_output=True, check=True
        )
    KEPT.write_text(json.dumps([float(each) for each in printed.stdout.split()]))


def _false_findings():
    found = []
    for seed in range(3 * COUNT):
        columns, options, *_ = design(seed, effect=0)
        try:
            found.append(
                [
                    row["p"]
                    for row in analyse(table(columns), "mixed", **options).findings.table("anova").as_json().values()
                ]
            )
        except (UserError, KeyError):
            print("No answer for", seed)
    print("Within and between units:", np.mean(np.array(found, float) < 0.05, axis=0))


if __name__ == "__main__":
    _false_findings() if sys.argv[1:] else _in_r()
