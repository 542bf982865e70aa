from tests.scripts.case import Case
from tests.scripts.cases.probing import what_if

MATCHED = {"analysis": "conditional_logistic", "outcome": "cured", "strata": ["subject"]}
CASES = {
    "matched": Case(
        MATCHED | {"terms": ["gappy", "group"]},
        {"coefficients": "estimate se", "fit": "log_likelihood"},
        {"anova": "statistic p"},
    ),
    "what_if_matched": what_if(MATCHED, {}, {"prediction": "*"}),
}
