"""What the user can set for a t test."""

from typing import Annotated

from core.inference.group_tests.layout import GroupColumns, is_long
from core.inference.group_tests.margin import Claim, margin_field
from core.inference.group_tests.outcomes import Adjust, MoreOutcomes
from core.inference.group_tests.ranks import ByRank
from core.inference.group_tests.wording import ALTERNATIVE
from core.inference.regression.options import Confidence
from core.options.fields import NUMBERS, ColumnField, NumberField
from core.options.level_fields import GroupColumnField, LevelField, LevelOptions


def _grouped(options: "TTestOptions") -> bool:
    return options.group is not None and is_long(options)


class TTestOptions(LevelOptions, frozen=True, kw_only=True):
    outcome: Annotated[
        str | None, ColumnField("Outcome", "The number whose average is compared.", NUMBERS, applies=is_long)
    ] = None
    group: Annotated[
        str | None,
        GroupColumnField(
            "Between groups",
            "To compare two separate groups, the column that says which group each row is in.",
            fewest=0,
            most_codes=2,
            applies=lambda options: is_long(options) and (_grouped(options) or options.paired_with is None),
        ),
    ] = None
    paired_with: Annotated[
        str | None,
        ColumnField(
            "Or paired with",
            "To compare two measurements of each row, such as after and before, the one to subtract from the outcome.",
            NUMBERS,
            fewest=0,
            applies=lambda options: is_long(options) and (not _grouped(options) or options.paired_with is not None),
        ),
    ] = None
    group_columns: GroupColumns = ()
    more_outcomes: MoreOutcomes = ()
    adjust: Adjust = "none"
    first: Annotated[
        str | None,
        LevelField("Compare", "The group that the other is subtracted from.", "group", "Automatic", applies=_grouped),
    ] = None
    second: Annotated[
        str | None, LevelField("Against", "The group that is subtracted.", "group", "Automatic", applies=_grouped)
    ] = None
    null_value: Annotated[
        float,
        NumberField(
            "Test value",
            "The average to test against, or with groups or pairs the difference, which is usually 0.",
            -1e100,
            1e100,
        ),
    ] = 0.0
    alternative: Annotated[str, ALTERNATIVE] = "two_sided"
    confidence: Confidence = 0.95
    by_rank: ByRank = False
    claim: Claim = "difference"
    margin: Annotated[float | None, margin_field("The largest difference that would not matter.", 1e100)] = None
