"""A column that numbers the rows, so that each can still be told after a reshape."""

from typing import ClassVar

import numpy as np

from core.data.column import Column, Kind
from core.data.dataset import Dataset
from core.steps.live import Computed


class RowNumber(Computed, frozen=True, kw_only=True):
    key: ClassVar[str] = "row_number"
    dialog_title: ClassVar[str] = "Number the Rows"
    dialog_help: ClassVar[str] = "Counts from 1, down the table as it is now."

    def usual_name(self) -> str:
        return "row"

    def what(self) -> str:
        return "the row's number"

    def compute(self, data: Dataset) -> tuple[Column, str]:
        return Column("", Kind.NUMBER, np.arange(1.0, len(data) + 1)), ""
