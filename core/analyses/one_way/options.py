"""What the user can set for a one-way ANOVA."""

from typing import Annotated

from core.inference.group_tests.layout import GroupColumns, is_long
from core.inference.group_tests.outcomes import Adjust, MoreOutcomes
from core.inference.group_tests.ranks import ByRank
from core.inference.means.options import marks_field
from core.inference.regression.options import MORE, Confidence
from core.options.fields import NUMBERS, ColumnField, FlagField
from core.options.level_fields import GroupColumnField, LevelField, LevelOptions


class OneWayOptions(LevelOptions, frozen=True, kw_only=True):
    outcome: Annotated[str | None, ColumnField("Outcome", "The number to compare.", NUMBERS, applies=is_long)] = None
    group: Annotated[
        str | None, GroupColumnField("Groups", "The column that says which group each row is in.", applies=is_long)
    ] = None
    group_columns: GroupColumns = ()
    repeated: Annotated[
        bool,
        FlagField(
            "Same cases in each column",
            "The columns are visits or conditions, and each row is one case measured in all of them.",
            applies=lambda options: bool(options.group_columns),
        ),
    ] = False
    control: Annotated[
        str | None,
        LevelField(
            "Against a control (Dunnett)",
            "Compares each group with this one alone, which has more power than comparing every pair.",
            "group",
            "No: every pair",
            applies=is_long,
        ),
    ] = None
    more_outcomes: MoreOutcomes = ()
    adjust: Adjust = "none"
    marks: Annotated[str, marks_field()] = "none"
    equal_spread: Annotated[
        bool,
        FlagField(
            "Assume equal spread",
            "Leads with the classical F test and Tukey's, not Welch's and Games-Howell.",
            section=MORE,
            applies=lambda options: not options.is_repeated,
        ),
    ] = False
    confidence: Confidence = 0.95
    by_rank: ByRank = False

    @property
    def is_repeated(self) -> bool:
        return self.repeated and bool(self.group_columns)
