from tests.scripts.case import Case

CASES = {
    "blanks": Case({"analysis": "blanks", "columns": ["gappy", "x", "site"]}, {"blanks": "missing"}),
    "zero_inflated": Case(
        {"analysis": "zero_inflated", "outcome": "count", "terms": ["x", "arm"], "family": "poisson", "exposure": "z"},
        {},
        {"coefficients": "estimate se", "zeros": "estimate se", "fit": "aic"},
        tolerance=1e-3,
    ),
    "imputed_names": Case(
        {"analysis": "linear", "outcome": "y", "terms": ["gappy"], "impute": True, "impute_with": ["x"]},
        {},
        {"coefficients": "estimate se"},
        tolerance=0.1,
    ),
}
