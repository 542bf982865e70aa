"""A forecast with trend and season."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import msgspec
import numpy as np

from core import words
from core.analyses.forecast.model import Forecast, Trial
from core.analyses.forecast.options import ForecastOptions
from core.analysis import Analysis, Context
from core.analysis.result import Result
from core.analysis.settings import Settings
from core.arrays import Floats
from core.data.column import Column, Kind, with_unit
from core.inference.regression.tables import interval_columns
from core.inference.validation.report import amount
from core.results.brevity import headed
from core.results.findings import ColumnOffer, Findings, PlotOffer
from core.results.notice import ChangeOptions, Notice, warning
from core.results.plot import Band, Layer, Line, PlotSpec, Points, Rule
from core.results.table import Heading, Table
from core.scripting.code import number
from core.scripting.script import Script
from core.stats.forecasting import LONGEST_ESTIMATED_SEASON, decomposed
from core.stats.one_thread import one_thread
from core.stats.time_series import autocorrelations, ljung_box
from core.task import Task

_PARTS = ("Trend", "Season", "Remainder")


@one_thread()
def run(options: ForecastOptions, context: Context) -> Result:
    found = Forecast.of(options, context)
    series, (mean, low, high), trial, confidence = found.series, found.ahead, found.trial, options.confidence
    line, column, end = series.line, series.column, len(series.values)
    times = [line.name(place) for place in range(end, end + len(mean))]

    def told(step: int, interval: str = "") -> str:
        estimate, below, above = words.rounded_alike(mean[step], low[step], high[step])
        return f"{with_unit(estimate, column.noun_and_unit[1])} for {times[step]} ({interval}{below} to {above})"

    first = told(0, f"{words.percent(confidence, 6)} prediction interval ")
    lead = f"The forecast of {column.noun} is {first}{f', and {told(-1)}' * (len(mean) > 1)}."
    about = "The range that the value itself should fall in."
    columns = [
        (Heading("estimate", "Forecast", "The middle of what may come.", "estimate"), mean),
        *interval_columns(low, high, confidence, "pi", about),
    ]
    findings = Findings(
        sentences=headed(lead, _accuracy(found, trial) if trial else "It is too short to be tried on its own past."),
        context=(f"From {words.count(series.count, 'value')}, by {found.name}. It supposes that the pattern goes on.",),
        notices=(
            *_checks(found, options),
            *(msgspec.structs.replace(each, level="note") for each in series.rows.notices),
        ),
        tables=(
            Table.of(
                "forecast",
                "Forecast",
                "Time",
                [(str(i + 1), time) for i, time in enumerate(times)],
                columns,
                unfolded=True,
            ),
            *([_accuracy_table(found, trial)] if trial else []),
        ),
    )
    plots = (
        PlotOffer("forecast", "Forecast", lambda _: series.plot(0, mean, low, high, confidence)),
        PlotOffer("parts", "Trend, season and remainder", lambda _: _parts_plot(found), 1),
        *(
            [PlotOffer("held_back", "Trial on the last stretch", lambda _: _trial_plot(found, trial), 1)]
            if trial
            else []
        ),
        PlotOffer("residuals", "Residuals over time", lambda _: _residual_plot(found), 1),
    )

    def part(place: int) -> Column:
        whole = np.full(len(context.data), np.nan)
        whole[line.rows] = _parts(found)[place][line.places]
        return Column(f"{_PARTS[place]} of {'log ' * found.model.logged}{column.noun}", Kind.NUMBER, whole)

    offers = tuple(ColumnOffer(name.lower(), name, partial(part, place)) for place, name in enumerate(_PARTS))
    in_force = options.changed(time=line.column.name if line.column else None, season=found.season, horizon=len(mean))
    return Result(findings, plots, offers, in_force=in_force, keeps_alive=found)


def _naive(found: Forecast) -> str:
    return "repeating the last season" if found.model.season > 1 else "repeating the last value"


def _accuracy(found: Forecast, trial: Trial) -> str:
    ours, naive = (amount(trial.miss(each), found.series.column) for each in (trial.forecast[0], trial.naive))
    return (
        f"Tried on the last {words.count(len(trial.actual), 'step')}, it missed by {ours} on average, and "
        f"{_naive(found)} by {naive}."
    )


def _accuracy_table(found: Forecast, trial: Trial) -> Table:
    each = trial.forecast[0], trial.naive
    columns = [
        (Heading("mae", "Mean miss", "The average size of a miss (MAE).", "estimate"), [*map(trial.miss, each)]),
        (
            Heading("rmse", "RMSE", "Like the mean miss, but large ones count for more.", "estimate"),
            [np.sqrt(np.nanmean((own - trial.actual) ** 2)) for own in each],
        ),
    ]
    rows, note = (
        [("model", "This method"), ("naive", _naive(found).capitalize())],
        "The model was chosen and fitted without them.",
    )
    return Table.of("accuracy", f"Accuracy on the last {len(trial.actual)} steps", "", rows, columns, note=note)


def _checks(found: Forecast, options: ForecastOptions) -> Iterator[Notice]:
    series, model, trial = found.series, found.model, found.trial
    can_switch = options.method is None and (
        model.is_arima or (found.season <= LONGEST_ESTIMATED_SEASON and len(series.values) <= 5000)
    )
    label, other = ("Try exponential smoothing", "ets") if model.is_arima else ("Try ARIMA", "arima")
    switch = (ChangeOptions(label, {"method": other}),) * can_switch
    if trial and trial.miss(trial.forecast[0]) < 0.9 * trial.miss(trial.naive):
        text = f"On the last stretch it did better than {_naive(found)}."
        yield Notice(code="no_skill", level="passed", title="Beats a naive forecast", text=text, plot="held_back")
    elif trial:
        text = f"On the last stretch it did little or no better than {_naive(found)}. One stretch is a small trial."
        yield Notice(code="no_skill", level="borderline", title="No better than naive?", text=text, plot="held_back")
    if trial and (outside := np.sum((trial.actual < trial.forecast[1]) | (trial.actual > trial.forecast[2]))) > len(
        trial.actual
    ) * max(0.3, 3 * (1 - options.confidence)):
        text = (
            f"In that trial, {outside} of {len(trial.actual)} values fell outside their intervals. The pattern "
            "may have changed."
        )
        yield warning("narrow_intervals", "The intervals may be too narrow", text, "held_back", switch)
    residuals, check = (
        model.residuals,
        partial(Notice, code="autocorrelated", title="No pattern left", plot="residuals"),
    )
    count = int(np.count_nonzero(~np.isnan(residuals)))
    if count < 20 or not np.nanstd(residuals) > 1e-6:
        yield check(level="not_checked", text="There are too few misses to tell.")
    else:
        acf = autocorrelations(residuals, min(max(2 * model.season, 10), count // 4), Task())
        p, lag = ljung_box(acf, count, 2)[2], int(np.nanargmax(np.abs(acf)))
        fact = f"Misses {words.count(lag + 1, 'step')} apart have a correlation of {words.fixed(acf[lag], 2)}"
        if p >= 0.05:
            yield check(level="passed", text="The model's misses show no clear pattern over time.")
        elif p >= 0.01 or abs(acf[lag]) < 0.1:
            yield check(
                level="borderline", title="A faint pattern left", text=f"{fact}, which may be more than chance."
            )
        else:
            yield warning(
                "autocorrelated", "Pattern left", f"{fact}, so the intervals may be off.", "residuals", switch
            )
    note = partial(Notice, level="note", plot="forecast")
    if 1 < found.season > (len(series.values) - 4) // 2:
        text = f"A season of {found.season} steps takes {2 * found.season + 4} to learn, so this forecast has none."
        yield note(code="few_rows", title="Too short for a season", text=text)
    if gaps := len(series.values) - series.count:
        how = "ARIMA steps over them" if model.is_arima else "They were filled in by straight lines"
        yield note(
            code="gaps", title="Gaps in the series", text=f"It has no value at {words.count(gaps, 'step')}. {how}."
        )
    if found.ahead[1].min() < 0 <= np.nanmin(series.values):
        yield note(
            code="below_zero", title="Below zero", text="Some intervals reach below zero, though the series never has."
        )


def _parts(found: Forecast) -> tuple[Floats, Floats, Floats]:
    y = np.log(found.series.values) if found.model.logged else found.series.values
    trend, season = decomposed(y, found.model.season)
    return trend, season, y - trend - season


def _parts_plot(found: Forecast) -> PlotSpec:
    """The trend is drawn about its average, so that all three share an axis and their sizes can be compared."""
    series, (trend, season, rest) = found.series, _parts(found)
    x, parts = series.line.times(np.arange(len(trend))), (trend - np.nanmean(trend), season, rest)
    whole = series.over_time(
        f"Part of {'log ' * found.model.logged}{series.column.noun}", [], "The trend is drawn about its average."
    )
    panels = [
        replace(whole, layers=(Rule(0), Line(x, own)), title=name) for name, own in zip(_PARTS, parts, strict=True)
    ]
    return replace(whole, panels=tuple(panels if found.model.season > 1 else panels[::2]))


def _trial_plot(found: Forecast, trial: Trial) -> PlotSpec:
    series, (mean, low, high) = found.series, trial.forecast
    start = len(series.values) - len(mean)
    x, rows = (
        series.line.times(np.arange(start, len(series.values))),
        series.line.rows[series.line.places >= start - 2 * len(mean)],
    )
    layers: list[Layer] = [Band(x, low, high), Line(x, mean), Line(x, trial.naive, "guide")]
    layers.append(Points(series.times(rows), series.column.values[rows], rows))
    return series.over_time(
        series.column.title, layers, f"The forecast from before these steps. Dashes are {_naive(found)}."
    )


def _residual_plot(found: Forecast) -> PlotSpec:
    series, line = found.series, found.series.line
    known = ~np.isnan(misses := found.model.unit * found.model.residuals[line.places])
    layers = [Rule(0), Points(series.times(line.rows[known]), misses[known], line.rows[known])]
    return series.over_time(
        "Residual" + " (log)" * found.model.logged, layers, "Each value less its forecast from one step before."
    )


def script(options: ForecastOptions, context: Context) -> Script:
    found = Forecast.of(options, context)
    model, given, steps = found.model, found.model.given, len(found.ahead[0])
    logged, arguments = ", lambda = 0" * model.logged, ", ".join(f"{name}={value!r}" for name, value in given.items())
    if model.is_arima:
        orders = "c({}, {}, {}), c({}, {}, {})".format(*given["order"], *given["seasonal_order"])
        r = f"forecast::Arima(x, {orders}, include.constant = {str(given['trend'] == 'c').upper()}{logged})"
        python = f'sm.tsa.SARIMAX(y, {arguments}).fit(disp=False, cov_type="none")'
    else:
        kind = f"A{'A' if 'trend' in given else 'N'}{'A' if 1 < model.season <= LONGEST_ESTIMATED_SEASON else 'N'}"
        r = f'forecast::ets(forecast::na.interp(x), "{kind}", damped = {str("damped_trend" in given).upper()}{logged})'
        r = f"forecast::stlm(forecast::na.interp(x){logged})" if model.season > LONGEST_ESTIMATED_SEASON else r
        python = f"sm.tsa.ETSModel(y.interpolate(), {arguments}).fit(disp=False)"
    back = f"{number(model.centre)} + {number(model.unit)} * ahead"
    return found.series.script(options) + Script(
        (
            "# This is the model that Plainfit chose. R estimates it in its own way, so its numbers differ a little.",
            f"x <- ts(x, frequency = {model.season})",
            f"model <- {r}",
            f"ahead <- forecast::forecast(model, h = {steps}, level = {100 * options.confidence:.10g})",
            "data.frame(estimate = c(ahead$mean), pi_low = c(ahead$lower), pi_high = c(ahead$upper))",
        ),
        (
            f"y = (({'np.log(x)' if model.logged else 'x'} - {number(model.centre)}) / {number(model.unit)}).round(10)",
            f"model = {python}",
            "ahead = model.get_prediction(len(y), len(y) + "
            f"{steps - 1}).summary_frame(alpha={1 - options.confidence:.10g})",
            'ahead = ahead.iloc[:, [0, -2, -1]].set_axis(["estimate", "pi_low", "pi_high"], axis=1)',
            f"print(np.exp({back}))" if model.logged else f"print({back})",
        ),
    )


def methods(given: Settings) -> Iterator[str]:
    given.skip("time", "horizon", "season", "method", "swings")
    found, time = given.result.keeps_alive, getattr(given.result.in_force, "time", None)
    how = found.name if isinstance(found, Forecast) else "exponential smoothing or ARIMA"
    yield f"{words.capitalised(given['outcome'])}{f' over {time}' * bool(time)} was forecast by {how} (statsmodels)."
    yield "The model's form was chosen by AICc. Its accuracy was compared with a naive forecast's on held-back steps."


ANALYSIS = Analysis(
    key="forecast",
    question="Forecast with trend and season",
    method="exponential smoothing, ARIMA",
    other_names="time series, ETS, Holt-Winters, SARIMA, seasonal decomposition, STL",
    family="Predict",
    place=50,
    options=ForecastOptions,
    run=run,
    title=lambda options: f"Forecast of {options.outcome}" if options.outcome else "Forecast",
    script=script,
    methods=methods,
    sample={"outcome": "y", "season": 3},
)
