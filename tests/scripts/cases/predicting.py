from tests.scripts.case import Case

TERMS = ["x", "z", "gappy", "group", ["x", "z"]]
ESTIMATES = {"coefficients": "estimate"}
CURVE = {"validation": "lambda error se"}
SKILL = {"comparison": "skill se rmse"}
CHANCES = {"comparison": "skill se brier"}


def case(analysis, both=ESTIMATES, r_only=None, before=(), **options):
    return Case({"analysis": analysis, **options}, both, r_only or {}, before, tolerance=1e-3)


def penalized(outcome="y", both=ESTIMATES, r_only=None, **options):
    return case("penalized", both, r_only, outcome=outcome, terms=TERMS, folds=3, **options)


def components(**options):
    return case("component_regression", {"coefficients": "*"}, columns=TERMS, **options)


def compared(both, *models, r_only=None, **options):
    before = tuple({"id": f"m{i}", "terms": ["x", "group"], **model} for i, model in enumerate(models))
    return case(
        "compare_prediction", both, r_only, before, models=[model["id"] for model in before], folds=3, **options
    )


def tried(both, *models):
    before = tuple({"outcome": models[0]["outcome"], **model} for model in models)
    return case("models_tried", both, before=before, outcome=models[0]["outcome"])


CASES = {
    "lasso": penalized(both={"coefficients": "estimate stays"} | CURVE),
    "elastic_net": penalized(
        both=ESTIMATES | CURVE, method="elastic_net", mix=0.3, choose="one_se", keep_together="subject"
    ),
    "ridge": penalized(both=ESTIMATES | CURVE, method="ridge"),
    "ridge_gcv": penalized(method="ridge", choose="gcv"),
    "lasso_given": penalized(**{"lambda": 0.2}),
    "resampled_groups": penalized(
        both={"coefficients": "stays"}, resamples=30, keep_together="subject", **{"lambda": 0.5}
    ),
    "ridge_of_one_column": case("penalized", ESTIMATES | CURVE, outcome="y", terms=["x"], method="ridge", folds=3),
    "one_column": case("penalized", outcome="y", terms=["x"], **{"lambda": 0.2}),
    "lasso_yes_no_names": penalized("cured", r_only=CURVE),
    "ridge_yes_no": penalized("cured", r_only=CURVE, method="ridge"),
    "net_counts": penalized("count", family="poisson", method="elastic_net", **{"lambda": 0.1}),
    "ridge_counts": penalized("count", family="poisson", method="ridge", **{"lambda": 5}),
    "lars": case("lars", r_only={"coefficients": "estimate"}, outcome="y", terms=TERMS),
    "lar": case("lars", outcome="y", terms=["x", "z", "u", "day"], method="lar", step=2),
    **{
        method: case("lars", {}, ESTIMATES | {"steps": "rss", "path": "*"}, outcome="y", terms=TERMS, method=method)
        for method in ("stagewise", "stepwise")
    },
    "pls": components(outcomes=["y", "count"], components=2),
    "pls_chosen": components(outcomes=["y"], keep_together="subject"),
    "pcr": components(outcomes=["y"], method="pcr", validation="leave_one_out"),
    "usual_models": case("compare_prediction", SKILL, outcome="y", terms=["x", "gappy", "group"], folds=3),
    "usual_for_yes_no": case("compare_prediction", CHANCES, outcome="cured", terms=["x", "z"], folds=3),
    "mixed": compared({}, {"analysis": "mixed", "outcome": "y", "random": [{"group": "subject"}]}, r_only=SKILL),
    "weights": compared(
        SKILL, {"analysis": "linear", "outcome": "y", "weights": "z"}, {"analysis": "lars", "outcome": "y"}
    ),
    "own_models_names": compared(
        SKILL,
        {
            "analysis": "linear",
            "outcome": "y",
            "log": "take",
            "filter": [{"column": "z", "test": "above", "values": [1.5]}],
        },
        {"analysis": "lars", "outcome": "y"},
        {"analysis": "glm", "outcome": "y", "family": "gamma", "terms": ["gappy"]},
        keep_together="subject",
    ),
    "counts": compared(SKILL, {"analysis": "count_regression", "outcome": "count", "exposure": "z"}),
    "trials": compared(CHANCES, {"analysis": "logistic", "outcome": "successes", "trials": "trials"}),
    "categories": compared(CHANCES, {"analysis": "multinomial", "outcome": "group", "terms": ["y"], "baseline": "mid"}),
    "tried": tried(
        {"models": "aic", "nested_tests": "statistic p"},
        {"analysis": "linear", "outcome": "y", "terms": ["x"]},
        {"analysis": "linear", "terms": ["x", "gappy", "group"]},
        {"analysis": "linear", "terms": ["x"], "log": "take"},
        {"analysis": "mixed", "terms": ["x"], "random": [{"group": "subject"}]},
    ),
    "tried_logistic": tried(
        {"models": "aic", "nested_tests": "statistic p"},
        {"analysis": "logistic", "outcome": "cured", "terms": ["x"]},
        {"analysis": "logistic", "terms": ["x", "group"]},
    ),
}
