"""The project's filter. It marks rows, so they stay in the table and come back when it is removed."""

from typing import Annotated, ClassVar

import numpy as np

from core import words
from core.data.dataset import Dataset
from core.steps.base import StepContext
from core.steps.conditions import Condition, ConditionsField, Match, absent_levels, in_words, match_field, rows_passing
from core.steps.live import LiveStep


class Filter(LiveStep, frozen=True, kw_only=True):
    key: ClassVar[str] = "filter"
    dialog_title: ClassVar[str] = "Filter Rows"
    dialog_help: ClassVar[str] = "Every analysis uses only the rows that pass. The others stay in the table, greyed."

    conditions: Annotated[
        tuple[Condition, ...], ConditionsField("Keep rows where", "A blank cell meets only the test “is blank”.")
    ] = ()
    match: Annotated[Match, match_field("conditions")] = "all"

    def describe(self) -> str:
        return f"Keep rows where {in_words(self.conditions, self.match)}"

    def apply(self, data: Dataset, context: StepContext) -> Dataset:
        passing = rows_passing(data, self.conditions, self.match)
        count = f"It lets through {words.whole(np.count_nonzero(passing))} of {words.count(len(data), 'row')}."
        filtered = data.keeping(passing)
        return filtered.noting(self.id, count, absent_levels(data, self.conditions))
