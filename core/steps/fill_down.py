"""Blanks take the value above them, as where a sheet names each group only on its first row."""

from dataclasses import replace
from typing import Annotated, ClassVar

import numpy as np

from core import words
from core.data.dataset import Dataset
from core.data.keys import groups_of
from core.data.stacking import picked
from core.errors import UserError
from core.options.fields import ColumnsField
from core.steps.base import Step, StepContext


class FillDown(Step, frozen=True, kw_only=True):
    key: ClassVar[str] = "fill_down"
    dialog_title: ClassVar[str] = "Fill Down"
    dialog_help: ClassVar[str] = "Gives each blank cell the nearest value above it, with the rows as they are numbered."

    columns: Annotated[tuple[str, ...], ColumnsField("Columns", "Those whose blanks to fill.")] = ()
    within: Annotated[
        tuple[str, ...],
        ColumnsField("Separately for each", "Such as each person, so that none takes another's value.", fewest=0),
    ] = ()

    def describe(self) -> str:
        within = f", for each {words.quoted_listing(self.within)}" if self.within else ""
        return f"Fill the blanks in {words.quoted_listing(self.columns)} with the value above{within}"

    def apply(self, data: Dataset, context: StepContext) -> Dataset:
        if both := [name for name in self.within if name in self.columns]:
            raise UserError(f"{words.quoted(both[0])} is in both boxes. Fill it down in a step of its own first.")
        groups = groups_of([data[name] for name in self.within], len(data))[0]
        order = np.argsort(groups, kind="stable")
        starts, filled, count = np.diff(groups[order], prepend=-1) != 0, {}, 0
        for column in (data[name] for name in context.task.each(dict.fromkeys(self.columns))):
            rows = np.empty_like(order)
            rows[order] = order[np.maximum.accumulate(np.arange(len(data)) * (starts | ~column.blank[order]))]
            filled[column.name] = picked(column, rows)
            count += column.blank_count - filled[column.name].blank_count
        data = replace(data, columns=tuple(filled.get(column.name, column) for column in data.columns))
        return data.noting(self.id, f"It fills {words.count(count, 'cell')}.")
