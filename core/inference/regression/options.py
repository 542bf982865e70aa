"""Fields that every regression's options share."""

from typing import Annotated

from core.design.variable import CODINGS
from core.options.fields import NUMBERS, PREDICTORS, ChoiceField, ColumnField, FlagField, NumberField
from core.options.means_fields import InterestField
from core.options.model_fields import BasesField, Case, CasesField, ReferencesField, SmallerModelField, TermsField
from core.options.terms import Bases, Terms, columns_in

MORE = "More options"

ModelTerms = Annotated[
    Terms,
    TermsField(
        "Explain with",
        "The columns that may account for the outcome. Right-click one for more.",
        PREDICTORS,
        fewest=0,
    ),
]
# It goes with `ModelTerms`, as `bases: TermBases = {}`, and on to the `Design`. The terms' editor sets it.
TermBases = Annotated[
    Bases,
    BasesField("Logs and splines", "The numbers that enter as a logarithm or a spline. Choose them under “Curve”."),
]
OfInterest = Annotated[
    str | None,
    InterestField(
        "Column of interest",
        "The column that your question is about. The answer leads with it, and the rest are allowed for.",
        only_shown=True,
        applies=lambda options: len(columns_in(options.terms)) > 1,
    ),
]
References = Annotated[
    dict[str, str],
    ReferencesField("Reference level", "For each category, the level that its other levels are compared with."),
]
Weights = Annotated[
    str | None,
    ColumnField(
        "Weights",
        "How precise each row is: a row with twice the weight is taken to have half the variance.",
        NUMBERS,
        fewest=0,
        section=MORE,
    ),
]
Clusters = Annotated[
    str | None,
    ColumnField(
        "Rows come in clusters by",
        "The column that says which person, herd or site a row is from. Errors then allow for its rows being alike.",
        fewest=0,
        section=MORE,
    ),
]
InTime = Annotated[
    bool,
    FlagField(
        "Allow for order in time (Newey-West)",
        "Intervals and tests that hold up when each row resembles the one before, or the spread is uneven.",
        section=MORE,
        applies=lambda options: options.has_means,
    ),
]
OrderBy = Annotated[
    str | None,
    ColumnField(
        "In the order of",
        "The column that puts the rows in time. Left empty, they are taken as they come in the table.",
        PREDICTORS,
        fewest=0,
        section=MORE,
        applies=lambda options: options.serial and options.has_means,
    ),
]
Confidence = Annotated[
    float,
    NumberField(
        "Confidence level",
        "How often intervals made this way cover the true value. Higher levels give wider intervals.",
        0.01,
        0.999999,
        percentage=True,
        section=MORE,
    ),
]
Intercept = Annotated[
    bool, FlagField("Intercept", "Without it, the outcome is taken to be zero when every number is zero.", section=MORE)
]
Coding = Annotated[
    str, ChoiceField("Level coefficients", "What a level's coefficient is a difference from.", CODINGS, section=MORE)
]
Cases = Annotated[
    tuple[Case, ...],
    CasesField(
        "Predict for",
        "Values to predict the outcome for. One left empty stands for the average, or the commonest level.",
        section="Predict",
    ),
]
SmallerModel = Annotated[
    Terms | None,
    SmallerModelField(
        "Test against a smaller model",
        "Tests whether the terms left unticked add anything, on the same rows.",
        section="Test against a smaller model",
    ),
]

SUMS_OF_SQUARES = {1: "Type I: in order", 2: "Type II: after the others", 3: "Type III: as in SPSS"}
