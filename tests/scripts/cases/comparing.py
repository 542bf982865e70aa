from tests.scripts.case import Case


def case(analysis, both, r_only=None, **options):
    return Case({"analysis": analysis, **options}, both, r_only or {})


TWO = {"tests/welch": "statistic df p ci_low", "tests/student": "statistic p", "tests/rank": "p"}
ONE = {"tests": "p", "tests/student": "statistic ci_low"}
ONE_WAY = {"means": "n estimate sd", "tests/kruskal_wallis": "statistic p", "tests/levene": "statistic p"}
PAIRS = {"comparisons": "estimate p_adjusted"}
PEARSON = {"tests/pearson": "statistic p"}
CASES = {
    "t_test": case("t_test", TWO, outcome="gappy", group="arm"),
    "t_test_one_sided": case(
        "t_test", TWO, outcome="y", group="group", first="mid", second="high", null_value=1, alternative="greater"
    ),
    "t_test_ties_and_numbered_groups": case("t_test", TWO, outcome="count", group="weight", first="1", second="3"),
    "t_test_paired": case("t_test", ONE, outcome="x", paired_with="gappy", confidence=0.9),
    "t_test_one_sample": case("t_test", ONE, outcome="x", null_value=4.5),
    "one_way": case("one_way", ONE_WAY | PAIRS | {"tests/welch": "statistic p"}, outcome="gappy", group="group"),
    "tukey": Case(
        {"analysis": "one_way", "outcome": "y", "group": "score", "equal_spread": True},
        ONE_WAY | {"comparisons": "estimate ci_low p_adjusted", "tests/fisher": "statistic p"},
        signs=False,
    ),
    "crosstab": case("crosstab", PEARSON | {"tests/fisher": "p"}, rows="arm", columns="site"),
    "crosstab_counted": case("crosstab", PEARSON, rows="group", columns="score", count="weight"),
    "crosstab_sparse": case("crosstab", PEARSON, {"tests/fisher": "p"}, rows="group", columns="score"),
    "mcnemar": case("crosstab", {"tests/mcnemar": "statistic p"}, rows="weight", columns="rating", paired=True),
    "proportion": case("proportion", {"tests/binomial": "p"}, column="cured", null_value=0.4, alternative="greater"),
    "proportions": case("proportion", PEARSON | {"counts": "count"}, column="group", count="count"),
    "t_test_outcomes": case(
        "t_test", {"outcomes": "p p_adjusted"}, outcome="y", more_outcomes=["gappy"], group="arm", adjust="holm"
    ),
    "one_way_columns": case("one_way", ONE_WAY | PAIRS, group_columns=["x", "gappy", "z"]),
    "dunnett": Case(
        {"analysis": "one_way", "outcome": "y", "group": "group", "control": "low", "equal_spread": True},
        {},
        {"comparisons": "estimate se p_adjusted"},
        tolerance=5e-3,
    ),
    "equivalence": Case(
        {"analysis": "t_test", "outcome": "y", "group": "arm", "claim": "equivalent", "margin": 2},
        {"margin": "p"},
        {"margin": "ci_low ci_high"},
    ),
    "mantel_haenszel_names": Case(
        {"analysis": "crosstab", "rows": "arm", "columns": "cured", "strata": ["group", "site"]},
        {},
        {"pooled/odds_ratio": "estimate ci_low ci_high", "stratified_tests/mantel_haenszel": "p"},
    ),
    "one_way_visits": case(
        "one_way",
        {"tests/greenhouse_geisser": "p", "tests/friedman": "statistic", "comparisons": "p_adjusted"},
        group_columns=["x", "gappy", "z"],
        repeated=True,
    ),
    "correlation_within": case("correlation", {"pairs": "r p"}, columns=["y", "gappy"], within="subject"),
    "correlation_changes": case("correlation", {"pairs": "r p"}, columns=["y", "gappy"], changes=True, time="day"),
    "power_rare": case("power", {"result": "power"}, test="proportions", share=0.01, other_share=0.05, power=0.8),
    "power": case("power", {"result": "n"}, test="two_sample", difference=5, sd=10, power=0.8),
    **{
        f"power_{test}_{find}": Case(
            {"analysis": "power", "test": test, "find": find, "predictors": 3}
            | {key: value for key, value in given.items() if key != find},
            {"result": find},
            tolerance=1e-3,
        )
        for test in ("paired", "one_sample", "anova", "correlation", "regression", "proportions")
        for find in ("power", "effect", "n")
        for given in [{"n": 40, "effect": 0.3, "power": 0.8}]
    },
}
