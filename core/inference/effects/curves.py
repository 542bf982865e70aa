"""What any model predicts as one column varies, with the others at typical values."""

from functools import partial

import numpy as np

from core import words
from core.design.variable import Variable
from core.inference.effects.axes import axis_for, grid_of
from core.inference.effects.plots import effect_plot_key
from core.inference.effects.sentences import setting
from core.models.base import Model
from core.results.findings import PlotOffer
from core.results.plot import Axis, Band, Intervals, Layer, Line, PlotSpec
from core.stats.sampling import largest
from core.task import Task

MOST_LEVELS_DRAWN = 8


def prediction_offers(fit: Model, confidence: float) -> list[PlotOffer]:
    return [
        PlotOffer(effect_plot_key(each.name), f"Effect of {each.column.noun}", partial(_plot, fit, each, confidence))
        for each in fit.predictors
    ]


def _plot(fit: Model, variable: Variable, confidence: float, task: Task) -> PlotSpec:
    grid, scales = grid_of(variable), fit.scales
    found = fit.predictions(fit.design.typical_frame(len(grid), {variable.name: grid}), len(grid), confidence)
    lows, highs = found.average or (np.nan * found.value,) * 2
    drawn = np.sort(largest(np.nan_to_num(found.value).mean(axis=1), MOST_LEVELS_DRAWN)) if fit.levels else np.arange(1)
    layers: list[Layer] = []
    for place, line in enumerate(drawn):
        group, middle, low, high = place if fit.levels else None, found.value[line], lows[line], highs[line]
        if variable.is_category:
            x = np.arange(len(grid)) + 0.5 * (place + 0.5) / len(drawn) - 0.25
            layers.append(Intervals(x, middle, low, high, group=group))
        else:
            layers += [Band(grid, low, high, group=group), Line(grid, middle, group=group)]
    interval = f", with its {words.percent(confidence, 6)} confidence interval" * bool(found.average)
    subject = words.capitalised(scales[0].subject)
    caption = f"{'The chance of each category' if fit.levels else subject}{interval}{_held_typical(fit, variable)}."
    caption += f" Only the {len(drawn)} likeliest are shown." * (len(drawn) < len(fit.levels))
    if not fit.levels:
        label = f"Chance {scales[0].noun}" if fit.predicts_chances else subject
        return PlotSpec(axis_for(variable), Axis(label), tuple(layers), caption=caption)
    legend = tuple(fit.levels[line] for line in drawn.tolist())
    return PlotSpec(axis_for(variable), Axis("Chance"), tuple(layers), None, scales[0].name, legend, caption)


def _held_typical(fit: Model, variable: Variable) -> str:
    others = [other for other in fit.predictors if other.name != variable.name]
    if len(others) > 2:
        return ", at typical values of the other columns"
    return f", {setting(fit, {other.name: other.typical for other in others})}" if others else ""
