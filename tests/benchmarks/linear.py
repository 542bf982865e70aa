"""Linear regression with 30 coefficients: 20 numbers, and two categories of five and six levels."""

import numpy as np
import pandas as pd

from tests.benchmarks.harness import Workload, analysis_run

TERMS = [*(f"x{i}" for i in range(20)), "site", "arm"]
RECIPE = {"analysis": "linear", "outcome": "y", "terms": TERMS}
FORMULA = "y ~ " + " + ".join(TERMS)


def table(rows=1_000_000):
    random = np.random.default_rng(1)
    x = (random.normal(size=(rows, 20)) + 0.5 * random.normal(size=(rows, 1))) * np.geomspace(1, 100, 20) + 50
    site, arm = random.integers(5, size=rows), random.integers(6, size=rows)
    y = x @ (random.normal(size=20) / np.geomspace(1, 100, 20)) + 0.3 * site - 0.2 * arm + random.normal(0, 3, rows)
    frame = pd.DataFrame(x.round(4), columns=TERMS[:20])
    frame.insert(0, "y", y.round(4))
    return frame.assign(site=np.array(list("ABCDE"))[site], arm=np.array(list("pqrstu"))[arm])


def many_levels():
    random = np.random.default_rng(2)
    level, x = random.integers(1900, size=50_000), random.normal(size=50_000)
    y = x + random.normal(size=1900)[level] + random.normal(size=50_000)
    return pd.DataFrame({"y": y.round(4), "x": x.round(4), "firm": [f"f{each}" for each in level]})


def levels_with_statsmodels(path):
    import statsmodels.formula.api as smf

    frame = pd.read_csv(path).astype({"firm": "category"})
    return lambda: smf.ols("y ~ x + firm", frame).fit().bse


def with_statsmodels(path):
    import statsmodels.api as sm
    import statsmodels.formula.api as smf

    frame = pd.read_csv(path, engine="pyarrow").astype({"site": "category", "arm": "category"})

    def run():
        fit = smf.ols(FORMULA, frame).fit()
        return fit.bse, sm.stats.anova_lm(fit, typ=2), fit.get_influence().cooks_distance

    return run


WORKLOADS = [
    Workload(
        "linear",
        "Linear, 1M rows, 30 coefficients, term tests, influence",
        at_least=3,
        table=table,
        ours=analysis_run(RECIPE),
        python_peers={"statsmodels": with_statsmodels},
        r_peers={"R `lm` + `drop1`": f'm <- lm({FORMULA}, d); summary(m); drop1(m, test = "F"); cooks.distance(m)'},
    ),
    Workload(
        "many_levels",
        "Linear, 50k rows, one category of 1,900 levels",
        at_least=20,
        table=many_levels,
        ours=analysis_run({"analysis": "linear", "outcome": "y", "terms": ["x", "firm"]}),
        python_peers={"statsmodels": levels_with_statsmodels},
        r_peers={"R `lm`": "summary(lm(y ~ x + firm, d))"},
    ),
]
