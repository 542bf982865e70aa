from tests.scripts.case import Case

ITEMS = ["y", "x", "gappy", "count", "successes", "z"]
CASES = {
    "reliability": Case(
        {"analysis": "reliability", "columns": [name for name in ITEMS if name != "x"], "reverse": ["z"]},
        {"scale": "alpha alpha_low standardized_alpha omega", "items": "item_rest alpha_without"},
        # One item is all factor here, and statsmodels sets no floor under its uniqueness.
        tolerance=3e-3,
    ),
    "factors": Case(
        {"analysis": "factor_analysis", "columns": ["y", "gappy", "count", "successes"], "factors": 1},
        {"loadings": "uniqueness"},
        {"fit": "kmo sphericity statistic"},
        tolerance=5e-3,
    ),
    "cfa": Case(
        {"analysis": "cfa", "factors": {"one": ITEMS[:5]}, "correlated": [["x", "gappy"]], "robust": True},
        {},
        {"loadings": "estimate se standardized", "fit": "statistic srmr"},
        tolerance=2e-3,
    ),
}
