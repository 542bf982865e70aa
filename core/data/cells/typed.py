"""Cells typed or pasted into a column of numbers or dates."""

import numpy as np

from core.arrays import Floats
from core.data.cells.measures import Cells, measures_in
from core.data.cells.numbers import number_form, numbers_in
from core.data.cells.rules import Rules
from core.data.cells.times import seconds_in
from core.data.column import Column, Kind


def typed_values(column: Column, cells: Cells, rules: Rules) -> Floats:
    """
    The value of each distinct cell, NaN if it has none. `rules` are the user's own, and decide only what the cells
    leave open. A lone point is always a decimal point, since that is how the table shows numbers.
    """
    if column.kind is Kind.DATE:
        readings = list(measures_in(cells, Kind.DATE, rules, requested=True).readings.values())
        return np.where(readings[0] == readings[-1], readings[0], np.nan)
    point, comma = (_numbers(cells, mark, column.noun_and_unit[1]) for mark in ".,")
    has_comma, by_point, by_comma = cells.match(","), ~np.isnan(point), ~np.isnan(comma)
    shows_comma, shows_point = (has_comma & by_comma & ~by_point).any(), (has_comma & by_point & ~by_comma).any()
    mark = rules.decimal_mark if shows_comma == shows_point else "," if shows_comma else "."
    values = np.where(by_point, point, comma)
    if mark != ".":
        values = np.where(has_comma & by_point & by_comma, comma if mark else np.nan, values)
    if column.clock:
        # Among lengths of under an hour, 5:30 is five and a half minutes.
        is_short = column.clock == "duration" and np.abs(column.values[~column.blank]).max(initial=0) < 3600
        values = np.fmax(values, seconds_in(cells.groups, len(values), "m:s" if is_short else "h:m"))
    return np.where(np.isinf(values), np.nan, values)


def _numbers(cells: Cells, mark: str, unit: str) -> Floats:
    """Those written alone or with the column's own unit."""
    values = np.full(len(cells.distinct), np.nan)
    for each in {"", unit}:
        groups = [g for g in cells.groups if (form := number_form(g.shape, mark, True)) and form.unit == each]
        values = np.fmax(values, numbers_in(groups, cells.counts, mark, True)[0])
    return values
