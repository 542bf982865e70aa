"""What the user can set for a time series."""

from typing import Annotated

from core.inference.regression.options import MORE, Confidence
from core.inference.series import SeriesOptions
from core.options.fields import NumberField


class AutoregressionOptions(SeriesOptions, frozen=True, kw_only=True):
    order: Annotated[
        int | None,
        NumberField(
            "Order",
            "How many earlier values each one is predicted from. Left empty, it is chosen by AIC.",
            0,
            400,
            whole=True,
            placeholder="Automatic",
        ),
    ] = None
    horizon: Annotated[int, NumberField("Steps ahead", "How far to forecast.", 0, 1000, whole=True)] = 10
    lags: Annotated[
        int | None,
        NumberField(
            "Lags to show",
            "How many steps apart the autocorrelations go up to.",
            1,
            1000,
            only_shown=True,
            whole=True,
            placeholder="Automatic",
            section=MORE,
        ),
    ] = None
    confidence: Confidence = 0.95
