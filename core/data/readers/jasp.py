"""Reads the data in a JASP file. Its analyses, filters and formulas are left alone."""

import json
import re
import sqlite3
import zipfile
from contextlib import closing
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from core.arrays import Floats
from core.data.cells.decide import looks_measured
from core.data.cells.rules import as_cell
from core.data.column import Column, Kind
from core.data.readers import jamovi
from core.data.readers.base import Reading, Request, loaded
from core.data.readers.limits import check_archive, check_shape
from core.data.readers.scales import is_scale
from core.data.readers.stored import labelled, table_from_stored, with_levels
from core.errors import Unreadable

_DATABASE = "internal.sqlite"
_CELLS_A_BATCH, _LONGEST_VALUE = 50_000, 2**24
# A label's key in the cells, its text if it has one of its own, and the value that it stands for, as JSON.
_Label = tuple[int, str | None, str | None]


def read(path: Path, request: Request) -> Reading:
    with zipfile.ZipFile(path) as archive:
        check_archive(archive)
        if _DATABASE not in archive.namelist():  # Before version 0.18, in the layout that jamovi took over.
            return jamovi.read(path, request)
        with archive.open(member := archive.getinfo(_DATABASE)) as file:
            content = loaded(file, member.file_size, request.task.part(0, 0.1))
    with closing(sqlite3.connect(":memory:")) as database:
        database.deserialize(content)
        database.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, _LONGEST_VALUE)
        # Views and generated columns are SQL that reading them would run.
        for (definition,) in database.execute("SELECT sql FROM sqlite_master WHERE sql NOT NULL"):
            if {"VIEW", "VIRTUAL", "AS"} & set(re.findall(r"\w+", definition.upper())):
                raise Unreadable("has instructions in it where JASP keeps only data. Export the data from JASP as CSV.")
        database.row_factory = sqlite3.Row
        return _reading(database, request.part(0.1, 1))


def _reading(database: sqlite3.Connection, request: Request) -> Reading:
    facts = dict(database.execute("SELECT * FROM DataSets ORDER BY id").fetchone())
    fields = [*map(dict, database.execute("SELECT * FROM Columns WHERE dataSet = ? ORDER BY colIdx", [facts["id"]]))]
    if not fields:
        raise Unreadable("holds analyses but no data. Open another file.")
    stored = _stored(database, f"DataSet_{facts['id']:d}", request)
    labels: dict[int, list[Any]] = {field["id"]: [] for field in fields}
    for key, *label in database.execute(
        "SELECT columnId, value, label, originalValueJson FROM Labels ORDER BY ordering"
    ):
        labels.get(key, []).append(label)
    columns = []
    for field in fields:
        request.task.check()
        own = _decoded(field.get("emptyValuesJson")) or {}
        blanks = (own if own.get("custom") else _decoded(facts["emptyValuesJson"]) or {}).get("strings") or []
        numbers, keys = (stored[f"Column_{field['id']}_{part}"] for part in ("DBL", "INT"))
        column = _column(field["name"], field["columnType"], numbers, keys, labels[field["id"]], blanks)
        columns.append(column.changed(label=field["description"] or field["title"] or ""))
    is_filtered = any((values == 0).any() for name, values in stored.items() if name.startswith("Filter_"))
    return Reading(table_from_stored(columns, request.choices, [jamovi.JASP_FILTERED] * is_filtered), request.choices)


def _stored(database: sqlite3.Connection, table: str, request: Request) -> dict[str, Floats]:
    (rows,) = database.execute(f"SELECT count(*) FROM {table}").fetchone()
    cursor = database.execute(f"SELECT * FROM {table} ORDER BY rowNumber LIMIT ?", [request.most_rows or rows])
    cursor.row_factory, names = None, [name for name, *_ in cursor.description]
    check_shape(rows, len(names) // 2)
    values, start = np.empty((len(names), min(rows, request.most_rows or rows))), 0
    while batch := cursor.fetchmany(_CELLS_A_BATCH // len(names)):
        request.task.progress(start / rows)
        values[:, start : start + len(batch)] = np.array(batch, float).T  # NumPy reads "nan" and "inf" too.
        start += len(batch)
    return dict(zip(names, values, strict=True))


def _decoded(text: str | None) -> Any:
    return json.loads(text) if text else None


def _column(name: str, kind: str, numbers: Floats, keys: Floats, labels: list[_Label], blanks: list[str]) -> Column:
    """A cell has a number, the key of a label, or both."""
    blank_numbers = jamovi.numbers_in(np.array(blanks, object))
    if kind != "scale":
        values = [_decoded(value) for _, _, value in labels]
        values = [label[1] if value is None else value for label, value in zip(labels, values, strict=True)]
        kept = [i for i, value in enumerate(values) if value not in ("", None, *blanks, *blank_numbers.tolist())]
        places = (
            pc.index_in(pa.array(keys), pa.array([labels[i][0] for i in kept], pa.float64())).fill_null(-1).to_numpy()
        )
        if any(isinstance(values[i], str) for i in kept):
            # Numbers among words may have no label.
            loose = (places < 0) & np.isfinite(numbers) & ~np.isin(numbers, blank_numbers)
            others, which = np.unique(numbers[loose], return_inverse=True)
            (places := places.copy())[loose] = len(kept) + which
            texts = [*(labels[i][1] or as_cell(values[i]) for i in kept), *map(as_cell, others)]
            column = with_levels(name, places, pa.array(texts, pa.string()))
            return column.changed(ordered=kind == "ordinal" and is_scale(column.levels, True))
        numbers = np.where(places < 0, numbers, np.array([*(values[i] for i in kept), np.nan], float)[places])
    column = Column(name, Kind.NUMBER, np.where(np.isinf(numbers) | np.isin(numbers, blank_numbers), np.nan, numbers))
    named = {} if kind == "scale" else {values[i]: labels[i][1] or "" for i in kept}
    return column if all(map(_is_itself, named, named.values())) else labelled(column, named, kind == "ordinal")


def _is_itself(number: float, label: str) -> bool:
    """JASP labels numbers with themselves, rounded and in the user's notation."""
    return not label or (looks_measured(label) if number % 1 else re.sub(r"[,.'\s]", "", label) == as_cell(number))
