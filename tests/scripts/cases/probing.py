from tests.scripts.case import Case

ESTIMATE = {"prediction": "estimate"}
INTERVAL = {"prediction": "ci_low ci_high"}
EVERY = {"variants": "estimate"}
ERRORS = {"variants/fitted": "se", "variants/influential_row": "se", "variants/alone": "se"}
RESAMPLED = {"variants/robust": "se", "variants/bootstrap": "se ci_low ci_high"}


def asked(analysis, model, both, r_only=None, **options):
    model = {"id": "m", "outcome": "y", "terms": ["x", "group", "z"], **model}
    model = {key: value for key, value in model.items() if value is not None}
    return Case({"analysis": analysis, "model": "m", **options}, both, r_only or {}, (model,), tolerance=1e-3)


def what_if(model, both=ESTIMATE, r_only=None, **options):
    return asked("what_if", model, both, r_only, values={"x": 3, "group": "low"}, **options)


FILTERED = {"filter": [{"column": "z", "test": "above", "values": [2]}]}
CROSSED = ["x", "group", "arm", ["group", "arm"], ["x", "arm"], "z"]
MIXED = {"analysis": "mixed", "random": [{"group": "subject"}]}
SEVERAL = {"analysis": "multinomial", "outcome": "item"}
CASES = {
    "what_if": what_if({"analysis": "linear", "log": "take", **FILTERED}, {"prediction": "*"}),
    "what_if_usual": Case({"analysis": "what_if", "outcome": "cured", "terms": ["gappy", "day"]}, ESTIMATE, INTERVAL),
    "what_if_rate": what_if(
        {"analysis": "count_regression", "outcome": "count", "family": "quasi_poisson", "exposure": "u"},
        r_only=INTERVAL,
    ),
    "what_if_mixed": what_if(MIXED),
    "what_if_categories": what_if(SEVERAL),
    "what_if_lasso_names": what_if({"analysis": "penalized", "outcome": "cured", "lambda": 0.01}),
    "what_if_pls": what_if(
        {
            "analysis": "component_regression",
            "outcome": None,
            "terms": None,
            "outcomes": ["y", "count"],
            "columns": ["x", "z"],
        },
        target="count",
    ),
    "sensitivity_mixed": asked("sensitivity", MIXED, EVERY, ERRORS, effect="group"),
    "sensitivity": asked(
        "sensitivity",
        {"analysis": "linear", "terms": CROSSED, "coding": "sum", **FILTERED},
        EVERY | ERRORS | {"variants/robust": "se"},
        RESAMPLED,
        effect="arm",
    ),
    "sensitivity_counts": asked(
        "sensitivity", {"analysis": "count_regression", "outcome": "count", "exposure": "u"}, EVERY | ERRORS, RESAMPLED
    ),
    "sensitivity_categories": asked("sensitivity", SEVERAL, EVERY | ERRORS),
}
