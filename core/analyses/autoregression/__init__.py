"""A time series: its autocorrelations, an autoregression, and forecasts."""

from collections.abc import Iterator

import numpy as np
from msgspec.structs import replace

from core.analyses.autoregression import checks, plots, sentences
from core.analyses.autoregression.model import Model
from core.analyses.autoregression.options import AutoregressionOptions
from core.analyses.autoregression.script import script
from core.analyses.autoregression.tables import tables
from core.analysis import Analysis, Context
from core.analysis.result import Result
from core.analysis.settings import Settings
from core.arrays import Floats
from core.data.column import Column, Kind
from core.inference.series import Series
from core.results.findings import ColumnOffer, Findings


def run(options: AutoregressionOptions, context: Context) -> Result:
    series = Series.of(context.data, options)
    model = Model.of(series, options, context.task)
    # The check for gaps has already warned of any blanks that matter.
    notices = *checks.notices(model), *(replace(notice, level="note") for notice in series.rows.notices)
    findings = Findings(
        sentences=tuple(sentences.findings(model)),
        context=(sentences.context(model),),
        notices=notices,
        tables=tables(model),
    )
    time = series.line.column

    def column(name: str, by_step: Floats) -> Column:
        whole = np.full(len(context.data), np.nan)
        whole[series.line.rows] = by_step[series.line.places]
        return Column(f"{name} {series.column.noun}", Kind.NUMBER, whole)

    columns = (
        ColumnOffer("fitted", "Forecasts from one step before", lambda: column("Fitted", model.fit.fitted)),
        ColumnOffer("residual", "Residuals", lambda: column("Residual", model.residuals)),
    )
    return Result(findings, plots.offers(model), columns, in_force=options.changed(time=time.name if time else None))


def methods(given: Settings) -> Iterator[str]:
    order = "an order chosen by AIC" if given["order"] is None else f"order {given['order']}"
    time = given["time"] or getattr(given.result.in_force, "time", None)
    series = given["outcome"] + f" over {time}" * bool(time)
    yield f"An autoregressive model of {series}, with {order}, was fitted by least squares."
    yield from given.said(
        horizon="The forecast ran to a horizon of {}, with intervals that allow for the coefficients' errors."
    )


ANALYSIS = Analysis(
    key="autoregression",
    question="Follow and forecast a series",
    method="autoregression",
    other_names="time series, AR, autocorrelation, ACF, lag",
    family="Describe and explore",
    place=40,
    options=AutoregressionOptions,
    run=run,
    title=lambda options: f"{options.outcome} over time" if options.outcome else "Time series",
    script=script,
    methods=methods,
    sample={"outcome": "y", "order": 2},
)
