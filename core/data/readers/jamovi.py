"""Reads the data in a jamovi file. Its analyses, filters and formulas are left alone."""

import operator
import re
import zipfile
from pathlib import Path

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from core import words
from core.arrays import Array, Bools, Ints
from core.data.cells.text import as_list, blanked
from core.data.column import Column, Kind
from core.data.readers.base import Reading, Request, loaded
from core.data.readers.limits import check_archive, check_shape
from core.data.readers.stored import column_from_arrow, labelled, table_from_stored, with_levels
from core.task import Task

_BLANK_INTEGER = -(2**31)
_BYTES_AT_ONCE = 2**22
_TESTS = {
    "==": operator.eq,
    "!=": operator.ne,
    "<=": operator.le,
    ">=": operator.ge,
    "<": operator.lt,
    ">": operator.gt,
}
_MISSING_RULE = re.compile(r"\s*(?P<test>[=!<>]=|[<>])\s*(?:(?P<number>-?\d*\.?\d+)|(['\"])(?P<text>.*)\3)\s*")


class _Field(msgspec.Struct, rename="camel"):
    name: str
    type: str
    data_type: str = ""
    measure_type: str = ""
    column_type: str = "Data"
    description: str = ""
    missing_values: list[str] = []


class _DataSet(msgspec.Struct, rename="camel"):
    row_count: int
    fields: list[_Field]


class _Strings:
    """The file's text: one string after another, each ending in a zero byte."""

    def __init__(self, archive: zipfile.ZipFile, task: Task) -> None:
        data = np.empty(0, np.uint8)
        if "strings.bin" in archive.namelist():
            with archive.open(member := archive.getinfo("strings.bin")) as file:
                data = np.frombuffer(loaded(file, member.file_size, task), np.uint8)
        blocks = range(0, len(data), _BYTES_AT_ONCE)
        ends = [np.flatnonzero(data[start : start + _BYTES_AT_ONCE] == 0) + start + 1 for start in blocks]
        self._starts = np.concatenate([[0], *ends], dtype=np.int32)
        buffers = [None, pa.py_buffer(self._starts), pa.py_buffer(data)]
        self._texts = pa.Array.from_buffers(pa.binary(), len(self._starts) - 1, buffers)

    def at(self, places: Ints) -> pa.Array:
        """Those that start at these bytes. A negative place gives an empty one."""
        found, absent = np.searchsorted(self._starts[:-1], places), places < 0
        if not (absent | (self._starts[found] == places)).all():
            raise ValueError("No string starts there")
        cells = self._texts.take(pa.array(found, mask=absent))
        return pc.binary_slice(cells, 0, -1).cast(pa.string()).fill_null("")


def read(path: Path, request: Request) -> Reading:
    with zipfile.ZipFile(path) as archive:
        check_archive(archive)
        facts = msgspec.convert(msgspec.json.decode(archive.read("metadata.json"))["dataSet"], _DataSet)
        check_shape(facts.row_count, len(facts.fields))
        extras = msgspec.json.decode(archive.read("xdata.json"))
        strings = _Strings(archive, request.task.part(0, 0.2))
        columns = []
        # One column after another: 8-byte floats, or 4-byte integers that may be places in the strings.
        with archive.open("data.bin") as stored:
            for i, field in enumerate(facts.fields):
                request.task.progress(0.2 + 0.8 * i / len(facts.fields))
                kind = np.dtype("<f8" if field.type == "number" else "<i4")
                values = np.frombuffer(stored.read(facts.row_count * kind.itemsize), kind, facts.row_count)
                labels = {code: label for code, label, *_ in extras.get(field.name, {}).get("labels", ())}
                if field.column_type != "Filter":
                    column = _column(field, values[: request.most_rows], labels, strings)
                    columns.append(column.changed(label=field.description))
    filters = [field.name for field in facts.fields if field.column_type == "Filter"]
    notes = [f"Every row was read: jamovi's filters ({words.quoted_listing(filters)}) were not."] if filters else []
    return Reading(table_from_stored(columns, request.choices, notes), request.choices)


def _column(field: _Field, values: Array, labels: dict[int, str], strings: _Strings) -> Column:
    if field.type == "string":
        cells = strings.at(values)
        if field.missing_values:
            cells = blanked(cells, _declared_missing(field, np.array(as_list(cells), object), "text"))
        return column_from_arrow(field.name, cells) or Column.of_text(field.name, cells)
    names, codes = np.array(list(labels.values()), object), np.array(list(labels), float)
    blank = (values == _BLANK_INTEGER) | np.isin(values, codes[_declared_missing(field, names, "text")])
    if field.data_type != "Text" and field.measure_type != "NominalText":
        blank |= _declared_missing(field, values, "number") | ~np.isfinite(values)
        column = Column(field.name, Kind.NUMBER, np.where(blank, np.nan, values.astype(float)))
        # jamovi calls any few whole numbers nominal, and labels each with itself.
        return column if all(label == str(code) for code, label in labels.items()) else labelled(column, labels)
    kept = ~_declared_missing(field, names, "text")
    positions = pc.index_in(pa.array(values.astype(float), mask=blank), pa.array(codes[kept]))
    return with_levels(field.name, positions.fill_null(-1).to_numpy(), pa.array(names[kept], pa.string()))


def _declared_missing(field: _Field, values: Array, sort: str) -> Bools:
    """jamovi writes them as tests, such as `>= 99` or `== 'refused'`. `sort` is "number" or "text"."""
    missing = np.zeros(len(values), bool)
    for rule in filter(None, map(_MISSING_RULE.fullmatch, field.missing_values)):
        if rule[sort] is not None:
            missing |= _TESTS[rule["test"]](values, float(rule[sort]) if sort == "number" else rule[sort])
    return missing
