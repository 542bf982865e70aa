"""What the user can set for an ordinal model."""

from typing import Annotated

from core.inference.regression.options import MORE, Clusters, Confidence, ModelTerms, OfInterest, References, TermBases
from core.options.base import Options
from core.options.fields import CATEGORIES, NUMBERS, ColumnField


class OrdinalOptions(Options, frozen=True, kw_only=True):
    outcome: Annotated[
        str | None,
        ColumnField("Outcome", "A rating, a grade or another answer that has an order.", (*CATEGORIES, *NUMBERS)),
    ] = None
    terms: ModelTerms = ()
    bases: TermBases = {}
    of_interest: OfInterest = None
    references: References = {}
    weights: Annotated[
        str | None, ColumnField("Weights", "How many cases each row stands for.", NUMBERS, fewest=0, section=MORE)
    ] = None
    clusters: Clusters = None
    confidence: Confidence = 0.95
