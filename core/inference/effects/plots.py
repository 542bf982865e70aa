"""Each column's effect, drawn over the data, and the coefficients side by side."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from core import words
from core.arrays import Array, Floats, Ints
from core.design.design import Design, Frame
from core.design.variable import Variable
from core.inference.effects.axes import axis_for, grid_of, scattered
from core.inference.effects.comparisons import settings_of
from core.inference.effects.moderation import moderation_offers
from core.inference.effects.sentences import held_at
from core.models.equation import Equation
from core.plots.shown import LEVEL_WIDTH, dodge
from core.results.findings import PlotOffer
from core.results.plot import Axis, Band, Intervals, Layer, Line, PlotSpec, Points, Rule, Stems
from core.stats.estimates import Estimates
from core.stats.sampling import at_most, jitter, largest
from core.task import Task

_MOST_STEMS, _MOST_COEFFICIENTS = 2000, 20
_YES_NO_SCATTER = 0.025
MOST_LINES = 8


def effect_plot_key(name: str) -> str:
    return f"effect:{name}"


@dataclass(frozen=True, eq=False)
class View:
    """One column along the axis, with a line for each setting of others."""

    variable: Variable
    by: tuple[Variable, ...] = ()
    settings: Sequence[Mapping[str, float]] = ({},)

    @property
    def legend_title(self) -> str:
        return words.listing([each.column.noun for each in self.by])

    @property
    def legend(self) -> tuple[str, ...]:
        names = (", ".join(each.column.spoken(at[each.name]) for each in self.by) for at in self.settings)
        return tuple(names) if self.by else ()


def view_offers(
    design: Design,
    predictors: Sequence[Variable],
    build: Callable[[View, Task], PlotSpec],
    lead: View | None,
    by_lone_category: bool = True,
) -> list[PlotOffer]:
    """Each column by each that it interacts with, or a number by a lone category beside it. The `lead` comes first."""
    views: dict[str, View] = {}
    for variable in sorted(predictors, key=lambda variable: variable.is_category):
        names, key = design.partners(variable.name), effect_plot_key(variable.name)
        if by_lone_category and not names and len(predictors) == 2 and not variable.is_category:
            names = [other.name for other in predictors if other.is_category]
        own = [
            View(variable, (other,), settings)
            for other in predictors
            if other.name in names and len(settings := list(settings_of(design, [other.name]))) <= MOST_LINES
        ] or [View(variable)]
        if lead and lead.variable is variable:
            if lead.by or design.partners(variable.name):
                own = [lead, *(view for view in own if view.by != lead.by)]
            lead = own[0]
        views |= {key + f" by {view.legend_title}" * bool(i): view for i, view in enumerate(own)}
    return [
        PlotOffer(
            key,
            f"Effect of {view.variable.column.noun}" + f" by {view.legend_title}" * bool(view.by),
            partial(build, view),
        )
        for key, view in sorted(views.items(), key=lambda pair: pair[1] is not lead)
    ]


@dataclass(frozen=True, eq=False)
class EffectPlots:
    fit: Equation
    excluded: Ints
    confidence: float
    stems: bool

    def offers(self, lead: View | None = None) -> list[PlotOffer]:
        return view_offers(self.fit.design, self.fit.predictors, self._plot, lead)

    def _plot(self, view: View, task: Task) -> PlotSpec:
        fit, design, variable = self.fit, self.fit.design, view.variable
        rows = np.concatenate([design.rows, self.excluded])
        shown = {each.name: each.column.values[rows] for each in (variable, *view.by)}
        held = [other.column.noun for other in fit.predictors if other.name not in shown]
        y = fit.outcome.column.values[rows]
        on_line = fit.fitted(design.held_frame(len(rows), shown), len(rows), task.part(0, 0.5))
        adjusted = bool(held) and not fit.of_chances
        if adjusted:
            y = fit.moved(y, fit.fitted_rows(rows, task.part(0.5, 1)), on_line)
        elif fit.of_chances and np.all((y == 0) | (y == 1)):
            # By a different scatter from that along x, or the points would fall on a slant.
            y = y + (2 * y - 1) * _YES_NO_SCATTER * (1 + jitter(design.data.row_ids[rows] ** 2))
        groups = _nearest(view, shown) if view.by else None
        x = self._positions(variable, shown[variable.name], design.data.row_ids[rows], groups, len(view.settings))
        excluded = np.arange(len(rows)) >= len(design.rows) if len(self.excluded) else None
        layers: list[Layer] = [Points(x, y, rows, groups, excluded, faint=variable.is_category)]
        if self.stems:
            some = at_most(_MOST_STEMS, len(design.rows), seed=1)
            layers.insert(0, Stems(x[some], on_line[some], y[some]))
        for group, setting in enumerate(view.settings):
            grid = grid_of(variable)
            found = fit.linear_predictor(design.held_frame(len(grid), {**setting, variable.name: grid}), len(grid))
            ends = fit.on_own_scale(found, self.confidence)
            layers += curve_layers(variable, ends, group if view.by else None, len(view.settings))
        return PlotSpec(
            axis_for(variable),
            Axis(fit.outcome.column.title + (", adjusted" if adjusted else "")),
            tuple(layers),
            design.data.row_ids,
            view.legend_title,
            view.legend,
            self._caption(variable, held_at(fit, shown)),
        )

    @staticmethod
    def _positions(variable: Variable, values: Array, ids: Ints, groups: Ints | None, group_count: int) -> Floats:
        x = scattered(variable, values, ids, 0.3 * LEVEL_WIDTH / max(group_count, 1))
        return x + dodge(groups, group_count) if variable.is_category and groups is not None else x

    def _caption(self, variable: Variable, held: str) -> str:
        what = "chance" if self.fit.of_chances else "rate" if self.fit.scale.per else "average"
        mark = "Bars" if variable.is_category else "Shading"
        caption = f"{mark}: {words.percent(self.confidence, 6)} confidence interval of the {what}."
        if held and self.fit.of_chances:
            caption += f" It is drawn with {held}."
        elif held:
            caption += f" It is drawn, and the points are adjusted, with {held}."
        if self.stems and len(self.fit.design.rows) > _MOST_STEMS:
            caption += f" Residuals are drawn for {words.whole(_MOST_STEMS)} of the rows."
        return caption


def curve_layers(variable: Variable, ends: Iterable[Floats], group: int | None, groups: int) -> list[Layer]:
    """At `grid_of` the variable. A group's levels are joined, so that its course can be followed."""
    middle, low, high = ends
    if not variable.is_category:
        return [Band(grid := grid_of(variable), low, high, group=group), Line(grid, middle, group=group)]
    x = np.arange(len(middle)) + dodge(group or 0, groups)
    return [*[Line(x, middle, group=group)] * (group is not None), Intervals(x, middle, low, high, group=group)]


def _nearest(view: View, shown: Frame) -> Ints:
    """For each row, the setting of its own levels and nearest numbers; −1 if that is not drawn."""
    distances = np.zeros((len(view.settings), len(shown[view.variable.name])), np.float32)
    for each in view.by:
        gaps = np.abs(shown[each.name] - np.array([[at[each.name]] for at in view.settings]))
        distances += np.where(gaps, np.inf, 0) if each.is_category else gaps / each.spread
    return np.where(distances.min(axis=0) < np.inf, distances.argmin(axis=0), -1).astype(np.int8)


def coefficient_offers(fit: Equation, confidence: float, standardised: Estimates | None = None) -> list[PlotOffer]:
    each = fit.coefficients.each
    shown = np.flatnonzero(fit.coefficients.kept)[int(fit.design.intercept) :]
    caption = (
        f"Bars: {words.percent(confidence, 6)} confidence intervals. One that crosses zero leaves the direction open."
    )
    if len(shown) > _MOST_COEFFICIENTS:
        shown = np.sort(shown[largest(np.abs(each.statistic[shown]), _MOST_COEFFICIENTS)])
        caption += f" Only the {_MOST_COEFFICIENTS} clearest are shown."

    def plot(label: str, found: Estimates, task: Task) -> PlotSpec:
        middle, low, high = (values[shown] for values in (found.value, *found.interval(confidence)))
        terms = Axis("", tuple(fit.design.names[column][1] for column in shown), inverted=True)
        layers = (Rule(0, upright=True), Intervals(np.arange(len(shown), dtype=float), middle, low, high, lying=True))
        return PlotSpec(Axis(label), terms, layers, caption=caption)

    offers = [PlotOffer("coefficients", "Coefficients", partial(plot, "Estimate", each))]
    if standardised is not None:
        build = partial(plot, "Standardised estimate", standardised)
        offers.append(PlotOffer("standardised", "Coefficients, standardised", build))
    return [*offers, *moderation_offers(fit, confidence)] if len(shown) else []
