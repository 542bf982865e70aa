"""What the user can set for a forecast."""

from typing import Annotated

from core.inference.regression.options import MORE, Confidence
from core.inference.series import SeriesOptions
from core.options.fields import ChoiceField, NumberField

_METHODS = {None: "Automatic", "ets": "Exponential smoothing", "arima": "ARIMA"}
_SWINGS = {None: "Automatic", "steady": "Stay the same size", "growing": "Grow with the level (log)"}


class ForecastOptions(SeriesOptions, frozen=True, kw_only=True):
    horizon: Annotated[
        int | None,
        NumberField(
            "Steps ahead", "Left empty, it is one season, or ten steps.", 1, 1000, whole=True, placeholder="Automatic"
        ),
    ] = None
    season: Annotated[
        int | None,
        NumberField(
            "Steps in a season",
            "12 for months in a year, 7 for days in a week, 1 for none. Left empty, it is found from the dates.",
            1,
            400,
            whole=True,
            placeholder="Automatic",
        ),
    ] = None
    method: Annotated[
        str | None, ChoiceField("Method", "Automatic is exponential smoothing, or ARIMA if there are gaps.", _METHODS)
    ] = None
    swings: Annotated[
        str | None, ChoiceField("Swings", "Growing swings are modelled on the logarithm.", _SWINGS, section=MORE)
    ] = None
    confidence: Confidence = 0.95
