"""What the user can set for a robust regression."""

from typing import Annotated

from core.data.dataset import Dataset
from core.design.design import Design
from core.design.model_rows import model_rows
from core.design.rows import Rows
from core.inference.regression.options import Confidence, ModelTerms, OfInterest, References, TermBases
from core.options.base import Options
from core.options.fields import NUMBERS, ChoiceField, ColumnField, NumberField
from core.options.terms import distinct

_METHODS = {
    "huber": "Resist far outcomes (Huber)",
    "bisquare": "Set far rows aside (bisquare)",
    "quantile": "The median, or another quantile",
}


class RobustOptions(Options, frozen=True, kw_only=True):
    outcome: Annotated[str | None, ColumnField("Outcome", "The number to be explained.", NUMBERS)] = None
    terms: ModelTerms = ()
    bases: TermBases = {}
    of_interest: OfInterest = None
    references: References = {}
    method: Annotated[
        str, ChoiceField("Method", "Only the bisquare resists a row that is also far out in the columns.", _METHODS)
    ] = "huber"
    quantile: Annotated[
        float,
        NumberField(
            "Quantile",
            "The share of rows that the line should have below it. 50% is the median.",
            0.001,
            0.999,
            percentage=True,
            applies=lambda options: options.method == "quantile",
        ),
    ] = 0.5
    confidence: Confidence = 0.95

    def design(self, data: Dataset) -> tuple[Design, Rows]:
        rows = model_rows(data, self.outcome or "", terms := distinct(self.terms), None)
        return Design(data, rows.used, terms, references=self.references, bases=self.bases), rows
