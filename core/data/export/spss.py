"""Writes an SPSS file. Categories become numbers with value labels."""

import re
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyreadstat

from core import words
from core.data.cells.dates import SPSS_EPOCH
from core.data.column import SECONDS_A_DAY, Column, Kind
from core.errors import UserError
from core.task import Task

_RESERVED = {"all", "and", "by", "eq", "ge", "gt", "le", "lt", "ne", "not", "or", "to", "with"}
# In bytes. A name may have 64, which leaves room to number it.
_LONGEST_NAME, _LONGEST_VALUE_LABEL, _LONGEST_LABEL = 58, 120, 255
_CELLS_BETWEEN_REPORTS = 50_000
# More are identifiers or remarks, and pyreadstat holds the GIL for as long as it writes value labels.
_MOST_LABELLED_LEVELS = 5000
# How SPSS stores a blank. Given NaN instead, pyreadstat asks pandas about every cell of the column.
_BLANK = -sys.float_info.max


def write(columns: Sequence[Column], path: Path, task: Task) -> list[str]:
    names = _permitted_names(columns)
    frame: dict[str, Any] = {}
    value_labels: dict[str, dict[float, str]] = {}
    formats, labels = {}, {}
    for i, (name, column) in enumerate(zip(names, columns, strict=True)):
        task.progress(0.3 * i / len(columns))
        labels[name] = _cut(column.label or (column.name if name != column.name else ""), _LONGEST_LABEL) or None
        if column.kind is Kind.DATE:
            frame[name] = np.where(column.blank, _BLANK, np.round((column.values - SPSS_EPOCH) * SECONDS_A_DAY, 3))
            formats[name] = "DATETIME20" if np.any(column.values[~column.blank] % 1) else "DATE11"
        elif column.kind is Kind.NUMBER:
            frame[name] = np.where(column.blank, _BLANK, column.values)
            value_labels[name] = {code: _cut(label, _LONGEST_VALUE_LABEL) for label, code in column.level_codes}
        elif _suits_value_labels(column):
            codes = _codes_of(column)
            frame[name], formats[name] = np.append(codes, _BLANK)[column.values], "F8.0"
            value_labels[name] = dict(zip(codes, column.levels, strict=True))
        else:
            frame[name] = column.as_text().fill_null("")
    task.progress(0.3)
    try:
        pyreadstat.write_sav(
            _watched(frame, task.part(0.3, 1)),
            path,
            column_labels=labels,
            row_compress=True,
            variable_value_labels={name: found for name, found in value_labels.items() if found},
            variable_measure={n: "scale" if c.is_measured else "nominal" for n, c in zip(names, columns, strict=True)},
            variable_format=formats,
        )
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError) as error:
        raise UserError(
            f"The table could not be written for SPSS ({error}). Export as CSV or Parquet instead."
        ) from None
    task.check()
    renamed = [
        f"{words.quoted(c.name)} is {words.quoted(n)}" for n, c in zip(names, columns, strict=True) if n != c.name
    ]
    notes = [f"SPSS allows only simple names, so {words.listing(renamed)}."] if renamed else []
    if as_text := [column.name for column in columns if column.levels and not _suits_value_labels(column)]:
        notes.append(f"Written as text, with levels too many or too long to label: {words.quoted_listing(as_text)}.")
    return notes


def _watched(columns: dict[str, Any], task: Task) -> pd.DataFrame:
    """pyreadstat reports nothing, but it takes the rows from `itertuples`, which can."""

    class Watched(pd.DataFrame):
        @property
        def _constructor(self) -> type:
            return Watched

        def itertuples(self, *arguments: Any, **options: Any) -> Iterator[tuple[Any, ...]]:
            step = _CELLS_BETWEEN_REPORTS // len(columns) + 1
            for start in range(0, len(self), step):
                task.progress(start / len(self))
                part = [cells[start : start + step].tolist() for cells in columns.values()]
                # Row by row, since Python offers the GIL only between its own steps.
                yield from (row for row in zip(*part, strict=True))

    texts = {name: cells.to_pandas() for name, cells in columns.items() if isinstance(cells, pa.Array)}
    return Watched(columns | texts, copy=False)


def _suits_value_labels(column: Column) -> bool:
    if not column.levels or (len(column.levels) > _MOST_LABELLED_LEVELS and not column.level_codes):
        return False
    return all(len(level.encode()) <= _LONGEST_VALUE_LABEL for level in column.levels)


def _codes_of(column: Column) -> list[float]:
    """The codes that the levels came with, if every level has one and they still give the levels' order."""
    known = dict(column.level_codes)
    codes = [known[level] for level in column.levels if level in known]
    in_order = len(codes) == len(column.levels) and codes == sorted(set(codes))
    return codes if in_order else [float(code) for code in range(1, len(column.levels) + 1)]


def _permitted_names(columns: Sequence[Column]) -> list[str]:
    names, taken = [], set(_RESERVED)
    for column in columns:
        stem = re.sub(r"[^\w.]+", "_", column.name).strip("_.")
        name = stem = _cut(stem if stem[:1].isalpha() else f"v{stem}", _LONGEST_NAME).rstrip("_.")
        copy = 1
        while name.casefold() in taken:
            copy += 1
            name = f"{stem}_{copy}"
        taken.add(name.casefold())
        names.append(name)
    return names


def _cut(text: str, most_bytes: int) -> str:
    return text.encode()[:most_bytes].decode(errors="ignore")
