from tests.scripts.case import Case
from tests.scripts.cases.probing import ERRORS, EVERY, asked, what_if

ORDINAL = {"analysis": "ordinal", "outcome": "score"}
COX = {"analysis": "cox", "outcome": None, "time": "y", "status": "cured"}
FITTED = {"coefficients": "estimate se", "fit": "log_likelihood"}
OF_COX = {"anova": "statistic p", "proportional_hazards": "statistic p", "fit": "concordance"}
TIMED = {"analysis": "cox", "time": "y", "status": "cured", "terms": ["gappy", "group"]}
RATED = FITTED | {"thresholds": "estimate", "anova": "statistic p"}
CASES = {
    "ordinal": Case(ORDINAL | {"terms": ["gappy", "group"]}, RATED, tolerance=1e-3),
    "ordinal_counts_names": Case(
        ORDINAL | {"outcome": "rating", "terms": ["arm", "x", ["arm", "x"]], "weights": "weight"},
        RATED,
        tolerance=2e-3,
    ),
    "cox": Case(TIMED, FITTED, OF_COX),
    "cox_strata_names": Case(TIMED | {"strata": ["arm", "half"], "status": "flag", "event": "0"}, FITTED, OF_COX),
    "cox_late_entry": Case(TIMED | {"start": "z"}, {}, FITTED | OF_COX),
    "what_if_ordinal": what_if(ORDINAL),
    "what_if_cox": what_if(COX | {"strata": "arm"}, {}, {"prediction": "*"}),
    "sensitivity_ordinal": asked("sensitivity", ORDINAL, EVERY | ERRORS),
    "sensitivity_cox": asked("sensitivity", COX | {"strata": "arm"}, EVERY | ERRORS),
    "compare_ordinal": Case(
        {"analysis": "compare_prediction", "models": ["m"], "folds": 3},
        {"comparison": "skill"},
        before=(ORDINAL | {"id": "m", "terms": ["x"]},),
        tolerance=1e-3,
    ),
}
