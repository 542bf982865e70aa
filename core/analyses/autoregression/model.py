"""A series on its timeline, with the autoregression fitted to it."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from core import words
from core.analyses.autoregression.options import AutoregressionOptions
from core.arrays import Floats
from core.errors import UserError
from core.inference.series import Series
from core.stats.time_series import (
    Autoregression,
    autocorrelations,
    partial_autocorrelations,
    run_lengths,
    usual_lags,
)
from core.task import Task

_VALUES_A_LAG = 4
# Each lag costs a value after every gap, and an order is tried only if this share of the values is left.
_LEAST_SHARE_KEPT = 0.7


@dataclass(frozen=True, eq=False)
class Model:
    options: AutoregressionOptions
    series: Series
    fit: Autoregression
    # For each order tried; empty when the order was given.
    aics: Floats
    acf: Floats
    pacf: Floats
    residuals: Floats
    residual_acf: Floats
    # The mean, standard error, low end and high end at each step ahead.
    forecast: tuple[Floats, Floats, Floats, Floats]

    @classmethod
    def of(cls, series: Series, options: AutoregressionOptions, task: Task) -> "Model":
        values = series.values
        fit, aics = fitted(series, options.order, task.part(0, 0.7))
        most = len(values) - 1
        lags = min(options.lags or max(usual_lags(len(values)), fit.order, 5), most)
        acf, residuals = autocorrelations(values, lags, task.part(0.7, 0.85)), values - fit.fitted
        checked = min(max(usual_lags(len(values)), fit.order + 3), most)
        residual_acf = autocorrelations(residuals, checked, task.part(0.85, 1))
        with np.errstate(over="ignore", invalid="ignore"):
            mean, se = fit.forecast(options.horizon)
            reach = special.stdtrit(len(fit.places) - fit.order - 1, (1 + options.confidence) / 2) * se
            forecast = mean, se, mean - reach, mean + reach
        return cls(options, series, fit, aics, acf, partial_autocorrelations(acf), residuals, residual_acf, forecast)

    @property
    def r2(self) -> float:
        total = self.fit.solution.spreads[-1] ** 2
        return max(1 - self.fit.solution.rss / total, 0) if total else 1


def fitted(series: Series, order: int | None, task: Task) -> tuple[Autoregression, Floats]:
    """At the given order, or else at the one with the least AIC; and the AICs."""
    runs = run_lengths(series.values)
    aics: Floats = np.empty(0)
    # For each order, how many values have that many straight before them.
    usable = np.cumsum(np.bincount(runs[runs >= 0])[::-1])[::-1]
    orders = np.arange(len(usable))
    highest = int(orders[usable > orders + 1].max())
    name, gaps = words.quoted(series.column.name), series.count < len(series.values)
    if order != 0 and highest == 0 and gaps:
        untimed = "If the rows left are consecutive, put their times in Time"
        way_out = "Check the time column" if series.line.column else untimed
        raise UserError(f"{name} has so many gaps that hardly any value comes straight after another. {way_out}.")
    if order is None:
        roomy = usable >= np.maximum(_VALUES_A_LAG * orders, _LEAST_SHARE_KEPT * series.count)
        most = min(max(int(orders[roomy].max()), 1), highest, usual_lags(series.count))
        aics = Autoregression.fit(series.values, most, task.part(0, 0.7)).aic_by_order()
        order = int(aics.argmin())
    elif order > highest:
        raise UserError(
            f"{name} has too few values{' between its gaps' if gaps else ''} for order {order}. "
            f"Choose an order of up to {highest}, or leave it empty."
        )
    fit = Autoregression.fit(series.values, order, task.part(0.7, 1))
    if fit.solution.rank <= order:
        raise UserError(
            f"The earlier values of {name} repeat one another exactly, so order {order} has no single answer. "
            "Choose a lower order, or leave it empty."
        )
    return fit, aics
