"""Cells typed, pasted or cleared in the table."""

from collections.abc import Mapping
from dataclasses import replace
from typing import ClassVar, Self

import msgspec
import numpy as np
import pyarrow as pa

from core import words
from core.data.cell_edits import with_cells
from core.data.cells.rules import DateOrder, DecimalMark, Rules
from core.data.dataset import Dataset
from core.errors import UserError
from core.options.fields import Renaming
from core.steps.base import Step, StepContext

# Going through more cells than this at every key would hold up the window.
LONG_RUN = 5000


class Typed(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """The text for each of these row ids. Where an id is repeated, the last holds."""

    rows: tuple[int, ...]
    cells: tuple[str, ...]

    def then(self, later: "Typed") -> "Typed":
        if len(self.rows) + len(later.rows) > LONG_RUN:
            return Typed(self.rows + later.rows, self.cells + later.cells)
        return Typed.of(dict(zip(self.rows + later.rows, self.cells + later.cells, strict=True)))

    @classmethod
    def of(cls, cells: Mapping[int, str]) -> "Typed":
        return cls(tuple(cells), tuple(cells.values()))


class EditCells(Step, frozen=True, kw_only=True):
    key: ClassVar[str] = "edit_cells"

    columns: dict[str, Typed]
    # How the user writes what could be read two ways.
    decimal_mark: DecimalMark | None = None
    date_order: DateOrder | None = None
    # Whether 8:30 in an empty column is a time.
    times: bool | msgspec.UnsetType = msgspec.UNSET

    @property
    def size(self) -> int:
        return sum(len(typed.rows) for typed in self.columns.values())

    def describe(self) -> str:
        return f"Edit {words.count(self.size, 'cell')} in {words.quoted_listing(self.columns)}"

    def renamed(self, renaming: Renaming) -> Self:
        def followed(name: str, typed: Typed) -> Typed:
            levels = renaming.levels.get(name)
            return Typed(typed.rows, tuple(levels.get(cell, cell) for cell in typed.cells)) if levels else typed

        columns = {renaming.column(name): followed(name, typed) for name, typed in self.columns.items()}
        return msgspec.structs.replace(self, columns=columns)

    def apply(self, data: Dataset, context: StepContext) -> Dataset:
        edited, lost, rules = {}, {}, Rules(self.decimal_mark, self.date_order, times=bool(self.times))
        for name, typed in context.task.each(self.columns.items()):
            if len(typed.rows) != len(typed.cells):
                raise UserError(f"The edits to {words.quoted(name)} need one cell for each row.")
            ids, from_end = np.unique(row_ids(typed.rows)[::-1], return_index=True)
            rows = data.rows_of(ids) if name in data else np.full(len(ids), -1)
            if (found := rows >= 0).any():
                cells = pa.array(typed.cells, pa.string()).take(len(typed.rows) - 1 - from_end[found])
                edited[name] = with_cells(data[name], rows[found], cells, rules)
            if not found.all():
                lost[name] = int(np.count_nonzero(~found))
        data = replace(data, columns=tuple(edited.get(column.name, column) for column in data.columns))
        if not lost:
            return data
        edits = f"{words.count(sum(lost.values()), 'edit')} to {words.quoted_listing(lost)}"
        return data.noting(self.id, f"Not applied: {edits}, made in rows or columns that are no longer in the data.")


def row_ids(ids: tuple[int, ...]) -> np.ndarray:
    try:
        return np.array(ids, np.int64)
    except OverflowError:
        raise UserError("A row id is too large. Ids are whole numbers of at most 18 digits.") from None
