"""Whether an autoregression suits the series."""

from functools import partial

import numpy as np
from scipy import special

from core import words
from core.analyses.autoregression.model import Model
from core.arrays import Floats
from core.results.notice import ChangeOptions, Notice, pack_ids, warning
from core.stats.time_series import autocorrelations, ljung_box
from core.task import Task

_FALSE_ALARM, _DOUBT, _LEAST_LEFT_OVER = 0.01, 0.05, 0.1
# Dickey and Fuller's 5% point with an intercept, and the persistence below which a series cannot be said to wander.
_UNIT_ROOT_T, _LEAST_PERSISTENCE = -2.86, 0.85
_EARLY_LAGS, _LEAST_EARLY_CORRELATION = 12, 0.3
_FEWEST_VALUES, _VALUES_A_COEFFICIENT = 20, 5
_USE_ORDER_1 = ChangeOptions("Use order 1", {"order": 1})


def notices(model: Model) -> list[Notice]:
    found = [_gaps(model), _row_order(model)]
    if model.fit.solution.rss:
        found += [_few_values(model), _level(model), _left_over(model), _shocks(model), _below_zero(model)]
    else:
        text = "Each value follows exactly from the earlier ones, so there is no uncertainty to measure."
        found.append(Notice(code="perfect_fit", level="note", title="Perfect fit", text=text, plot="series"))
    return [notice for notice in found if notice]


def _gaps(model: Model) -> Notice:
    series, order = model.series, model.fit.order
    gaps = np.flatnonzero(np.isnan(series.values))
    if not len(gaps) and not series.line.column:
        return Notice(code="gaps", level="not_checked", title="No gaps", text="There is no time column to tell by.")
    if not len(gaps):
        text = f"There is a value at every step of {series.line.step}, from the first to the last."
        return Notice(code="gaps", level="passed", title="No gaps", text=text, plot="series")
    where = words.listing([series.line.name(place) for place in gaps[:4]], total=len(gaps))
    lost = series.count - order - len(model.fit.places)
    cost = f", so {words.count(lost, 'value')} just after a gap could not be predicted" if lost > 0 else ""
    text = (
        f"The series has no value at {words.whole(len(gaps))} of its {words.whole(len(series.values))} steps: {where}. "
        f"Gaps are kept, not closed up or filled in{cost}."
    )
    # Gaps bias nothing here. The harm is in the values that a high order loses after each.
    costly = order > 1 and lost > series.count / 5
    return warning("gaps", "Gaps in the series", text, "series", (_USE_ORDER_1,) * costly)


def _row_order(model: Model) -> Notice | None:
    if model.series.line.column:
        return None
    text = "Rows are taken in the table's order, one step apart."
    advice = "Put a date or year in “Time” to check for missing times."
    return Notice(code="row_order", level="note", title="No time column", text=text, advice=advice)


def _few_values(model: Model) -> Notice | None:
    fitted = len(model.fit.places)
    if fitted >= max(_FEWEST_VALUES, _VALUES_A_COEFFICIENT * (model.fit.order + 1)):
        return None
    text = f"The model rests on only {words.count(fitted, 'value')}, so its order and its intervals are rough."
    can_lower = model.fit.order > 1 and model.series.count > _FEWEST_VALUES
    return warning("few_rows", "Short series", text, "series", (_USE_ORDER_1,) * can_lower)


def _level(model: Model) -> Notice:
    fit = model.fit
    total = fit.coefficients.combine(np.append(0, np.ones(fit.order))[None])
    persistence, wanders = total.value[0], total.value[0] - 1 > _UNIT_ROOT_T * total.se[0]
    if wanders:
        # A strong cycle can fail that test too, but its autocorrelations swing back below zero.
        early = autocorrelations(model.series.values, min(_EARLY_LAGS, model.series.count // 10 + 1), Task())
        wanders = not np.mean(early) < _LEAST_EARLY_CORRELATION
    # A straight trend, against the error that a steady series with this much memory would give it.
    places, check = model.series.line.places, partial(Notice, code="non_stationary", plot="series")
    across = places - places.mean()
    trend = abs(across @ model.series.values[places]) / np.linalg.norm(across) * (1 - persistence) / fit.solution.sigma
    p, explodes = 2 * special.ndtr(-trend), np.any(np.abs(np.roots(np.append(1, -fit.weights[1:]))) >= 1)
    if not (explodes or (wanders and persistence > _LEAST_PERSISTENCE) or p < _FALSE_ALARM):
        if wanders or min(p, _p_of_trend(across, model.series.values[places])) < _DOUBT:
            text = "The series may be drifting from its average, to which the distant forecasts return."
            return check(level="borderline", title="The level may drift", text=text)
        text = "The series shows no clear sign of drifting away from its average."
        return check(level="passed", title="Steady level", text=text)
    text = (
        f"{words.quoted(model.series.column.name)} may trend, wander or grow without returning to one level. Then "
        f"the p-values and the distant forecasts cannot be trusted."
    )
    column, time = model.series.column.name, model.series.line.column
    name = words.unused_name(f"change in {column}", model.series.data.names)
    step = {"step": "lag", "column": column, "difference": True, "order_by": time.name if time else None, "name": name}
    remedies = (ChangeOptions("Use the differences", {"outcome": name}, (step,)),)
    advice = "Try a column of its differences from step to step."
    return warning("non_stationary", "No steady level", text, "series", remedies, advice)


def _p_of_trend(across: Floats, values: Floats) -> float:
    """With AR(1) errors about the line. A long autoregression can take a slow trend for memory."""
    slope = across @ values / (across @ across)
    left = values - values.mean() - slope * across
    squares, memory = left @ left, max(0, left[1:] @ left[:-1])
    variance = squares / (len(left) - 2) / (across @ across) * (squares + memory) / (squares - memory)
    return float(2 * special.ndtr(-abs(slope) / np.sqrt(variance)))


def _left_over(model: Model) -> Notice:
    acf, plot = model.residual_acf, "residual_acf"
    p = ljung_box(acf, len(model.fit.places), model.fit.order)[2]
    check = partial(Notice, code="autocorrelated", title="No pattern left", plot=plot)
    if np.isnan(p) or len(model.fit.places) < _FEWEST_VALUES:
        return check(level="not_checked", text="There are too few values to tell.")
    lag = int(np.nanargmax(np.abs(acf)))
    if p >= _DOUBT:
        return check(level="passed", text="The model's misses show no clear pattern over time.")
    fact = f"Misses {words.count(lag + 1, 'step')} apart have a correlation of {words.fixed(acf[lag], 2)}"
    if p >= _FALSE_ALARM or abs(acf[lag]) < _LEAST_LEFT_OVER:
        return check(level="borderline", title="A faint pattern left", text=f"{fact}, which may be more than chance.")
    text = f"{fact}, so the model overlooks a pattern, such as a season, and its intervals may be off."
    remedies = (ChangeOptions("Choose the order", {"order": None}),) * (not len(model.aics))
    if model.fit.order < lag + 1 <= model.series.count // (_VALUES_A_COEFFICIENT + 1):
        remedies += (ChangeOptions(f"Use order {lag + 1}", {"order": lag + 1}),)
    return warning("autocorrelated", "Pattern left", text, plot, remedies, advice="Try a higher order.")


def _shocks(model: Model) -> Notice:
    fit, series = model.fit, model.series
    sizes = np.abs(model.residuals[fit.places])
    far = np.flatnonzero(sizes > -special.ndtri(_FALSE_ALARM / 2 / len(sizes)) * fit.solution.sigma)
    check = partial(Notice, code="outlier", title="No sudden jumps", plot="residuals")
    if not len(far) and len(sizes) < _FEWEST_VALUES:
        return check(level="not_checked", text="There are too few values to tell.")
    if not len(far):
        return check(level="passed", text="No value is further from its forecast than chance would put it.")
    places = fit.places[far[np.argsort(-sizes[far])]]
    where = words.listing([series.line.name(place) for place in places[:4]], total=len(places))
    text = (
        f"The series is much further from its forecast than usual at {where}. If such jumps recur, values will fall "
        f"outside the intervals more often than stated."
    )
    ids = pack_ids(series.data.row_ids[series.line.rows[np.searchsorted(series.line.places, places)]])
    advice = "Check for an error or a special event."
    return check(level="borderline", title="Sudden jumps", text=text, packed_row_ids=ids, advice=advice)


def _below_zero(model: Model) -> Notice | None:
    if not (np.any(model.forecast[2] < 0) and np.nanmin(model.series.values) >= 0):
        return None
    text = f"Some intervals reach below zero, though {words.quoted(model.series.column.name)} never has."
    advice = "If it cannot go below zero, forecast a column of its square root or logarithm."
    return Notice(code="below_zero", level="note", title="Below zero", text=text, plot="series", advice=advice)
