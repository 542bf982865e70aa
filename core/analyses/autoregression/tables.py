"""The tables of a time series."""

import numpy as np

from core import words
from core.analyses.autoregression.model import Model
from core.analyses.autoregression.sentences import chance_bound
from core.inference.regression.tables import interval_columns
from core.results.table import Heading, Table
from core.stats.time_series import ljung_box


def tables(model: Model) -> tuple[Table, ...]:
    return (
        *([_forecasts(model)] if model.options.horizon else []),
        _coefficients(model),
        _autocorrelation(model),
        _fit(model),
        *([_orders(model)] if len(model.aics) else []),
    )


def _numbered(numbers: range) -> list[tuple[str, str]]:
    return [(str(number), str(number)) for number in numbers]


def _forecasts(model: Model) -> Table:
    line, (mean, se, low, high) = model.series.line, model.forecast
    lines, likely = _numbered(range(1, len(mean) + 1)), "The range that the value is likely to be in."
    if line.column:
        lines = [(key, line.name(int(line.places[-1]) + int(key))) for key, _ in lines]
    interval = Heading.of_interval("pi", "{} interval", model.options.confidence, likely, "estimate")
    columns = [
        (Heading("estimate", "Forecast", "The value expected at this time.", "estimate"), mean),
        *zip(interval, (low, high), strict=True),
        (Heading("se", "SE", "How far this forecast typically misses.", "estimate"), se),
    ]
    corner = line.column.name if line.column else "Steps ahead"
    return Table.of("forecasts", "Forecasts", corner, lines, columns, unfolded=True)


def _coefficients(model: Model) -> Table:
    each = model.fit.coefficients.each
    low, high = each.interval(model.options.confidence)
    lags = [(f"lag{lag}", f"{words.count(lag, 'step')} before") for lag in range(1, model.fit.order + 1)]
    estimate = Heading("estimate", "Estimate", "What the earlier value is multiplied by in the forecast.", "estimate")
    columns = [
        (estimate, each.value),
        (Heading("se", "SE", "How much the estimate would vary from sample to sample.", "estimate"), each.se),
        *interval_columns(low, high, model.options.confidence),
        (Heading("statistic", "t", "The estimate over its standard error.", "statistic"), each.statistic),
        (Heading("p", "p", "How often a true value of zero would give an estimate this far from it.", "p"), each.p),
    ]
    return Table.of("coefficients", "Coefficients", "Term", [("(Intercept)", "Intercept"), *lags], columns)


def _autocorrelation(model: Model) -> Table:
    columns = [
        (Heading("acf", "ACF", "The correlation between values this many steps apart.", "ratio"), model.acf),
        (Heading("pacf", "PACF", "That correlation after allowing for the values in between.", "ratio"), model.pacf),
    ]
    note = f"Values within ±{words.number(chance_bound(model), 2)} could well be chance."
    lags = _numbered(range(1, len(model.acf) + 1))
    return Table.of("autocorrelation", "Autocorrelation", "Lag", lags, columns, note=note)


def _fit(model: Model) -> Table:
    fit = model.fit
    statistic, df, p = ljung_box(model.residual_acf, len(fit.places), fit.order)
    aic = fit.aic_by_order()[-1]
    columns = [
        (Heading("order", "Order", "How many earlier values each one is predicted from.", "count"), fit.order),
        (Heading("n", "Values fitted", "How many values have all those earlier ones.", "count"), len(fit.places)),
        (Heading("r2", "R²", "The share of the variation that earlier values account for.", "ratio"), model.r2),
        (Heading("sigma", "Residual SD", "How far a forecast one step ahead typically misses."), fit.solution.sigma),
        (Heading("aic", "AIC", "Lower is better, among models of the same values.", "statistic"), aic),
    ]
    if df > 0 and fit.solution.rss > 0:
        columns += [
            (Heading("ljung_box", "Ljung-Box Q", "How much autocorrelation the misses have.", "statistic"), statistic),
            (Heading("ljung_box_df", "Its df", "The number of lags tested, less the order.", "count"), df),
            (Heading("ljung_box_p", "Its p", "How often misses with no pattern would give so large a Q.", "p"), p),
        ]
    return Table.of("fit", "Fit", "", [("model", "This model")], columns, sideways=True)


def _orders(model: Model) -> Table:
    with np.errstate(invalid="ignore"):
        above = model.aics - model.aics.min()
    aic = Heading("aic", "AIC", "Balances fit against the number of coefficients; lower is better.", "statistic")
    delta = Heading("delta", "Above the best", "Orders within about 2 of the best are about as good.", "statistic")
    columns = [(aic, model.aics), (delta, above)]
    note = "All orders are compared on the same values. The best is then fitted to as many as it can use."
    return Table.of("orders", "Choice of order", "Order", _numbered(range(len(model.aics))), columns, note=note)
