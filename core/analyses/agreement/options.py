"""What the user can set for agreement."""

from typing import Annotated

from core.inference.regression.options import Confidence
from core.options.base import Options
from core.options.fields import CATEGORIES, NUMBERS, ChoiceField, ColumnsField, FlagField, NumberField

_NUMBERS, _CATEGORIES = "For measurements", "For categories"


def _are_two(options: "AgreementOptions") -> bool:
    return len(options.columns) == 2


class AgreementOptions(Options, frozen=True, kw_only=True):
    columns: Annotated[
        tuple[str, ...],
        ColumnsField("Ratings", "A column for each rater, method or occasion.", NUMBERS + CATEGORIES, fewest=2),
    ] = ()
    same_raters: Annotated[
        bool,
        ChoiceField(
            "Is each column one rater?",
            "If rows had different raters, a column's being high or low means nothing.",
            {True: "Yes, the same in every row", False: "No, raters differ by row"},
            section=_NUMBERS,
        ),
    ] = True
    absolute: Annotated[
        bool,
        ChoiceField(
            "Does a steady offset matter?",
            "Whether a rater who is always higher, by the same amount, disagrees.",
            {True: "Yes, values must match", False: "No, only go together"},
            section=_NUMBERS,
            applies=lambda options: options.same_raters,
        ),
    ] = True
    averaged: Annotated[
        bool,
        ChoiceField(
            "What will be used in practice?",
            "The mean of several ratings is more reliable than one.",
            {False: "One rating", True: "The mean of all"},
            section=_NUMBERS,
        ),
    ] = False
    ratios: Annotated[
        bool,
        FlagField(
            "Limits as ratios",
            "For two methods whose differences grow with what is measured.",
            section=_NUMBERS,
            applies=_are_two,
        ),
    ] = False
    error_ratio: Annotated[
        float,
        NumberField(
            "Ratio of error variances",
            "For Deming regression: the variance of the first method's errors over the second's.",
            1e-9,
            1e9,
            section=_NUMBERS,
            applies=_are_two,
        ),
    ] = 1
    codes: Annotated[
        bool,
        FlagField("The numbers are codes", "Gives kappa for numbers that stand for categories.", section=_CATEGORIES),
    ] = False
    weighting: Annotated[
        str,
        ChoiceField(
            "Credit for a near miss",
            "On an ordered scale, weighted kappa counts neighbouring categories as partly agreeing.",
            {"auto": "Linear, if a scale", "none": "None", "linear": "Linear", "quadratic": "Quadratic"},
            section=_CATEGORIES,
        ),
    ] = "auto"
    confidence: Confidence = 0.95

    @property
    def icc(self) -> str:
        """Shrout and Fleiss's name for the one that the answers lead to."""
        return f"ICC{1 if not self.same_raters else 2 if self.absolute else 3}{'k' * self.averaged}"
