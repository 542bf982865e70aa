"""What a series and its forecast say."""

import numpy as np
from scipy import special

from core import words
from core.analyses.autoregression.model import Model
from core.data.column import with_unit


def chance_bound(model: Model) -> float:
    """How far from zero chance alone would put an autocorrelation."""
    return float(special.ndtri((1 + model.options.confidence) / 2) / np.sqrt(model.series.count))


def findings(model: Model) -> list[str]:
    return [*_forecast(model), _memory(model)]


def _forecast(model: Model) -> list[str]:
    (mean, _, low, high), series = model.forecast, model.series
    (name, unit), end = series.column.noun_and_unit, len(series.values)
    known = np.flatnonzero(np.isfinite(low) & np.isfinite(high))

    def at(step: int) -> str:
        value, interval = words.estimate_with_interval(mean[step], low[step], high[step], model.options.confidence)
        ahead = "the next step" if step == 0 else f"{words.whole(step + 1)} steps ahead"
        when = series.line.name(end + step) if series.line.column else ahead
        return f"{with_unit(value, unit)} for {when} ({interval.replace('CI', 'prediction interval')})"

    steps = sorted({int(known[0]), int(known[-1])}) if len(known) else []
    return [f"The forecast of {name} is {', and '.join(map(at, steps))}."] if steps else []


def _memory(model: Model) -> str:
    name, order, first = model.series.column.noun, model.fit.order, model.acf[0]
    neighbours = "" if np.isnan(first) else f" Neighbouring values have a correlation of {words.fixed(first, 2)}."
    if order == 0:
        why = "No earlier value clearly helps" if len(model.aics) else "At order 0, no earlier value is used"
        return f"{why} to predict {name}, so its average is the forecast.{neighbours}"
    earlier = "The previous value accounts" if order == 1 else f"The previous {order} values account"
    miss = with_unit(words.number(model.fit.solution.sigma), model.series.column.noun_and_unit[1])
    return (
        f"{earlier} for {words.percent(model.r2)} of the variation in {name}, and a forecast one step ahead typically "
        f"misses by {miss}.{neighbours}"
    )


def context(model: Model) -> str:
    series, line = model.series, model.series.line
    chosen = f", chosen by AIC from 0 to {len(model.aics) - 1}" if len(model.aics) else ""
    return (
        f"Autoregression of order {model.fit.order}{chosen}, on {words.count(series.count, 'value')} from "
        f"{line.name(0)} to {line.name(len(series.values) - 1)} in steps of {line.step}. "
        "The forecast assumes that the series goes on behaving as it has."
    )
