"""The fitted curves of the models tried over one another, and their coefficients side by side."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from core import words
from core.analyses.models_tried.rivals import Rival
from core.analyses.models_tried.tables import coefficients_of, numbered
from core.design.design import INTERCEPT
from core.design.variable import Variable
from core.inference.effects.axes import axis_for, grid_of, scattered
from core.models.equation import Equation
from core.plots.shown import dodge
from core.results.findings import PlotOffer
from core.results.plot import Axis, Intervals, Labels, Layer, Line, PlotSpec, Points, Rule
from core.task import Task

_MOST_CURVE_PLOTS, _MOST_COEFFICIENTS = 30, 12
_ONE_MEAN = ("number", "yes_no", "count")


def offers(rivals: list[Rival]) -> list[PlotOffer]:
    fitted = [rival for rival in rivals if rival.equation]
    curves = _commonest(
        [r for r in fitted if r.result.fit and r.result.fit.outcome_kind in _ONE_MEAN], lambda r: r.predicts
    )
    variables = {variable.name: variable for rival in curves for variable in _fit(rival).predictors}
    uses = Counter(variable.name for rival in curves for variable in _fit(rival).predictors)
    ordered = sorted(variables.values(), key=lambda variable: (variable.is_category, -uses[variable.name]))
    plots = [
        PlotOffer(f"curves:{each.name}", f"Fitted curves: {each.column.noun}", partial(_curves, curves, rivals, each))
        for each in ordered[:_MOST_CURVE_PLOTS]
    ]
    if alike := _commonest(fitted, lambda rival: rival.coefficient_scale):
        plots.append(PlotOffer("coefficients", "Coefficients", partial(_coefficients, alike, rivals), 1))
    return plots


def _fit(rival: Rival) -> Equation:
    assert rival.equation is not None
    return rival.equation


def _commonest(rivals: list[Rival], kind: Callable[[Rival], object]) -> list[Rival]:
    kinds = [kind(rival) for rival in reversed(rivals)]
    return [rival for rival in rivals if kind(rival) == max(kinds, key=kinds.count)]


def _left_out(shown: list[Rival], rivals: list[Rival]) -> str:
    others = [rival for rival in rivals if rival not in shown]
    return f" Not on this scale: {numbered(others)}." if others else ""


def _curves(shown: list[Rival], rivals: list[Rival], variable: Variable, task: Task) -> PlotSpec:
    design, first = _fit(shown[0]).design, shown[0]
    outcome = design.data[first.options.outcome] if first.logged else _fit(first).outcome.column
    grid, x = grid_of(variable), scattered(variable, variable.values, design.data.row_ids[design.rows], 0.35)
    layers: list[Layer] = [Points(x, outcome.values[design.rows], design.rows, faint=True)]
    for group, rival in enumerate(shown):
        task.check()
        fit = _fit(rival)
        estimates = fit.linear_predictor(fit.design.typical_frame(len(grid), {variable.name: grid}), len(grid))
        middle, low, high = (np.exp(each) if rival.logged else each for each in fit.on_own_scale(estimates, 0.95))
        if variable.is_category:
            along = np.arange(len(grid)) + dodge(group, len(shown))
            layers.append(Intervals(along, middle, low, high, group=group))
            layers.append(Labels(along, high, (str(rival.number),) * len(grid), "above"))
        else:
            layers += [Line(grid, middle, group=group), Labels(grid[-1:], middle[-1:], (str(rival.number),))]
    others = dict.fromkeys(v.column.noun for r in shown for v in _fit(r).predictors if v.name != variable.name)
    held = f", at typical values of {words.listing(list(others), most=3)}" * bool(others)
    caption = f"What each model predicts{held}. The points are as observed.{_left_out(shown, rivals)}"
    legend, axis = tuple(str(rival.number) for rival in shown), axis_for(variable)
    if not variable.is_category:  # With room for the numbers at the curves' ends.
        axis = replace(axis, limits=(grid[0] - 0.04 * np.ptp(grid), grid[-1] + 0.1 * np.ptp(grid)))
    return PlotSpec(axis, Axis(outcome.title), tuple(layers), design.data.row_ids, "Model", legend, caption)


def _coefficients(shown: list[Rival], rivals: list[Rival], task: Task) -> PlotSpec:
    found: list[dict[tuple[str, str], Any]] = [coefficients_of(rival) for rival in shown]
    uses = Counter(name for own in found for name in own if INTERCEPT not in name[0])
    kept = {name for name, _ in uses.most_common(_MOST_COEFFICIENTS)}
    names = [name for name in uses if name in kept]
    layers: list[Layer] = [Rule(0, upright=True)]
    for group, own in enumerate(found):
        middle, low, high = (
            np.array([own.get(name, {}).get(key) for name in names], float) for key in ("estimate", "ci_low", "ci_high")
        )
        along = np.arange(len(names)) + dodge(group, len(shown))
        layers.append(Intervals(along, middle, low, high, lying=True, group=group))
    caption = "Bars: confidence intervals. A term that a model lacks has none." + _left_out(shown, rivals)
    if len(uses) > len(names):
        caption += f" Only {len(names)} coefficients are shown."
    terms = Axis("", tuple(label for _, label in names), inverted=True)
    legend = tuple(str(rival.number) for rival in shown)
    return PlotSpec(Axis("Estimate"), terms, tuple(layers), None, "Model", legend, caption)
