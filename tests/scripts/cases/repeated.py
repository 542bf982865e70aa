from tests.scripts.case import Case

ANOVA = {"analysis": "repeated_anova"}
CASES = {
    "columns": Case(
        ANOVA | {"occasions": ["y", "x", "z"], "between": ["group"], "covariates": ["count"]},
        {},
        {"anova": "statistic", "means": "estimate se", "comparisons": "estimate p_adjusted"},
    ),
    "category_allowed_for": Case(
        ANOVA | {"occasions": ["y", "x", "z"], "between": ["arm"], "covariates": ["count", "group"]},
        {},
        {"anova": "statistic", "means": "estimate se", "comparisons": "estimate p_adjusted"},
    ),
    "rows_and_names": Case(
        ANOVA | {"outcome": "y", "subject": "subject", "within": ["item"], "dropouts": "omit"},
        {"anova": "statistic"},
        {"means": "estimate"},
    ),
    "dropouts": Case(ANOVA | {"occasions": ["x", "gappy", "z"], "between": ["arm"]}, {}, {"means": "estimate se"}),
}
