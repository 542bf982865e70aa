"""What the user can set for a summary."""

from typing import Annotated

from core.data.column import Kind
from core.inference.regression.options import Confidence
from core.options.base import Options
from core.options.fields import NUMBERS, ColumnsField, FlagField
from core.options.level_fields import GroupColumnsField
from core.options.number_list import NumberListField

_GROUPING = (Kind.CATEGORY, Kind.DATE, Kind.TEXT)


class DescribeOptions(Options, frozen=True, kw_only=True):
    columns: Annotated[tuple[str, ...], ColumnsField("Summarise", "The numbers to be summarised.", NUMBERS)] = ()
    by: Annotated[
        tuple[str, ...],
        GroupColumnsField(
            "By group", "Gives a summary for each value of these columns.", _GROUPING, fewest=0, most_codes=0
        ),
    ] = ()
    overall: Annotated[
        bool,
        FlagField(
            "Add all groups together",
            "Adds a line for the rows of every group taken together.",
            applies=lambda options: bool(options.by),
        ),
    ] = False
    percentiles: Annotated[
        tuple[float, ...],
        NumberListField(
            "Percentiles",
            "Adds the values that these percentages of the rows fall below.",
            0,
            100,
            placeholder="such as 10, 90",
        ),
    ] = ()
    deviations: Annotated[
        bool,
        FlagField("Add absolute deviations", "Adds the mean and median absolute deviation, and the variance over n."),
    ] = False
    confidence: Confidence = 0.95
