from tests.scripts.case import Case

ANOVA = {"analysis": "repeated_anova"}
CASES = {
    "columns": Case(
        ANOVA | {"occasions": ["y", "x", "z"], "between": ["group"], "covariates": ["u"]},
        {},
        {"anova": "statistic", "means": "estimate se", "comparisons": "estimate p_adjusted"},
    ),
    "rows_with_gaps_and_names": Case(
        ANOVA | {"outcome": "y", "subject": "subject", "within": ["item"], "dropouts": "omit"},
        {"anova": "statistic"},
        {"means": "estimate"},
    ),
    "dropouts": Case(ANOVA | {"occasions": ["x", "gappy", "z"], "between": ["arm"]}, {}, {"means": "estimate se"}),
}
