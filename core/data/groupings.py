"""Columns that may say which person, site or batch each row is from."""

from weakref import WeakKeyDictionary

import numpy as np

from core.data.column import Column, Kind
from core.data.dataset import Dataset
from core.data.headings import FEWEST_GROUPS, says_group

_COLUMNS_TRIED, _MOST_FOUND, _ROWS_TRIED = 200, 8, 200
# Columns outlast most edits, and the window asks after each.
_ranks: WeakKeyDictionary[Column, int] = WeakKeyDictionary()


def could_group_rows(data: Dataset) -> list[Column]:
    """Judged by names, levels and the first few rows, so that it is quick at any size. Likeliest first."""
    return sorted(filter(_rank, data.columns[:_COLUMNS_TRIED]), key=_rank, reverse=True)[:_MOST_FOUND]


def groupings_version(data: Dataset) -> list[tuple[str, str]]:
    """For the key of anything cached that read them. A column keeps its version when it is renamed."""
    return [(column.name, column.version) for column in could_group_rows(data)]


def _rank(column: Column) -> int:
    """0 if it cannot group the rows, 1 if it can, and 2 if its heading also says so."""
    if column not in _ranks:
        named = says_group(column)
        _ranks[column] = _could_group(column, named) * (1 + named)
    return _ranks[column]


def _could_group(column: Column, named: bool) -> bool:
    if column.kind is Kind.CATEGORY:
        # One made in the project may well have been made from the outcome.
        return FEWEST_GROUPS <= len(column.levels) < len(column) and (named or not column.origin)
    if column.kind is not Kind.NUMBER:
        return named and column.kind is Kind.TEXT and not column.suspicion
    first = column.values[:_ROWS_TRIED]
    first = first[np.isfinite(first)]
    if np.any(first % 1):
        return False
    # Whatever its name, a code that comes in unbroken runs.
    runs = 1 + np.count_nonzero(np.diff(first))
    return named or bool(not column.origin and 1 < runs <= len(first) / 2 and runs == len(np.unique(first)))
