from tests.scripts.case import Case

BOTH = {"coefficients": "estimate", "variances": "variance"}
R_ONLY = {"coefficients": "se df p", "anova": "statistic df_denominator p"}


def mixed(*random, both=BOTH, r_only=R_ONLY, **options):
    recipe = {"analysis": "mixed", "outcome": "y", "terms": ["x", "group"], "random": list(random), **options}
    return Case(recipe, both, r_only, tolerance=1e-3)


PATTERNED = {"coefficients": "estimate se", "means": "estimate"}
SUBJECT, SLOPE = {"group": "subject"}, {"group": "subject", "slopes": ["x"]}
CASES = {
    "means": mixed(
        SUBJECT, r_only=R_ONLY | {"means": "estimate se df", "comparisons": "estimate p_adjusted"}, means=["group"]
    ),
    "slopes_names": mixed(SLOPE, method="ml", ss=3),
    "uncorrelated": mixed(SLOPE | {"correlated": False}, ss=1),
    "levels_as_slopes_names": mixed(
        {"group": "subject", "slopes": ["arm"], "correlated": False}, both={}, r_only={"coefficients": "estimate se"}
    ),
    "crossed_names": mixed(SUBJECT, {"group": "item"}),
    "nested_names": mixed(SUBJECT, {"group": ["subject", "half"]}),
    "numbered_groups": mixed({"group": "trials"}, SUBJECT, both={"coefficients": "estimate"}, terms=["gappy"]),
    "redundant": mixed(SUBJECT, both={}, r_only={"coefficients": "estimate se"}, terms=["half", "item"]),
    "one_row_a_group": mixed({"group": "note"}, both={"coefficients": "estimate"}, r_only={}),
    "weights": mixed(SUBJECT, both={}, r_only=R_ONLY | BOTH, weights="weight"),
    "smaller_and_predict": mixed(
        SUBJECT,
        r_only={"model_comparison": "statistic p", "predictions": "estimate"},
        compare_with=["x"],
        predict=[{"x": 3, "subject": "s2"}, {"x": 4}],
    ),
    "spline": mixed(SUBJECT, both={}, r_only={"coefficients": "se", "anova": "p"}, bases={"x": 3}),
    "ar1": mixed(SUBJECT, both={}, r_only=PATTERNED, errors="ar1", visit="item", spread_by="arm", means=["group"]),
    "unstructured": mixed(SUBJECT, both={}, r_only=PATTERNED, errors="unstructured", visit="item", means=["group"]),
    "yes_no_names": mixed(SUBJECT, both={}, r_only={"coefficients": "estimate"}, outcome="cured"),
    "shares": mixed(SUBJECT, both={}, r_only={"coefficients": "estimate"}, outcome="successes", trials="trials"),
    "counts": mixed(
        SUBJECT,
        both={},
        r_only={"coefficients": "estimate"},
        outcome="count",
        family="poisson",
        exposure="z",
        population_average=True,
    ),
    "no_groups": mixed(both={"coefficients": "estimate se"}, r_only={}, independent=True),
}
