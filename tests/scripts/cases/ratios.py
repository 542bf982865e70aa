from tests.scripts.case import Case
from tests.scripts.cases.probing import asked

RATIOS = {"ratios": "crude adjusted crude_ci_low adjusted_ci_high", "subgroups": "within within_ci_low interaction_p"}
CASES = {
    "ratios": asked(
        "ratios",
        {"analysis": "logistic", "outcome": "cured", "terms": ["arm", "gappy", "group"]},
        RATIOS,
        {"risks": "risk risk_difference risk_difference_ci_low risk_ratio_ci_high"},
        subgroups=["z", "site"],
        risks=True,
    ),
    "ratios_cox": asked(
        "ratios",
        {"analysis": "cox", "outcome": None, "time": "y", "status": "cured", "strata": ["half"]},
        RATIOS,
        subgroups=["rating"],
    ),
    "cox_periods": Case(
        {"analysis": "cox", "time": "moment", "since": "day", "status": "cured", "terms": ["x"], "split_at": [0.5]},
        {"coefficients": "estimate se"},
        {"periods": "estimate se"},
    ),
    "cox_some_periods": Case(
        {"analysis": "cox", "time": "moment", "since": "day", "status": "cured", "terms": ["arm", "x"]}
        | {"strata": ["half"], "split_at": [0.5], "split_only": ["x"]},
        {"coefficients": "estimate se"},
        {"periods": "estimate se", "anova": "statistic", "proportional_hazards": "statistic"},
    ),
    "ratios_linear": asked(
        "ratios",
        {"analysis": "linear", "log": "take", "robust": True, "bases": {"x": 3, "z": "log"}},
        RATIOS,
        subgroups=["arm"],
    ),
}
