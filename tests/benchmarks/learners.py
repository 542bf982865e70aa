"""Methods that are a library's own, beside that library doing the same fits."""

import warnings

import numpy as np
import pandas as pd

from tests.benchmarks.harness import Workload, analysis_run

NAMES = [f"v{place}" for place in range(10)]


def clouds(rows):
    def make():
        random = np.random.default_rng(1)
        x = random.normal(size=(rows, 10)) + 3 * random.normal(size=(4, 10))[random.integers(4, size=rows)]
        y = np.sin(x[:, 0]) + x[:, 1] * x[:, 2] / 9 + random.normal(size=rows)
        return pd.DataFrame(x, columns=NAMES).assign(y=y).round(4)

    return make


def learning(method):
    """Five folds with permutation importance, and a last fit to all the rows."""

    def prepare(path):
        from sklearn import ensemble, inspection, model_selection, neighbors, tree

        frame = pd.read_csv(path)
        x, y = frame[NAMES].to_numpy(), frame["y"].to_numpy()
        model = {
            "tree": tree.DecisionTreeRegressor(max_leaf_nodes=30, min_samples_leaf=5),
            "forest": ensemble.RandomForestRegressor(90, max_features=1 / 3, min_samples_leaf=5, n_jobs=-1),
            "boosting": ensemble.HistGradientBoostingRegressor(max_iter=90, max_leaf_nodes=8, early_stopping=False),
            "neighbours": neighbors.KNeighborsRegressor(30),
        }[method]

        def run():
            for rest, held in model_selection.KFold(5).split(x):
                model.fit(x[rest], y[rest]).predict(x[held])
                inspection.permutation_importance(model, x[held[:1000]], y[held[:1000]], n_repeats=1)
            model.fit(x, y)

        return run

    return prepare


def direct(call):
    def prepare(path):
        x = pd.read_csv(path)[NAMES].to_numpy()
        return lambda: call((x - x.mean(axis=0)) / x.std(axis=0))

    return prepare


def mixtures(x):
    from sklearn.mixture import GaussianMixture

    fits = [GaussianMixture(4, covariance_type=each, n_init=3).fit(x) for each in ("spherical", "diag", "tied", "full")]
    return min(fits, key=lambda each: each.bic(x)).predict(x)


def dense(x):
    from sklearn.cluster import HDBSCAN

    return HDBSCAN(100, copy=True).fit_predict(x)


def tsne(x):
    from sklearn.manifold import TSNE

    return TSNE().fit_transform(x)


def scaling(x):
    from sklearn.manifold import ClassicalMDS

    return ClassicalMDS().fit_transform(x)


def months():
    time = np.arange(600)
    y = 100 + np.random.default_rng(1).normal(size=600).cumsum() + 10 * np.sin(time * np.pi / 6)
    return pd.DataFrame({"y": y.round(3)})


def smoothing(path):
    """Six forms, on all of the series and without its last year."""
    from statsmodels.tsa.exponential_smoothing.ets import ETSModel

    y = pd.read_csv(path)["y"]
    trends = {"trend": "add"}, {"trend": "add", "damped_trend": True}, {}
    forms = [trend | season for trend in trends for season in ({"seasonal": "add", "seasonal_periods": 12}, {})]

    def run():
        with warnings.catch_warnings(action="ignore"):
            for some in (y, y[:-12]):
                best = min((ETSModel(some, **form).fit(disp=False) for form in forms), key=lambda each: each.aicc)
                best.get_prediction(len(some), len(some) + 11).pred_int()

    return run


def workload(key, title, table, recipe, peer, name="scikit-learn"):
    return Workload(key, title, at_least=0.8, table=table, ours=analysis_run(recipe), python_peers={name: peer})


WORKLOADS = [
    *(
        workload(
            method,
            f"{title}, 20k × 10, five folds with importance",
            clouds(20_000),
            {"analysis": "learner", "method": method, "outcome": "y", "terms": NAMES, "size": size},
            learning(method),
        )
        for method, title, size in (
            ("tree", "Tree of 30 leaves", 30),
            ("forest", "Forest of 90 trees", 90),
            ("boosting", "Boosting, 90 rounds", 90),
            ("neighbours", "30 neighbours", 30),
        )
    ),
    workload(
        "mixture",
        "Mixture of 4, shape by BIC, 50k × 10",
        clouds(50_000),
        {"analysis": "shaped_clusters", "columns": NAMES, "clusters": 4},
        direct(mixtures),
    ),
    workload(
        "hdbscan",
        "HDBSCAN, 10k × 10",
        clouds(10_000),
        {"analysis": "shaped_clusters", "columns": NAMES, "method": "density"},
        direct(dense),
    ),
    workload(
        "tsne",
        "t-SNE, 1,000 × 10",
        clouds(1000),
        {"analysis": "row_map", "columns": NAMES, "method": "tsne"},
        direct(tsne),
    ),
    workload(
        "mds", "Classical scaling, 2,000 × 10", clouds(2000), {"analysis": "row_map", "columns": NAMES}, direct(scaling)
    ),
    workload(
        "smoothing",
        "Exponential smoothing by AICc, 600 months",
        months,
        {"analysis": "forecast", "outcome": "y", "season": 12, "swings": "steady"},
        smoothing,
        "statsmodels",
    ),
]
