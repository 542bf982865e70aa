"""Each column's effect, drawn over the data, and the coefficients side by side."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from core import words
from core.arrays import Array, Floats, Ints
from core.design.variable import Variable
from core.inference.effects.axes import axis_for, grid_of, places, scattered
from core.models.equation import Equation
from core.plots.shown import LEVEL_WIDTH, dodge
from core.results.findings import PlotOffer
from core.results.plot import Axis, Band, Intervals, Layer, Line, PlotSpec, Points, Rule, Stems
from core.stats.estimates import Estimates
from core.stats.sampling import at_most, jitter, largest
from core.task import Task

_MOST_GROUPS, _MOST_STEMS, _MOST_COEFFICIENTS = 8, 2000, 20
_YES_NO_SCATTER = 0.025


def effect_plot_key(name: str) -> str:
    return f"effect:{name}"


@dataclass(frozen=True, eq=False)
class EffectPlots:
    fit: Equation
    excluded: Ints
    confidence: float
    stems: bool

    def offers(self) -> list[PlotOffer]:
        offers = []
        for variable in sorted(self.fit.predictors, key=lambda variable: variable.is_category):
            for i, partner in enumerate(self._partners(variable)):
                by = f" by {partner.column.noun}" if partner else ""
                key = effect_plot_key(variable.name) + (by if i else "")
                offers.append(
                    PlotOffer(key, f"Effect of {variable.column.noun}{by}", partial(self._plot, variable, partner))
                )
        return offers

    def _partners(self, variable: Variable) -> list[Variable | None]:
        """What to draw separate lines for: each column it interacts with, or else a lone category beside a number."""
        names = self.fit.design.partners(variable.name)
        others = [other for other in self.fit.predictors if other is not variable]
        partners = [other for other in others if other.name in names]
        if not partners and len(others) == 1 and others[0].is_category and not variable.is_category:
            partners = others
        return [each for each in partners if not each.is_category or len(each.codes) <= _MOST_GROUPS] or [None]

    def _plot(self, variable: Variable, partner: Variable | None, task: Task) -> PlotSpec:
        fit, design = self.fit, self.fit.design
        rows = np.concatenate([design.rows, self.excluded])
        shown = {each.name: each.column.values[rows] for each in (variable, partner) if each}
        held = [other.column.noun for other in fit.predictors if other.name not in shown]
        y = fit.outcome.column.values[rows]
        on_line = fit.fitted(design.typical_frame(len(rows), shown), len(rows), task.part(0, 0.5))
        adjusted = bool(held) and not fit.of_chances
        if adjusted:
            y = fit.moved(y, fit.fitted_rows(rows, task.part(0.5, 1)), on_line)
        elif fit.of_chances and np.all((y == 0) | (y == 1)):
            # By a different scatter from that along x, or the points would fall on a slant.
            y = y + (2 * y - 1) * _YES_NO_SCATTER * (1 + jitter(design.data.row_ids[rows] ** 2))
        settings, groups = _grouping(partner, shown[partner.name]) if partner else ([], None)
        x = self._positions(variable, shown[variable.name], design.data.row_ids[rows], groups, len(settings))
        excluded = np.arange(len(rows)) >= len(design.rows) if len(self.excluded) else None
        layers: list[Layer] = [Points(x, y, rows, groups, excluded, faint=variable.is_category)]
        if self.stems:
            some = at_most(_MOST_STEMS, len(design.rows), seed=1)
            layers.insert(0, Stems(x[some], on_line[some], y[some]))
        if partner is None:
            layers += self._estimates(variable, {}, None, 0)
        for group, setting in enumerate(settings):
            assert partner is not None
            layers += self._estimates(variable, {partner.name: setting}, group, len(settings))
        return PlotSpec(
            axis_for(variable),
            Axis(fit.outcome.column.title + (", adjusted" if adjusted else "")),
            tuple(layers),
            design.data.row_ids,
            partner.column.noun if partner else "",
            tuple(partner.column.spoken(setting) for setting in settings) if partner else (),
            self._caption(variable, held),
        )

    @staticmethod
    def _positions(variable: Variable, values: Array, ids: Ints, groups: Ints | None, group_count: int) -> Floats:
        x = scattered(variable, values, ids, 0.3 * LEVEL_WIDTH / max(group_count, 1))
        return x + dodge(groups, group_count) if variable.is_category and groups is not None else x

    def _estimates(self, variable: Variable, at: dict[str, float], group: int | None, group_count: int) -> list[Layer]:
        grid = grid_of(variable)
        estimates = self.fit.linear_predictor(
            self.fit.design.typical_frame(len(grid), {**at, variable.name: grid}), len(grid)
        )
        middle, low, high = self.fit.on_own_scale(estimates, self.confidence)
        if variable.is_category:
            x = np.arange(len(grid)) + (0.0 if group is None else dodge(group, group_count))
            return [Intervals(x, middle, low, high, group=group)]
        return [Band(grid, low, high, group=group), Line(grid, middle, group=group)]

    def _caption(self, variable: Variable, held: list[str]) -> str:
        what = "chance" if self.fit.of_chances else "average"
        mark = "Bars" if variable.is_category else "Shading"
        caption = f"{mark}: {words.percent(self.confidence, 6)} confidence interval of the {what}."
        if held and self.fit.of_chances:
            caption += f" It is for typical values of {words.listing(held, most=3)}."
        elif held:
            caption += f" Points are adjusted to typical values of {words.listing(held, most=3)}."
        if self.stems and len(self.fit.design.rows) > _MOST_STEMS:
            caption += f" Residuals are drawn for {words.whole(_MOST_STEMS)} of the rows."
        return caption


def _grouping(partner: Variable, values: Array) -> tuple[list[float], Ints]:
    """The values to draw lines for, and the one nearest to each row."""
    if partner.is_category:
        return partner.codes.tolist(), np.nan_to_num(places(partner, values), nan=-1).astype(np.int8)
    marks = np.array(partner.landmarks(0.1, 0.5, 0.9))
    return marks.tolist(), np.searchsorted((marks[1:] + marks[:-1]) / 2, values).astype(np.int8)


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
    return offers if len(shown) else []
