"""Heat maps of two columns: how many rows fall in each cell, or the mean there of a third."""

from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise

import numpy as np

from core import words
from core.arrays import Ints
from core.plots.counts import bin_edges, bins_of, count_axis
from core.plots.shown import Shown, tip
from core.plots.ticks import clock_step, clock_text, round_step
from core.results.plot import Axis, ColourScale, HeatMap, Members, PlotSpec, Range

_MOST_BINS = 40


@dataclass(frozen=True, eq=False)
class _Side:
    axis: Axis
    names: list[str]
    codes: Ints
    extent: Range


def _side(shown: Shown, name: str, inverted: bool) -> _Side:
    column = shown.data[name]
    if not column.is_measured:
        levels = shown.levels(name)
        return _Side(levels.axis(inverted), list(levels.names), levels.codes, (-0.5, len(levels) - 0.5))
    values = shown.whole.weighted(name)
    edges = bin_edges(column, values)
    if len(edges) > _MOST_BINS:
        width = (clock_step if column.clock else round_step)(float(np.ptp(edges)) / (1.5 * _MOST_BINS))
        edges = bin_edges(column, values, width)
    names = [f"{column.noun}: {column.spoken(a)} to under {column.spoken(b)}" for a, b in pairwise(edges)]
    return _Side(shown.axis(name), names, bins_of(shown.values(name), edges), (edges[0], edges[-1]))


def heat_map(shown: Shown, x: str, y: str, mean_of: str | None = None) -> PlotSpec:
    across, up = _side(shown, x, False), _side(shown, y, True)
    marks, shape = up.codes * len(across.names) + across.codes, (len(up.names), len(across.names))
    weights = shown.weights
    counts = np.bincount(marks, weights, shape[0] * shape[1])
    values, title = np.where(counts > 0, counts, np.nan), count_axis(shown).label
    if mean_of:
        values = np.bincount(marks, shown.values(mean_of) * (1 if weights is None else weights), len(counts)) / values
        title = f"Mean {shown.data[mean_of].title}"
    clock = shown.data[mean_of].clock if mean_of else None
    written = partial(clock_text, step=1) if clock else words.number
    texts = tuple(written(value) if count else "" for value, count in zip(values, counts, strict=True))
    names = ((a, b) for b in up.names for a in across.names)
    layer = HeatMap(
        values.reshape(shape),
        texts if across.axis.categories and up.axis.categories else (),
        extent=(across.extent, up.extent),
        members=Members(shown.rows, marks),
        tips=tuple(tip(*pair, f"{title}: {text}") for pair, text in zip(names, texts, strict=True)),
    )
    scale = ColourScale(title, np.nanmin(values), np.nanmax(values), clock=clock)
    return replace(shown.spec(across.axis, up.axis, [layer]), scale=scale)
