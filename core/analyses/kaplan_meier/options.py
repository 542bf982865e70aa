"""What the user can set for survival curves."""

from dataclasses import dataclass
from typing import Annotated, Any

import msgspec

from core.inference.regression.options import MORE, Confidence
from core.options.elapsed import DAYS_IN, Since, TimeOrDate, TimeUnit, days_in_unit
from core.options.event_field import SecondLevelField
from core.options.fields import ChoiceField, ColumnsField, FlagField, NumberField
from core.options.level_fields import GroupColumnField, LevelField, LevelOptions
from core.options.number_list import NumberListField
from core.stats.adjust import ADJUSTMENTS

_PLOT = "Plot"


@dataclass(frozen=True, eq=False)
class CensoredField(LevelField):
    def wanted(self, options: Any, levels: tuple[str, ...]) -> bool:
        return len(levels) > 2


@dataclass(frozen=True, eq=False)
class _Shown(FlagField):
    section: str = _PLOT
    only_shown: bool = True


def _has_groups(options: "CurvesOptions") -> bool:
    return options.group is not None


class CurvesOptions(LevelOptions, frozen=True, kw_only=True):
    outcome: TimeOrDate = msgspec.field(default=None, name="time")
    status: Annotated[
        str | None, GroupColumnField("Status", "Whether that time ended in the event, or follow-up just stopped.")
    ] = None
    event: Annotated[
        str | None, SecondLevelField("Event", "The value of the status that means that it happened.", "status")
    ] = None
    censored: Annotated[
        str | None,
        CensoredField(
            "Censored",
            "Where the status has more than two values, the one that means that follow-up just stopped.",
            "status",
            "0, or a word such as Alive",
        ),
    ] = None
    group: Annotated[
        str | None, GroupColumnField("Groups", "Each of its groups gets a curve, and they are compared.", fewest=0)
    ] = None
    since: Since = None
    unit: TimeUnit = "days"
    at: Annotated[
        tuple[float, ...],
        NumberListField("At the times", "The times at which to read off each curve.", 0, placeholder="Round ones"),
    ] = ()
    summary: Annotated[
        str,
        ChoiceField(
            "Lead with",
            "Restricted means compare groups fairly even where their curves cross.",
            {
                "median": "The median time",
                "chance": "The chance at the last of those times",
                "mean": "The restricted mean",
            },
            section=MORE,
        ),
    ] = "median"
    until: Annotated[
        float | None,
        NumberField(
            "Restricted mean up to",
            "The mean time without the event is counted up to this time.",
            1e-100,
            placeholder="As far as all are followed",
            section=MORE,
        ),
    ] = None
    strata: Annotated[
        tuple[str, ...],
        ColumnsField(
            "Strata",
            "The tests and hazard ratios compare groups only within these, such as hospitals.",
            fewest=0,
            section=MORE,
            applies=_has_groups,
        ),
    ] = ()
    adjust: Annotated[
        str,
        ChoiceField(
            "Adjust p-values",
            "Allows for comparing every pair of three or more groups.",
            {"none": "No"} | ADJUSTMENTS,
            section=MORE,
            applies=_has_groups,
        ),
    ] = "holm"
    competing: Annotated[
        bool,
        FlagField(
            "Other events compete",
            "Further values of the status are events that rule this one out. Turned off, they count as censored.",
            section=MORE,
        ),
    ] = True
    confidence: Confidence = 0.95
    axis_unit: Annotated[
        str | None,
        ChoiceField(
            "Time axis in",
            "For a time whose unit is days, weeks, months or years. Tables and sentences keep the time's own.",
            {None: "The time's own unit"} | {key: key.title() for key in DAYS_IN},
            section=_PLOT,
            only_shown=True,
            matters=lambda options, data: bool(
                options.since or (options.outcome in data.names and days_in_unit(data[options.outcome]))
            ),
        ),
    ] = None
    bands: Annotated[bool, _Shown("Confidence bands", "Shades the interval around each of up to four curves.")] = True
    marks: Annotated[bool, _Shown("Censoring marks", "A stroke wherever follow-up stopped without the event.")] = True
    at_risk: Annotated[bool, _Shown("Numbers at risk", "How many are still followed, under each tick.")] = True
    rising: Annotated[
        bool, _Shown("Rise from zero", "Draws the share that has had the event, as suits a rare one.")
    ] = False
