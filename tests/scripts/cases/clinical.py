from tests.scripts.case import Case
from tests.scripts.cases.probing import what_if

MATCHED = {"analysis": "conditional_logistic", "outcome": "cured", "strata": ["subject"]}
CURVES = {"analysis": "kaplan_meier", "time": "y", "status": "cured", "group": "group", "at": [22, 25]}
CASES = {
    "curves": Case(
        CURVES | {"strata": "site"},
        {"survival": "estimate", "tests/log_rank": "statistic p"},
        {"survival": "ci_low ci_high", "medians": "median ci_low", "pairs": "p_adjusted"},
    ),
    "competing": Case(
        CURVES | {"status": "rating", "event": "2", "censored": "1"},
        {"incidence": "estimate"},
        {"incidence": "ci_low ci_high", "tests": "statistic p", "pairs": "p_adjusted"},
    ),
    "matched": Case(
        MATCHED | {"terms": ["gappy", "group"]},
        {"coefficients": "estimate se", "fit": "log_likelihood"},
        {"anova": "statistic p"},
    ),
    "what_if_matched": what_if(MATCHED, {}, {"prediction": "*"}),
}
