from tests.scripts.case import Case
from tests.scripts.cases.probing import what_if

MATCHED = {"analysis": "conditional_logistic", "outcome": "cured", "strata": ["subject"]}
CURVES = {"analysis": "kaplan_meier", "time": "y", "status": "cured", "group": "group", "at": [22, 25]}
JUDGED = {"auc": "ci_low ci_high", "accuracy": "estimate ci_low ci_high", "tests": "p"}
ENDS = "estimate ci_low ci_high"
CASES = {
    "two_methods": Case(
        {"analysis": "agreement", "columns": ["y", "z"], "ratios": True, "error_ratio": 2},
        {"limits": "estimate"},
        {"icc": ENDS, "limits": ENDS, "deming": ENDS},
    ),
    "kappa_names": Case(
        {"analysis": "agreement", "columns": ["score", "rating"], "codes": True, "weighting": "quadratic"},
        {"kappa/quadratic": "estimate"},
        {"kappa/quadratic": ENDS},
    ),
    "fleiss": Case(
        {"analysis": "agreement", "columns": ["score", "rating", "weight"], "codes": True},
        {"kappa/fleiss": "estimate"},
        {"kappa/fleiss": ENDS},
    ),
    "meta": Case(
        {"analysis": "meta_analysis", "source": "counts", "measure": "odds_ratio"}
        | {"events": "successes", "n": "trials", "control_events": "score", "control_n": "trials"},
        {},
        {"pooled": "estimate se p", "heterogeneity": "egger_p"},
    ),
    "table_one": Case(
        {
            "analysis": "table_one",
            "columns": ["gappy", "site", "cured"],
            "medians": ["z"],
            "group": "group",
            "tests": True,
        },
        {"numbers": "n percent mean sd median", "characteristics": "p"},
        {"characteristics": "smd"},
    ),
    "roc": Case(
        {"analysis": "roc", "outcome": "cured", "columns": ["gappy", "arm"], "lower": ["z"], "prevalence": 0.1},
        {"auc": "estimate"},
        JUDGED,
    ),
    "roc_of_a_model": Case(
        {"analysis": "roc", "models": ["m"], "columns": ["z"], "cutoff": 4},
        {"auc": "estimate"},
        JUDGED,
        ({"analysis": "logistic", "id": "m", "outcome": "cured", "terms": ["gappy", "group"]},),
    ),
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
