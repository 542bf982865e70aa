"""What a model predicts over two numbers at once."""

from dataclasses import replace
from functools import partial
from itertools import combinations, islice

import numpy as np

from core import words
from core.design.variable import Variable
from core.inference.effects.axes import axis_for
from core.models.base import Model
from core.results.findings import PlotOffer
from core.results.plot import ColourScale, HeatMap, PlotSpec, Points
from core.task import Task

_CELLS, _MOST_PAIRS = 40, 3


def surface_offers(fit: Model) -> list[PlotOffer]:
    numbers = list(islice((each for each in fit.predictors if not (each.is_category or each.is_binary)), _MOST_PAIRS))
    return [
        PlotOffer(
            f"surface:{x.name}|{y.name}",
            f"Fitted surface over {x.column.noun} and {y.column.noun}",
            partial(_plot, fit, x, y),
            1,
        )
        for x, y in combinations(numbers * (not fit.levels), 2)
    ]


def _plot(fit: Model, x: Variable, y: Variable, _: Task) -> PlotSpec:
    middles = (np.arange(_CELLS) + 0.5) / _CELLS
    across, up = np.meshgrid(*(each.extent[0] + np.ptp(each.extent) * middles for each in (x, y)))
    frame = fit.design.held_frame(across.size, {x.name: across.ravel(), y.name: up.ravel()})
    values, rows = fit.predictions(frame, across.size, 0.95).value[0].reshape(across.shape), fit.design.rows
    rows = rows[~(x.column.blank[rows] | y.column.blank[rows])]
    layers = (
        HeatMap(values, extent=(x.extent, y.extent)),
        Points(x.column.values[rows], y.column.values[rows], rows, group=-1),
    )
    known, own = values[np.isfinite(values)], fit.scales[0]
    title = f"Chance {own.noun}" if fit.predicts_chances else words.capitalised(own.subject)
    scale = ColourScale(title, *((known.min(), known.max()) if len(known) else (0, 1)))
    caption = (
        f"The fit{', at typical values of the rest' * (len(fit.predictors) > 2)}. Away from the points it is a guess."
    )
    axes = (replace(axis_for(each), log=False) for each in (x, y))
    return PlotSpec(next(axes), next(axes), layers, fit.design.data.row_ids, caption=caption, scale=scale)
