"""The remedy for too little data, which no change to an analysis can mend: a plan for a larger study."""

from core.results.notice import AddAnalysis

# Cohen's medium effects, as a start for the user to change.
_MEDIUM = {"regression": 0.15, "correlation": 0.3, "two_sample": 0.5, "paired": 0.5, "one_sample": 0.5}
_MOST_PREDICTORS = 10_000


def plan_for(test: str, predictors: int = 1) -> tuple[AddAnalysis]:
    options = {"test": test, "effect_as": "standardised", "effect": _MEDIUM[test], "power": 0.8}
    options["predictors"] = min(max(int(predictors), 1), _MOST_PREDICTORS)
    return (AddAnalysis("Plan a sample size", "power", options),)
