"""A column from a formula."""

from typing import Annotated, ClassVar

from core.data.column import Column
from core.data.dataset import Dataset
from core.steps.fields import FormulaField
from core.steps.formula.evaluate import evaluate, reads_rows
from core.steps.live import Computed, left_blank


class Formula(Computed, frozen=True, kw_only=True):
    key: ClassVar[str] = "formula"
    dialog_title: ClassVar[str] = "Column from a Formula"
    dialog_help: ClassVar[str] = "Write it as in a spreadsheet, but with columns' names. Double-click one to add it."

    formula: Annotated[
        str, FormulaField("Formula", 'Such as weight / height ^ 2, or IF([age in years] >= 18, "adult", "child").')
    ] = ""

    def reads_rows(self) -> bool:
        return reads_rows(self.formula)

    def usual_name(self) -> str:
        return "new column"

    def what(self) -> str:
        return " ".join(self.formula.split())

    def compute(self, data: Dataset) -> tuple[Column, str]:
        column, undefined = evaluate(self.formula, data)
        return column, left_blank(data, undefined, "the formula has no answer there, as when dividing by 0")
