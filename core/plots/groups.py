"""Plots of a number in each group: boxes, violins, and dots with their means."""

from dataclasses import replace

import numpy as np

from core.arrays import Ints
from core.plots.counts import mean_bars
from core.plots.group_marks import error_bars
from core.plots.shown import Cells, Shown, parts, tip
from core.plots.styled import label_of
from core.results.plot import Area, Bars, Boxes, Intervals, Labels, Layer, Members, PlotSpec, Points
from core.stats.sampling import jitter, largest
from core.stats.smooth import density
from core.stats.weighted import Weighted

ERROR_BARS = {"ci": "Confidence interval", "se": "Standard error", "sd": "Standard deviation", "none": "None"}
_NAMED_OUTLIERS = 12


def _boxes(shown: Shown, name: str, cells: Cells, width: float) -> tuple[Boxes, Points, Labels]:
    """Quartiles are R's type 7, and whiskers end at the last value within 1.5 box lengths, as in ggplot2."""
    sample, codes, spoken = shown.weighted(name), cells.codes, shown.data[name].spoken
    values = sample.values
    marks, beyond = np.empty(len(values), np.intp), np.empty(len(values))
    present, fives, tips = list[int](), [], []
    for code, own in parts(codes):
        group = sample.take(own)
        some, (lower, median, upper) = group.values, group.quantiles([0.25, 0.5, 0.75])
        excess = np.maximum(lower - some, some - upper) - 1.5 * (upper - lower)
        marks[own], beyond[own], inside = len(present), excess, some[excess <= 0]
        present.append(code)
        fives.append((min(inside.min(), lower), lower, median, upper, max(inside.max(), upper)))
        middle = f"Middle half: {spoken(lower)} to {spoken(upper)}"
        tips.append(tip(cells.name(code), f"Median: {spoken(median)}", middle, shown.counted(group.n)))
    known, (low, lower, median, upper, high) = np.array(present), np.array(fives).T
    boxes = Boxes(cells.position(known), low, lower, median, upper, high, width)
    far = np.flatnonzero(beyond > 0)
    points = Points(cells.position(codes[far]), values[far], shown.rows[far], cells.group(codes[far]))
    named = largest(beyond[far], _NAMED_OUTLIERS)
    return (
        replace(boxes, members=Members(shown.rows, marks), groups=cells.group(known), tips=tuple(tips)),
        points,
        Labels(points.x[named], points.y[named], tuple(label_of(shown.data, row) for row in points.rows[named])),
    )


def box_plot(shown: Shown, name: str, by: str | None = None, colour: str | None = None) -> PlotSpec:
    cells = Cells.of(shown, by, colour)
    layers = _boxes(shown, name, cells, cells.width * (0.8 if by or colour else 0.45))
    caption = "Boxes hold the middle half and mark the median. Points lie over 1.5 box lengths outside."
    return shown.spec(cells.along.axis(), shown.axis(name), list(layers), colour, caption)


def violin_plot(
    shown: Shown,
    name: str,
    by: str | None = None,
    colour: str | None = None,
    kernel: str = "gaussian",
    bandwidth: float | None = None,
) -> PlotSpec:
    cells, sample = Cells.of(shown, by, colour), shown.weighted(name)
    curves = [
        (code, own, *density(sample.take(own), kernel, bandwidth, trimmed=True))
        for code, own in parts(cells.codes)
        if np.ptp(sample.values[own]) > 0
    ]
    widest = max((heights.max() for *_, heights in curves), default=1)
    layers: list[Layer] = []
    for code, own, grid, heights in curves:
        half = heights / widest * cells.width * 0.48
        x = cells.position(np.array(code)) + np.concatenate([half, -half[::-1]])
        group = code % len(cells.colours) if colour else None
        layers.append(Area(x, np.concatenate([grid, grid[::-1]]), shown.rows[own], group=group))
    layers += _boxes(shown, name, cells, cells.width * 0.12)[:2]
    caption = "Wider means more common. Boxes hold the middle half and mark the median."
    return shown.spec(cells.along.axis(), shown.axis(name), layers, colour, caption)


def dots(shown: Shown, name: str, by: str | None = None, colour: str | None = None, faint: bool = False) -> Points:
    """Every row, jittered about its group's position."""
    every = shown.with_excluded
    cells = Cells.of(every, by, colour)
    centres = np.where((cells.along.codes < 0) | (cells.colours.codes < 0), np.nan, cells.position(cells.codes))
    x = centres + jitter(shown.data.row_ids[every.rows]) * cells.width * 0.3
    y, groups = every.values(name), cells.group(cells.codes)
    return Points(x, y, every.rows, groups, shown.crossed, faint=faint, centres=centres, room=0.45 * cells.width)


def _design_errors(shown: Shown, group: Weighted, own: Ints) -> tuple[float, float]:
    """The standard error of a subpopulation's mean, and its degrees of freedom."""
    assert shown.design is not None
    design = shown.design.take(np.searchsorted(shown.whole.rows, shown.rows[own]))
    influence = design.weights * (group.values - group.mean) / design.weights.sum()
    return (np.sqrt(design.covariance(influence[:, None])[0, 0]), design.df) if design.df else (np.nan, np.nan)


def _means(shown: Shown, name: str, cells: Cells, bars: str, confidence: float) -> tuple[Intervals, str]:
    sample = shown.weighted(name)
    groups = [(code, sample.take(own), own) for code, own in parts(cells.codes)]
    counts, means, sd = np.array([(group.n, group.mean, group.sd) for _, group, _ in groups]).T
    se, df = sd / np.sqrt(counts), counts - 1
    if shown.design and bars in ("ci", "se"):
        se, df = np.array([_design_errors(shown, group, own) for _, group, own in groups]).T
    elif shown.is_sampled and bars != "sd":
        bars = "none"
    return error_bars(cells.position(np.array([code for code, *_ in groups])), means, sd, se, df, bars, confidence)


def dot_plot(
    shown: Shown,
    name: str,
    by: str | None = None,
    colour: str | None = None,
    bars: str = "ci",
    confidence: float = 0.95,
) -> PlotSpec:
    """Jittered dots with each group's mean. `bars` is a key of ERROR_BARS."""
    cells = Cells.of(shown, by, colour)
    means, caption = _means(shown, name, cells, bars, confidence)
    layers = [dots(shown, name, by, colour, faint=True), means]
    return shown.spec(cells.along.axis(), shown.axis(name), layers, colour, caption)


def mean_bar_plot(
    shown: Shown, name: str, by: str | None, colour: str | None = None, bars: str = "ci", confidence: float = 0.95
) -> PlotSpec:
    cells = Cells.of(shown, by, colour)
    means, caption = _means(shown, name, cells, bars, confidence)
    y = replace(shown.axis(name), label=f"Mean {shown.data[name].title}")
    return shown.spec(cells.along.axis(), y, [mean_bars(shown, name, by, colour), means], colour, caption)


def lying(spec: PlotSpec) -> PlotSpec:
    """Any plot of this module on its side, with the groups down the left."""
    return replace(spec, x=spec.y, y=replace(spec.x, inverted=True), layers=tuple(map(_turned, spec.layers)))


def _turned(layer: Layer) -> Layer:
    if isinstance(layer, Points | Labels | Area):
        return replace(layer, x=layer.y, y=layer.x)
    if isinstance(layer, Bars):
        return replace(layer, left=layer.bottom, right=layer.top, bottom=layer.left, top=layer.right, lying=True)
    assert isinstance(layer, Boxes | Intervals)
    return replace(layer, lying=True)
