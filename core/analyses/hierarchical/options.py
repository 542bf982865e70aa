"""What the user can set for a tree."""

from typing import Annotated

from core.inference.multivariate.options import Clusters, Scale, columns_field, known_groups_field
from core.inference.regression.options import MORE
from core.options.base import Options
from core.options.fields import ChoiceField

LINKAGES = {
    "ward": "Ward",
    "complete": "Complete",
    "average": "Average",
    "single": "Single",
    "mcquitty": "McQuitty",
    "median": "Median",
    "centroid": "Centroid",
    "divisive": "Divisive, by spanning tree",
}
DISTANCES = {
    "euclidean": "Euclidean",
    "manhattan": "Manhattan",
    "mahalanobis": "Mahalanobis",
    "correlation": "Correlation, 1 − r",
    "absolute_correlation": "Correlation, 1 − |r|",
}


class TreeOptions(Options, frozen=True, kw_only=True):
    columns: Annotated[tuple[str, ...], columns_field("Columns", "The numbers to compare by.", 1)] = ()
    of: Annotated[
        str,
        ChoiceField(
            "Make a tree of",
            "Whether similar rows or similar columns are joined.",
            {"rows": "Rows", "columns": "Columns"},
        ),
    ] = "rows"
    clusters: Clusters = None
    scale: Scale = True
    linkage: Annotated[
        str,
        ChoiceField(
            "Linkage", "How the gap between two clusters is measured. Ward makes compact ones.", LINKAGES, section=MORE
        ),
    ] = "ward"
    distance: Annotated[
        str,
        ChoiceField(
            "Distance",
            "How the gap between two items is measured. Euclidean is a straight line.",
            DISTANCES,
            section=MORE,
        ),
    ] = "euclidean"
    known_groups: Annotated[str | None, known_groups_field(applies=lambda options: options.of == "rows")] = None

    @property
    def merging(self) -> str:
        """Cutting the minimum spanning tree's longest links, one by one, undoes single linkage's merges."""
        return "single" if self.linkage == "divisive" else self.linkage
