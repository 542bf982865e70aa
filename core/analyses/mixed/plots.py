"""Plots of a mixed model's groups and residuals."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from core import words
from core.analyses.mixed.group_lines import GroupLines
from core.analyses.mixed.tables import effect_names
from core.arrays import Ints
from core.inference.checks.residual_plots import named_points, normal_guide, normal_scores, quantile_plot
from core.models.grouped import GroupedFit
from core.models.mixed import MixedFit
from core.results.findings import PlotOffer
from core.results.plot import Axis, Intervals, Labels, Line, PlotSpec, Points, Rule
from core.stats.sampling import largest
from core.stats.smooth import trend
from core.task import Task

_MOST_NAMED, _MOST_INTERVALS, _LABELLED = 30, 500, 3
_RESIDUAL = "Scaled residual"


def lines_key(grouping: str, name: str) -> str:
    return f"lines:{grouping}|{name}"


@dataclass(frozen=True, eq=False)
class GroupPlots:
    fit: GroupedFit
    confidence: float
    excluded: Ints

    def group_offers(self) -> list[PlotOffer]:
        lines, caterpillars, quantiles = [], [], []
        for place, each in enumerate(self.fit.random):
            key, label = each.term.key, each.term.label
            others = [v for v in self.fit.predictors if v.name not in (*each.term.slopes, *each.term.group)]
            for variable in [*each.design.variables.values(), *sorted(others, key=lambda v: v.is_category)]:
                title, view = (
                    f"Effect of {variable.column.noun} for each {label}",
                    GroupLines(self.fit, place, variable, self.excluded),
                )
                lines.append(PlotOffer(lines_key(key, variable.name), title, view.together))
                lines.append(PlotOffer(f"panels:{key}|{variable.name}", f"{title}, in panels", view.in_panels))
            for effect, (name, about) in enumerate(effect_names(each)):
                build = partial(self._caterpillar, place, effect)
                caterpillars.append(PlotOffer(f"caterpillar:{key}|{name}", f"Caterpillar: {about} by {label}", build))
                build = partial(self._group_quantiles, place, effect)
                quantiles.append(PlotOffer(f"group_qq:{key}|{name}", f"Q-Q: {about} by {label}", build, panel=3))
        return [*lines, *caterpillars, *quantiles]

    def _effect_axis(self, place: int, effect: int) -> Axis:
        about = effect_names(self.fit.random[place])[effect][1]
        is_level = self.fit.random[place].term.has_level and not effect
        name = (self.fit.scale.line or self.fit.outcome.column.title) if is_level else about
        return Axis(f"{words.capitalised(name) if self.fit.scale.line or not is_level else name}, less the average")

    def _caterpillar(self, place: int, effect: int, task: Task) -> PlotSpec:
        each, effects = self.fit.random[place], self.fit.blups(place)
        ranks = np.linspace(0, each.count - 1, min(each.count, _MOST_INTERVALS)).round().astype(int)
        shown = np.argsort(effects.value[effect], kind="stable")[ranks]
        middle, low, high = (values[effect, shown] for values in (effects.value, *effects.interval(self.confidence)))
        named = each.count <= _MOST_NAMED
        groups = (
            Axis(each.term.label, tuple(each.groups.labels[group] for group in shown))
            if named
            else Axis(f"{each.term.label}, ranked", whole=True)
        )
        heights = np.full(each.count, np.nan)
        heights[shown] = ranks + float(not named)
        drawn = np.flatnonzero(~np.isnan(heights)[each.groups.codes])
        codes = each.groups.codes[drawn]
        # Every row of a group is drawn at the group's point, so that selecting one selects the other.
        points = Points(effects.value[effect, codes], heights[codes], self.fit.design.rows[drawn])
        layers = (Rule(0, upright=True), Intervals(heights[shown], middle, low, high, lying=True), points)
        caption = (
            f"Bars: {words.percent(self.confidence, 6)} intervals. One clear of zero marks a group that stands out."
        )
        if each.count > _MOST_INTERVALS:
            caption += f" {_MOST_INTERVALS} of the {words.whole(each.count)} groups are shown, evenly spaced by rank."
        return PlotSpec(self._effect_axis(place, effect), groups, layers, self.fit.design.data.row_ids, caption=caption)

    def _group_quantiles(self, place: int, effect: int, task: Task) -> PlotSpec:
        each, y = self.fit.random[place], self.fit.blups(place).value[effect]
        x, named = normal_scores(y), largest(np.abs(y), _LABELLED)
        points = Points(x[each.groups.codes], y[each.groups.codes], self.fit.design.rows)
        labels = Labels(x[named], y[named], tuple(", ".join(each.groups.levels[group]) for group in named))
        layers = (normal_guide(y.mean(), y.std()), points, labels)
        axes = Axis("Expected if normal"), self._effect_axis(place, effect)
        return PlotSpec(
            *axes, layers, self.fit.design.data.row_ids, caption="Bell-shaped group effects follow the line."
        )


@dataclass(frozen=True, eq=False)
class LinearResiduals:
    fit: MixedFit
    excluded: Ints

    def offers(self) -> list[PlotOffer]:
        return [
            PlotOffer("residuals", "Residuals against fitted", self._residuals, panel=1),
            PlotOffer("qq", "Normal Q-Q of residuals", self._residual_quantiles, panel=2),
        ]

    def _residuals(self, task: Task) -> PlotSpec:
        fit, design = self.fit, self.fit.design
        x, y = fit.fitted_values, fit.scaled_residuals
        layers = [Rule(0), Line(*trend(x, y), role="trend"), *named_points(design, x, y, np.abs(y))]
        if len(rows := self.excluded):
            residuals = fit.outcome.column.values[rows] - (fitted := fit.for_other_rows(rows, task))
            layers.append(Points(fitted, fit.scaled(residuals, rows), rows, excluded=np.ones(len(rows), bool)))
        axes = Axis(f"Fitted {fit.outcome.column.title}"), Axis(_RESIDUAL)
        caption = "Look for an even band around zero, with no curve or funnel."
        return PlotSpec(*axes, tuple(layers), design.data.row_ids, caption=caption)

    def _residual_quantiles(self, task: Task) -> PlotSpec:
        y = self.fit.scaled_residuals
        return quantile_plot(self.fit.design, _RESIDUAL, y, float(y.std()))
