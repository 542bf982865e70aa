"""Rows inserted, deleted or put in order."""

import secrets
from dataclasses import replace
from typing import Annotated, ClassVar, Self

import msgspec
import numpy as np
import pyarrow as pa

from core import words
from core.arrays import Array, Ints, among
from core.data.column import Column
from core.data.dataset import Dataset
from core.data.kinds import reconsidered
from core.data.ordering import sorted_rows
from core.errors import UserError
from core.options.fields import ColumnsField, Renaming
from core.steps.base import Step, StepContext
from core.steps.edit_cells import row_ids
from core.task import Task

_MOST_LISTED = 1000


def new_row_ids(count: int) -> list[int]:
    """At random, so that they never meet a file's ids, nor those of a step that was removed and made again."""
    return (np.random.default_rng(secrets.randbits(128)).integers(2**61, 2**62, count)).tolist()


class InsertRows(Step, frozen=True, kw_only=True):
    key: ClassVar[str] = "insert_rows"

    # The ids of the new blank rows, and of the row that they go under. With none, they go at the top.
    rows: tuple[int, ...]
    below: int | None = None

    def describe(self) -> str:
        return f"Insert {words.count(len(self.rows), 'row')}"

    def apply(self, data: Dataset, context: StepContext) -> Dataset:
        ids, at = row_ids(self.rows), 0
        if len(np.unique(ids)) < len(ids) or among(data.row_ids, ids).any():
            raise UserError("Each new row needs an id that no other row has.")
        if self.below is not None:
            if not len(above := np.flatnonzero(data.row_ids == row_ids((self.below,)))):
                rows = words.count(len(ids), "inserted row")
                return data.noting(self.id, f"Not applied: {rows}, placed under a row that is no longer in the data.")
            at = int(above[0]) + 1

        def opened(values: Array, filling: object) -> Array:
            return np.concatenate([values[:at], np.full(len(ids), filling, values.dtype), values[at:]])

        def longer(column: Column) -> Column:
            context.task.check()
            text = column.text
            if text is not None:
                text = pa.concat_arrays([text[:at], pa.nulls(len(ids), text.type), text[at:]])
            return column.changed(values=opened(column.values, column.blank_value), text=text)

        return replace(
            data,
            columns=tuple(map(longer, data.columns)),
            row_ids=opened(data.row_ids, ids),
            excluded=opened(data.excluded, False),
            filtered_out=opened(data.filtered_out, False),
        )


class DeleteRows(Step, frozen=True, kw_only=True):
    key: ClassVar[str] = "delete_rows"

    rows: tuple[int, ...] = ()
    # More ids, as little-endian 64-bit integers. A list of a million would hold up the window at every later edit.
    packed: bytes = b""

    def adding(self, ids: Ints) -> Self:
        if len(ids) <= _MOST_LISTED:
            return msgspec.structs.replace(self, rows=(*self.rows, *ids.tolist()))
        return msgspec.structs.replace(self, packed=self.packed + ids.astype("<i8").tobytes())

    def describe(self) -> str:
        return f"Delete {words.count(len(self.rows) + len(self.packed) // 8, 'row')}"

    def apply(self, data: Dataset, context: StepContext) -> Dataset:
        packed = np.frombuffer(self.packed, "<i8", len(self.packed) // 8)
        rows, kept = data.rows_of(np.concatenate([row_ids(self.rows), packed])), np.ones(len(data), bool)
        kept[rows[rows >= 0]] = False
        absent = int(np.count_nonzero(rows < 0))
        data = taken(data, np.flatnonzero(kept), context.task)
        data = replace(data, columns=tuple(map(reconsidered, data.columns)))
        if not absent:
            return data
        return data.noting(self.id, f"Not applied: deleting {words.count(absent, 'row')} that the data no longer has.")


class SortRows(Step, frozen=True, kw_only=True):
    key: ClassVar[str] = "sort_rows"
    dialog_title: ClassVar[str] = "Sort the Rows"

    by: Annotated[
        tuple[str, ...], ColumnsField("Sort by", "The first column decides, and the later ones settle its ties.")
    ] = ()
    # Those of `by` that run from largest to smallest.
    descending: tuple[str, ...] = ()

    def describe(self) -> str:
        return f"Sort the rows by {words.quoted_listing(self.by)}"

    def renamed(self, renaming: Renaming) -> Self:
        descending = tuple(map(renaming.column, self.descending))
        return msgspec.structs.replace(super().renamed(renaming), descending=descending)

    def apply(self, data: Dataset, context: StepContext) -> Dataset:
        return taken(data, sorted_rows(data, [(name, name in self.descending) for name in self.by]), context.task)


def taken(data: Dataset, rows: Ints, task: Task) -> Dataset:
    columns = [column.take(rows) for column in task.each(data.columns)]
    marks = {"excluded": data.excluded[rows], "filtered_out": data.filtered_out[rows]}
    return replace(data, columns=tuple(columns), row_ids=data.row_ids[rows], **marks)  # type: ignore[arg-type]
