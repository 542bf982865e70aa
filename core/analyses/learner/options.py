"""What the user can set for trees and neighbours."""

from typing import Annotated

from core.inference.regression.options import MORE
from core.inference.validation.options import ByUnit, Folds, Together
from core.options.base import Options
from core.options.fields import CATEGORIES, NUMBERS, PREDICTORS, ChoiceField, ColumnField, NumberField
from core.options.model_fields import PlainTermsField
from core.options.terms import Terms

METHODS = {
    "tree": "Decision tree",
    "forest": "Random forest",
    "boosting": "Boosting",
    "neighbours": "Nearest neighbours",
}


class LearnerOptions(Options, frozen=True, kw_only=True):
    method: Annotated[
        str, ChoiceField("Method", "One tree can be read. A forest or boosting usually predicts better.", METHODS)
    ] = "tree"
    outcome: Annotated[
        str | None, ColumnField("Outcome", "The number or category to predict.", NUMBERS + CATEGORIES)
    ] = None
    terms: Annotated[
        Terms, PlainTermsField("Predict from", "The columns to learn from. They may have blanks.", PREDICTORS)
    ] = ()
    size: Annotated[
        int | None,
        NumberField(
            "Size",
            "How many leaves, trees, rounds or neighbours. Left empty, it is 300 trees, or else what predicts best.",
            1,
            2000,
            whole=True,
            placeholder="Automatic",
            section=MORE,
        ),
    ] = None
    folds: Folds = 5
    keep_together: Together = None
    by_unit: ByUnit = True
