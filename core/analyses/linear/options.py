"""What the user can set for a linear model."""

from typing import Annotated

from core.inference.means.options import MeansOptions
from core.inference.regression.options import (
    MORE,
    SUMS_OF_SQUARES,
    Cases,
    Coding,
    Confidence,
    Intercept,
    ModelTerms,
    References,
    SmallerModel,
    Weights,
)
from core.options.fields import NUMBERS, ChoiceField, ColumnField, FlagField
from core.stats.adjust import ADJUSTMENTS

_LOGS = {
    "no": "No",
    "take": "Take its log",
    "is_ln": "It is a natural log",
    "is_log10": "It is a log to base 10",
    "is_log2": "It is a log to base 2",
}


class LinearOptions(MeansOptions, frozen=True, kw_only=True):
    outcome: Annotated[str | None, ColumnField("Outcome", "The number to be explained.", NUMBERS)] = None
    terms: ModelTerms = ()
    references: References = {}
    weights: Weights = None
    confidence: Confidence = 0.95
    log: Annotated[
        str,
        ChoiceField(
            "Logarithm of the outcome",
            "Suits an outcome that grows by percentages. Means and predictions come back in the original units.",
            _LOGS,
            section=MORE,
        ),
    ] = "no"
    intercept: Intercept = True
    robust: Annotated[
        bool,
        FlagField("Robust errors (HC3)", "Intervals and tests that hold up when the spread is uneven.", section=MORE),
    ] = False
    residual_lines: Annotated[
        bool,
        FlagField(
            "Draw residuals", "Joins each point in an effect plot to its fitted value.", section=MORE, only_shown=True
        ),
    ] = False
    adjust_coefficients: Annotated[
        str,
        ChoiceField(
            "Adjust p-values",
            "Allows for testing several coefficients at once.",
            {"none": "No"} | ADJUSTMENTS,
            section=MORE,
        ),
    ] = "none"
    ss: Annotated[
        int,
        ChoiceField(
            "Tests of terms", "What each term is allowed for when it is tested.", SUMS_OF_SQUARES, section=MORE
        ),
    ] = 2
    coding: Coding = "treatment"
    predict: Cases = ()
    compare_with: SmallerModel = None
