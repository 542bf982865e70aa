"""The curves over their points, the residuals, and a screen's leading parameter."""

from collections.abc import Callable, Iterable
from functools import partial

import numpy as np

from core import words
from core.analyses.curve.checks import CURVE, RESIDUALS
from core.analyses.curve.repeated import Repeated
from core.analyses.curve.study import Curves
from core.arrays import Floats, Ints
from core.inference.checks.evidence import groups_plot
from core.inference.curves.fit import FEW_CURVES
from core.inference.curves.reading import grid_of, with_band
from core.plots.shown import axis_of
from core.plots.ticks import log_names
from core.plots.weighing import weighed
from core.results.findings import PlotOffer
from core.results.notice import Notice
from core.results.plot import Axis, Band, Intervals, Layer, Line, PlotSpec, Points, Rule
from core.task import Task

_MOST_BANDS, _MOST_DRAWN, _MOST_NAMED = 4, 200, 40


def _x_axis(curves: Curves) -> tuple[Axis, Callable[[Floats], Floats]]:
    """And the place on it of a value of X."""
    points, is_dose = curves.points, curves.shape.over == "dose" and curves.shape.key != "michaelis_menten"
    place, title = points.placing(is_dose), points.along.title
    if points.log_dose or not points.is_logarithmic(is_dose):
        return axis_of(points.along), place
    if points.x.min() > 0 and not points.controls.labels:
        return Axis(title, log=True), np.asarray
    zero, top = np.log10([points.least / 10, points.x.max()])
    ticks = np.outer(10.0 ** np.arange(np.floor(zero), top + 1), [1, 3] if top - zero < 4 else [1]).ravel()
    ticks = ticks[(ticks > points.least / 3.2) & (ticks <= 1.3 * points.x.max())]
    names, margin = ("0", *log_names(ticks.tolist())), (top - zero) / 20
    return Axis(title, names, places=(zero, *np.log10(ticks).tolist()), limits=(zero - margin, top + margin)), place


def _colours(curves: Curves) -> Ints | None:
    """Each curve's place in the legend. The runs of one group share a colour, unless it is the only group."""
    points = curves.points
    if points.controls.labels and len(points.group_labels) <= FEW_CURVES:
        return points.group
    codes = points.group if len(points.group_labels) > 1 else points.run
    return codes if 0 < codes.max() < FEW_CURVES else None


def _spec(curves: Curves, x: Axis, y: Axis, layers: list[Layer], caption: str) -> PlotSpec:
    points, options, has_legend = curves.points, curves.options, _colours(curves) is not None
    name, labels = (options.group, points.group_labels) if points.group.any() else (options.runs, points.run_labels)
    if points.controls.labels:
        name, labels, has_legend = options.group, points.group_labels * has_legend + points.controls.labels, True
    title = points.data[name].title if name and has_legend else ""
    spec = PlotSpec(x, y, tuple(layers), points.data.row_ids, title, labels * has_legend, caption)
    return weighed(spec, points.data)


def _points(curves: Curves, x: Floats, y: Floats, zero: float | None = None) -> list[Layer]:
    """Given the place of zero, the controls that the fit leaves out are drawn too."""
    points, controls, colours = curves.points, curves.points.controls, _colours(curves)
    own, used = points.own, controls.host >= 0
    groups = None if colours is None else colours[points.curve[own]]
    layers: list[Layer] = [Points(x[own], y[own], points.rows[own], groups, faint=curves.is_screen)]
    kinds = controls.group + len(points.group_labels) * (colours is not None)
    if used.any():
        layers.append(Points(x[own.stop :], y[own.stop :], controls.rows[used], kinds[used]))
    if zero is not None and not used.all():
        layers.append(Points(np.full((~used).sum(), zero), controls.y[~used], controls.rows[~used], kinds[~used]))
    return layers


def _curve_plot(curves: Curves, task: Task) -> PlotSpec:
    fit, points, options, (axis, place) = curves.fit, curves.points, curves.options, _x_axis(curves)
    is_banded, layers = options.band != "none" and fit.curves <= _MOST_BANDS and not options.runs, list[Layer]()
    colours = _colours(curves)
    for curve in np.flatnonzero(fit.settled)[:_MOST_DRAWN].tolist():
        task.check()
        x, group = (
            grid_of(fit, curve, 60 if curves.is_screen else 300),
            None if colours is None else int(colours[curve]),
        )
        # Between a dose of zero and the rest the axis is broken.
        x = x[x >= points.least / 5] if axis.places else x
        y, low, high = with_band(
            fit, curve, x, options.confidence, options.power if options.band == "prediction" else None
        )
        layers += [Band(place(x), low, high, group=group)] * is_banded
        layers.append(Line(place(x), y, "member" if curves.is_screen and group is None else "estimate", group=group))
    layers += _points(curves, place(points.x), points.y, place(np.zeros(1))[0])
    if len(out := points.used.excluded) and not options.beside:
        x = points.along.values[out]
        x = place(10**x if options.log_dose else x)
        layers.append(Points(x, points.outcome.values[out], out, excluded=np.ones(len(out), bool)))
    caption = [
        f"{words.capitalised(curves.shape.noun)} fit{f', with a line for each {options.runs}' * bool(options.runs)}."
        * bool(fit.settled.any()),
        f"Shading: {words.percent(options.confidence, 6)} {options.band} band." * bool(is_banded and fit.settled.any()),
        "The axis is logarithmic, with zero set apart." * bool(axis.places),
        f"The first {_MOST_DRAWN} curves are drawn." * bool(fit.settled.sum() > _MOST_DRAWN),
    ]
    return _spec(curves, axis, axis_of(points.outcome), layers, " ".join(filter(None, caption)))


def _residual_plot(curves: Curves, task: Task) -> PlotSpec:
    axis, place = _x_axis(curves)
    layers = [Rule(0), *_points(curves, place(curves.points.x), np.nan_to_num(curves.standardised, posinf=0, neginf=0))]
    caption = "If the shape and the weights are right, the points scatter evenly about zero."
    return _spec(curves, axis, Axis("Standardised residual"), layers, caption)


def _lead_plot(curves: Curves, task: Task) -> PlotSpec:
    (lead, unit), fitted = curves.in_unit(curves.leads[0], curves.x_unit), np.flatnonzero(curves.fit.settled)
    order = fitted[np.argsort(lead.value[fitted])]
    names = tuple(curves.points.labels[at] for at in order) if len(order) <= _MOST_NAMED else ()
    low, high = (np.where(np.isfinite(each) & (each != 0), each, np.nan)[order] for each in (lead.low, lead.high))
    layer = Intervals(np.arange(len(order)) + float(not names), lead.value[order], low, high, lying=True)
    x = Axis(curves.label(lead.parameter) + f" ({unit})" * bool(unit), log=lead.parameter.positive)
    caption = f"With {words.percent(curves.options.confidence, 6)} confidence intervals."
    return PlotSpec(x, Axis("" if names else "Rank", names, inverted=True), (layer,), caption=caption)


def _runs_plot(runs: Repeated, task: Task) -> PlotSpec:
    """Each group's runs, and under them their mean."""
    curves, layers, names, place = runs.curves, list[Layer](), dict[float, str](), 0
    own, unit = curves.in_unit(curves.leads[0], curves.x_unit)
    mean, positive = curves.in_unit(runs.means[own.parameter.key], curves.x_unit)[0], own.parameter.positive
    for group in np.flatnonzero(runs.sizes)[:_MOST_NAMED].tolist():
        some, label = runs.fitted_in(group), runs.labels[group]
        places = place + np.arange(len(some) + 1.0)
        if runs.sizes.sum() + len(runs.sizes) <= _MOST_NAMED:
            names |= {
                at: curves.points.run_labels[run] for at, run in zip(places, curves.points.run[some], strict=False)
            }
        names[places[-1]] = f"{label}: mean" if label else "Mean"
        low, high = (np.append(np.full(len(some), np.nan), each[group]) for each in (mean.low, mean.high))
        colour = group if 1 < len(runs.labels) <= FEW_CURVES else None
        layers.append(Intervals(places, np.append(own.value[some], mean.value[group]), low, high, True, group=colour))
        place += len(some) + 2
    x = Axis(curves.label(own.parameter) + f" ({unit})" * bool(unit), log=positive)
    y = Axis("", tuple(names.values()), inverted=True, places=tuple(names), limits=(-1, place - 1))
    level = words.percent(curves.options.confidence, 6)
    caption = f"Each run's estimate, and their {'geometric ' * positive}mean with its {level} confidence interval."
    caption += f" The first {_MOST_NAMED} groups are drawn." * bool(np.count_nonzero(runs.sizes) > _MOST_NAMED)
    return PlotSpec(x, y, tuple(layers), caption=caption)


def _missed_plot(curves: Curves, name: str, task: Task) -> PlotSpec:
    points, kept = curves.points, np.isfinite(curves.fitted)
    return groups_plot(points.data, name, points.rows[kept], (points.y - curves.fitted)[kept])


def plots_of(curves: Curves, runs: Repeated | None, notices: Iterable[Notice]) -> tuple[PlotOffer, ...]:
    found = [PlotOffer(CURVE, "Fitted curve", partial(_curve_plot, curves))]
    if curves.fit.settled.any():
        found.append(PlotOffer(RESIDUALS, "Residuals", partial(_residual_plot, curves), panel=1))
        if runs:
            title = f"{curves.label(curves.leads[0].parameter)} of each run"
            found.insert(1, PlotOffer("lead", title, partial(_runs_plot, runs), panel=1))
        elif curves.fit.curves > 1:
            title = f"{curves.label(curves.leads[0].parameter)} of each curve"
            found.insert(int(not curves.is_screen), PlotOffer("lead", title, partial(_lead_plot, curves)))
    for key in (each.plot for each in notices if each.code == "grouped" and each.plot):
        name = key.partition(":")[2]
        found.append(PlotOffer(key, f"Residuals by {name}", partial(_missed_plot, curves, name), panel=1, private=True))
    return tuple(found)
