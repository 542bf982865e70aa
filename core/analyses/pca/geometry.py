"""What the components do to the data: the rebuilt columns, and the axes among the raw points."""

from dataclasses import replace
from functools import partial

import numpy as np

from core import words
from core.arrays import Floats
from core.data.column import Column
from core.inference.multivariate.matrix import Measures
from core.inference.multivariate.scores import Scores, points_plot
from core.plots.panels import scatter_matrix
from core.plots.shown import Shown
from core.results.findings import ColumnOffer, PlotOffer
from core.results.plot import Labels, Line, PlotSpec
from core.task import Task

_MOST_REBUILT, _MOST_IN_MATRIX, _MOST_COLOURS = 20, 5, 40


def rebuilt_offers(scores: Scores, count: int) -> list[ColumnOffer]:
    measures, loadings = scores.measures, scores.loadings[:, :count]

    def rebuilt(place: int) -> Column:
        values = measures.means[place] + measures.units[place] * (scores.values[:, :count] @ loadings[place])
        return measures.column(f"Rebuilt {measures.names[place]}", values)

    names = measures.names * (len(measures.names) <= _MOST_REBUILT)
    source = words.count(count, "component")
    return [
        ColumnOffer(f"rebuilt:{name}", f"{name}, rebuilt from {source}", partial(rebuilt, i))
        for i, name in enumerate(names)
    ]


def geometry_offers(scores: Scores, count: int, colour: str | None) -> list[PlotOffer]:
    if len(scores.keys) < 2:
        return []
    return [
        PlotOffer("axes", "Axes over the raw data", lambda _: _axes_plot(scores, colour), 1),
        PlotOffer("score_matrix", "Scatter matrix of scores", partial(_matrix, scores, count, colour), 1),
    ]


def _axes_plot(scores: Scores, colour: str | None) -> PlotSpec:
    """On the two columns that the first two components move most."""
    measures: Measures = scores.measures
    steps: Floats = scores.loadings[:, :2] * np.sqrt(measures.mean(scores.values[: measures.count, :2] ** 2))
    pair = np.sort(np.argsort(-np.hypot(*steps.T).round(9), stable=True)[:2])
    across, up = (measures.data[measures.names[place]] for place in pair)
    rows = measures.rows_with_excluded
    spec = points_plot(measures, (across.title, across.values[rows]), (up.title, up.values[rows]), colour)
    # Columns × components × ends.
    x, y = measures.means[pair, None, None] + (measures.units[pair, None] * steps[pair])[..., None] * [-2, 2]
    spec = spec.adding(Line(x[0], y[0], "trend"), Line(x[1], y[1], "trend"), Labels(x[:, 1], y[:, 1], scores.keys[:2]))
    return replace(spec, caption="Each line runs two SDs either way along a component.")


def _matrix(scores: Scores, count: int, colour: str | None, task: Task) -> PlotSpec:
    measures, data, names = scores.measures, scores.measures.data, []
    for key, values in zip(scores.keys[: np.clip(count, 2, _MOST_IN_MATRIX)], scores.values.T, strict=False):
        data = data.with_column(column := measures.column(words.unused_name(key, data.names), values))
        names.append(column.name)
    suits = (
        colour
        and not data[colour].blank_count
        and (data[colour].is_measured or 0 < len(data[colour].levels) <= _MOST_COLOURS)
    )
    return scatter_matrix(
        Shown(data, measures.rows.used, measures.rows.excluded), names, colour if suits else None, task
    )
