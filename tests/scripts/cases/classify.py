from tests.scripts.case import Case

NUMBERS = ["y", "x", "z", "gappy"]
LEARNER = {"analysis": "learner", "outcome": "y", "terms": ["x", "gappy", "group", "site"], "by_unit": False}


def learner(**options):
    return Case(LEARNER | options, {}, python_only={"fit": "skill"}, tolerance=1e-4)


def mapped(method, tolerance=1e-4, **options):
    recipe, wanted = {"analysis": "row_map", "columns": NUMBERS, "method": method, **options}, {"fit": "r"}
    is_shared = method in ("mds", "kernel_pca")
    return Case(recipe, wanted if is_shared else {}, python_only={} if is_shared else wanted, tolerance=tolerance)


CASES = {
    "tree": learner(),
    "forest_names": learner(method="forest", outcome="group", terms=["x", "gappy", "site"], size=40),
    "boosting": learner(method="boosting", outcome="cured", size=20),
    "neighbours": learner(method="neighbours"),
    "what_if_tree": Case({"analysis": "what_if", "model": "tree"}, {}, before=(LEARNER | {"id": "tree"},)),
    "compared_tree": Case(
        {"analysis": "compare_prediction", "models": ["tree"]}, {}, before=(LEARNER | {"id": "tree"},)
    ),
    "discriminant": Case(
        {"analysis": "discriminant", "outcome": "group", "columns": NUMBERS},
        {"variance": "proportion"},
        {"fit": "accuracy"},
    ),
    "manova": Case(
        {"analysis": "manova", "outcomes": ["y", "z", "gappy"], "terms": ["group", "x"]},
        {"tests": "pillai wilks hotelling roy"},
    ),
    **{
        method: Case(
            {"analysis": "shaped_clusters", "columns": ["score", "rating", "u"], "method": method},
            {},
            python_only={"clusters": "size"},
        )
        for method in ("mixture", "density", "spanning_tree")
    },
    "mds": mapped("mds"),
    "bray_curtis": mapped("mds", columns=["y", "z", "u"], distance="braycurtis"),
    "kernel_pca": mapped("kernel_pca"),
    "nonmetric": mapped("nonmetric", 1e-2),
    "tsne": mapped("tsne", 0.15),
    "som": mapped("som", 1e-2),
    "correspondence": Case(
        {"analysis": "correspondence", "first": "group", "second": "item"}, {"variance": "variance", "fit": "statistic"}
    ),
    "smoothing": Case(
        {"analysis": "forecast", "outcome": "y", "time": "day", "method": "ets", "season": 6},
        {},
        python_only={"forecast": "estimate pi_low"},
        tolerance=1e-3,
    ),
    "arima": Case(
        {"analysis": "forecast", "outcome": "gappy"},
        {"forecast": "estimate"},
        python_only={"forecast": "pi_high"},
        tolerance=2e-3,
    ),
    "deviations": Case(
        {"analysis": "describe", "columns": ["gappy"], "by": ["group"], "deviations": True},
        {"summary": "variance_n mean_deviation median_deviation"},
    ),
    "widest": Case({"analysis": "select_features", "columns": NUMBERS, "method": "range"}, {"features": "range"}),
    "least_normal": Case(
        {"analysis": "select_features", "columns": NUMBERS, "method": "non_normal"}, {"features": "negentropy"}
    ),
    "most_variable": Case(
        {"analysis": "select_features", "columns": NUMBERS, "method": "cluster", "stand_in": "variable"},
        {"features": "likeness"},
    ),
    "uneven_ridge": Case(
        {
            "analysis": "penalized",
            "method": "ridge",
            "outcome": "y",
            "terms": ["x", "group", "z"],
            "factors": [0.01, 5, 1],
        },
        {"coefficients": "estimate"},
    ),
}
