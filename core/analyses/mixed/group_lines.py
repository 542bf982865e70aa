"""Each group's fitted line over its rows, beside the overall line."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from core import words
from core.arrays import Array, Floats, Ints
from core.design.variable import Variable
from core.inference.effects.axes import axis_for, places
from core.models.grouped import GroupedFit
from core.results.plot import Axis, Layer, Line, PlotSpec, Points
from core.stats.sampling import at_most
from core.task import Task

_MOST_GROUPS, _CURVE_POINTS = 24, 30


@dataclass(frozen=True, eq=False)
class GroupLines:
    fit: GroupedFit
    place: int
    variable: Variable
    excluded: Ints

    def together(self, task: Task) -> PlotSpec:
        points, lines = zip(*(self._own(group, task) for group in self._shown), strict=True)
        x, y, rows = (np.concatenate(parts) for parts in zip(*((p.x, p.y, p.rows) for p in points), strict=True))
        crossed = np.isin(rows, self.excluded) if len(self.excluded) else None
        members = (replace(line, role="member") for line in lines)
        return self._spec((Points(x, y, rows, excluded=crossed, faint=True), *members, self._overall(task)), ())

    def in_panels(self, task: Task) -> PlotSpec:
        overall, levels = self._overall(task), self.fit.random[self.place].groups.levels
        panels = (
            PlotSpec(*self._axes, (overall, *self._own(group, task)), self._ids, title=", ".join(levels[group]))
            for group in self._shown
        )
        return self._spec((), tuple(panels))

    @property
    def _ids(self) -> Ints:
        return self.fit.design.data.row_ids

    @cached_property
    def _shown(self) -> list[int]:
        return at_most(_MOST_GROUPS, self.fit.random[self.place].count, seed=1).tolist()

    @cached_property
    def _around(self) -> dict[int, Ints]:
        """The groupings that this one lies within, itself included: a group's line has the effects of them all."""
        own = self.fit.random[self.place].grouping
        return {p: found for p, each in enumerate(self.fit.random) if (found := own.within(each.grouping)) is not None}

    @cached_property
    def _adjusted(self) -> bool:
        names = {*self.fit.design.variables, *(name for each in self.fit.random for name in each.term.slopes)}
        return not self.fit.of_chances and (len(self._around) < len(self.fit.random) or len(names) > 1)

    @property
    def _axes(self) -> tuple[Axis, Axis]:
        return axis_for(self.variable), Axis(self.fit.outcome.column.title + ", adjusted" * self._adjusted)

    def _spec(self, layers: tuple[Layer, ...], panels: tuple[PlotSpec, ...]) -> PlotSpec:
        each = self.fit.random[self.place]
        caption = "A group with little data is drawn towards the overall line."
        caption += " Points are adjusted for the rest of the model." * self._adjusted
        if each.count > _MOST_GROUPS:
            caption += f" These are {_MOST_GROUPS} of the {words.whole(each.count)} groups, picked at random."
        legend = (f"Each {each.term.label}", "Typical" if self.fit.typical_unit else "Overall")
        return PlotSpec(*self._axes, layers, self._ids, "", legend, caption, panels=panels)

    def _heights(self, values: Array, group: int | None, task: Task) -> Floats:
        fit, given = self.fit, {self.variable.name: values}
        heights = fit.linear(fit.design.typical_frame(len(values), given), len(values), task)
        for outer, parents in self._around.items() if group is not None else ():
            effects = fit.effects[outer][:, parents[group]]
            heights += effects @ fit.random[outer].zt(given, len(values))
        return fit.response(heights)

    def _positions(self, values: Array) -> Floats:
        return places(self.variable, values) if self.variable.is_category else values

    def _line(self, values: Array, group: int | None, task: Task) -> Line:
        """Only as far as the values go."""
        curved = self.fit.scale.line or any(term.count(self.variable.name) > 1 for term in self.fit.design.terms)
        # A line of just two points is drawn as a hundred, in case an axis is logarithmic.
        points = _CURVE_POINTS if curved else 3
        grid = np.unique(values) if self.variable.is_category else np.linspace(values.min(), values.max(), points)
        return Line(self._positions(grid), self._heights(grid, group, task), group=int(group is None))

    def _overall(self, task: Task) -> Line:
        return replace(self._line(self.variable.values, None, task), role="overall")

    def _own(self, group: int, task: Task) -> tuple[Points, Line]:
        fit = self.fit
        own = np.flatnonzero(fit.random[self.place].groups.codes == group)
        rows, fitted, crossed = fit.design.rows[own], fit.fitted_values[own], None
        if len(self.excluded):
            codes, others = self._left_out
            rows = np.concatenate([rows, self.excluded[codes == group]])
            fitted = np.concatenate([fitted, others[codes == group]])
            crossed = np.arange(len(rows)) >= len(own)
        values = self.variable.column.values[rows]
        y = fit.outcome.column.values[rows]
        y = y if fit.of_chances else fit.moved(y, fitted, self._heights(values, group, task))
        points = Points(self._positions(values), y, rows, excluded=crossed)
        return points, self._line(values[: len(own)], group, task)

    @cached_property
    def _left_out(self) -> tuple[Ints, Floats]:
        """The groups and the fitted values of the excluded rows."""
        return self.fit.random[self.place].codes_of(self.excluded), self.fit.for_other_rows(self.excluded, Task())
