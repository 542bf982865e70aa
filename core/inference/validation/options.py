"""Fields that the analyses for prediction share."""

from typing import Annotated, Any

from core.inference.regression.options import MORE
from core.options.fields import ANY_KIND, PREDICTORS, ColumnField, FlagField, NumberField
from core.options.model_fields import TermsField
from core.options.terms import Terms

FAMILY = "Predict"
RULES = {"best": "The best in cross-validation", "one_se": "The simplest within one SE"}


def terms_field(**extras: Any) -> TermsField:
    about = "The columns to predict from. To add many, search the list of columns and press Ctrl+A in it, then Enter."
    return TermsField("Predict from", about, PREDICTORS, **extras)


ManyTerms = Annotated[Terms, terms_field()]
Folds = Annotated[
    int,
    NumberField(
        "Folds",
        "How many parts the rows are dealt into. Each is predicted from the others.",
        2,
        100,
        whole=True,
        section=MORE,
    ),
]
Together = Annotated[
    str | None,
    ColumnField(
        "Keep together",
        "Rows with the same value, such as one patient's visits, are held out together.",
        ANY_KIND,
        fewest=0,
        section=MORE,
    ),
]
ByUnit = Annotated[
    bool,
    FlagField(
        "Keep each unit together",
        "If the table has a unit, such as a patient, its rows are held out together, so the error is for a new one.",
        section=MORE,
        applies=lambda options: not options.keep_together,
    ),
]
