"""Makes the marks of any plot show what their rows weigh."""

from dataclasses import replace

import numpy as np

from core import words
from core.arrays import Floats
from core.data.dataset import Dataset
from core.results.plot import MOST_SYMBOLS, Blocks, Layer, PlotSpec, Points

# The lightest point is at most this share of the largest size, so that weights that are alike look alike.
_LIGHTEST = 1 / 8


def weights_of(data: Dataset) -> Floats | None:
    return data.sampling_weights if data.frequencies is None else data.frequencies


def weighed(spec: PlotSpec, data: Dataset) -> PlotSpec:
    """With each point's area growing with its row's weight. `data` is the table that the plot was made from."""
    weights = weights_of(data)
    if weights is None or spec.row_ids is None or len(spec.row_ids) != len(weights):
        return spec
    weights = np.nan_to_num(weights).clip(0)
    clouds = [layer for layer in spec.all_layers if isinstance(layer, Points) and len(layer.rows)]
    drawn = np.concatenate([[], *(weights[points.rows] for points in clouds)])
    least, most = drawn.min(where=drawn > 0, initial=np.inf), drawn.max(initial=0)
    is_sized = most not in (0, 1) or least < most
    # Sizes that show another column stay.
    is_free = bool(spec.named_sizes) or all(points.sizes is None for points in clouds)
    is_sized &= is_free and len(drawn) <= MOST_SYMBOLS
    full = max(most, least / _LIGHTEST)

    def marked(layer: Layer) -> Layer:
        if isinstance(layer, Points):
            own = weights[layer.rows]
            return replace(layer, weights=own, sizes=own / full if is_sized else None if is_free else layer.sizes)
        if isinstance(layer, Blocks) and layer.members:
            return replace(layer, members=replace(layer.members, weights=weights[layer.members.rows]))
        return layer

    panels = tuple(replace(panel, layers=tuple(map(marked, panel.layers))) for panel in spec.panels)
    spec = replace(spec, layers=tuple(map(marked, spec.layers)), panels=panels)
    if not is_sized:
        return replace(spec, size_title="", size_legend=(), named_sizes=()) if is_free else spec
    middle = drawn[np.abs(drawn - (least + most) / 2).argmin()]
    named = {words.number(weight): float(weight / full) for weight in (least, middle, most) if weight}
    title = "Weight" if data.frequencies is None else "Cases"
    return replace(spec, size_title=title, size_legend=tuple(named), named_sizes=tuple(named.values()))
