"""One number over evenly spaced times."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np

from core import words
from core.arrays import Floats, Ints
from core.data.column import Column, Kind
from core.data.dataset import Dataset
from core.data.design_roles import roles_of
from core.design.design import refuse_extreme
from core.design.rows import Rows, complete_rows
from core.design.timeline import Timeline, timeline
from core.design.variable import Variable
from core.errors import UserError
from core.options.base import Options
from core.options.fields import NUMBERS, ColumnField
from core.results.plot import Axis, Band, Layer, Line, PlotSpec, Points
from core.scripting.code import listed, string, wrapped
from core.scripting.script import Script
from core.stats.forecasting import echoed_season

_FEWEST_VALUES = 4
# Past this, a line through the points only hides them, and is slow to draw.
_MOST_JOINED = 5000
# Steps in a season, by the days in a step: the parts of a year, the days of a week, and the parts of a day.
_BY_DAYS = {182.6: 2, 91.3: 4, 30.44: 12, 7: 52, 1.4: 5, 1: 7, 1 / 24: 24, 1 / 48: 48, 1 / 96: 96}


class SeriesOptions(Options, frozen=True, kw_only=True):
    outcome: Annotated[str | None, ColumnField("Series", "The number that was measured over time.", NUMBERS)] = None
    time: Annotated[
        str | None,
        ColumnField(
            "Time",
            "When each value was measured. Left empty, it is the table's order in time, or else that of the rows.",
            (Kind.DATE, Kind.NUMBER),
            fewest=0,
        ),
    ] = None


@dataclass(frozen=True, eq=False)
class Series:
    data: Dataset
    column: Column
    rows: Rows
    line: Timeline
    # One for each step, NaN in a gap.
    values: Floats

    @classmethod
    def of(cls, data: Dataset, options: SeriesOptions) -> "Series":
        assert options.outcome is not None
        column, name = data[options.outcome], words.quoted(options.outcome)
        if options.time == options.outcome:
            raise UserError(f"{name} cannot be both the series and its time. Remove it from one place.")
        time = options.time or _time_by_role(data, options.outcome)
        rows = complete_rows(data, [options.outcome, *filter(None, [time])])
        if len(rows.used) < _FEWEST_VALUES:
            raise UserError(f"A series needs at least {_FEWEST_VALUES} values, and {name} has fewer. Add more rows.")
        if not np.ptp(column.values[rows.used]):
            raise UserError(f"{name} never changes, so there is nothing to follow. Choose another column.")
        refuse_extreme(Variable.of(column, rows.used))
        line = timeline(data, rows.used, time)
        values = np.full(line.places[-1] + 1, np.nan)
        values[line.places] = column.values[line.rows]
        return cls(data, column, rows, line, values)

    @property
    def count(self) -> int:
        return len(self.line.rows)

    @property
    def season(self) -> int:
        """How many steps it would take to repeat, or 1."""
        line = self.line
        step = float(np.ptp(line.times(np.array([0, 420])))) / 420
        if line.column and line.column.kind is Kind.DATE:
            return next((steps for days, steps in _BY_DAYS.items() if abs(step / days - 1) < 0.02), 1)
        # Years written with decimals.
        return next((steps for steps in (4, 12, 52) if abs(step * steps - 1) < 0.02), 0) or echoed_season(self.values)

    def times(self, rows: Ints) -> Floats:
        return self.line.column.values[rows] if self.line.column else rows + 1.0

    def over_time(self, y: str, layers: list[Layer], caption: str) -> PlotSpec:
        column = self.line.column
        x = Axis(column.title, dates=column.kind is Kind.DATE) if column else Axis("Row", whole=True)
        return PlotSpec(x, Axis(y), tuple(layers), self.data.row_ids, caption=caption)

    def plot(self, start: int, mean: Floats, low: Floats, high: Floats, confidence: float) -> PlotSpec:
        """From the step `start`, and on into a forecast."""
        line = self.line
        used, excluded = line.rows[line.places >= start], self.rows.excluded
        if start:
            excluded = excluded[self.times(excluded) >= self.times(used[:1])]
        rows, end = np.concatenate([used, excluded]), len(self.values)
        crossed = np.arange(len(rows)) >= len(used) if len(excluded) else None
        layers: list[Layer] = [Points(self.times(rows), self.column.values[rows], rows, excluded=crossed)]
        if end - start <= _MOST_JOINED:
            layers.insert(0, Line(line.times(np.arange(start, end)), self.values[start:]))
        captions = ["The line breaks at each gap."] if len(used) < end - start <= _MOST_JOINED else []
        if steps := int(np.count_nonzero(np.isfinite(low) & np.isfinite(high))):
            x = line.times(np.arange(end - 1, end + steps))
            y, below, above = (np.append(self.values[-1], each[:steps]) for each in (mean, low, high))
            layers += [Band(x, below, above), Line(x, y, role="trend")]
            captions.append(f"The band is the forecast's {words.percent(confidence, 6)} prediction interval.")
        return self.over_time(self.column.title, layers, " ".join(captions))

    def script(self, options: SeriesOptions) -> Script:
        """Makes `x`."""
        name, length, known = string(self.column.name), len(self.values), listed(options.columns_used())
        r, python, lists = [f"rows <- na.omit(data[c({known})])"], [f"rows = data[[{known}]].dropna()"], {}
        if self.line.column and not options.time:
            lists["in_time"] = np.searchsorted(np.flatnonzero(self.data.in_use), self.line.rows) + 1
            r, python = ["rows <- data[in_time, , drop = FALSE]"], ["rows = data.iloc[in_time - 1]"]
        elif options.time:
            r.append(f"rows <- rows[order(rows[[{string(options.time)}]]), ]")
            python.append(f"rows = rows.sort_values({string(options.time)})")
        # Where each unbroken stretch starts and ends, counted from 0.
        edges = np.flatnonzero(np.diff(~np.isnan(self.values), prepend=False, append=False)).reshape(-1, 2).tolist()
        why = "# One entry for each step in time, so that gaps stay gaps."
        r += [why, f"x <- rep(NA_real_, {length})"]
        r.append(f"x[c({wrapped([f'{start + 1}:{end}' for start, end in edges])})] <- rows[[{name}]]")
        python += [why, f"x = pd.Series(np.nan, range({length}))"]
        python.append(f"x[np.r_[{wrapped([f'{start}:{end}' for start, end in edges])}]] = rows[{name}].to_numpy(float)")
        return Script(tuple(r), tuple(python), lists)


def _time_by_role(data: Dataset, outcome: str) -> str | None:
    """The column that puts the table's rows in time."""
    for role in roles_of(data):
        if role.role != "order" or role.column in ("", outcome):
            continue
        column = data[role.column]
        rows = np.flatnonzero(data.in_use & ~column.blank & ~data[outcome].blank)
        repeats = len(np.unique(column.values[rows])) < len(rows)
        if repeats and role.of and len(np.unique(data[role.of].values[rows])) > 1:
            raise UserError(
                f"The table holds a series for each {words.quoted(role.of)}, and they cannot be joined end to end. "
                "Filter to one, repeat the analysis for each, or aggregate the rows by time."
            )
        steps, is_stated = np.diff(column.values[rows]), role in data.study.roles
        is_sorted = (steps >= 0).all()
        # A guess must not shuffle the rows: a number that falls back may be a clock that has passed midnight.
        is_sure = is_stated or is_sorted or (steps <= 0).all() or column.kind is Kind.DATE
        if column.is_measured and len(rows) and is_sure:
            try:
                timeline(data, rows, role.column)
            except UserError:
                # The rows' own order will do if it is that of the times, or if these were only a guess.
                if is_sorted or not is_stated:
                    continue
            return role.column
    return None
