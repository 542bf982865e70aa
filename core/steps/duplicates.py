"""Rows that repeat an earlier one."""

from collections.abc import Iterator, Sequence
from typing import Annotated, ClassVar

import numpy as np

from core import words
from core.arrays import Ints
from core.data.column import Column, Kind
from core.data.dataset import Dataset
from core.data.keys import groups_of
from core.options.fields import ColumnsField
from core.steps.base import Step, StepContext
from core.steps.edit_rows import taken
from core.steps.live import Computed
from core.steps.several import Several

UNIQUE, FIRST, REPEAT = 0, 1, 2


def repeats(data: Dataset, names: Sequence[str]) -> Ints:
    """Each row's mark, by those columns or else by all. A blank matches a blank."""
    groups, first = groups_of([data[name] for name in names or data.names], len(data))
    marks = np.full(len(data), REPEAT, np.int32)
    marks[first] = np.where(np.bincount(groups) > 1, FIRST, UNIQUE)
    return marks


def _found(data: Dataset, marks: Ints) -> str:
    if not len(rows := np.flatnonzero(marks == REPEAT)):
        return "No row repeats another."
    return f"{words.count(len(rows), 'row repeats', 'rows repeat')} an earlier one: {data.name_rows(rows)}."


class _ByColumns(Step, frozen=True, kw_only=True):
    columns: Annotated[
        tuple[str, ...], ColumnsField("Rows that are the same in", "Left empty, in every column.", fewest=0)
    ] = ()

    def mentions(self, name: str) -> bool:
        return not self.columns or name in self.columns

    def compared(self) -> str:
        return words.quoted_listing(self.columns) or "every column"


class RepeatMark(Computed, frozen=True, kw_only=True):
    key: ClassVar[str] = ""

    columns: Annotated[tuple[str, ...], ColumnsField("", "")] = ()

    def what(self) -> str:
        return f"whether a row repeats an earlier one in {words.quoted_listing(self.columns)}"

    def compute(self, data: Dataset) -> tuple[Column, str]:
        marks = repeats(data, self.columns)
        return Column("", Kind.CATEGORY, marks, ("unique", "first", "repeat")), _found(data, marks)


class MarkDuplicates(_ByColumns, Several, frozen=True, kw_only=True):
    key: ClassVar[str] = "mark_duplicates"
    dialog_title: ClassVar[str] = "Mark Duplicate Rows"
    dialog_help: ClassVar[str] = "Adds a column that says whether a row is unique, the first of its like, or a repeat."

    def describe(self) -> str:
        return f"Mark the rows that are the same in {self.compared()}"

    def planned(self, data: Dataset) -> Iterator[Computed]:
        yield RepeatMark(columns=self.columns or data.names, name=words.unused_name("duplicate", data.names))


class DropDuplicates(_ByColumns, frozen=True, kw_only=True):
    key: ClassVar[str] = "drop_duplicates"
    dialog_title: ClassVar[str] = "Drop Duplicate Rows"
    dialog_help: ClassVar[str] = "Keeps the first of each set of rows that are the same, and deletes the others."

    def describe(self) -> str:
        return f"Drop the rows that repeat an earlier one in {self.compared()}"

    def apply(self, data: Dataset, context: StepContext) -> Dataset:
        marks = repeats(data, self.columns)
        kept = taken(data, np.flatnonzero(marks != REPEAT), context.task) if REPEAT in marks else data
        return kept.noting(self.id, _found(data, marks))
