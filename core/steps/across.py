"""One number for each row, from several columns."""

from typing import Annotated, ClassVar

import numpy as np

from core import words
from core.data.column import Column, Kind
from core.data.dataset import Dataset
from core.errors import UserError
from core.options.fields import NUMBERS, ChoiceField, ColumnsField, NumberField
from core.steps.formula.functions import across
from core.steps.live import Computed, left_blank

_STATISTICS = {"mean": "Mean", "sum": "Sum", "min": "Minimum", "max": "Maximum"}


class Across(Computed, frozen=True, kw_only=True):
    key: ClassVar[str] = "across"
    dialog_title: ClassVar[str] = "Mean or Sum across Columns"
    dialog_help: ClassVar[str] = "Gives each row one score from several columns, such as the items of a scale."

    columns: Annotated[tuple[str, ...], ColumnsField("Columns", "The numbers to combine.", NUMBERS, fewest=2)] = ()
    statistic: Annotated[str, ChoiceField("Work out", "Done for each row by itself.", _STATISTICS)] = "mean"
    fewest: Annotated[
        int | None,
        NumberField(
            "Values needed", "A row with fewer values than this is left blank.", 1, whole=True, placeholder="all"
        ),
    ] = None

    def usual_name(self) -> str:
        names = " and ".join(self.columns) if len(self.columns) < 3 else f"{self.columns[0]} to {self.columns[-1]}"
        return f"{self.statistic} of {names}"

    def what(self) -> str:
        return f"the {_STATISTICS.get(self.statistic, '').lower()} of {words.quoted_listing(self.columns)}"

    def compute(self, data: Dataset) -> tuple[Column, str]:
        columns = [data[name] for name in self.columns_used()]
        needed = self.fewest or len(columns)
        if needed > len(columns):
            raise UserError(f"{needed} values are needed, but there are only {len(columns)} columns. Ask for fewer.")
        values, present = across(self.statistic, [column.values for column in columns])
        why = f"fewer than {words.count(needed, 'value is', 'values are')} there"
        return Column("", Kind.NUMBER, np.where(present < needed, np.nan, values)), left_blank(
            data, present < needed, why
        )
