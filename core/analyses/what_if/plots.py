"""The plots beside the profiler: how far each column moves the prediction, and where the rows are."""

from itertools import combinations

import numpy as np

from core.analyses.what_if.profiler import Profiler, Values, position_of
from core.design.variable import Variable
from core.inference.effects.axes import axis_for, scattered
from core.results.findings import PlotOffer
from core.results.plot import Axis, Intervals, PlotSpec, Points, Rule
from core.task import Task

_MOST_PAIRS = 28


def offers(profiler: Profiler, values: Values, leading: tuple[str, ...], outcome: Variable) -> list[PlotOffer]:
    """The rows are first shown by the `leading` columns."""
    found = [
        PlotOffer("profiler", "What if", lambda _: profiler.plot(values), large=True),
        PlotOffer("reach", "How far each column moves it", lambda _: _reach(profiler, values)),
    ]
    rank = {name: place for place, name in enumerate(dict.fromkeys(leading))}
    pairs = sorted(combinations(profiler.shown, 2), key=lambda pair: sorted(rank.get(v.name, len(rank)) for v in pair))
    pairs = pairs or [(profiler.shown[0], outcome)]
    return found + [_rows_offer(profiler, values, *pair) for pair in pairs[:_MOST_PAIRS]]


def _reach(profiler: Profiler, values: Values) -> PlotSpec:
    now = profiler.factor * profiler.predictor.predict(profiler.frame(values), 1).value[:, 0]
    line = int(np.nan_to_num(now).argmax())
    curves = [profile.estimate[line] for profile in profiler.profiles(values)]
    low, high = (np.array([extreme.reduce(curve) for curve in curves]) for extreme in (np.fmin, np.fmax))
    order, count = np.argsort(low - high), len(curves)
    return PlotSpec(
        Axis(f"Chance of {profiler.legend[line]} (%)" if profiler.legend else profiler.label),
        Axis("", tuple(profiler.shown[place].column.noun for place in order), inverted=True),
        (Intervals(np.arange(float(count)), np.full(count, now[line]), low[order], high[order], lying=True),),
        caption="The lowest to the highest prediction, as one column alone varies.",
    )


def _rows_offer(profiler: Profiler, values: Values, one: Variable, other: Variable) -> PlotOffer:
    design = profiler.predictor.design

    def build(task: Task) -> PlotSpec:
        ids = design.data.row_ids[design.rows]
        x, y = (position_of(each, values.get(each.name, each.typical)) for each in (one, other))
        across, up = scattered(one, design.by_row(one), ids, 0.25), scattered(other, design.by_row(other), ids**2, 0.25)
        layers = (Points(across, up, design.rows), Rule(x, upright=True), *[Rule(y)] * (other in profiler.shown))
        caption = "Dashes mark the values given. Far from any point, a prediction is a guess."
        return PlotSpec(axis_for(one), axis_for(other), layers, design.data.row_ids, caption=caption)

    return PlotOffer(f"rows:{one.name}|{other.name}", f"The rows: {one.column.noun}, {other.column.noun}", build, 1)
