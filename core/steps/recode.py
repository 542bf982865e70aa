"""New values for old, in a new column."""

from typing import Annotated, ClassVar

import numpy as np
import pyarrow as pa

from core import words
from core.data.cells.categories import recoded
from core.data.column import Column, Kind
from core.data.dataset import Dataset
from core.data.keys import groups_of
from core.data.kinds import MOST_LEVELS, column_from_text
from core.data.stacking import picked
from core.errors import Incomplete, UserError
from core.options.fields import ChoiceField, ColumnField, Renaming
from core.steps.base import StepContext
from core.steps.fields import RecodingField
from core.steps.live import Computed

Others = Annotated[
    str,
    ChoiceField(
        "Values with nothing typed",
        "This also goes for values that first appear in later data.",
        {"keep": "Stay as they are", "blank": "Become blank"},
    ),
]


def as_levels(column: Column) -> Column:
    """The column as categories, each spelt as its cells are shown."""
    if column.kind is Kind.CATEGORY and len(column.levels) <= MOST_LEVELS:
        return column
    groups, first = groups_of([column], len(column))
    first = first[~column.blank[first]]
    if len(first) > MOST_LEVELS:
        raise UserError(
            f"{words.quoted(column.name)} has {words.whole(len(first))} different values, and at most "
            f"{words.whole(MOST_LEVELS)} can be "
            "recoded. Use bins or a formula."
        )
    levels = tuple(column.cell(row) for row in first)
    return Column(column.name, Kind.CATEGORY, np.where(column.blank, -1, groups).astype(np.int32), levels)


class Recode(Computed, frozen=True, kw_only=True):
    key: ClassVar[str] = "recode"
    dialog_title: ClassVar[str] = "Recode"
    dialog_help: ClassVar[str] = (
        "Replaces values with new ones, in a new column. "
        "Give several values the same new one to merge them. All numbers make a number column."
    )

    column: Annotated[str | None, ColumnField("Column", "The values to replace.")] = None
    values: Annotated[dict[str, str], RecodingField("New values", "Type what each value becomes.")] = {}
    others: Others = "keep"

    def usual_name(self) -> str:
        return f"{self.column or ''} recoded"

    def changes(self) -> str:
        return words.listing([f"{old} as {new or 'blank'}" for old, new in self.values.items()], most=12)

    def what(self) -> str:
        return f"{words.quoted(self.column or '')} with {self.changes()}"

    def survives(self, renaming: Renaming) -> bool:
        pairs = {(renaming.level(self.column or "", old), new) for old, new in self.values.items()}
        return len(pairs) == len(dict(pairs))

    def choices(self, data: Dataset, context: StepContext) -> tuple[str, ...]:
        return as_levels(data[self.column]).levels if self.column else ()

    def compute(self, data: Dataset) -> tuple[Column, str]:
        old = as_levels(data[self.column or ""])
        if not self.values:
            raise Incomplete("Type a new value beside at least one of the old.")
        new = [self.values.get(level, level if self.others == "keep" else "") for level in old.levels]
        absent = [value for value in self.values if value not in old.levels]
        remark = f"{words.quoted(old.name)} has no {words.quoted_listing(absent, 'or')}." if absent else ""
        read = column_from_text("", pa.array([cell or None for cell in new], pa.string()))
        if read.is_measured and read.blank_count == new.count(""):
            return picked(read, old.values), remark
        place = {level: i for i, level in enumerate(dict.fromkeys(filter(None, new)))}
        codes = recoded(old.values, [place.get(cell, -1) for cell in new])
        # Merging neighbours leaves a scale in order.
        in_order = old.ordered and bool(np.all(np.diff([place[cell] for cell in new if cell]) >= 0))
        return Column("", Kind.CATEGORY, codes, (*place,), ordered=in_order), remark
