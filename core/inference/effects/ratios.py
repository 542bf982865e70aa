"""Coefficients as odds, rate or hazard ratios."""

import numpy as np

from core import words
from core.inference.effects.comparisons import natural_step
from core.inference.effects.sentences import one_step
from core.inference.regression.tables import (
    Columns,
    estimate_columns,
    interval_columns,
)
from core.models.base import Model
from core.results.table import Heading
from core.stats.estimates import Estimates

_MOST_STEPS = 6


def with_ratios(found: Estimates, name: str, confidence: float, about: str) -> Columns:
    """The ratios and p come first, since they are what is read, and then the estimates that they come from."""
    with np.errstate(over="ignore"):
        ratio, low, high = map(np.exp, (found.value, *found.interval(confidence)))
    meaning = "The factor for one more of this term, the rest fixed; 1 is no difference."
    *estimates, p = estimate_columns(found, confidence, about)
    ends = interval_columns(low, high, confidence, "ratio_ci", style="loose")
    return [(Heading("ratio", name, meaning, "loose"), ratio), *ends, p, *estimates]


def step_ratios(fit: Model, found: Estimates, confidence: float) -> list[str]:
    """For the numbers of which one unit is too small or too large a step for its ratio to be read."""
    design, lines = fit.design, []
    for variable in fit.predictors:
        terms = [term for term in design.terms if variable.name in term]
        if variable.is_category or terms != [(variable.name,)] or (step := natural_step(variable)) == 1:
            continue
        (place,) = design.term_columns[terms[0]]
        with np.errstate(over="ignore"):
            ratio, low, high = (np.exp(step * each[place]) for each in (found.value, *found.interval(confidence)))
        if not np.isnan(low):
            size, interval = words.ratio_with_interval(ratio, low, high, confidence)
            lines.append(f"each extra {one_step(variable)}, {size} ({interval})")
    return lines


def steps_note(name: str, lines: list[str]) -> str:
    return f" {name}s are for one unit. For a more telling step: {'; '.join(lines[:_MOST_STEPS])}." * bool(lines)
