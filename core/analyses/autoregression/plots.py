"""The series with its forecast, its autocorrelations, and the model's misses."""

import numpy as np

from core import words
from core.analyses.autoregression.model import Model
from core.analyses.autoregression.sentences import chance_bound
from core.arrays import Floats
from core.results.findings import PlotOffer
from core.results.plot import Axis, Bars, PlotSpec, Points, Rule

_RECENT = 60


def offers(model: Model) -> tuple[PlotOffer, ...]:
    series, name = model.series, model.series.column.name
    recent = max(len(series.values) - max(_RECENT, 3 * model.options.horizon), 0)
    close_up = PlotOffer("forecast", "Latest values and forecast", lambda task: _series(model, recent))

    def by_lag(key: str, title: str, values: Floats, label: str = "Correlation") -> PlotOffer:
        return PlotOffer(key, title, lambda task: _lags(model, values, label), 1)

    return (
        PlotOffer("series", f"{name} over time", lambda task: _series(model, 0)),
        *([close_up] if recent and model.options.horizon else []),
        by_lag("acf", "Autocorrelation (ACF)", model.acf),
        by_lag("pacf", "Partial autocorrelation (PACF)", model.pacf, "Partial correlation"),
        PlotOffer("residuals", "Residuals over time", lambda task: _residuals(model), 1),
        by_lag("residual_acf", "Autocorrelation of residuals", model.residual_acf),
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


def _lags(model: Model, values: Floats, label: str) -> PlotSpec:
    lags, bound = np.flatnonzero(~np.isnan(values)) + 1.0, chance_bound(model)
    heights = values[~np.isnan(values)]
    tips = tuple(f"Lag {words.whole(lag)}: {words.fixed(height, 3)}" for lag, height in zip(lags, heights, strict=True))
    bars = Bars(lags - 0.3, lags + 0.3, np.minimum(heights, 0), np.maximum(heights, 0), tips=tips)
    caption = "Bars between the dashed lines could well be chance."
    layers = (bars, Rule(bound), Rule(-bound))
    return PlotSpec(Axis("Lag (steps apart)", whole=True), Axis(label), layers, caption=caption)
