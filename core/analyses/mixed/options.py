"""What the user can set for a mixed model."""

from dataclasses import replace
from typing import Annotated, Any, get_args

from core.inference.means.options import MeansOptions
from core.inference.regression.options import (
    MORE,
    SUMS_OF_SQUARES,
    Confidence,
    Intercept,
    ModelTerms,
    OfInterest,
    References,
    SmallerModel,
    Weights,
)
from core.options.fields import NUMBERS, ChoiceField, ColumnField, ColumnsField, FlagField
from core.options.grouping_fields import GroupCasesField, GroupingsField, RandomTerms
from core.options.model_fields import Case
from core.options.terms import Terms

METHODS = {"reml": "REML", "ml": "Maximum likelihood"}
WIDE = "A column per occasion?"


def _is_long(options: Any) -> bool:
    return not options.occasions


class MixedOptions(MeansOptions, frozen=True, kw_only=True):
    outcome: Annotated[str | None, ColumnField("Outcome", "The number to be explained.", NUMBERS, applies=_is_long)] = (
        None
    )
    terms: Annotated[Terms, replace(get_args(ModelTerms)[1], applies=_is_long)] = ()
    random: Annotated[
        RandomTerms,
        GroupingsField(
            "Groups",
            "The columns that say which person, plot or batch a row is from. Each group gets a level of its own.",
            fewest=0,
        ),
    ] = ()
    independent: Annotated[
        bool,
        FlagField(
            "No, all rows are unrelated",
            "Fits the model without groups, which is linear regression.",
            applies=lambda options: _is_long(options) and not options.random,
        ),
    ] = False
    of_interest: OfInterest = None
    references: References = {}
    occasions: Annotated[
        tuple[str, ...],
        ColumnsField(
            "Columns of repeated measures",
            "If each person has one row, put the columns measured again and again here, to have them stacked.",
            NUMBERS,
            fewest=0,
            section=WIDE,
        ),
    ] = ()
    method: Annotated[
        str,
        ChoiceField("Fit by", "REML gives the fairer estimates of how much groups differ.", METHODS, section=MORE),
    ] = "reml"
    weights: Weights = None
    confidence: Confidence = 0.95
    intercept: Intercept = True
    ss: Annotated[
        int,
        ChoiceField("Tests of terms", "What each term is allowed for in its F test.", SUMS_OF_SQUARES, section=MORE),
    ] = 2
    likelihood_tests: Annotated[
        bool,
        FlagField("Likelihood-ratio tests", "Also tests each term by refitting the model without it.", section=MORE),
    ] = False
    predict: Annotated[
        tuple[Case, ...],
        GroupCasesField(
            "Predict for",
            "Values to predict the outcome for. Name a group to predict for that one, or leave it empty for a new one.",
            section="Predict",
        ),
    ] = ()
    compare_with: SmallerModel = None
