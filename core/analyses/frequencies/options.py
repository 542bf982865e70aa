"""What the user can set for counts."""

from typing import Annotated

from core.inference.regression.options import Confidence
from core.options.base import Options
from core.options.fields import ColumnField, ColumnsField, FlagField


class FrequencyOptions(Options, frozen=True, kw_only=True):
    column: Annotated[str | None, ColumnField("Count", "The column whose values are counted.")] = None
    by: Annotated[str | None, ColumnField("By group", "Counts within each value of this column.", fewest=0)] = None
    more_columns: Annotated[
        tuple[str, ...],
        ColumnsField(
            "More columns",
            "Counts these too, in one table. Ratings on one scale are drawn together. "
            "The yes/no columns of a tick-all-that-apply question get a line each.",
            fewest=0,
        ),
    ] = ()
    commonest_first: Annotated[
        bool, FlagField("Commonest first", "Orders the values by their counts, and not in their own order.")
    ] = False
    confidence: Confidence = 0.95

    @property
    def counted(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(filter(None, (self.column, *self.more_columns))))
