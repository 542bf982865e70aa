"""What the user can set for a one-way ANOVA."""

from typing import Annotated

from core.inference.group_tests.ranks import ByRank
from core.inference.means.options import marks_field
from core.inference.regression.options import MORE, Confidence
from core.options.base import Options
from core.options.fields import NUMBERS, ColumnField, FlagField
from core.options.level_fields import GroupColumnField


class OneWayOptions(Options, frozen=True, kw_only=True):
    outcome: Annotated[str | None, ColumnField("Outcome", "The number to compare.", NUMBERS)] = None
    group: Annotated[str | None, GroupColumnField("Groups", "The column that says which group each row is in.")] = None
    marks: Annotated[str, marks_field()] = "none"
    equal_spread: Annotated[
        bool,
        FlagField(
            "Assume equal spread", "Leads with Fisher's and Tukey's tests, not Welch's and Games-Howell.", section=MORE
        ),
    ] = False
    confidence: Confidence = 0.95
    by_rank: ByRank = False
