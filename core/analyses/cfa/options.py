"""What the user can set for a confirmatory factor analysis."""

from typing import Annotated

from core.inference.regression.options import Confidence
from core.options.base import Options
from core.options.factor_fields import Factors, FactorsField, ItemPairsField, Pairs
from core.options.fields import NUMBERS, FlagField


class ConfirmatoryOptions(Options, frozen=True, kw_only=True):
    factors: Annotated[
        Factors, FactorsField("Factors", "Drag each item onto the factor that it should measure.", NUMBERS, fewest=3)
    ] = {}
    correlated: Annotated[
        Pairs, ItemPairsField("Correlated residuals", "Pairs of items that share more than factors, such as wording.")
    ] = ()
    robust: Annotated[
        bool, FlagField("Robust tests", "Corrects χ², the fit and the errors for heavy tails (Satorra-Bentler).")
    ] = False
    confidence: Confidence = 0.95
