"""What the user can set for a proportion or a test of fit."""

from dataclasses import replace
from typing import Annotated

from core.inference.group_tests.tally import Count
from core.inference.group_tests.wording import ALTERNATIVE
from core.inference.regression.options import Confidence
from core.options.fields import NumberField
from core.options.level_fields import GroupColumnField, LevelField, LevelOptions, SharesField


def _one_level(options: "ProportionOptions") -> bool:
    return options.level is not None


class ProportionOptions(LevelOptions, frozen=True, kw_only=True):
    column: Annotated[str | None, GroupColumnField("Column", "The category whose levels are counted.")] = None
    count: Count = None
    level: Annotated[
        str | None,
        LevelField("Share of", "One level, to test its proportion, or all, to test their fit.", "column", "All levels"),
    ] = None
    null_value: Annotated[
        float,
        NumberField(
            "Expected share", "The share to test against.", 1e-9, 1 - 1e-9, percentage=True, applies=_one_level
        ),
    ] = 0.5
    expected: Annotated[
        dict[str, float],
        SharesField(
            "Expected shares",
            "Percentages, or a ratio such as 9, 3, 3, 1. Left empty, the levels that occur are expected equally often.",
            "column",
            applies=lambda options: not _one_level(options),
        ),
    ] = {}
    alternative: Annotated[str, replace(ALTERNATIVE, applies=_one_level)] = "two_sided"
    confidence: Confidence = 0.95
