"""Nonlinear curves: dose-response, kinetics, growth, and any formula."""

from collections.abc import Iterator
from functools import partial

import msgspec
import numpy as np

from core import words
from core.analyses.curve.checks import checks_of
from core.analyses.curve.options import CurveOptions
from core.analyses.curve.plots import plots_of
from core.analyses.curve.repeated import Repeated
from core.analyses.curve.script import script
from core.analyses.curve.sentences import about_controls, controls_left_out, findings_of, how_compared, named
from core.analyses.curve.study import Curves
from core.analyses.curve.tables import read_off, tables_of
from core.analysis import Analysis, Context
from core.analysis.result import Result
from core.analysis.settings import Settings
from core.data.column import Column, Kind
from core.inference.curves.shapes import SHAPES
from core.results.findings import ColumnOffer


def _column(curves: Curves, key: str, name: str) -> Column:
    points = curves.points
    values = np.full(len(points.data), np.nan)
    if key == "read":
        rows, y, curve = points.unknown
        values[rows] = np.nan_to_num(read_off(curves, y, curve)[0], nan=np.nan, posinf=np.nan, neginf=np.nan)
    else:
        values[points.rows] = curves.fitted if key == "fitted" else points.y - curves.fitted
    return Column(name, Kind.NUMBER, values)


def run(options: CurveOptions, context: Context) -> Result:
    curves = Curves.of(options, context.data, context.task)
    points, has_fit = curves.points, bool(curves.fit.settled.any())
    runs = Repeated(curves) if options.runs else None
    findings = msgspec.structs.replace(
        findings_of(curves, runs),
        notices=(*checks_of(curves), *points.used.notices),
        tables=tuple(tables_of(curves, runs)) if has_fit else (),
    )
    names = {"fitted": f"Fitted {points.outcome.noun}", "residual": f"Residual {points.outcome.noun}"}
    names |= {"read": f"{points.along.noun} read from the curve"} if options.unknowns else {}
    columns = tuple(ColumnOffer(key, name, partial(_column, curves, key, name)) for key, name in names.items())
    return Result(
        findings,
        plots_of(curves, runs, findings.notices),
        columns * (has_fit and not options.beside),
        keeps_alive=curves,
    )


_FIELD_NAMES = {
    "dose_response": "four-parameter log-logistic",
    "dose_response_3": "three-parameter log-logistic",
    "dose_response_5": "five-parameter log-logistic",
}


def _of_runs(runs: Repeated) -> Iterator[str]:
    curves, sizes = runs.curves, runs.sizes
    n = f"n = {words.count(sizes[0], 'independent run')}"
    if np.ptp(sizes):
        others = [f"{words.whole(size)} for {label}" for size, label in zip(sizes[1:], runs.labels[1:], strict=True)]
        n = words.long_listing([f"{n} for {runs.labels[0]}", *others])
    elif len(sizes) > 1:
        n += " for each group"
    logs = [curves.label(each.parameter) for each in runs.means.values() if each.parameter.positive]
    yield (
        f"The run was the unit of analysis ({n}; {words.count(curves.points.counts.sum(), 'measurement')} in all). "
        "Each parameter was averaged across runs, with a t interval"
        f"{f'; {words.listing(logs)} on the log scale, which gives a geometric mean' * bool(logs)}."
    )
    yield how_compared(runs)
    if not curves.fit.settled.all():
        yield f"No curve could be fitted for {named(curves, ~curves.fit.settled)}, so the averages leave that out."


def _selection(curves: object) -> str:
    said = f"The model was selected from {len(SHAPES)} candidates by the corrected Akaike information criterion (AICc)"
    if not isinstance(curves, Curves):
        return f"{said}, with preference for conventional models of comparable fit."
    gap = next(each.aicc for each in curves.ranking if each.fit.shape is curves.shape) - curves.ranking[0].aicc
    if gap < 0.05:
        return f"{said}, as the one with the lowest value."
    return f"{said}, with preference for conventional models (ΔAICc = {gap:.1f} from the best-fitting candidate)."


def methods(given: Settings) -> Iterator[str]:
    curves, tables = given.result.keeps_alive, {table.key for table in given.result.findings.tables}
    shape = curves.shape if isinstance(curves, Curves) else SHAPES.get(given["shape"])
    model = f"y = {shape.formula} ({_FIELD_NAMES.get(shape.key, shape.noun)})" if shape else "curve"
    outcomes = words.long_listing([given["outcome"], *given["beside"]])
    apart = words.listing(
        [name for name in (given["group"], given["runs"], "column" * (given["beside_are"] == "curves")) if name]
    )
    weights = {"none": "", "mean": ", weighted by 1/Ŷ", "square": ", weighted by 1/Ŷ²"}[given["weighting"]]
    yield (
        f"The model {model} was fitted to {outcomes} against {'10 to the power of ' * given['log_dose']}{given['x']}"
        f"{f', for each {apart},' * bool(apart)} by nonlinear least squares{weights}"
        f"{', with profile-likelihood intervals' * (not given['runs'])}."
    )
    if given["shape"] is None:
        yield _selection(curves)
    if isinstance(curves, Curves):
        yield from filter(None, [about_controls(curves), controls_left_out(curves)])
    yield from given.said(
        fixed="Fixed parameters were {}.",
        low="Lower bounds were {}.",
        high="Upper bounds were {}.",
        shared="All curves shared {}.",
    )
    if given["runs"] and isinstance(curves, Curves) and curves.fit.settled.any():
        yield from filter(None, _of_runs(Repeated(curves)))
    if "tests" in tables:
        yield "Curves were compared by extra sum-of-squares F tests."
    if "unknowns" in tables:
        yield "Unknowns were read from the curve, with intervals by inverting its prediction band."
    given.skip("formula", "start", "rank", "percents", "unknowns", "read_at", "area", "keep", "run_test")


ANALYSIS = Analysis(
    key="curve",
    question="Fit a curve",
    method="nonlinear regression",
    other_names=(
        "dose-response, EC50, IC50, ED50, Hill, four-parameter logistic, 4PL, sigmoid, Michaelis-Menten, "
        "enzyme kinetics, binding, half-life, decay, pharmacokinetics, growth curve, Gompertz, standard curve, ELISA, "
        "calibration, relative potency, segmented, breakpoint, nls, independent experiments, "
        "biological replicates, two-stage"
    ),
    family="Explain",
    place=4,
    options=CurveOptions,
    run=run,
    title=lambda options: f"{options.outcome} against {options.x}" if options.outcome and options.x else "Curve",
    script=script,
    methods=methods,
    weights=("frequency",),
    sample={"outcome": "y", "x": "x", "group": "arm", "shape": "line"},
)
