from tests.scripts.case import Case
from tests.scripts.cases.probing import what_if

ROBUST = {"analysis": "robust_regression", "outcome": "y", "terms": ["gappy", "group"]}
BOTH = {"coefficients": "estimate se"}
CASES = {
    "robust_huber": Case(ROBUST, BOTH, tolerance=2e-3),
    "robust_bisquare": Case(ROBUST | {"method": "bisquare"}, {"coefficients": "estimate"}, BOTH, tolerance=2e-3),
    "robust_quantile": Case(
        ROBUST | {"method": "quantile", "quantile": 0.73, "terms": ["gappy", "z"]},
        {"coefficients": "estimate"},
        BOTH,
        tolerance=2e-3,
    ),
    "what_if_robust": what_if(ROBUST, {"prediction": "estimate"}),
}
