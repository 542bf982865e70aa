"""A series on its timeline, with the autoregression fitted to it."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from core import words
from core.analyses.autoregression.options import AutoregressionOptions
from core.arrays import Floats
from core.data.column import Column, Kind
from core.data.dataset import Dataset
from core.data.design_roles import roles_of
from core.design.design import refuse_extreme
from core.design.rows import Rows, complete_rows
from core.design.timeline import Timeline, timeline
from core.design.variable import Variable
from core.errors import UserError
from core.stats.time_series import (
    Autoregression,
    autocorrelations,
    partial_autocorrelations,
    run_lengths,
    usual_lags,
)
from core.task import Task

_FEWEST_VALUES, _VALUES_A_LAG = 4, 4
# Each lag costs a value after every gap, and an order is tried only if this share of the values is left.
_LEAST_SHARE_KEPT = 0.7


@dataclass(frozen=True, eq=False)
class Series:
    data: Dataset
    column: Column
    rows: Rows
    line: Timeline
    # One for each step, NaN in a gap.
    values: Floats

    @classmethod
    def of(cls, data: Dataset, options: AutoregressionOptions) -> "Series":
        assert options.outcome is not None
        column, name = data[options.outcome], words.quoted(options.outcome)
        if options.time == options.outcome:
            raise UserError(f"{name} cannot be both the series and its time. Remove it from one place.")
        time = options.time or _time_by_role(data, options.outcome)
        rows = complete_rows(data, [options.outcome, *filter(None, [time])])
        if len(rows.used) < _FEWEST_VALUES:
            raise UserError(f"A series needs at least {_FEWEST_VALUES} values, and {name} has fewer. Add more rows.")
        if not np.ptp(column.values[rows.used]):
            raise UserError(f"{name} never changes, so there is nothing to follow. Choose another column.")
        refuse_extreme(Variable.of(column, rows.used))
        line = timeline(data, rows.used, time)
        values = np.full(line.places[-1] + 1, np.nan)
        values[line.places] = column.values[line.rows]
        return cls(data, column, rows, line, values)

    @property
    def count(self) -> int:
        return len(self.line.rows)


def _time_by_role(data: Dataset, outcome: str) -> str | None:
    """The column that puts the table's rows in time."""
    for role in roles_of(data):
        if role.role != "order" or role.column in ("", outcome):
            continue
        column = data[role.column]
        rows = np.flatnonzero(data.in_use & ~column.blank & ~data[outcome].blank)
        repeats = len(np.unique(column.values[rows])) < len(rows)
        if repeats and role.of and len(np.unique(data[role.of].values[rows])) > 1:
            raise UserError(
                f"The table holds a series for each {words.quoted(role.of)}, and they cannot be joined end to end. "
                "Filter to one, repeat the analysis for each, or aggregate the rows by time."
            )
        steps, is_stated = np.diff(column.values[rows]), role in data.study.roles
        is_sorted = (steps >= 0).all()
        # A guess must not shuffle the rows: a number that falls back may be a clock that has passed midnight.
        is_sure = is_stated or is_sorted or (steps <= 0).all() or column.kind is Kind.DATE
        if column.is_measured and len(rows) and is_sure:
            try:
                timeline(data, rows, role.column)
            except UserError:
                # The rows' own order will do if it is that of the times, or if these were only a guess.
                if is_sorted or not is_stated:
                    continue
            return role.column
    return None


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
        way_out = (
            "Check the time column"
            if series.line.column
            else "If the rows left are consecutive, put their times in Time"
        )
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
