"""A curve's tables."""

from collections.abc import Callable, Iterator
from functools import partial

import msgspec
import numpy as np

from core import words
from core.analyses.curve.repeated import Repeated
from core.analyses.curve.sentences import how_compared, unparallel
from core.analyses.curve.study import WHOLE_CURVE, Curves
from core.arrays import Floats, Ints
from core.errors import UserError
from core.inference.curves.estimates import Estimate, FTest, aicc
from core.inference.curves.reading import area_and_peak, calibrated, is_monotone
from core.inference.curves.units import Unit
from core.inference.regression.tables import DEGREES, P_VALUE, RESIDUAL_DF, Columns, fit_measures
from core.results.table import Heading, Table

_MOST_UNKNOWNS, _MOST_IN_NOTE = 5000, 16
_F = Heading("statistic", "F", "How much worse the simpler model fits, as a multiple of chance.", "statistic")
_AICC = Heading("aicc", "AICc", "For comparing shapes on the same points: lower is better.", "statistic")
_R2 = Heading("r2", "R²", "The share of the spread that the curve accounts for.", "ratio")
_AS = Heading("settings", "As a", "Parameters that are always positive are compared by their ratio.", "text")
_GAP = Heading("estimate", "Estimate", "This one's value against the first's.", "loose")
_LEFT = Heading("df_denominator", "Residual df", RESIDUAL_DF.help, "count")


def _interval(curves: Curves, key: str = "ci") -> tuple[Heading, Heading]:
    about = "The values that the data do not rule out. A blank end is one that they do not set."
    return Heading.of_interval(key, "{} CI", curves.options.confidence, about, "loose")


def _named(curves: Curves, estimate: Estimate, x_unit: Unit) -> tuple[Estimate, str]:
    estimate, unit = curves.in_unit(estimate, x_unit)
    return estimate, curves.label(estimate.parameter) + f" ({unit})" * bool(unit)


def _own_unit(curves: Curves) -> Unit:
    return Unit(curves.points.unit("x"))


def _in_both_units(curves: Curves, made: Callable[[Curves, Unit], Table]) -> Iterator[Table]:
    """A reader gets nM. What reads a table by its key must go on getting the column's own unit, whatever the data."""
    own = made(curves, _own_unit(curves))
    if curves.x_unit.factor != 1 and (readable := made(curves, curves.x_unit)).columns != own.columns:
        yield msgspec.structs.replace(readable, key=f"{own.key}_rescaled")
        own = msgspec.structs.replace(own, title=f"{own.title}, in the data's own unit", unfolded=False)
    yield own


def _by_curve(
    curves: Curves, found: list[Estimate], x_unit: Unit, first: int = 0
) -> tuple[list[tuple[str, str]], Floats]:
    """A row for each curve and estimate, and the value, error and interval of each."""
    labels, named = curves.points.group_labels[first:], [_named(curves, each, x_unit) for each in found]
    rows = [
        (f"{label}|" * bool(label) + each.parameter.key, f"{label}: " * bool(label) + name)
        for label in labels
        for each, name in named
    ]
    values = np.array([[each.value, each.se, each.low, each.high] for each, _ in named])
    return rows, values.transpose(1, 2, 0).reshape(4, -1)


def _how(found: list[Estimate], curves: Curves) -> str:
    plain = [curves.label(each.parameter) for each in found if not each.is_profiled and not np.isnan(each.se).all()]
    if len(plain) == len(found):
        return "Intervals are from standard errors."
    return "Intervals are by profile likelihood" + f", but for {words.listing(plain)}" * bool(plain) + "."


def _has_own_sds(curves: Curves) -> bool:
    return curves.fit.curves > 1 and not (curves.fit.is_joint or curves.anchor)


def _means(runs: Repeated, curves: Curves, x_unit: Unit) -> Table:
    rows, values = _by_curve(curves, found := list(runs.means.values()), x_unit)
    about = "From the spread between runs, by t with one degree of freedom fewer than there are runs."
    columns = [
        (Heading("runs", "Runs", "Those that have a fit.", "count"), np.repeat(runs.sizes, len(found))),
        (Heading("estimate", "Estimate", "The mean of the runs' own estimates.", "loose"), values[0]),
        *zip(Heading.of_interval("ci", "{} CI", curves.options.confidence, about, "loose"), values[2:], strict=True),
    ]
    note = f"y = {curves.shape.formula}. Estimates are means of the runs, with t intervals."
    if logs := [curves.label(each.parameter) for each in found if each.parameter.positive]:
        note += f" The mean of {words.listing(logs)} is geometric."
    note += " One run has no interval, nor has what is fixed or shared." * bool(np.isnan(values[2]).any())
    if runs.sizes.sum() <= _MOST_IN_NOTE:
        lead, name = _named(curves, curves.leads[0], x_unit)
        each_run = (
            words.long_listing(map(words.number, lead.value[runs.fitted_in(at)])) + f" for {label}" * bool(label)
            for at, label in enumerate(runs.labels)
            if runs.sizes[at]
        )
        note += f" {name} in each run: {'; '.join(each_run)}."
    note = f"{note} {unparallel(runs)}".strip()
    return Table.of("parameters", "Parameters across runs", "Parameter", rows, columns, note=note, unfolded=True)


def _gaps(runs: Repeated) -> Table:
    curves, gaps = runs.curves, [gap for each in runs.gaps.values() for gap in each]
    labels = [runs.labels[gap.comparison.group] for gap in gaps]
    rows = [
        (
            f"{label}|{gap.estimate.parameter.key}",
            f"{label} against {runs.labels[0]}: {_named(curves, gap.estimate, _own_unit(curves))[1]}",
        )
        for label, gap in zip(labels, gaps, strict=True)
    ]
    values = np.array([[gap.estimate.value, gap.estimate.low, gap.estimate.high] for gap in gaps])[..., 0].T
    columns: Columns = [
        (_AS, ["Ratio" if gap.estimate.parameter.positive else "Difference" for gap in gaps]),
        *zip((_GAP, *_interval(curves)), values, strict=True),
        (Heading("statistic", "t", "The gap, in standard errors.", "statistic"), [gap.test.statistic for gap in gaps]),
        (DEGREES, [gap.test.df for gap in gaps]),
        (P_VALUE, [gap.p for gap in gaps]),
    ]
    note = how_compared(runs) + " Intervals are not adjusted." * (len(runs.comparisons) > 1)
    note += " Relative potency is 1 over the ratio." * curves.shape.has_ec50
    return Table.of("differences", "Differences across runs", "Parameter", rows, columns, note=note, unfolded=True)


def _parameters(curves: Curves, x_unit: Unit) -> Table:
    rows, values = _by_curve(curves, found := list(curves.estimates.values()), x_unit)
    headings = (
        Heading("estimate", "Estimate", "The value that brings the curve closest to the points.", "loose"),
        Heading("se", "SE", "Standard error. It is blank for a fixed parameter.", "loose"),
        *_interval(curves),
    )
    note = f"y = {curves.shape.formula}. {_how(found, curves)}"
    if _has_own_sds(curves):
        fit, labels = curves.fit, curves.points.labels
        sds = [f"{words.number(np.sqrt(fit.variance[at]))} for {labels[at]}" for at in np.flatnonzero(fit.settled)]
        note += f" Each curve's intervals use its own residual SD: {words.long_listing(sds)}."
        if fit.settled.all():
            pooled = words.number(np.sqrt(fit.rss.sum() / fit.df.sum()))
            use = ", which comparisons use," * bool(curves.tests)
            note += f" The residual SD of the whole fit{use} pools them: {pooled}."
    note += " A limit that is not given is not set by the data." * bool(np.isinf(values[2:]).any())
    columns = zip(headings, values, strict=True)
    return Table.of("parameters", "Fitted parameters", "Parameter", rows, columns, note=note, unfolded=True)


@np.errstate(all="ignore")
def _screen(curves: Curves, x_unit: Unit) -> Table:
    fit, points, columns = curves.fit, curves.points, Columns()
    first = points.rows[np.unique(points.curve, return_index=True)[1]]
    for column in (points.data[name] for name in curves.options.keep if curves.options.group or curves.options.runs):
        own, expected = column.values[points.rows], column.values[first][points.curve]
        if not np.array_equal(own[points.own], expected[points.own], equal_nan=True):
            continue
        cells = column.values[first] if column.is_measured else [column.cell(row) for row in first]
        columns.append(
            (Heading(f"kept {column.name}", column.name, "", "loose" if column.is_measured else "text"), cells)
        )
    for key, each in sorted(curves.estimates.items(), key=lambda pair: pair[1] not in curves.leads):
        shown, name = _named(curves, each, x_unit)
        columns.append((Heading(key, name, "", "loose"), shown.value))
        if each in curves.leads:
            columns += zip(_interval(curves, key), (shown.low, shown.high), strict=True)
    columns.append((_R2, np.where(fit.settled, 1 - fit.rss / fit.cells.total, np.nan)))
    if curves.options.runs and (loose := curves.leads[0].is_vague | ~fit.settled).any():
        remarks = np.select([~fit.settled, loose], ["No fit: left out", "Not pinned down"], "").tolist()
        columns.append((Heading("remark", "Remark", "A run that is not pinned down still counts.", "text"), remarks))
    title = f"Parameters of each {'run' if curves.options.runs else 'curve'}"
    advice = "To analyse these further, open them as a table, with the button above."
    rows, note = ((label, label) for label in points.labels), _how(curves.leads, curves)
    return Table.of(
        "curves",
        title,
        curves.options.group or curves.options.runs or "Curve",
        rows,
        columns,
        note=note,
        advice=advice,
        unfolded=True,
    )


def _f_columns(tests: list[FTest | None]) -> Columns:
    headings = {"statistic": _F, "df": DEGREES, "df_denominator": _LEFT, "p": P_VALUE}
    return [(heading, [each and getattr(each, name) for each in tests]) for name, heading in headings.items()]


def _differences(curves: Curves) -> Iterator[Table]:
    labels = {key: curves.label(each.parameter) for key, each in curves.estimates.items()} | {
        WHOLE_CURVE: "The whole curves"
    }
    note = "Each is an extra sum-of-squares F test, against curves that share the parameter."
    rows, columns = [(key, labels[key]) for key in curves.tests], _f_columns(list(curves.tests.values()))
    yield Table.of("tests", "Do the curves differ?", "In", rows, columns, note=note)
    if curves.gaps:
        rows, values = _by_curve(curves, curves.gaps, _own_unit(curves), 1)
        kinds = ["Ratio" if each.parameter.positive else "Difference" for each in curves.gaps] * (curves.fit.curves - 1)
        columns = [(_AS, kinds), (_GAP, values[0])]
        columns += zip(_interval(curves), values[2:], strict=True)
        note = "Relative potency is 1 over the ratio. It holds at every dose only if the other parameters are shared."
        title = f"Each curve against {curves.points.labels[0]}"
        yield Table.of("differences", title, "Parameter", rows, columns, note=note * curves.shape.has_ec50)


def _shapes(curves: Curves) -> Table:
    own, ranking = curves.shape, curves.ranking
    same = next((each.fit for each in ranking if each.fit.shape is own), None)
    tests = [
        FTest.of(*sorted([same, each.fit], key=lambda fit: fit.size))
        if same
        and not curves.options.power
        and (own.key in each.fit.shape.contains or each.fit.shape.key in own.contains)
        else None
        for each in ranking
    ]
    gaps = np.array([each.aicc for each in ranking]) - ranking[0].aicc
    columns = [
        (Heading("size", "Parameters", "The number of values fitted.", "count"), [each.fit.size for each in ranking]),
        (_AICC, gaps + ranking[0].aicc),
        (Heading("gap", "Above best", "Under 4 is no reason to prefer the best.", "statistic"), gaps),
        *_f_columns(tests),
    ]
    note = "Nothing is fixed or shared here. A shape has an F test against the one in use if one contains the other."
    note += " The control's weight is divided equally among the curves." * bool(curves.anchor)
    rows = [(each.fit.shape.key, each.fit.shape.title) for each in ranking]
    return Table.of(
        "shapes", "Which curve fits better?", "Shape", rows, columns, note=note, unfolded=curves.options.rank
    )


def read_off(curves: Curves, y: Floats, curve: Ints) -> Floats:
    """X and its interval, for outcomes on these curves."""
    fit, options, found = curves.fit, curves.options, np.full((3, len(y)), np.nan)
    for each in np.intersect1d(curve, np.flatnonzero(fit.settled)).tolist():
        if not is_monotone(fit, each):
            raise UserError(
                "This curve both rises and falls, so one outcome has two values of X. Choose another shape."
            )
        found[:, curve == each] = calibrated(fit, each, y[curve == each], options.confidence, options.power)
    return np.where(np.isfinite(found), np.log10(found.clip(1e-300)), found) if options.log_dose else found


def _unknowns(curves: Curves, x_unit: Unit) -> Table:
    points, options, count = curves.points, curves.options, curves.fit.curves
    listed = slice(None if options.unknowns else 0)
    rows, y, curve = points.unknown[0][listed], points.unknown[1][listed], points.unknown[2][listed]
    names = [f"Row {points.data.row_name(row)}" for row in rows[:_MOST_UNKNOWNS]]
    names += [points.labels[each] or "Typed" for each in range(count) for _ in options.read_at]
    y = np.append(y[:_MOST_UNKNOWNS], np.tile(options.read_at, count))
    found = read_off(curves, y, np.append(curve[:_MOST_UNKNOWNS], np.repeat(np.arange(count), len(options.read_at))))
    along = points.along.title
    if x_unit.factor != 1 and not options.log_dose:
        found, along = found * x_unit.factor, f"{points.along.noun} ({x_unit.name})"
    flags = np.select([found[0] == -np.inf, found[0] == np.inf], ["Below the standards", "Above the standards"], "")
    columns = [
        (Heading("outcome", points.outcome.title, "", "loose"), y),
        (Heading("estimate", along, "Where the curve meets the outcome.", "loose"), found[0]),
        *zip(_interval(curves), found[1:], strict=True),
        (Heading("range", "Range", "Nothing is read outside the range of the standards.", "text"), flags.tolist()),
    ]
    note = "Each interval allows for the error of one measurement, and for that of the curve."
    note += f" Only the first {words.whole(_MOST_UNKNOWNS)} rows are listed." * (len(rows) > _MOST_UNKNOWNS)
    return Table.of(
        "unknowns", "Read from the curve", "Sample", zip(names, names, strict=True), columns, note=note, unfolded=True
    )


def _areas(curves: Curves) -> Table:
    fit, labels = curves.fit, [label or "All" for label in curves.points.labels]
    found = np.array([area_and_peak(fit, each, curves.options.confidence) for each in range(fit.curves)]).T
    headings = (
        Heading("estimate", "Area", "Between the fitted curve and zero, from the least X to the greatest.", "loose"),
        *_interval(curves),
        Heading("peak_x", "Peak at", "Where the curve is highest within that range.", "loose"),
        Heading("peak", "Peak", "Its height there.", "loose"),
    )
    columns = zip(headings, np.where(fit.settled, found, np.nan), strict=True)
    return Table.of("area", "Area and peak", "Curve", zip(labels, labels, strict=True), columns, unfolded=True)


def tables_of(curves: Curves, runs: Repeated | None) -> Iterator[Table]:
    fit, options = curves.fit, curves.options
    if runs:
        yield from _in_both_units(curves, partial(_means, runs))
        yield from [_gaps(runs)] if runs.gaps else []
    elif not curves.is_screen:
        yield from _in_both_units(curves, _parameters)
    if runs or curves.is_screen or (options.keep and options.group):
        yield from _in_both_units(curves, _screen)
    if curves.tests:
        yield from _differences(curves)
    if options.read_at or (options.unknowns and len(curves.points.unknown[0])):
        yield from _in_both_units(curves, _unknowns)
    if options.area:
        yield _areas(curves)
    # Under a table of runs, these would pass for its sample size and its spread.
    if fit.settled.all() and not runs:
        sigma = "Pooled residual SD" if _has_own_sds(curves) else "Residual SD"
        n, rss = fit.cells.counts.sum(), fit.rss.sum()
        yield fit_measures(
            [
                (Heading("n", "Points used", "Those that the curves were fitted to.", "count"), n),
                (Heading("rss", "Sum of squares", "Of the points about the curve, with any weights.", "loose"), rss),
                (RESIDUAL_DF, n - fit.size),
                (
                    Heading("sigma", sigma, "How far a point typically lies off.", "loose"),
                    np.sqrt(rss / (n - fit.size)),
                ),
                (_R2, 1 - rss / max(fit.cells.total.sum(), 1e-300)),
                (_AICC, aicc(fit)),
            ]
        )
    if curves.ranking:
        yield _shapes(curves)
