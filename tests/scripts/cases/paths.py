from tests.scripts.case import Case

MEDIATION = {"analysis": "mediation", "outcome": "y", "cause": "arm", "mediators": ["gappy", "z"], "resamples": 1000}
EFFECTS = {"effects": "estimate", "paths": "estimate se"}
CASES = {
    "mediation_in_series": Case(MEDIATION | {"in_series": True, "covariates": ["group"]}, EFFECTS),
    "mediation_moderated": Case(MEDIATION | {"moderator": "x", "moderates": "second_and_direct"}, EFFECTS),
    "blocks": Case(
        {"analysis": "blocks", "outcome": "y", "block_1": ["group"], "block_2": ["gappy", "z"]},
        {"blocks": "r2 r2_change estimate se p"},
    ),
    "partial_correlation": Case(
        {
            "analysis": "correlation",
            "columns": ["y", "gappy", "z"],
            "allowing_for": ["group", "u"],
            "method": "spearman",
        },
        {"pairs": "r p p_adjusted"},
    ),
}
