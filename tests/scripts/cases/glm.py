from tests.scripts.case import Case

COEFFICIENTS = {"coefficients": "estimate se p ci_low ci_high"}
ALL = COEFFICIENTS | {"anova": "statistic p"}
MEANS = {"means": "estimate se original", "comparisons": "estimate se p_adjusted"}
SMALLER = {"model_comparison": "statistic p"}


def glm(analysis, outcome, both=ALL, r_only=None, tolerance=1e-4, **options):
    recipe = {"analysis": analysis, "outcome": outcome, "terms": ["x", "group"], **options}
    return Case(recipe, both, r_only or {}, tolerance=tolerance)


CASES = {
    "logistic": glm("logistic", "cured", r_only=MEANS | {"coefficients": "ratio"}, means=["group"]),
    "event_and_interaction": glm("logistic", "group", event="low", terms=["gappy", "arm", ["gappy", "arm"]]),
    "trials_names": glm("logistic", "successes", trials="trials", link="probit"),
    "weights": glm("logistic", "cured", weights="weight", link="cloglog", ss=1),
    "quasi_binomial": glm(
        "logistic", "successes", ALL | SMALLER, trials="trials", family="quasi_binomial", compare_with=["x"]
    ),
    "redundant": glm("logistic", "cured", {}, {"coefficients": "estimate se"}, terms=["half", "item", "x"]),
    "log_binomial": glm("logistic", "cured", link="log", terms=["z", "arm"], tolerance=2e-3),
    "near_the_edge": glm("logistic", "cured", {}, {"coefficients": "estimate"}, link="log", tolerance=1e-3),
    "at_the_edge": glm(
        "logistic", "cured", {}, {"fit": "deviance"}, link="log", terms=["x", "y", "item"], tolerance=1e-2
    ),
    "numbered_outcome": glm("logistic", "flag", event="0"),
    "firth": glm("logistic", "cured", {}, {"coefficients": "estimate"}, firth=True),
    "predict": glm("logistic", "cured", SMALLER | {"predictions": "estimate"}, predict=[{"x": 2}], compare_with=["x"]),
    "poisson": glm(
        "count_regression",
        "count",
        ALL | {"predictions": "estimate"},
        MEANS,
        exposure="z",
        means=["group"],
        predict=[{"x": 2, "z": 3}],
    ),
    "quasi_poisson": glm("count_regression", "count", family="quasi_poisson", ss=1),
    "sqrt_link": glm("count_regression", "count", link="sqrt", coding="sum"),
    "negative_binomial_names": glm(
        "count_regression",
        "count",
        {"coefficients": "estimate", "anova": "statistic p"} | SMALLER,
        COEFFICIENTS,
        family="negative_binomial",
        exposure="z",
        compare_with=["x"],
    ),
    "gamma": glm("glm", "z", family="gamma"),
    "exponential": glm(
        "glm", "z", {"coefficients": "estimate se p", "anova": "statistic p"}, family="exponential", link="log"
    ),
    "inverse_gaussian": glm("glm", "z", family="inverse_gaussian"),
    "gaussian": glm("glm", "y", family="gaussian", link="log", weights="weight"),
    "multinomial": glm(
        "multinomial",
        "group",
        {"coefficients": "estimate se ci_low", "anova": "statistic p"},
        {"means": "estimate se", "comparisons": "estimate se p_adjusted"},
        terms=["z", "arm"],
        means=["arm"],
        baseline="mid",
        tolerance=5e-4,
    ),
    "multinomial_weights": glm(
        "multinomial",
        "group",
        {"coefficients": "estimate se"} | SMALLER,
        terms=["x", "arm"],
        weights="weight",
        compare_with=["x"],
    ),
    "multinomial_firth": glm(
        "multinomial", "group", {}, {"coefficients": "estimate se"}, terms=["x", "arm"], firth=True
    ),
}
CASES |= {
    "failures_names": Case(
        {"analysis": "logistic", "outcome": "successes", "failures": "count", "terms": ["x", "arm"]},
        {"coefficients": "estimate se p", "anova": "statistic"},
    ),
    "widened": Case(
        {"analysis": "count_regression", "outcome": "count", "terms": ["x", "arm"]},
        {"coefficients": "estimate se p", "anova": "statistic"},
    ),
    "serial_names": Case(
        {"analysis": "logistic", "outcome": "cured", "terms": ["x", "group"], "serial": True, "order_by": "z"},
        {},
        {"coefficients": "estimate se p", "anova": "p"},
    ),
    "clusters_names": Case(
        {"analysis": "logistic", "outcome": "cured", "terms": ["x", "group"], "clusters": "subject"},
        {},
        {"coefficients": "estimate se p", "anova": "p"},
    ),
}
