"""A series' forecast, and how the same way of forecasting did on its last stretch."""

from dataclasses import dataclass

import numpy as np

from core import words
from core.analyses.forecast.options import ForecastOptions
from core.analysis import Context
from core.arrays import Floats
from core.errors import UserError
from core.inference.series import Series
from core.stats.forecasting import LONGEST_ESTIMATED_SEASON, Forecaster, forecaster, without_gaps

_FEWEST, _MOST, _MOST_FOR_ARIMA = 10, 50_000, 5000


@dataclass(frozen=True, eq=False)
class Trial:
    actual: Floats
    # The estimate and the ends of its interval.
    forecast: tuple[Floats, Floats, Floats]
    naive: Floats

    def miss(self, predicted: Floats) -> float:
        return float(np.nanmean(np.abs(self.actual - predicted)))


@dataclass(frozen=True, eq=False)
class Forecast:
    series: Series
    # That the dates suggest, or the user gave.
    season: int
    model: Forecaster
    ahead: tuple[Floats, Floats, Floats]
    trial: Trial | None

    @classmethod
    def of(cls, options: ForecastOptions, context: Context) -> "Forecast":
        series, task = Series.of(context.data, options), context.task
        y, name, season = series.values, words.quoted(series.column.name), options.season or series.season
        if not _FEWEST <= series.count <= len(y) <= min(_MOST, 2 * series.count):
            raise UserError(
                f"This needs from {_FEWEST} to {words.whole(_MOST)} steps, over half of them with a value, and {name} "
                f"has {words.whole(series.count)} values in {words.whole(len(y))}. Filter, or aggregate to "
                "longer steps."
            )
        if options.swings == "growing" and np.nanmin(y) <= 0:
            raise UserError(f"{name} is not always above zero, so it has no logarithm. Change “Swings”.")
        is_gappy, suits_arima = series.count < len(y), season <= LONGEST_ESTIMATED_SEASON and len(y) <= _MOST_FOR_ARIMA
        if options.method == "arima" and not suits_arima:
            raise UserError(
                f"ARIMA takes at most {words.whole(_MOST_FOR_ARIMA)} steps, and {LONGEST_ESTIMATED_SEASON} in "
                "a season. "
                "Choose exponential smoothing."
            )
        arima = options.method == "arima" or (options.method is None and is_gappy and suits_arima)
        log = None if options.swings is None else options.swings == "growing"
        horizon = options.horizon or (season if season > 1 else 10)

        def fitted(some: Floats, start: float) -> Forecaster | None:
            return forecaster(some if arima else without_gaps(some), season, arima, log, task.part(start, start + 0.5))

        if not (model := fitted(y, 0)):
            raise UserError(
                f"No model can be fitted to {name}, which is too short or too regular. Try the other method."
            )
        kept, trial = len(y) - min(max(horizon, season), len(y) // 4), None
        if np.count_nonzero(~np.isnan(y[:kept])) >= _FEWEST - 2 and (earlier := fitted(y[:kept], 0.5)):
            last = without_gaps(y[:kept])[-min(model.season, kept) :]
            trial = Trial(y[kept:], earlier.ahead(len(y) - kept, options.confidence), np.resize(last, len(y) - kept))
        return cls(series, season, model, model.ahead(horizon, options.confidence), trial)

    @property
    def name(self) -> str:
        given = self.model.given
        if self.model.is_arima:
            seasonal = "({},{},{})[{}]".format(*given["seasonal_order"]) * (self.model.season > 1)
            drift = " with drift" * (given["trend"] == "c" and given["order"][1] + given["seasonal_order"][1] > 0)
            said = "ARIMA({},{},{})".format(*given["order"]) + seasonal + drift
        else:
            trend = "no trend" if "trend" not in given else "a fading trend" if "damped_trend" in given else "a trend"
            season = f"a season of {self.model.season} steps" if self.model.season > 1 else "no season"
            said = f"exponential smoothing with {trend} and {season}"
        return said + ", on the logarithm" * self.model.logged
