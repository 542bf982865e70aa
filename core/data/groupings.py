"""Columns that a model's rows might share more than its terms allow for."""

from core.data.column import Column, Kind
from core.data.dataset import Dataset
from core.data.design_roles import roles_of
from core.data.headings import FEWEST_GROUPS, says_run

_COLUMNS_TRIED, _MOST_FOUND = 200, 8


def _refused(data: Dataset) -> set[str]:
    return {role.column for role in data.study.roles if role.role == "unit" and not role.applies}


def could_be_runs(data: Dataset) -> list[Column]:
    """By their headings. An assay is often run only two or three times, which is too few to show in the cells."""
    named = (each for each in data.columns[:_COLUMNS_TRIED] if says_run(each) not in ("", "technical"))
    refused = _refused(data)
    return [each for each in named if each.name not in refused][:_MOST_FOUND]


def could_group_rows(data: Dataset) -> list[Column]:
    """The study's units, and then other categories with enough levels."""
    units = [data[role.column] for role in roles_of(data) if role.role in ("unit", "matched_set")]
    refused = _refused(data)
    others = [
        column
        for column in data.columns[:_COLUMNS_TRIED]
        if column.kind is Kind.CATEGORY and FEWEST_GROUPS <= len(column.levels) < len(column)
        # One made in the project may well have been made from the outcome.
        if not (column.origin or column.ordered or column in units or column.name in refused)
    ]
    return (units + others)[:_MOST_FOUND]


def groupings_version(data: Dataset) -> list[object]:
    """For the key of anything cached that read them or the roles. A column keeps its version when it is renamed."""
    roles = roles_of(data)
    names = [column.name for column in (*could_group_rows(data), *could_be_runs(data))]
    names += [name for role in roles for name in role.columns]
    return [roles, data.study.roles, [(name, data[name].version) for name in names]]
