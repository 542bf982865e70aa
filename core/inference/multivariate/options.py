"""Fields that the analyses of many columns share."""

from typing import Annotated, Any

from core import words
from core.options.base import Options
from core.options.fields import ANY_KIND, CATEGORIES, NUMBERS, ColumnField, ColumnsField, FlagField, NumberField
from core.stats.cluster.lloyd import MOST_CLUSTERS

FAMILY = "Find structure"
MOST_COMPONENTS = 1000


def columns_field(label: str, purpose: str, fewest: int) -> ColumnsField:
    tip = "To add many, search the list of columns and press Ctrl+A in it, then Enter."
    return ColumnsField(label, f"{purpose} {tip}", NUMBERS, fewest=fewest)


def count_field(label: str, about: str, most: int, **extras: Any) -> NumberField:
    return NumberField(label, about, 1, most, whole=True, **extras)


Scale = Annotated[
    bool,
    FlagField("Scale the columns", "Gives every column the same spread, so that none counts more for its units alone."),
]
Clusters = Annotated[
    int | None,
    count_field(
        "Clusters",
        "How many clusters to make. Left empty, it is the number from 2 to 10 that separates them best.",
        MOST_CLUSTERS,
        placeholder="Automatic",
    ),
]


def known_groups_field(**extras: Any) -> ColumnField:
    about = "A grouping that you already have, to compare the clusters with. It plays no part in finding them."
    return ColumnField("Compare with", about, CATEGORIES, fewest=0, **extras)


class ScoreOptions(Options, frozen=True, kw_only=True):
    """For an analysis that gives each row a score on each of several components."""

    columns: Annotated[tuple[str, ...], columns_field("Columns", "The numbers to look for patterns in.", 2)] = ()
    colour: Annotated[
        str | None,
        ColumnField(
            "Colour by", "Colours the rows in the plots. It changes no number.", ANY_KIND, fewest=0, only_shown=True
        ),
    ] = None
    scale: Scale = True
    components: Annotated[
        int | None,
        count_field(
            "Components",
            "How many to describe. Left empty, the data suggest a number.",
            MOST_COMPONENTS,
            placeholder="Automatic",
        ),
    ] = None
    across: Annotated[
        int,
        count_field(
            "Component across", "The component on the plots' horizontal axis.", MOST_COMPONENTS, only_shown=True
        ),
    ] = 1
    up: Annotated[
        int, count_field("Component up", "The component on the plots' vertical axis.", MOST_COMPONENTS, only_shown=True)
    ] = 2


def title_of(method: str, columns: tuple[str, ...]) -> str:
    return f"{method} of {words.whole(len(columns))} variables" if len(columns) > 1 else method
