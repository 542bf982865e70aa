"""What the user can set for a prediction profiler."""

from typing import Annotated

from core.inference.probing.fields import SettingsField, TargetField
from core.inference.probing.model import ProbeOptions
from core.inference.regression.options import MORE
from core.options.fields import PREDICTORS, ColumnsField, FlagField
from core.options.model_fields import Case

USUAL_PANELS, MOST_PANELS = 8, 16


class WhatIfOptions(ProbeOptions, frozen=True, kw_only=True):
    target: Annotated[str | None, TargetField("Predict", "Which of the model's outcomes is shown.")] = None
    values: Annotated[
        Case,
        SettingsField("Values", "The values to predict for. One left empty is the average, or the commonest level."),
    ] = {}
    one_row: Annotated[
        bool,
        FlagField(
            "Shade where one new row may fall",
            "Adds the prediction interval, which allows for the scatter of rows. Linear and mixed models have one.",
            section=MORE,
        ),
    ] = False
    columns: Annotated[
        tuple[str, ...],
        ColumnsField(
            "Columns to show",
            f"The columns that get a panel. Left empty, they are the {USUAL_PANELS} that move the prediction most.",
            PREDICTORS,
            only_shown=True,
            fewest=0,
            section=MORE,
        ),
    ] = ()
