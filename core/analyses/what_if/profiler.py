"""The profiler's panels for any values. Once it is made, nothing here passes over the rows."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from core import words
from core.analyses.what_if.coverage import Coverage
from core.analyses.what_if.predictor import Predictor
from core.arrays import Array, Floats
from core.data.column import Column, Kind, date_text
from core.design.design import Frame
from core.design.variable import Variable
from core.errors import UserError
from core.inference.effects.axes import axis_for
from core.inference.regression.cases import typed_value
from core.models.base import Predictions
from core.models.scale import LinkScale, Scale, chances
from core.options.model_fields import Case
from core.results.plot import Axis, PlotSpec, Range
from core.results.profile import Dial, Profile

_CURVE_POINTS, _DRAG_STEPS, _MOST_LEVELS_TOLD = 49, 40, 4
# Numbers, and codes for categories, of the columns that have been set.
Values = Mapping[str, float]


@dataclass(frozen=True, eq=False)
class Profiler:
    predictor: Predictor
    coverage: Coverage
    shown: list[Variable]
    one_row: bool

    def frame(self, values: Mapping[str, Array | float], length: int = 1) -> Frame:
        return self.predictor.design.typical_frame(length, values)

    @property
    def factor(self) -> int:
        """Chances are drawn as percentages."""
        return 100 if self.predictor.of_chances else 1

    @property
    def label(self) -> str:
        scale, *others = self.predictor.scales
        if self.predictor.of_chances:
            return "Chance (%)" if others else f"Chance {scale.noun} (%)"
        noun, unit = scale.noun_and_unit
        return f"{noun} ({unit})" if unit else noun

    @property
    def legend(self) -> tuple[str, ...]:
        return tuple(self.predictor.fit.levels)

    def profiles(self, values: Values) -> list[Profile]:
        grids = [_grid(each, values.get(each.name, each.typical)) for each in self.shown]
        ends = np.cumsum([len(grid) for grid in grids])
        spans, length = [slice(end - len(grid), end) for grid, end in zip(grids, ends, strict=True)], int(ends[-1])
        given: dict[str, Array | float] = dict(values)
        for each, grid, span in zip(self.shown, grids, spans, strict=True):
            given[each.name] = along = np.full(length, values.get(each.name, each.typical))
            along[span] = grid
        frame = self.frame(given, length)
        found, outside = self.predictor.predict(frame, length), self.coverage.outside(frame, length)
        intervals = [each for each in (found.one_row if self.one_row else None, found.average) if each]
        return [
            Profile(
                np.arange(len(grid), dtype=float) if each.is_category else grid,
                self.factor * found.value[:, span],
                tuple((self.factor * low[:, span], self.factor * high[:, span]) for low, high in intervals),
                outside[span],
                self._dial(each, values),
            )
            for each, grid, span in zip(self.shown, grids, spans, strict=True)
        ]

    def plot(self, values: Values) -> PlotSpec:
        profiles = self.profiles(values)
        y = Axis(self.label, limits=self._limits(profiles))
        panels = tuple(
            PlotSpec(axis_for(each), y, (profile,), title=each.column.title)
            for each, profile in zip(self.shown, profiles, strict=True)
        )
        frame, first = self.frame(values), profiles[0]
        title = self._headline(self.predictor.predict(frame, 1))
        title += "  ⚠ Outside the data" * bool(self.coverage.outside(frame, 1)[0])
        level = words.percent(self.predictor.confidence, 6)
        shading = ["", f"Shading: {level} CI. ", f"Shading: {level} CI, and paler for one new row. "]
        caption = f"{shading[len(first.intervals)]}Hatched: outside the data."
        legend_title = self.predictor.scales[0].noun_and_unit[0] if self.legend else ""
        return PlotSpec(
            Axis(""),
            y,
            (),
            None,
            legend_title,
            self.legend,
            caption,
            advice="Drag a line or click a level.",
            title=title,
            panels=panels,
            own_x=True,
            shape_title=legend_title,
            shape_legend=self.legend,
        )

    def amounts(self, found: Predictions) -> list[str]:
        """For a frame of one row, each line's prediction with its interval."""
        said = []
        for line, scale in enumerate(self.predictor.scales):
            value = float(found.value[line, 0])
            ends = [float(end[line, 0]) for end in found.average or ()]
            said.append(self._amount(scale, value, ends) if np.isfinite(value) else "unknown")
        return said

    def _amount(self, scale: Scale, value: float, ends: list[float]) -> str:
        column = Column("", Kind.NUMBER, np.empty(0), unit=scale.noun_and_unit[1])
        if not ends or np.isnan(ends).any():
            return chances(value)[0] if self.predictor.of_chances else column.spoken(value)
        plain = LinkScale(column, event=scale.noun if self.predictor.of_chances else "")
        return plain.level(value, ends[0], ends[1], self.predictor.confidence)

    def _headline(self, found: Predictions) -> str:
        if not np.isfinite(found.value).any():
            return "No prediction"
        if self.legend:
            likeliest = np.sort(np.argsort(-found.value[:, 0])[:_MOST_LEVELS_TOLD])
            return " · ".join(f"{self.legend[line]} {chances(found.value[line, 0])[0]}" for line in likeliest)
        scale = self.predictor.scales[0]
        what = "Chance" if self.predictor.of_chances else "Predicted rate" if scale.per else "Predicted"
        return f"{what} {scale.noun}: {self.amounts(found)[0]}"

    @cached_property
    def _usual_range(self) -> Range:
        """Takes in the predictions for real rows, so that the axis can keep still while values change."""
        profiles = self.profiles({})
        low, high = _extent([self.factor * self.predictor.usual_predictions, *(each.estimate for each in profiles)])
        ends = [end for each in profiles for interval in each.intervals for end in interval]
        least, most = _extent([np.array([low, high]), *ends])
        reach = (high - low or np.inf) * (2 if self.one_row else 0.5)
        return max(least, low - reach), min(most, high + reach)

    def _limits(self, profiles: list[Profile]) -> Range:
        low, high = self._usual_range
        span = high - low or abs(high) or 1
        now = (each.estimate[:, each.x == each.dial.position] for each in profiles)
        least, most = _extent([np.array([low, high]), *now])
        # It grows a quarter at a time, and only to keep the prediction itself in sight.
        low -= span / 4 * np.ceil(4 * (low - least) / span)
        high += span / 4 * np.ceil(4 * (most - high) / span)
        if self.predictor.of_chances:
            low, high = max(low, min(least, 0)), min(high, max(most, 100))
        margin = 0.07 * (high - low or span)
        return float(low - margin), float(high + margin)

    def _dial(self, variable: Variable, values: Values) -> Dial:
        value = values.get(variable.name, variable.typical)

        def moved(position: float) -> Values:
            return {**values, variable.name: variable.codes[int(position)] if variable.is_category else position}

        return Dial(
            position_of(variable, value),
            written(variable, value, variable.name in values),
            1 if variable.is_category else _step(variable),
            "values",
            lambda position: self._as_typed(moved(position)),
            lambda position: self.plot(moved(position)),
            partial(_read, variable),
        )

    def _as_typed(self, values: Values) -> Case:
        columns = {name: self.predictor.design.data[name] for name in values}
        return {n: float(v) if columns[n].kind is Kind.NUMBER else columns[n].spoken(v) for n, v in values.items()}


def checked_value(variable: Variable, typed: float | str) -> float:
    value = typed_value(variable, typed)
    if variable.is_category and not variable.counts[int(value)]:
        raise UserError(
            f"{words.quoted(variable.name)} is never {words.quoted(str(typed))} in the model's rows. Choose another."
        )
    return value


def _read(variable: Variable, typed: float | str) -> float:
    return position_of(variable, checked_value(variable, typed))


def position_of(variable: Variable, value: float) -> float:
    return float(np.searchsorted(variable.codes, value)) if variable.is_category else value


def written(variable: Variable, value: float, exactly: bool) -> str:
    """As it would be typed."""
    if variable.column.kind is Kind.DATE:
        return date_text(value if exactly or _step(variable) < 1 else round(value))
    if variable.is_category:
        return variable.column.spoken(value)
    decimals = words.decimals_for(variable.extent[1] - variable.extent[0] or value, 3)
    return f"{value if exactly else round(value, decimals) + 0:.12g}"


def _grid(variable: Variable, value: float) -> Array:
    if variable.is_category:
        return variable.codes
    low, high = variable.extent
    return np.union1d(np.linspace(min(low, value), max(high, value), _CURVE_POINTS), [value])


def _step(variable: Variable) -> float:
    low, high = variable.extent
    step = 10.0 ** math.floor(math.log10((high - low or abs(high) or 1) / _DRAG_STEPS))
    whole = not np.any(variable.values[:200] % 1) and high - low >= 10
    return max(step, 1) if whole else step


def _extent(parts: list[Floats]) -> Range:
    values = np.concatenate([part.ravel() for part in parts])
    values = values[np.abs(values) < 1e200]
    return (float(values.min()), float(values.max())) if len(values) else (0, 1)
