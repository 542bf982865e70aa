"""An earlier row's value, or the change since it."""

from typing import Annotated, ClassVar

import numpy as np

from core import words
from core.arrays import Ints
from core.data.column import Column, Kind, to_the_millisecond
from core.data.dataset import Dataset
from core.data.decimals import subtracted
from core.data.keys import groups_of
from core.data.stacking import picked
from core.errors import UserError
from core.options.fields import ColumnField, ColumnsField, FlagField, NumberField
from core.steps.live import Computed


class Lag(Computed, frozen=True, kw_only=True):
    key: ClassVar[str] = "lag"
    dialog_title: ClassVar[str] = "Lag or Difference"
    dialog_help: ClassVar[str] = (
        "Gives each row an earlier row's value, or the change since. "
        "Rows that are filtered out are skipped. An excluded row keeps its place, as a blank."
    )

    column: Annotated[str | None, ColumnField("Column", "The values to look back at.")] = None
    rows: Annotated[
        int, NumberField("Rows back", "A negative number looks ahead.", -1_000_000, 1_000_000, whole=True)
    ] = 1
    difference: Annotated[bool, FlagField("Give the difference", "This row's value minus the earlier one.")] = False
    order_by: Annotated[
        str | None, ColumnField("In order of", "Left empty, the rows are taken as the table has them now.", fewest=0)
    ] = None
    within: Annotated[
        tuple[str, ...], ColumnsField("Separately for each", "Such as each person, or each site.", fewest=0)
    ] = ()

    def reads_rows(self) -> bool:
        return True

    def reads_order(self) -> bool:
        return self.order_by is None

    def usual_name(self) -> str:
        how = "change in" if self.difference else "previous" if self.rows >= 0 else "next"
        return f"{how} {self.column or ''}" + (f" {abs(self.rows)}" if abs(self.rows) != 1 else "")

    def what(self) -> str:
        name = words.quoted(self.column or "")
        when = f"{words.count(abs(self.rows), 'row')} {'back' if self.rows >= 0 else 'ahead'}"
        order = f", in order of {words.quoted(self.order_by)}" if self.order_by else ""
        within = f", for each {words.quoted_listing(self.within)}" if self.within else ""
        return (f"{name} minus its value {when}" if self.difference else f"{name} from {when}") + order + within

    def compute(self, data: Dataset) -> tuple[Column, str]:
        column = data[self.column or ""].scored if self.difference else data[self.column or ""]
        earlier = picked(column, self._earlier_rows(data)).changed(label="", codebook=None)
        if not self.difference:
            return earlier, ""
        if not column.is_measured:
            raise UserError(f"{words.quoted(column.name)} holds {column.kind.noun}, which have no differences.")
        if column.kind is Kind.DATE:
            return Column("", Kind.NUMBER, to_the_millisecond(column.values - earlier.values), unit="days"), ""
        return Column("", Kind.NUMBER, subtracted(column.values, earlier.values), unit=column.unit), ""

    def _earlier_rows(self, data: Dataset) -> Ints:
        keys = [data[name] for name in (*self.within, self.order_by) if name]
        placed = ~data.filtered_out
        for key in keys:
            placed = placed & ~key.blank
        order = np.flatnonzero(placed)
        order = order[np.argsort(groups_of(keys, len(data))[0][order], kind="stable")]
        groups = groups_of(keys[: len(self.within)], len(data))[0]
        places = np.arange(max(self.rows, 0), min(len(order), len(order) + self.rows))
        now, then = order[places], order[places - self.rows]
        earlier = np.full(len(data), -1)
        earlier[now] = np.where((groups[now] == groups[then]) & ~data.excluded[then], then, -1)
        return earlier
