"""Steps that keep up with later ones, as a spreadsheet's formulas and filters do."""

from dataclasses import replace
from typing import Annotated, Self

import msgspec
import numpy as np

from core import words
from core.arrays import Bools, Floats
from core.data.column import Column, Kind
from core.data.dataset import Dataset
from core.options.fields import Renaming, TextField
from core.stats.weighted import Weighted
from core.steps.base import Step, StepContext


class LiveStep(Step, frozen=True, kw_only=True):
    """It is done again whenever a later step changes the columns that it uses. `core.project.stage` sees to that."""

    def reads_rows(self) -> bool:
        """True if one row's outcome depends on which others are in use."""
        return False

    def reads_order(self) -> bool:
        return False

    def survives(self, renaming: Renaming) -> bool:
        """False if levels are merged that it has to tell apart."""
        return True


class Computed(LiveStep, frozen=True, kw_only=True):
    """Adds one column, worked out from others."""

    name: Annotated[str, TextField("Name of the new column", "Left empty, it is named for what it holds.")] = ""

    def compute(self, data: Dataset) -> tuple[Column, str]:
        """The column, under any name, and a sentence for the user if there is anything to say."""
        raise NotImplementedError

    def usual_name(self) -> str:
        raise NotImplementedError

    def what(self) -> str:
        """What the column holds, in words."""
        raise NotImplementedError

    def column_made(self) -> str:
        return self.name or self.usual_name()

    def describe(self) -> str:
        return f"Add {words.quoted(self.column_made())}: {self.what()}"

    def renamed(self, renaming: Renaming) -> Self:
        renamed = super().renamed(renaming)
        return self if renamed == self else msgspec.structs.replace(renamed, name=self.column_made())

    def apply(self, data: Dataset, context: StepContext) -> Dataset:
        data.check_unused(self.column_made())
        with np.errstate(all="ignore"):
            column, remark = self.compute(data)
        if column.is_measured:
            column = column.changed(values=np.where(np.isfinite(column.values), column.values, np.nan))
        used = [data[name] for name in self.columns_used() if name in data]
        sources = frozenset(mark for each in used for mark in (each.name, each.version, *each.made_from) if mark)
        column = replace(column, name=self.column_made(), version="", origin=self.id, made_from=sources)
        return data.with_column(column).noting(self.id, remark)


def left_blank(data: Dataset, lost: Bools, why: str) -> str:
    rows = np.flatnonzero(lost)
    if not len(rows):
        return ""
    return f"{words.count(len(rows), 'cell is', 'cells are')} left blank, since {why}: {data.name_rows(rows)}."


def case_counts(data: Dataset) -> Floats | None:
    """What each row stands for under frequency weights. With weights that every analysis refuses, none."""
    weight = data.study.weight
    if not weight or weight.kind != "frequency" or weight.column not in data:
        return None
    column = data[weight.column]
    counts = np.where(column.blank, 0, column.values)
    unusable = (counts < 0) | (counts % 1 != 0)
    return None if column.kind is not Kind.NUMBER or unusable[data.in_use].any() else np.where(unusable, 0, counts)


def cases_in_use(data: Dataset, values: Floats) -> tuple[Weighted, Bools]:
    """The values that a summary down a column is of, and their rows."""
    counts, rows = case_counts(data), data.in_use & np.isfinite(values)
    if counts is None:
        return Weighted(values[rows]), rows
    rows &= counts > 0
    return Weighted(values[rows], counts[rows]), rows
