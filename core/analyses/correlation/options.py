"""What the user can set for correlations."""

from typing import Annotated

from core.inference.regression.options import MORE, Confidence
from core.options.base import Options
from core.options.fields import NUMBERS, PREDICTORS, ChoiceField, ColumnField, ColumnsField, FlagField
from core.stats.adjust import ADJUSTMENTS

METHODS = {
    "pearson": "Pearson: along a straight line",
    "spearman": "Spearman: by ranks",
    "kendall": "Kendall: by pairs of rows",
}
SYMBOLS = {"pearson": "r", "spearman": "rho", "kendall": "tau"}


class CorrelationOptions(Options, frozen=True, kw_only=True):
    columns: Annotated[
        tuple[str, ...], ColumnsField("Correlate", "Two or more numbers; every pair is compared.", NUMBERS, fewest=2)
    ] = ()
    method: Annotated[
        str,
        ChoiceField("Method", "Spearman and Kendall use only the order of values, so extremes matter less.", METHODS),
    ] = "pearson"
    allowing_for: Annotated[
        tuple[str, ...],
        ColumnsField(
            "Allowing for", "Gives partial correlations: among rows alike in these columns.", PREDICTORS, fewest=0
        ),
    ] = ()
    within: Annotated[
        str | None,
        ColumnField(
            "Within each", "If a person or plot has several rows, the column that says whose they are.", fewest=0
        ),
    ] = None
    changes: Annotated[
        bool,
        FlagField(
            "Use changes over time",
            "Correlates the changes from each time to the next, so that a shared drift does not count.",
            section=MORE,
        ),
    ] = False
    time: Annotated[
        str | None,
        ColumnField(
            "Time",
            "What puts the rows in order. Left empty, it is the order of the table.",
            fewest=0,
            section=MORE,
            applies=lambda options: options.changes,
        ),
    ] = None
    adjust: Annotated[
        str,
        ChoiceField(
            "Adjust p-values", "Allows for testing many pairs at once.", ADJUSTMENTS | {"none": "No"}, section=MORE
        ),
    ] = "holm"
    confidence: Confidence = 0.95
