"""What the user can set for correlations."""

from typing import Annotated

from core.inference.regression.options import MORE, Confidence
from core.options.base import Options
from core.options.fields import NUMBERS, ChoiceField, ColumnsField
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
    adjust: Annotated[
        str,
        ChoiceField(
            "Adjust p-values", "Allows for testing many pairs at once.", ADJUSTMENTS | {"none": "No"}, section=MORE
        ),
    ] = "holm"
    confidence: Confidence = 0.95
