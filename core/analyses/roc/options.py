"""What the user can set for diagnostic tests."""

from typing import Annotated

from core.data.dataset import Dataset
from core.errors import Incomplete
from core.inference.regression.options import MORE, Confidence
from core.options.analyses_field import ModelsField
from core.options.event_field import SecondLevelField
from core.options.fields import CATEGORIES, NUMBERS, ColumnsField, NumberField
from core.options.level_fields import GroupColumnField, LevelOptions


class RocOptions(LevelOptions, frozen=True, kw_only=True):
    outcome: Annotated[
        str | None, GroupColumnField("True state", "Who has the condition, by the reference standard.", fewest=0)
    ] = None
    event: Annotated[
        str | None, SecondLevelField("Event", "The value that means that the condition is there.", "outcome")
    ] = None
    columns: Annotated[
        tuple[str, ...],
        ColumnsField("Tests", "Measurements, ratings or results that should tell it.", NUMBERS + CATEGORIES, fewest=0),
    ] = ()
    models: Annotated[
        tuple[str, ...],
        ModelsField("Models", "Regressions of a yes or no, whose chances are taken as a test.", "columns in “Tests”"),
    ] = ()
    cutoff: Annotated[
        float | None,
        NumberField(
            "Cut-off", "Of the first test. Drag its line in the plot, or type it.", placeholder="By Youden's index"
        ),
    ] = None
    lower: Annotated[
        tuple[str, ...],
        ColumnsField(
            "Lower is positive in",
            "Tests whose low values point to the condition.",
            NUMBERS + CATEGORIES,
            fewest=0,
            section=MORE,
        ),
    ] = ()
    prevalence: Annotated[
        float | None,
        NumberField(
            "Prevalence",
            "How common the condition is where the test will be used. Predictive values depend on it.",
            1e-9,
            1 - 1e-9,
            percentage=True,
            placeholder="As in these rows",
            section=MORE,
        ),
    ] = None
    confidence: Confidence = 0.95

    @property
    def tested(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys([*self.columns, *self.lower]))

    def check(self, data: Dataset) -> None:
        super().check(data)
        if not self.models and not (self.outcome and self.tested):
            raise Incomplete("Put a column in “True state” and at least one in “Tests”, or tick a model.")
