"""What the user can set for a table of counts."""

from typing import Annotated

from core.inference.group_tests.margin import Claim, margin_field
from core.inference.group_tests.tally import Count
from core.inference.regression.options import MORE, Confidence
from core.options.fields import ChoiceField, FlagField
from core.options.level_fields import GroupColumnField, GroupColumnsField, LevelField, LevelOptions

PERCENTAGES = {"row": "Each row", "column": "Each column", "total": "The whole table"}


class CrosstabOptions(LevelOptions, frozen=True, kw_only=True):
    rows: Annotated[str | None, GroupColumnField("Rows", "The groups to compare, or the first of two answers.")] = None
    columns: Annotated[str | None, GroupColumnField("Columns", "The outcome or answer that is counted in each.")] = None
    count: Count = None
    strata: Annotated[
        tuple[str, ...],
        GroupColumnsField(
            "Allow for (Mantel-Haenszel)",
            "Compares two groups only within each centre, age band or other stratum, and pools the results.",
            fewest=0,
            section=MORE,
            applies=lambda options: not options.paired,
        ),
    ] = ()
    paired: Annotated[
        bool,
        FlagField(
            "Asked twice (McNemar)",
            "Rows and Columns are one question put to the same cases twice, and you want to know whether it shifted.",
        ),
    ] = False
    percentages: Annotated[str, ChoiceField("Percentages of", "What adds up to 100%.", PERCENTAGES)] = "row"
    reference: Annotated[
        str | None,
        LevelField(
            "Reference row",
            "It comes first, and in a 2 × 2 table the other row is compared with it.",
            "rows",
            "The first level",
            section=MORE,
            applies=lambda options: not options.paired,
        ),
    ] = None
    event: Annotated[
        str | None,
        LevelField(
            "Outcome of interest",
            "It comes last, and in a 2 × 2 table its share is what is compared.",
            "columns",
            "The last level",
            section=MORE,
        ),
    ] = None
    confidence: Confidence = 0.95
    claim: Claim = "difference"
    margin: Annotated[
        float | None, margin_field("The largest difference between the two shares that would not matter.", 0.999, True)
    ] = None
