"""What the user can set for a regression on components."""

from typing import Annotated

import msgspec

from core.inference.multivariate.options import MOST_COMPONENTS, count_field
from core.inference.regression.options import MORE
from core.inference.validation.options import RULES, ByUnit, Folds, ManyTerms, Together
from core.options.base import Options
from core.options.fields import NUMBERS, ChoiceField, ColumnsField

_METHODS = {"pls": "Partial least squares (PLS)", "pcr": "Principal components (PCR)"}
_VALIDATIONS = {"folds": "In folds", "leave_one_out": "Leave out one row at a time"}
# Principal components ignore the outcome, so more of them are needed.
_MOST_TRIED = {"pls": 20, "pcr": 200}


class ComponentOptions(Options, frozen=True, kw_only=True):
    method: Annotated[
        str,
        ChoiceField(
            "Method", "PLS blends the columns to suit the outcomes. PCR blends them without looking at those.", _METHODS
        ),
    ] = "pls"
    outcomes: Annotated[tuple[str, ...], ColumnsField("Outcomes", "One or more numbers to predict.", NUMBERS)] = ()
    terms: ManyTerms = msgspec.field(default=(), name="columns")
    components: Annotated[
        int | None,
        count_field(
            "Components",
            "How many blends to predict from. Left empty, cross-validation chooses.",
            MOST_COMPONENTS,
            placeholder="Automatic",
        ),
    ] = None
    choose: Annotated[
        str,
        ChoiceField(
            "Automatic number",
            "The best predicts best. The simplest within one standard error of it has fewer components.",
            RULES,
            applies=lambda options: options.components is None,
        ),
    ] = "best"
    validation: Annotated[
        str, ChoiceField("Cross-validation", "How rows are held out to measure the error.", _VALIDATIONS, section=MORE)
    ] = "folds"
    folds: Folds = 10
    keep_together: Together = None
    by_unit: ByUnit = True

    @property
    def most_tried(self) -> int:
        return max(_MOST_TRIED[self.method], self.components or 0)
