"""What the headline tells of a typical group, averaged over all groups: as a table, a sentence and a plot."""

from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from core import words
from core.analyses.mixed.generalized.tables import quantity, two_meanings, typical_and_averaged
from core.arrays import Array
from core.data.column import with_unit
from core.design.variable import Variable
from core.inference.effects.axes import axis_for, grid_of
from core.inference.effects.plots import View, curve_layers
from core.models.generalized_mixed import GlmmFit
from core.models.scale import chances
from core.results.findings import PlotOffer
from core.results.plot import Axis, PlotSpec
from core.results.table import Table
from core.stats.estimates import Estimates
from core.task import Task

_MOST_ROWS, _MOST_NAMED = 200, 3


@dataclass(frozen=True, eq=False)
class Averaged:
    fit: GlmmFit
    # None for a model with no terms.
    view: View | None
    confidence: float

    def _estimates(self, given: dict[str, Array], count: int) -> tuple[Estimates, Estimates]:
        rows = self.fit.design.model_matrix(self.fit.design.held_frame(count, given), count).T
        return self.fit.estimate(rows, strict=True), self.fit.averaged(rows, given)

    @cached_property
    def _cells(self) -> list[dict[Variable, float]]:
        if not (view := self.view):
            return [{}]
        by = ({each: at[each.name] for each in view.by} for at in view.settings)
        return [{view.variable: value, **at} for at in by for value in view.variable.span()][:_MOST_ROWS]

    @cached_property
    def _found(self) -> tuple[Estimates, Estimates]:
        given = {each.name: np.array([cell[each] for cell in self._cells]) for each in self._cells[0]}
        return self._estimates(given, len(self._cells))

    @cached_property
    def _held(self) -> str:
        """The other columns' values. It is the groups alone that are averaged over."""
        others = [each for each in self.fit.predictors if each not in self._cells[0]]
        # No level is typical in the way that an average is, so categories are named first.
        named = others if len(others) <= _MOST_NAMED else [each for each in others if each.is_category][:_MOST_NAMED]
        told = [f"{each.column.noun} at {each.spoken_typical}" for each in named]
        return words.listing(told + ["the other columns at typical values"] * (len(named) < len(others)))

    def table(self) -> Table:
        spoken = [[each.column.spoken(value) for each, value in cell.items()] for cell in self._cells]
        rows = [("|".join(own) or "all", ", ".join(own) or "Any row") for own in spoken]
        note = two_meanings(self.fit)
        note += f" Both are for rows with {self._held}." * bool(self._held)
        columns = typical_and_averaged(self.fit, *self._found, self.confidence)
        heading = ", ".join(each.column.noun for each in self._cells[0])
        return Table.of("averaged", "Typical and averaged", heading, rows, columns, note=note)

    def sentence(self) -> str:
        fit, values = self.fit, self.fit.response(self._found[1].value)
        told = f"{fit.scale.ratio}s and {quantity(fit)}s are for a typical {fit.typical_unit}."
        if not np.isfinite(values).all():
            return told
        ends = sorted({int(values.argmin()), int(values.argmax())})
        amounts = (
            chances(*values[ends])
            if fit.of_chances
            else [with_unit(words.number(each), fit.scale.per) for each in values[ends]]
        )
        cells = (
            " and ".join(f"{v.column.noun} is {v.column.spoken(at)}" for v, at in self._cells[i].items()) for i in ends
        )
        said = [amount + f" where {cell}" * bool(cell) for amount, cell in zip(amounts, cells, strict=True)]
        span = f"runs from {said[0]} to {said[1]}" if len(values) > 2 and len(said) > 1 else f"is {words.listing(said)}"
        return f"{told} Averaged over all{f', with {self._held}' * bool(self._held)}, the {quantity(fit)} {span}."

    def offers(self) -> list[PlotOffer]:
        title = f"Averaged over every {self.fit.typical_unit}"
        return [PlotOffer("averaged", title, partial(self._plot, self.view))] if self.view else []

    def _plot(self, view: View, task: Task) -> PlotSpec:
        fit, grid, layers = self.fit, grid_of(view.variable), []
        for group, setting in enumerate(view.settings):
            given = {view.variable.name: grid} | {name: np.full(len(grid), value) for name, value in setting.items()}
            ends = fit.on_own_scale(self._estimates(given, len(grid))[1], self.confidence)
            layers += curve_layers(view.variable, ends, group if view.by else None, len(view.settings))
        caption = f"What the whole population would show, with its {words.percent(self.confidence, 6)} interval."
        caption += f" It is for rows with {self._held}." * bool(self._held)
        axes = axis_for(view.variable), Axis(fit.outcome.column.title)
        return PlotSpec(*axes, tuple(layers), fit.design.data.row_ids, view.legend_title, view.legend, caption)
