"""The curves, with the numbers at risk under them."""

from dataclasses import replace

import numpy as np

from core import words
from core.analyses.kaplan_meier.cohort import Cohort
from core.analyses.kaplan_meier.sentences import tested
from core.arrays import Floats
from core.options.elapsed import DAYS_IN, days_in_unit
from core.results.margins import AtRisk
from core.results.plot import Axis, Layer, PlotSpec, Rule
from core.results.steps import Steps
from core.stats.survival.curves import CENSORED, EVENT
from core.task import Task

_MOST_BANDS, _MOST_MARKS = 4, 400


def _time_axis(cohort: Cohort) -> tuple[Axis, float]:
    """And how many of the time's units make one of its own."""
    time, unit = cohort.time, cohort.options.axis_unit
    if unit and (days := days_in_unit(time)):
        return Axis(f"{time.noun} ({unit})"), DAYS_IN[unit] / days
    return Axis(time.title, clock=time.clock), 1


def _steps(cohort: Cohort, group: int, heights: Floats, band: Floats | None, is_marked: bool) -> Steps:
    """`heights` and `band` start at time zero."""
    curve, own = cohort.curves[group], cohort.members[group]
    per = _time_axis(cohort)[1]
    times, known = np.append(0, curve.times) / per, heights if band is None else np.append(heights, band)
    return Steps(
        times[[0, -1]],
        np.array([np.nanmin(known), np.nanmax(known)]),
        group=group if cohort.options.group else None,
        times=times,
        heights=heights,
        band=band,
        marked=curve.times[curve.endings[CENSORED] > 0] / per if is_marked else None,
        rows=cohort.rows.used[own],
        row_times=cohort.time.values[own] / per,
    )


def _spec(cohort: Cohort, y: Axis, layers: list[Layer], caption: str) -> PlotSpec:
    options, curves, (x, per) = cohort.options, cohort.curves, _time_axis(cohort)
    legend = cohort.groups.labels if options.group else ()
    if options.at_risk:
        names = tuple(cohort.names) if legend else ("All",)
        layers.append(AtRisk("Number at risk", names, *zip(*((c.times / per, c.at_risk) for c in curves), strict=True)))
    title = cohort.data[options.group].title if options.group else ""
    return PlotSpec(x, y, tuple(layers), cohort.data.row_ids, title, legend, caption)


def curves_plot(cohort: Cohort, task: Task) -> PlotSpec:
    options, curves, competes = cohort.options, cohort.curves, bool(cohort.rivals)
    is_banded, rises = options.bands and len(curves) <= _MOST_BANDS, competes or options.rising
    is_marked = options.marks and 0 < max(int(np.count_nonzero(c.endings[CENSORED])) for c in curves) <= _MOST_MARKS
    layers: list[Layer] = []
    for group, curve in enumerate(task.each(curves)):
        found = 100 * np.hstack([np.full((3, 1), 1.0 - competes), curve.with_interval(options.confidence)])
        found = 100 - found if rises and not competes else found
        layers.append(_steps(cohort, group, found[0], found[1:] if is_banded else None, is_marked))
    if options.summary == "mean" and not competes:
        layers.append(Rule(cohort.until / _time_axis(cohort)[1], upright=True))
    caption = [
        f"{'Aalen-Johansen' if competes else 'Kaplan-Meier'} estimates; the event is {cohort.events.told}.",
        f"Shading: {words.percent(options.confidence, 6)} confidence intervals." * is_banded,
        "Strokes mark censored times." * is_marked,
        f"{words.capitalised(tested(cohort))}." * bool(tested(cohort)),
    ]
    falling = Axis(f"{words.capitalised(cohort.chance_noun)} (%)", limits=(-2, 103))
    y = Axis("Cumulative incidence (%)") if rises else falling
    return _spec(cohort, y, layers, " ".join(filter(None, caption)))


def hazard_plot(cohort: Cohort, task: Task) -> PlotSpec:
    """On a log scale, proportional hazards keep the curves the same distance apart."""
    layers: list[Layer] = []
    for group, curve in enumerate(cohort.curves):
        hazard = np.append(0, np.cumsum(curve.endings[EVENT] / curve.at_risk))
        layers.append(replace(_steps(cohort, group, hazard, None, False), y=hazard[[int(np.argmax(hazard > 0)), -1]]))
    caption = "Nelson-Aalen estimates. Where hazards are proportional, the curves stay the same distance apart."
    return _spec(cohort, Axis("Cumulative hazard", log=True), layers, caption)
