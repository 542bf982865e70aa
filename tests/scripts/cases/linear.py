from tests.scripts.case import Case

FIT = {"coefficients": "estimate se statistic p ci_low ci_high", "fit": "r2 adj_r2 f"}
TESTS = {"anova": "statistic p df"}
MEANS = {"means": "estimate se ci_low ci_high", "comparisons": "estimate se p_adjusted ci_low"}
CROSSED = ["x", "group", "arm", ["group", "arm"]]


def linear(both=FIT | TESTS, r_only=None, tolerance=2e-5, **options):
    recipe = {"analysis": "linear", "outcome": "y", "terms": CROSSED, **options}
    return Case(recipe, both, r_only or {}, tolerance=tolerance)


CASES = {
    "means": linear(r_only=MEANS | {"fit": "aic bic"}, means=["group"], terms=[*CROSSED, "z"]),
    "no_terms": linear({"coefficients": "estimate se"}, terms=[]),
    "blanks_power_date_names": linear(terms=["gappy", ["gappy", "gappy"], "site", "day", "u"], confidence=0.9),
    "type_1_in_our_order": linear(terms=["x", "group", ["x", "group"], "z", "arm"], ss=1),
    "type_3_names": linear(ss=3, references={"group": "mid"}),
    "sum_coding": linear(coding="sum"),
    "weighted_coding_names": linear(coding="weighted", terms=["x", "group"]),
    "weights_names": linear(weights="weight"),
    "zero_weights": linear(weights="count", r_only=MEANS, means=["group"]),
    "robust": linear({"coefficients": FIT["coefficients"]} | TESTS, MEANS, robust=True, means=["arm"]),
    "serial_names": linear({}, FIT | TESTS | MEANS, serial=True, order_by="z", means=["arm"]),
    "clusters": linear({}, {"coefficients": "estimate se p"}, clusters="subject"),
    "robust_type_3": linear(TESTS, robust=True, ss=3),
    "log": linear(log="take", means=["group"], r_only={"means": "estimate original", "comparisons": "estimate"}),
    "no_intercept": linear(intercept=False, terms=["group", "x"]),
    "redundant": linear({}, {"coefficients": "estimate se", "anova": "statistic"}, terms=["half", "item", "x"]),
    "powers": linear(terms=[["x"] * power for power in range(1, 6)], robust=True, both={"coefficients": "estimate se"}),
    "spline_and_log_names": linear(
        TESTS | {"predictions": "estimate pi_low"},
        FIT | MEANS,
        terms=[{"spline": "gappy", "df": 3}, "arm", [{"spline": "gappy", "df": 3}, "arm"], {"log": "weight"}],
        means=["arm"],
        predict=[{"gappy": 40}],
    ),
    "through_the_origin": linear(terms=["x"], ss=1, intercept=False),
    "adjusted_p": linear(FIT, {"coefficients": "p_adjusted"}, adjust_coefficients="holm"),
    "predict_names": linear(
        {"predictions": "estimate ci_low ci_high pi_low pi_high"}, predict=[{"x": 3, "group": "low"}, {"arm": "drug"}]
    ),
    "smaller": linear({"model_comparison": "statistic p"}, compare_with=["x", "arm"], terms=["x", "arm", "gappy"]),
    "smaller_robust": linear({"model_comparison": "statistic p"}, compare_with=["x", "arm"], robust=True),
    "within_a_number_names": linear(terms=["x", "group", ["x", "group"]], r_only=MEANS, means=["group"], within="x"),
    "control": linear(r_only=MEANS, means=["group"], comparisons="control", adjust="bonferroni"),
    "dunnett": linear(r_only=MEANS, means=["group"], comparisons="control", tolerance=5e-3),
    "contrasts": linear(
        r_only={"contrasts": "estimate se p"},
        means=["group", "arm"],
        contrasts=[{"weights": {"low|drug": 1, "mid|placebo": -0.5, "high|drug": -0.5}, "name": 'my `own` "one"'}],
    ),
    "own_filter_names": linear(
        filter=[{"column": "gappy", "test": "above", "values": [4]}, {"column": "site", "values": ["north"]}],
        filter_match="any",
    ),
    "for_each_names": linear(terms=["x", "group"], for_each=["site", "arm"]),
    "for_each_with_other_levels": linear(terms=["x", "item"], for_each=["half"]),
    "anova": Case({"analysis": "anova", "outcome": "y", "terms": CROSSED, "within": "arm"}, TESTS, MEANS),
}
