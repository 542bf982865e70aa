"""Several panels in one plot: one for each level of a column, or one for each pair of columns."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from core import words
from core.plots.counts import histogram
from core.plots.scatter import scatter_plot
from core.plots.shown import Shown
from core.plots.weighing import weighed
from core.results.plot import Axis, Bars, Labels, Layer, PlotSpec, range_of
from core.stats.smooth import correlation_of
from core.task import Task


def in_panels(shown: Shown, name: str, plot: Callable[[Shown], PlotSpec], task: Task) -> PlotSpec:
    panels, column = [], shown.data[name]
    for level, part in shown.split(name):
        task.check()
        panels.append(replace(plot(part), title=f"{column.noun} = {level}" if column.is_measured else level))
    first, scales = panels[0], [panel.scale for panel in panels if panel.scale]
    if scales:
        low, high = min(each.low for each in scales), max(each.high for each in scales)
        first = replace(first, scale=replace(scales[0], low=low, high=high))
    caption = max((panel.caption for panel in panels), key=len)
    whole = replace(first, title="", layers=(), panels=tuple(panels), caption=caption)
    # Again, so that a size means the same in every panel.
    return weighed(whole, shown.data)


def scatter_matrix(shown: Shown, names: Sequence[str], colour: str | None, task: Task) -> PlotSpec:
    """Scatter plots below the diagonal, histograms on it, and Pearson's r above it."""
    # Each column's values are held once, however many panels show them.
    alone = [scatter_plot(shown, name, name, colour) for name in names]
    values = [spec.layers[0].reach()[0][0] for spec in alone]
    limits = [range_of(spec.x, spec.layers, 0) for spec in alone]
    axes = [replace(spec.x, limits=ends) for spec, ends in zip(alone, limits, strict=True)]
    used, counts, panels = slice(len(shown.rows)), shown.weighted(names[0]).counts, []
    for line, column in np.ndindex(len(names), len(names)):
        task.check()
        (left, right), (bottom, top) = limits[column], limits[line]
        layers: list[Layer] = []
        if column < line:
            layers = [replace(alone[0].layers[0], x=values[column], y=values[line])]  # type: ignore[call-arg]
        elif column == line:
            bars = histogram(shown, names[line], colour if alone[0].legend else None).layers[0]
            assert isinstance(bars, Bars)
            unit = 0.7 * (top - bottom) / bars.top.max()
            layers = [replace(bars, bottom=bottom + bars.bottom * unit, top=bottom + bars.top * unit)]
        elif np.isfinite(r := correlation_of(values[column][used], values[line][used], counts)):
            middle = np.array([(left + right) / 2]), np.array([(bottom + top) / 2])
            layers = [Labels(*middle, (f"r = {words.fixed(r, 2)}",), place="centre")]
        title = axes[line].label if column == line else ""
        panels.append(PlotSpec(axes[column], axes[line], tuple(layers), title=title))
    caption = "Below the diagonal, each pair of columns. On it, histograms. Above it, Pearson's r."
    return replace(
        alone[0], x=Axis(""), y=Axis(""), layers=(), panels=tuple(panels), matrix=len(names), caption=caption
    )
