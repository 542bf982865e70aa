"""The series with its forecast, its autocorrelations, and the model's misses."""

from functools import partial

import numpy as np

from core import words
from core.analyses.autoregression.model import Model
from core.analyses.autoregression.sentences import chance_bound
from core.arrays import Floats
from core.results.findings import PlotOffer
from core.results.plot import Axis, Bars, PlotSpec, Points, Rule
from core.task import Task

_RECENT = 60


def offers(model: Model) -> tuple[PlotOffer, ...]:
    series, name = model.series, model.series.column.name
    recent = max(len(series.values) - max(_RECENT, 3 * model.options.horizon), 0)
    close_up = PlotOffer("forecast", "Latest values and forecast", lambda task: _series(model, recent))
    return (
        PlotOffer("series", f"{name} over time", lambda task: _series(model, 0)),
        *([close_up] if recent and model.options.horizon else []),
        PlotOffer("acf", "Autocorrelation (ACF)", partial(_lags, model, model.acf, "Correlation"), 1),
        PlotOffer(
            "pacf", "Partial autocorrelation (PACF)", partial(_lags, model, model.pacf, "Partial correlation"), 1
        ),
        PlotOffer("residuals", "Residuals over time", lambda task: _residuals(model), 1),
        PlotOffer(
            "residual_acf", "Autocorrelation of residuals", partial(_lags, model, model.residual_acf, "Correlation"), 1
        ),
    )


def _series(model: Model, start: int) -> PlotSpec:
    mean, _, low, high = model.forecast
    return model.series.plot(start, mean, low, high, model.options.confidence)


def _residuals(model: Model) -> PlotSpec:
    line = model.series.line
    residuals = model.residuals[line.places]
    known = ~np.isnan(residuals)
    layers = [Rule(0), Points(model.series.times(line.rows[known]), residuals[known], line.rows[known])]
    return model.series.over_time("Residual", layers, "Each value less its forecast from one step before.")


def _lags(model: Model, values: Floats, label: str, _: Task) -> PlotSpec:
    lags, bound = np.flatnonzero(~np.isnan(values)) + 1.0, chance_bound(model)
    heights = values[~np.isnan(values)]
    tips = tuple(f"Lag {words.whole(lag)}: {words.fixed(height, 3)}" for lag, height in zip(lags, heights, strict=True))
    bars = Bars(lags - 0.3, lags + 0.3, np.minimum(heights, 0), np.maximum(heights, 0), tips=tips)
    caption = "Bars between the dashed lines could well be chance."
    return PlotSpec(
        Axis("Lag (steps apart)", whole=True), Axis(label), (bars, Rule(bound), Rule(-bound)), caption=caption
    )
