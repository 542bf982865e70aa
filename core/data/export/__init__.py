"""Writes a table in a format that other programs read."""

import importlib
from functools import partial
from pathlib import Path

import numpy as np

from core import words
from core.arrays import Ints
from core.data.column import Column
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
    columns, rows = data.columns, np.arange(len(data))
    if only_rows_in_use:
        rows = np.flatnonzero(data.in_use)
        columns = tuple(column.take(rows) for column in columns)
    write, weight, notes = importlib.import_module(f"{__name__}.{module}").write, data.study.weight, []
    if module == "spss":
        columns = tuple(_by_row(column, data, rows) for column in columns)
    if module == "spss" and weight and weight.kind == "frequency":
        write = partial(write, weights=weight.column)
    elif weight:
        notes.append(f"The file cannot say that it has {weight.in_words()}. Turn them on where you open it.")
    with replacing(path, task.check) as draft:
        return [*write(columns, draft, task), *notes]


def _by_row(column: Column, data: Dataset, rows: Ints) -> Column:
    """With its missing codes at their places among the rows written, counted from 1."""
    if not column.codebook or not column.codebook.packed_cells:
        return column
    ids, which = column.codebook.cells
    places = np.zeros(len(data) + 1, np.int64)
    places[rows] = np.arange(1, len(rows) + 1)
    found = places[data.rows_of(ids)]
    return column.changed(codebook=column.codebook.with_cells(found[found > 0], which[found > 0]))
