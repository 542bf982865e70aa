from tests.scripts.case import Case

POWER = {"analysis": "curve", "outcome": "y", "x": "z", "shape": "power"}
FITTED = {"parameters": "estimate se"}
CASES = {
    "one": Case(POWER, FITTED, tolerance=2e-4),
    "weighted_groups_names": Case(POWER | {"group": "group", "weighting": "square"}, FITTED, tolerance=2e-4),
    "shared": Case(POWER | {"group": "arm", "shared": ["power"]}, {"parameters": "estimate"}, tolerance=2e-4),
    "runs_paired": Case(
        POWER | {"group": "arm", "runs": "group"},
        {"parameters": "estimate ci_low ci_high", "differences": "estimate ci_low ci_high statistic p"},
        tolerance=2e-3,
    ),
    "runs_welch_shared": Case(
        POWER | {"group": "site", "runs": "rating", "run_test": "welch", "shared": ["power"]},
        {"differences": "estimate ci_low ci_high statistic p"},
        tolerance=2e-3,
    ),
    "runs_with_a_derived_parameter": Case(
        POWER | {"outcome": "u", "runs": "arm", "shape": "growth"},
        {"parameters": "estimate ci_low ci_high"},
        tolerance=2e-3,
    ),
    "runs_side_by_side": Case(
        POWER | {"runs": "group", "beside": ["trials"], "beside_are": "curves"},
        {"differences": "estimate ci_low ci_high statistic p"},
        tolerance=2e-3,
    ),
    "typed_side_by_side": Case(
        POWER
        | {"shape": "formula", "formula": "lambda + b * LN(z) + IF(x > 4, c, 0)"}
        | {"beside": ["trials"], "beside_are": "curves"},
        {"parameters": "estimate"},
        tolerance=2e-4,
    ),
}
