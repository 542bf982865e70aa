"""The roles of a table's columns: those that the user has stated, and those that its cells suggest."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np

from core.data.column import Column
from core.data.dataset import Dataset
from core.data.design_roles import counts, follow_up, order, units
from core.data.design_roles.sample import ROWS_SAMPLED, Cells
from core.data.headings import hints_of
from core.data.study import Role

_COLUMNS_TRIED, _FEWEST_ROWS = 60, 4


@dataclass(frozen=True)
class _Leading:
    """A key for the cache that does not keep a table alive."""

    versions: tuple[tuple[str, str], ...]
    columns: list[Column] = field(compare=False)


def roles_of(data: Dataset) -> list[Role]:
    """Those that apply as far as is known: confirmed, or proposed and not refused."""
    return [role for role in (*data.study.roles, *open_questions(data)) if role.applies]


def open_questions(data: Dataset) -> list[Role]:
    """Proposals that the user has not answered. Filters and exclusions change none."""
    columns = list(data.columns[:_COLUMNS_TRIED])
    if len(data) < _FEWEST_ROWS or not columns:
        return []
    versions = tuple((column.name, column.version or f"new {id(column)}") for column in columns)
    study, leading = data.study, _Leading(versions, columns)
    proposed = _proposals(leading)
    leading.columns.clear()
    answered = {role.question for role in study.roles}
    refused = {role.column for role in study.roles if not role.applies and role.role == "unit"}
    weighing = study.weight.columns if study.weight else ()
    return [
        role
        for role in proposed
        if role.question not in answered and role.of not in refused and role.column not in weighing
        if not (role.role == "weight" and study.weight)
    ]


def blank_codes(data: Dataset, names: Iterable[str]) -> list[Role]:
    """For those of these columns that seem to have one, unless the user has said that it is a value."""
    refused = {role.column for role in data.study.roles if role.role == "blank_code"}
    return [
        Role("blank_code", name, event=f"{code:g}")
        for name in names
        if (code := data[name].likely_blank_code) is not None
        and name not in refused
        and not hints_of(data[name]) & {"identifier", "subject"}
    ]


def sharing_code(data: Dataset, role: Role) -> list[Role]:
    """One answer serves for all the columns that have the same code."""
    return [each for each in blank_codes(data, data.names) if each.event == role.event] or [role]


@lru_cache(maxsize=64)
def _proposals(leading: _Leading) -> tuple[Role, ...]:
    columns = leading.columns
    head = np.arange(min(len(columns[0]), ROWS_SAMPLED))
    table = [cells for column in columns if (cells := Cells(column, head)).filled > len(head) / 4]
    # Numbers with a few words among them are measurements with slips, unless they lie like labels: 206, 207a, 207b.
    table = [cells for cells in table if not cells.column.suspicion or cells.comes_in_runs]
    with np.errstate(all="ignore"):
        if tally := counts.tally(table):
            return (tally,)
        grouped = units.units(table)
        about_rows = [unit.role for unit in grouped] + order.orders(table, grouped)
        taken = {role.column for role in about_rows} | {each.name for unit in grouped for each in unit.rising}
        endings = follow_up.statuses([cells for cells in table if cells.name not in {unit.name for unit in grouped}])
        timed = {role.of for role in endings}
        totals = counts.totals([cells for cells in table if cells.name not in taken | timed])
    return (*(role for role in about_rows if role.column not in timed), *endings, *totals)
