"""ROC curves, and the two plots in which the cut-off is dragged."""

from collections.abc import Sequence

import numpy as np

from core import words
from core.analyses.roc.markers import Marker
from core.arrays import Ints
from core.data.dataset import Dataset
from core.design.events import Events
from core.results.plot import Axis, Handle, Intervals, Layer, Line, PlotSpec, Points
from core.stats.sampling import jitter
from core.task import Task

_STEPS, _PERCENT = 98, (-2, 102)


def _corners(marker: Marker) -> Ints:
    """Places among the cut-offs: where the curve turns or, if it often does, even steps along it."""
    positives = marker.roc.positives
    x, y = np.diff(positives, axis=1)
    turns = np.concatenate([[0], 1 + np.flatnonzero(x[1:] * y[:-1] != x[:-1] * y[1:]), [len(x)]])
    if len(turns) > 2 * _STEPS:
        along = -marker.roc.rates.sum(axis=0)[turns]
        turns = turns[np.searchsorted(along, np.linspace(-2, 0, 2 * _STEPS)).clip(max=len(turns) - 1)]
    return np.union1d(turns, np.searchsorted(marker.roc.cutoffs, [marker.cutoff]))


def curves_plot(markers: Sequence[Marker], task: Task) -> PlotSpec:
    layers: list[Layer] = [Line(np.array([0, 100.0]), np.array([0, 100.0]), role="guide")]
    for place, marker in enumerate(markers):
        task.check()
        group, (sensitivity, specificity) = place if len(markers) > 1 else None, 100 * marker.accuracy[:2, :1]
        x, y = 100 * marker.roc.rates[:, _corners(marker)[::-1]]
        nothing = np.array([np.nan])
        layers += [Line(x, y, group=group), Intervals(100 - specificity, sensitivity, nothing, nothing, group=group)]
    areas = words.listing([f"{words.fixed(each.roc.auc, 2)} for {each.name}" for each in markers], most=4)
    caption = f"The AUC is {areas}. A mark shows the cut-off. A test that tells nothing follows the dashes."
    axes = Axis("100 − specificity (%)", limits=_PERCENT), Axis("Sensitivity (%)", limits=_PERCENT)
    legend = tuple(each.name for each in markers) * (len(markers) > 1)
    return PlotSpec(*axes, tuple(layers), legend=legend, caption=caption)


def _axis(marker: Marker) -> Axis:
    column, values = marker.column, np.sort(marker.sign * marker.roc.cutoffs)
    if column.levels:
        return Axis(f"{column.title} (score of each level)", whole=True)
    is_skewed = values[0] > 0 and values[-1] > 20 * np.median(values)
    return Axis(f"Chance by {column.name}" if marker.model else column.title, log=bool(is_skewed), clock=column.clock)


def _handle(marker: Marker) -> Handle:
    def cutoff_at(x: float) -> float:
        return marker.shortened(marker.sign * x)

    return Handle(marker.sign * marker.cutoff, "cutoff", cutoff_at, words.capitalised(marker.rule), lasting=True)


def trade_off_plot(marker: Marker, task: Task) -> PlotSpec:
    roc, some = marker.roc, _corners(marker)
    some = np.union1d(some, some - 1)[1:-1] if len(some) < _STEPS else some[:-1]
    x, (false, true) = marker.sign * roc.cutoffs[some], 100 * roc.rates[:, some]
    layers = Line(x, true, group=0), Line(x, 100 - false, group=1), _handle(marker)
    caption, y = "What each cut-off would give.", Axis("Classified correctly (%)", limits=_PERCENT)
    legend, advice = ("Sensitivity", "Specificity"), "Drag the line to choose one."
    return PlotSpec(_axis(marker), y, layers, legend=legend, caption=caption, advice=advice)


def rows_plot(marker: Marker, events: Events, data: Dataset, task: Task) -> PlotSpec:
    roc, rows = marker.roc, events.values.rows
    points = Points(marker.sign * roc.cutoffs[roc.places], roc.events + 0.3 * jitter(data.row_ids[rows]), rows)
    y = Axis(events.column.title, (words.listing(events.others, "or", 2), events.level))
    caption, advice = "Each point is a row.", "Drag the line to choose the cut-off."
    return PlotSpec(_axis(marker), y, (points, _handle(marker)), data.row_ids, caption=caption, advice=advice)
