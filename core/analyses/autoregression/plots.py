"""The series with its forecast, its autocorrelations, and the model's misses."""

from functools import partial

import numpy as np

from core import words
from core.analyses.autoregression.model import Model
from core.analyses.autoregression.sentences import chance_bound
from core.arrays import Floats, Ints
from core.data.column import Kind
from core.results.findings import PlotOffer
from core.results.plot import Axis, Band, Bars, Layer, Line, PlotSpec, Points, Rule
from core.task import Task

# Past this, a line through the points only hides them, and is slow to draw.
_MOST_JOINED = 5000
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


def _times(model: Model, rows: Ints) -> Floats:
    column = model.series.line.column
    return column.values[rows] if column else rows + 1.0


def _over_time(model: Model, y: str, layers: list[Layer], caption: str) -> PlotSpec:
    column = model.series.line.column
    x = Axis(column.title, dates=column.kind is Kind.DATE) if column else Axis("Row", whole=True)
    return PlotSpec(x, Axis(y), tuple(layers), model.series.data.row_ids, caption=caption)


def _series(model: Model, start: int) -> PlotSpec:
    series, line, (mean, _, low, high) = model.series, model.series.line, model.forecast
    used, excluded = line.rows[line.places >= start], series.rows.excluded
    if start:
        excluded = excluded[_times(model, excluded) >= _times(model, used[:1])]
    rows, end = np.concatenate([used, excluded]), len(series.values)
    crossed = np.arange(len(rows)) >= len(used) if len(excluded) else None
    layers: list[Layer] = [Points(_times(model, rows), series.column.values[rows], rows, excluded=crossed)]
    if end - start <= _MOST_JOINED:
        layers.insert(0, Line(line.times(np.arange(start, end)), series.values[start:]))
    captions = ["The line breaks at each gap."] if len(used) < end - start <= _MOST_JOINED else []
    if steps := int(np.count_nonzero(np.isfinite(low) & np.isfinite(high))):
        x = line.times(np.arange(end - 1, end + steps))
        y, below, above = (np.append(series.values[-1], each[:steps]) for each in (mean, low, high))
        layers += [Band(x, below, above), Line(x, y, role="trend")]
        captions.append(f"The band is the forecast's {words.percent(model.options.confidence, 6)} prediction interval.")
    return _over_time(model, series.column.title, layers, " ".join(captions))


def _residuals(model: Model) -> PlotSpec:
    line = model.series.line
    residuals = model.residuals[line.places]
    known = ~np.isnan(residuals)
    layers = [Rule(0), Points(_times(model, line.rows[known]), residuals[known], line.rows[known])]
    return _over_time(model, "Residual", layers, "Each value less its forecast from one step before.")


def _lags(model: Model, values: Floats, label: str, _: Task) -> PlotSpec:
    lags, bound = np.flatnonzero(~np.isnan(values)) + 1.0, chance_bound(model)
    heights = values[~np.isnan(values)]
    tips = tuple(f"Lag {words.whole(lag)}: {words.fixed(height, 3)}" for lag, height in zip(lags, heights, strict=True))
    bars = Bars(lags - 0.3, lags + 0.3, np.minimum(heights, 0), np.maximum(heights, 0), tips=tips)
    caption = "Bars between the dashed lines could well be chance."
    return PlotSpec(
        Axis("Lag (steps apart)", whole=True), Axis(label), (bars, Rule(bound), Rule(-bound)), caption=caption
    )
