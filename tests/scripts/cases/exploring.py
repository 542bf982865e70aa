from tests.scripts.case import Case


def case(analysis, both, r_only=None, tolerance=2e-5, signs=True, **options):
    return Case({"analysis": analysis, **options}, both, r_only or {}, tolerance=tolerance, signs=signs)


SUMMARY = {"summary": "n missing mean se ci_low sd min q1 median iqr mode geometric_mean skewness kurtosis"}
PAIRS = {"pairs": "r p p_adjusted n"}
NUMBERS = ["y", "x", "z", "u", "gappy"]
TREE = {"merges": "height", "clusters": "size"}
SERIES = {"coefficients": "estimate se", "forecasts": "estimate se pi_low"}
CASES = {
    "describe": case(
        "describe",
        {"summary": SUMMARY["summary"] + " p10"},
        columns=["y", "gappy"],
        by="group",
        overall=True,
        percentiles=[10],
    ),
    "describe_all": case("describe", SUMMARY, columns=["x"]),
    "frequencies": case("frequencies", {"counts": "count percent ci_low ci_high"}, column="group"),
    "frequencies_by_names": case("frequencies", {"group_counts": "count percent"}, column="group", by="arm"),
    "pearson": case("correlation", {"pairs": "r p p_adjusted n covariance"}, {"pairs": "ci_low"}, columns=NUMBERS),
    "spearman": case("correlation", PAIRS, columns=["y", "score", "gappy"], method="spearman", adjust="bh"),
    "kendall": case("correlation", PAIRS, columns=["y", "score", "gappy"], method="kendall", adjust="by"),
    "autoregression": case("autoregression", SERIES, {"coefficients": "p"}, outcome="y", order=2, time="day"),
    "autoregression_with_gaps": case("autoregression", SERIES, outcome="gappy"),
    "pca": case("pca", {"variance": "sd proportion", "loadings": "*"}, signs=False, columns=NUMBERS),
    "pca_unscaled": case("pca", {"variance": "sd", "loadings": "*"}, signs=False, columns=NUMBERS, scale=False),
    "ica": case("ica", {"loadings": "*"}, tolerance=2e-3, signs=False, columns=["z", "u", "count"]),
    "cca": case("cca", {"correlations": "r"}, left=["y", "count"], right=["x", "z", "gappy"]),
    "kmeans": case("kmeans", {"fit": "within_ss", "clusters": "size"}, columns=NUMBERS, clusters=4),
    "kmeans_chosen": case("kmeans", {"fit": "within_ss", "clusters": "size"}, columns=["x", "z"], scale=False),
    "fuzzy": case(
        "kmeans",
        {},
        {"fit": "objective partition_coefficient", "clusters": "size"},
        columns=["x", "z"],
        clusters=3,
        fuzziness=2,
    ),
    **{
        f"tree_{linkage}": case("hierarchical", TREE, columns=NUMBERS, linkage=linkage, clusters=4)
        for linkage in ("ward", "complete", "single", "mcquitty", "median", "centroid", "divisive")
    },
    **{
        f"tree_{of}_{distance}": case(
            "hierarchical", TREE, columns=NUMBERS, linkage="average", distance=distance, of=of
        )
        for distance in ("euclidean", "manhattan", "mahalanobis", "correlation", "absolute_correlation")
        for of in ("rows", "columns")
        if (of, distance) != ("columns", "mahalanobis")
    },
    "by_variance": case("select_features", {"features": "variance"}, columns=NUMBERS, keep=3),
    "by_association_names": case(
        "select_features", {"features": "p_adjusted"}, columns=NUMBERS, method="association", outcome="group"
    ),
    "by_correlation": case(
        "select_features", {"features": "p_adjusted"}, columns=NUMBERS, method="association", outcome="count"
    ),
    "by_cluster_names": case("select_features", {"features": "likeness"}, columns=NUMBERS, method="cluster", keep=2),
}
