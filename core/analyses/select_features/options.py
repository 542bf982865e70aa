"""What the user can set for choosing columns."""

from typing import Annotated

from core.data.column import Kind
from core.inference.multivariate.options import columns_field, count_field
from core.options.base import Options
from core.options.fields import ChoiceField, ColumnField, NumberField

USUAL_KEEP, _MOST_KEPT = 10, 100_000
_METHODS = {
    "variance": "Variance",
    "range": "Range",
    "non_normal": "Distance from a bell shape",
    "association": "Association with an outcome",
    "cluster": "One for each cluster",
}
_DISTANCES = {"absolute_correlation": "Correlation, 1 − |r|", "euclidean": "Euclidean, once scaled"}


class FeatureOptions(Options, frozen=True, kw_only=True):
    columns: Annotated[tuple[str, ...], columns_field("Columns", "The numbers to choose from.", 2)] = ()
    method: Annotated[str, ChoiceField("Choose by", "What makes a column worth keeping.", _METHODS)] = "variance"
    outcome: Annotated[
        str | None,
        ColumnField(
            "Outcome",
            "The number or category that each column is tested against.",
            (Kind.NUMBER, Kind.CATEGORY),
            applies=lambda options: options.method == "association",
        ),
    ] = None
    keep: Annotated[
        int | None,
        count_field(
            "Columns to keep",
            "Left empty: half of them up to ten, or by association all that pass the false discovery rate.",
            _MOST_KEPT,
            placeholder="Automatic",
        ),
    ] = None
    false_discovery_rate: Annotated[
        float,
        NumberField(
            "False discovery rate",
            "The share of the columns that pass which you accept may have passed by chance.",
            0.0001,
            0.5,
            percentage=True,
            applies=lambda options: options.method == "association",
        ),
    ] = 0.05
    distance: Annotated[
        str,
        ChoiceField(
            "Distance",
            "How unlike two columns are. With 1 − |r|, opposites count as alike.",
            _DISTANCES,
            applies=lambda options: options.method == "cluster",
        ),
    ] = "absolute_correlation"
    stand_in: Annotated[
        str,
        ChoiceField(
            "Keep from each",
            "Which column stands for its cluster.",
            {"central": "The most central", "variable": "The most variable"},
            applies=lambda options: options.method == "cluster",
        ),
    ] = "central"

    @property
    def candidates(self) -> list[str]:
        tested_against = self.outcome if self.method == "association" else None
        return [name for name in dict.fromkeys(self.columns) if name != tested_against]

    def kept_of(self, columns: int) -> int:
        """How many to keep, where no test decides."""
        return min(self.keep or min(USUAL_KEEP, (columns + 1) // 2), columns)
