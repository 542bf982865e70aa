"""What the user can set for a linear model."""

from typing import Annotated

from core.data.dataset import Dataset
from core.design.model_rows import design_of, model_rows
from core.design.rows import Rows
from core.inference.means.options import MeansOptions
from core.inference.regression.options import (
    MORE,
    SUMS_OF_SQUARES,
    Cases,
    Clusters,
    Coding,
    Confidence,
    Intercept,
    InTime,
    ModelTerms,
    OfInterest,
    OrderBy,
    References,
    SmallerModel,
    TermBases,
    Weights,
)
from core.models.linear import LinearFit, fit_linear
from core.models.scale import on_scale
from core.options.fields import NUMBERS, ChoiceField, ColumnField, FlagField
from core.options.terms import distinct
from core.stats.adjust import ADJUSTMENTS
from core.task import Task

_LOGS = {
    "no": "No",
    "take": "Take its log",
    "is_ln": "It is a natural log",
    "is_log10": "It is a log to base 10",
    "is_log2": "It is a log to base 2",
}


class LinearOptions(MeansOptions, frozen=True, kw_only=True):
    outcome: Annotated[str | None, ColumnField("Outcome", "The number to be explained.", NUMBERS)] = None
    terms: ModelTerms = ()
    bases: TermBases = {}
    of_interest: OfInterest = None
    references: References = {}
    weights: Weights = None
    confidence: Confidence = 0.95
    log: Annotated[
        str,
        ChoiceField(
            "Logarithm of the outcome",
            "Suits an outcome that grows by percentages. Means and predictions come back in the original units.",
            _LOGS,
            section=MORE,
        ),
    ] = "no"
    intercept: Intercept = True
    robust: Annotated[
        bool,
        FlagField(
            "Robust errors (HC3)",
            "Intervals and tests that hold up when the spread is uneven.",
            section=MORE,
            applies=lambda options: not (options.serial or options.clusters),
        ),
    ] = False
    clusters: Clusters = None
    serial: InTime = False
    order_by: OrderBy = None
    residual_lines: Annotated[
        bool,
        FlagField(
            "Draw residuals", "Joins each point in an effect plot to its fitted value.", section=MORE, only_shown=True
        ),
    ] = False
    adjust_coefficients: Annotated[
        str,
        ChoiceField(
            "Adjust p-values",
            "Allows for testing several coefficients at once.",
            {"none": "No"} | ADJUSTMENTS,
            section=MORE,
        ),
    ] = "none"
    ss: Annotated[
        int,
        ChoiceField(
            "Tests of terms", "What each term is allowed for when it is tested.", SUMS_OF_SQUARES, section=MORE
        ),
    ] = 2
    coding: Coding = "treatment"
    predict: Cases = ()
    compare_with: SmallerModel = None

    def fitted(self, data: Dataset, task: Task) -> tuple[LinearFit, Rows]:
        outcome, terms = self.outcome or "", distinct(self.terms)
        others = [*filter(None, [self.clusters, self.order_by if self.serial else None])]
        rows = model_rows(data, outcome, terms, self.weights, others)
        data, scale = on_scale(data, outcome, self.log, rows.used)
        unlogged = data[outcome] if self.log == "take" else None
        return fit_linear(design_of(data, rows.used, self), scale, self.weights, self.robust, task, unlogged), rows
