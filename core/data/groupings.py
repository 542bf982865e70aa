"""Columns that may say which person, site or batch each row is from."""

import re

import numpy as np

from core.data.column import Column, Kind
from core.data.dataset import Dataset

FEWEST_GROUPS = 5
_COLUMNS_TRIED, _MOST_FOUND, _ROWS_TRIED = 200, 8, 200
_NAMES_A_GROUP = re.compile(
    r"(?i:(^|[^a-z])(id|subj|subject|participant|person|patient|student|child|animal|site|cent(re|er)|clinic|hospital"
    r"|school|class|batch|block|plot|litter|family|household|cluster|group|team|store|lab)(?![a-z]))|[a-z]I[dD]$"
)


def could_group_rows(data: Dataset) -> list[Column]:
    """Judged by names, levels and the first few rows, so that it is quick at any size. Likeliest first."""
    columns = [column for column in data.columns[:_COLUMNS_TRIED] if _could_group(column)]
    return sorted(columns, key=lambda column: not _NAMES_A_GROUP.search(column.name))[:_MOST_FOUND]


def groupings_version(data: Dataset) -> list[tuple[str, str]]:
    """For the key of anything cached that read them. A column keeps its version when it is renamed."""
    return [(column.name, column.version) for column in could_group_rows(data)]


def _could_group(column: Column) -> bool:
    named = bool(_NAMES_A_GROUP.search(column.name))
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
