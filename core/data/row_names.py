"""The column that names the rows, where the user has not chosen one."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from core.data.column import Column, Kind
from core.data.dataset import Dataset
from core.data.headings import says_id, says_row

_COLUMNS_TRIED, _TRIED_AT_EACH_END, _ROWS_TRIED = 3, 150, 1000


def with_row_names(data: Dataset) -> Dataset:
    """Labelled by the first of the leading columns that gives each row a name of its own."""
    if data.label_column is not None:
        return data
    found = next((column.name for column in could_name_rows(data) if names_rows(column)), None)
    return replace(data, label_column=found) if found else data


def without_row_names(data: Dataset) -> Dataset:
    """So that results call rows by their numbers alone."""
    name = with_row_names(data).label_column
    if not name or name not in data:
        return data
    # Under another version, a result that names the rows is not taken from the cache.
    return replace(data.with_column(replace(data[name], version=f"{data[name].version} unnamed")), label_column="")


def could_name_rows(data: Dataset) -> list[Column]:
    return [column for column in data.columns[:_COLUMNS_TRIED] if not column.is_measured]


def names_rows(column: Column) -> bool:
    """Whether most cells are filled and none repeats, judged on rows spread through the table."""
    if column.is_measured or column.suspicion:
        return False
    if column.kind is Kind.CATEGORY and len(column.levels) < len(column) - column.blank_count:
        return False
    rows = range(0, len(column), 1 + len(column) // _ROWS_TRIED)
    cells = [cell for cell in map(column.cell, rows) if cell]
    return len(set(cells)) == len(cells) > len(rows) / 2


def identifiers_among(data: Dataset, names: Sequence[str]) -> set[str]:
    """Of thousands, only those at either end are looked at, which is where identifiers are kept."""
    ends = {*names[:_TRIED_AT_EACH_END], *names[-_TRIED_AT_EACH_END:]}
    return {name for name in ends if is_identifier(data[name])}


def is_identifier(column: Column) -> bool:
    """Whether it names or numbers things, and measures nothing. Numbers need a heading that says so."""
    if not column.is_measured:
        return names_rows(column)
    if column.kind is not Kind.NUMBER or not (says_id(column) or says_row(column)):
        return False
    tried = column.values[:: 1 + len(column) // _ROWS_TRIED]
    return not np.any(tried % 1 > 0) and len(np.unique(tried)) > max(len(tried) / 50, 2)
