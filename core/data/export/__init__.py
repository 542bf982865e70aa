"""Writes a table in a format that other programs read."""

import importlib
from pathlib import Path

import numpy as np

from core import words
from core.data.dataset import Dataset
from core.errors import UserError
from core.files import replacing
from core.task import Task

# The name for a file dialog, the suffix, and the writer's module.
_FORMATS = (
    ("CSV", ".csv", "delimited"),
    ("Excel", ".xlsx", "workbook"),
    ("SPSS", ".sav", "spss"),
    ("Parquet", ".parquet", "parquet"),
)
EXPORT_TYPES = {name: suffix for name, suffix, _ in _FORMATS}


def export_table(data: Dataset, path: Path, task: Task, only_rows_in_use: bool = False) -> list[str]:
    """The suffix decides the format. Returns a sentence on anything that the format made it change."""
    module = next((module for _, suffix, module in _FORMATS if suffix == path.suffix.lower()), None)
    if module is None:
        suffixes = words.listing(list(EXPORT_TYPES.values()), "or")
        raise UserError(f"{words.quoted(path.name)} is not a kind of file that can be exported. End it in {suffixes}.")
    if not data.columns:
        raise UserError("There is no data to export. Open or type some first.")
    columns = data.columns
    if only_rows_in_use:
        rows = np.flatnonzero(data.in_use)
        columns = tuple(column.take(rows) for column in columns)
    with replacing(path, task.check) as draft:
        return importlib.import_module(f"{__name__}.{module}").write(columns, draft, task)
