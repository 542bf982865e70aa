"""Plots of one number against another."""

from dataclasses import replace

import numpy as np

from core import words
from core.data.column import Kind
from core.plots.shown import Shown, parts
from core.plots.weighing import weighed
from core.results.plot import Band, ColourScale, Layer, Line, PlotSpec, Points
from core.stats.sampling import jitter
from core.stats.smooth import least_squares_line, loess

FITS = {"none": "None", "line": "Straight line", "smooth": "Smooth curve"}
# A number with up to this many different values colours points as a category would.
_FEW_VALUES = 6


def has_few_values(shown: Shown, name: str) -> bool:
    values = shown.whole.values(name)
    return all(len(np.unique(some)) <= _FEW_VALUES for some in (values[:1000], values))


def scatter_plot(
    shown: Shown,
    x: str,
    y: str,
    colour: str | None = None,
    shape: str | None = None,
    size: str | None = None,
    fit: str = "none",
    confidence: float = 0.95,
) -> PlotSpec:
    """`fit` is a key of FITS. Each colour gets a fit of its own."""
    every = shown.with_excluded
    points = Points(every.values(x), every.values(y), every.rows, excluded=shown.crossed)
    shaded = colour if colour and shown.data[colour].is_measured and not has_few_values(shown, colour) else None
    grouped = None if shaded else colour
    spec = shown.spec(shown.axis(x), shown.axis(y), [], grouped)
    if grouped:
        points = replace(points, groups=every.levels(grouped).codes)
    if shaded:
        column, values = shown.data[shaded], shown.whole.values(shaded)
        points = replace(points, values=every.values(shaded))
        ends, dates = (values.min(), values.max()), column.kind is Kind.DATE
        spec = replace(spec, scale=ColourScale(column.title, *ends, dates=dates, clock=column.clock))
    if shape:
        shapes = every.levels(shape)
        points = replace(points, shapes=shapes.codes)
        spec = replace(spec, shape_title=shapes.title, shape_legend=shapes.names)
    if size and (extent := np.ptp(values := shown.whole.values(size))):
        points = replace(points, sizes=np.clip((every.values(size) - values.min()) / extent, 0, 1))
        names = tuple(words.number(values.min() + share * extent) for share in (0, 0.5, 1))
        spec = replace(spec, size_title=shown.data[size].title, size_legend=names)
    fits = [] if fit == "none" else _fits(shown, x, y, grouped, fit, confidence)
    what = "Least-squares line" if fit == "line" else "Smooth curve (loess)"
    band = f"with {words.percent(confidence, 6)} confidence band"
    if shown.is_sampled:
        band = "under the sampling weights"
    caption = f"{what} {band}." if fits else ""
    if any(isinstance(layer, Line) and np.isnan(layer.y).any() for layer in fits):
        caption += " It breaks where there are no points."
    return weighed(replace(spec, layers=(points, *fits), caption=caption), shown.data)


def _fits(shown: Shown, x: str, y: str, colour: str | None, fit: str, confidence: float) -> list[Layer]:
    across, up = shown.weighted(x), shown.values(y)
    layers: list[Layer] = []
    for code, own in parts(shown.levels(colour).codes):
        some, group = across.take(own), code if colour else None
        if curve := (least_squares_line if fit == "line" else loess)(some.values, up[own], confidence, some.counts):
            layers += [] if shown.is_sampled else [Band(curve.x, curve.low, curve.high, group=group)]
            layers.append(Line(curve.x, curve.y, group=group))
    return layers


def jittered(spec: PlotSpec, ways: str) -> PlotSpec:
    """By up to a third of the usual step between values. `ways` is "none", "x", "y" or "both"."""
    points = spec.layers[0]
    if ways == "none" or spec.row_ids is None or not isinstance(points, Points):
        return spec
    ids, moved = spec.row_ids[points.rows], {"x": points.x, "y": points.y}
    for side, offsets in (("x", jitter(ids)), ("y", jitter(ids * ids + 7))):
        if ways in (side, "both") and len(steps := np.diff(np.unique(moved[side]))):
            moved[side] = moved[side] + np.median(steps) / 3 * offsets
    layers = replace(points, x=moved["x"], y=moved["y"]), *spec.layers[1:]
    return replace(spec, layers=layers, caption=f"{spec.caption} Points are jittered.".strip())
