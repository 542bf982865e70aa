"""What the user can set for a repeated-measures ANOVA."""

from dataclasses import replace
from typing import Annotated, Any, get_args

from core.inference.group_tests.ranks import ByRank
from core.inference.means.comparisons import PAIR_ADJUSTMENTS
from core.inference.regression.options import MORE, Confidence
from core.options.base import Options
from core.options.fields import CATEGORIES, NUMBERS, ChoiceField, ColumnField, ColumnsField, TextField
from core.options.level_fields import GroupColumnsField

CORRECTIONS = {"greenhouse_geisser": "Greenhouse-Geisser", "huynh_feldt": "Huynh-Feldt", "none": "None"}
_DROPOUTS = {"mixed": "Keep them, in a mixed model", "omit": "Leave them out"}
_MEASURED = (*NUMBERS, *CATEGORIES)


def _is_long(options: Any) -> bool:
    return not options.occasions


def _is_wide(options: Any) -> bool:
    return bool(options.occasions)


class RepeatedOptions(Options, frozen=True, kw_only=True):
    occasions: Annotated[
        tuple[str, ...],
        ColumnsField(
            "A column for each occasion",
            "If each subject has one row: the columns that hold the same measurement, earliest first.",
            _MEASURED,
            fewest=0,
            applies=lambda options: options.outcome is None or _is_wide(options),
        ),
    ] = ()
    outcome: Annotated[
        str | None,
        ColumnField("Or one outcome", "If each occasion has a row: what was measured.", _MEASURED, applies=_is_long),
    ] = None
    subject: Annotated[
        str | None,
        ColumnField("Subject", "The column that says which person, animal or thing a row is of.", applies=_is_long),
    ] = None
    within: Annotated[
        tuple[str, ...],
        GroupColumnsField("Within subjects", "The visit, or the conditions that each subject had.", applies=_is_long),
    ] = ()
    between: Annotated[
        tuple[str, ...],
        GroupColumnsField("Between subjects", "Groups that each subject is in just one of, such as arms.", fewest=0),
    ] = ()
    covariates: Annotated[
        tuple[str, ...],
        ColumnsField("Allow for", "What each subject has one of, such as a baseline or a sex.", _MEASURED, fewest=0),
    ] = ()
    measure: Annotated[
        str, TextField("Call the measurement", "Its name in the result.", section=MORE, applies=_is_wide)
    ] = ""
    factors: Annotated[
        str,
        TextField(
            "Call the occasions",
            "Such as “visit”. If names such as pre_left and post_right cross two factors, “phase, side”.",
            section=MORE,
            applies=_is_wide,
        ),
    ] = ""
    dropouts: Annotated[
        str,
        ChoiceField("Subjects with gaps", "An ANOVA can use only those who miss nothing.", _DROPOUTS, section=MORE),
    ] = "mixed"
    correction: Annotated[
        str,
        ChoiceField("Correction", "Allows for some occasions being more alike than others.", CORRECTIONS, section=MORE),
    ] = "greenhouse_geisser"
    adjust: Annotated[
        str,
        ChoiceField(
            "Adjust the comparisons",
            "Allows for making several comparisons, of which some would look clear by chance.",
            PAIR_ADJUSTMENTS | {"tukey": "Tukey"},
            section=MORE,
        ),
    ] = "holm"
    confidence: Confidence = 0.95
    by_rank: Annotated[
        bool, replace(get_args(ByRank)[1], applies=lambda options: not (options.between or options.covariates))
    ] = False
