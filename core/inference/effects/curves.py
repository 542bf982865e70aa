"""What any model predicts as one column varies, with the others at typical values."""

from dataclasses import replace
from functools import partial
from itertools import chain

import numpy as np

from core import words
from core.arrays import Floats
from core.inference.effects.axes import axis_for, grid_of
from core.inference.effects.plots import MOST_LINES, View, curve_layers, view_offers
from core.inference.effects.sentences import setting
from core.models.base import Model
from core.results.findings import PlotOffer
from core.results.plot import Axis, Layer, PlotSpec
from core.stats.sampling import largest
from core.task import Task


def prediction_offers(fit: Model, confidence: float, lead: View | None = None) -> list[PlotOffer]:
    return view_offers(fit.design, fit.predictors, partial(_plot, fit, confidence), lead, by_lone_category=False)


def _plot(fit: Model, confidence: float, view: View, task: Task) -> PlotSpec:
    """A line for each setting; or a panel for each, with a line for each level of the outcome."""
    variable, grid, scale = view.variable, grid_of(view.variable), fit.scales[0]
    frames = (fit.design.held_frame(len(grid), {**at, variable.name: grid}) for at in view.settings)
    each = [fit.predictions(frame, len(grid), confidence) for frame in frames]
    # Settings × estimate, low and high × lines × grid.
    ends = np.array([(found.value, *(found.average or (np.nan * found.value,) * 2)) for found in each])
    interval = f", with its {words.percent(confidence, 6)} confidence interval" * bool(each[0].average)
    subject, x = words.capitalised(scale.subject), axis_for(variable)
    caption = f"{'The chance of each category' if fit.levels else subject}{interval}{_held_typical(fit, view)}."

    def layers(curves: Floats, named: bool) -> tuple[Layer, ...]:
        own = (curve_layers(variable, each, i if named else None, len(curves)) for i, each in enumerate(curves))
        return tuple(chain.from_iterable(own))

    if not fit.levels:
        y = Axis(f"Chance {scale.noun}" if fit.predicts_chances else subject)
        return PlotSpec(x, y, layers(ends[:, :, 0], bool(view.by)), None, view.legend_title, view.legend, caption)
    drawn = np.sort(largest(np.nan_to_num(ends[:, 0]).mean(axis=(0, 2)), MOST_LINES))
    caption += f" Only the {len(drawn)} likeliest are shown." * (len(drawn) < len(fit.levels))
    legend, y = tuple(fit.levels[line] for line in drawn.tolist()), Axis("Chance")
    panels = tuple(
        PlotSpec(x, y, layers(own.swapaxes(0, 1)[drawn], True), title=f"{view.legend_title}: {name}")
        for own, name in zip(ends, view.legend or [""], strict=True)
    )
    whole = PlotSpec(x, y, (), None, scale.name, legend, caption)
    return replace(whole, panels=panels) if view.by else replace(whole, layers=panels[0].layers)


def _held_typical(fit: Model, view: View) -> str:
    others = [other for other in fit.predictors if other not in (view.variable, *view.by)]
    if len(others) > 2 or any(fit.design.partners(other.name) for other in others):
        return ", at typical values of the other columns"
    return f", {setting(fit, {other.name: other.typical for other in others})}" if others else ""
