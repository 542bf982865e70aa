"""The lasso and PLS, each tuned by ten-fold cross-validation. Every lasso tries up to 100 penalties."""

from functools import partial

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow.csv import write_csv

from core.analysis import analysis_named
from core.project import edits
from tests.benchmarks.harness import Workload, analysis_run
from tests.benchmarks.scenes import Scene

GLMNET = {"R `cv.glmnet`": "set.seed(1); glmnet::cv.glmnet(as.matrix(d[-1]), d$y)"}
CV_LARS = 'lars::cv.lars(as.matrix(d[-1]), d$y, type = "forward.stagewise", use.Gram = FALSE, plot.it = FALSE)'
COMPONENTS = 20
PLSR = f'x <- as.matrix(d[-1]); pls::plsr(d$y ~ x, ncomp = {COMPONENTS}, scale = TRUE, validation = "CV")'


def names(width):
    return [f"x{i}" for i in range(width)]


def table(rows, width):
    """The columns share five hidden factors, and twenty of them bear on the outcome."""
    random = np.random.default_rng(1)
    x = random.normal(size=(rows, width)) + random.normal(size=(rows, 5)) @ random.normal(0, 0.3, (5, width))
    frame = pd.DataFrame(x.round(4), columns=names(width))
    frame.insert(0, "y", (x[:, :20] @ random.normal(size=20) + random.normal(0, 2, rows)).round(4))
    return frame


def arrays(path):
    values = pd.read_csv(path, engine="pyarrow").to_numpy()
    return values[:, 1:], values[:, 0]


def lasso_with_scikit_learn(path):
    from sklearn.linear_model import LassoCV
    from sklearn.preprocessing import scale

    x, y = arrays(path)
    return lambda: LassoCV(cv=10, eps=1e-2 if x.shape[1] > len(x) else 1e-4).fit(scale(x), y)


def pls_with_scikit_learn(path):
    from sklearn.cross_decomposition import PLSRegression
    from sklearn.model_selection import KFold

    x, y = arrays(path)

    def run():
        """One fit for each fold gives the error of every number of components."""
        errors = np.zeros(COMPONENTS)
        for rest, held in KFold(10).split(x):
            model = PLSRegression(COMPONENTS).fit(x[rest], y[rest])
            parts = model.transform(x[held]) * model.y_loadings_[0] * y[rest].std(ddof=1)
            errors += np.sum((y[held, None] - y[rest].mean() - parts.cumsum(axis=1)) ** 2, axis=0)
        return PLSRegression(int(errors.argmin()) + 1).fit(x, y)

    return run


def lasso(key, title, at_least, rows, width):
    ours = analysis_run({"analysis": "penalized", "outcome": "y", "terms": names(width)})
    return Workload(
        key, title, at_least, partial(table, rows, width), ours, {"scikit-learn": lasso_with_scikit_learn}, GLMNET
    )


WORKLOADS = [
    lasso("lasso", "Cross-validated lasso, 50k × 200", 3, 50_000, 200),
    lasso("lasso_wide", "Cross-validated lasso, 102 × 5,565", 1, 102, 5565),
    Workload(
        "stagewise_wide",
        "Cross-validated forward stagewise, 102 × 5,565",
        at_least=2,
        table=partial(table, 102, 5565),
        ours=analysis_run({"analysis": "lars", "method": "stagewise", "outcome": "y", "terms": names(5565)}),
        python_peers={},
        r_peers={"R `cv.lars`": CV_LARS},
    ),
    Workload(
        "pls",
        "Cross-validated PLS, 50k × 200",
        at_least=5,
        table=partial(table, 50_000, 200),
        ours=analysis_run({"analysis": "component_regression", "outcomes": ["y"], "columns": names(200)}),
        python_peers={"scikit-learn": pls_with_scikit_learn},
        r_peers={"R `pls`": PLSR},
    ),
]


def wide_window(stage, folder):
    session, path = stage.session, folder / "wide.csv"
    table(102, 5565).to_csv(path, index=False)
    stage.do(lambda: stage.window.files.open(path))
    stage.do(lambda: stage.window.analyses.add(analysis_named("penalized")))
    stage.do(lambda: stage.space.builder.form.place(["y"]))
    stage.time("102 × 5,565: lasso of every column", lambda: stage.space.builder.form.place(names(5565)))
    stage.time(
        "102 × 5,565: move the penalty", lambda: session.apply("", edits.set_options(session.entry_id, penalty=1.0))
    )
    stage.time("102 × 5,565: how often each column stays", lambda: stage.space.plots.bring_up("staying"))


def tall_window(stage, folder):
    session, path, space = stage.session, folder / "tall.csv", stage.space
    frame = table(1_000_000, 20)
    write_csv(pa.table(frame.assign(yes=np.where(frame.y > 0, "yes", "no"))), path)
    stage.do(lambda: stage.window.files.open(path))

    def start(title, key, outcome):
        stage.do(lambda: stage.window.analyses.add(analysis_named(key)))
        stage.do(lambda: space.builder.form.place([outcome]))
        stage.time(f"1M × 20: {title}", lambda: space.builder.form.place(names(20)))

    def change(title, **options):
        stage.time(f"1M × 20: {title}", lambda: session.apply("", edits.set_options(session.entry_id, **options)))

    start("lasso", "penalized", "y")
    change("move the penalty", penalty=0.5)
    change("count how often each column stays", resamples=100)
    stage.time("1M × 20: predicted against observed", lambda: space.plots.bring_up("observed_0"))
    start("LARS", "lars", "y")
    start("PLS", "component_regression", "y")
    start("compare the usual models", "compare_prediction", "y")
    start("lasso of a yes/no outcome", "penalized", "yes")
    change("move its penalty", penalty=0.01)


SCENES = [Scene("lasso_window", wide_window), Scene("prediction_window", tall_window)]
