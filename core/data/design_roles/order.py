"""Columns that put the rows in time."""

import numpy as np

from core.data.column import Kind
from core.data.design_roles.sample import Cells
from core.data.design_roles.units import Unit
from core.data.study import Role

_SHORTEST, _SHORTEST_UNNAMED = 8, 25
# Of a series with the row before: beside a column that counts the rows, and with nothing else to go on.
_FOLLOWS, _FOLLOWS_CLOSELY = 0.45, 0.75


def orders(table: list[Cells], units: list[Unit]) -> list[Role]:
    if not units:
        return _of_one_series(table)
    return [role for unit in units if unit.role.role == "unit" for role in _within(unit, units)][:1]


def _is_time(cells: Cells) -> bool:
    is_year = (
        cells.is_number
        and 1000 <= cells.distinct[0] <= cells.distinct[-1] <= 2100
        and np.ptp(cells.distinct) <= 10 * cells.count
    )
    return cells.column.kind is Kind.DATE or "time" in cells.hints or bool(is_year)


def _within(unit: Unit, units: list[Unit]) -> list[Role]:
    free = [each for each in unit.others if each.name not in {other.name for other in units}]
    named = [
        each
        for each in free
        if _is_time(each) and (each in unit.occasions or np.mean(unit.steps_within(each) > 0) > 0.6)
    ]
    seen = [
        each for each in free if each.count > 2 and (each in unit.rising or (each.is_number and each in unit.occasions))
    ]
    found = sorted(named or seen, key=lambda each: (each not in unit.rising, each.count))
    return [Role("order", each.name, unit.name) for each in found[:1]]


def _of_one_series(table: list[Cells]) -> list[Role]:
    rows = len(table[0].rows) if table else 0
    measured = [each for each in table if not each.is_worded and each.count >= min(_SHORTEST, rows)]
    if rows < _SHORTEST:
        return []
    clocks = [each for each in measured if each.count == each.filled and _is_steady(each)]
    dated = [
        each for each in measured if each.column.kind is Kind.DATE and each.is_sorted and each.count > each.filled / 2
    ]
    if told := [each for each in clocks if _is_time(each)] + dated:
        return [Role("order", told[0].name)]
    series = [each for each in measured if each not in clocks]
    # Sorting by one column, or by groups, makes every related column follow itself.
    in_groups = any(
        each.comes_in_runs and each.count < _SHORTEST and "time" not in each.hints for each in table if each.count > 1
    )
    if rows < _SHORTEST_UNNAMED or in_groups or any(each.is_sorted for each in series) or not series:
        return []
    following = np.median([each.ranks[1:] @ each.ranks[:-1] / rows for each in series])
    counters = [each for each in clocks if each.is_sorted and "identifier" not in each.hints]
    if counters and following > _FOLLOWS:
        return [Role("order", counters[0].name)]
    return [Role("order")] if following > _FOLLOWS_CLOSELY else []


def _is_steady(cells: Cells) -> bool:
    """Months differ by a tenth, and weekdays have weekends between."""
    steps = np.diff(cells.distinct)
    return bool(np.mean(np.abs(steps / np.median(steps) - 1) < 0.15) > 0.75)
