"""Reads the data in a jamovi file, or an early JASP one. Its analyses, filters and formulas are left alone."""

import operator
import re
import zipfile
from functools import reduce
from itertools import compress
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from core import words
from core.arrays import Array, Bools, Ints
from core.data.cells.categories import with_level_order
from core.data.cells.text import as_list, blanked
from core.data.column import Column, Kind
from core.data.readers.base import Reading, Request, loaded
from core.data.readers.limits import check_archive, check_shape
from core.data.readers.scales import is_scale
from core.data.readers.stored import column_from_arrow, labelled, table_from_stored, with_levels
from core.task import Task

JASP_FILTERED = "Every row was read: JASP's filter was not."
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
_MISSING_RULE = re.compile(
    r"\s*(?P<test>[=!<>]=|[<>])\s*(?:(?P<number>-?\d*\.?\d+(?:[eE][-+]?\d+)?)|(['\"])(?P<text>.*)\3)\s*"
)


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
    weights: str | None = None
    # JASP's.
    filter_vector: list[bool] = []


class _Level(NamedTuple):
    code: int
    label: str
    # As it was in the file that jamovi read, before any relabelling.
    imported: str = ""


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
            for field in request.task.part(0.2, 1).each(facts.fields):
                kind = np.dtype("<f8" if field.type == "number" else "<i4")
                values = np.frombuffer(stored.read(facts.row_count * kind.itemsize), kind, facts.row_count)
                levels = [_Level(*level[:3]) for level in extras.get(field.name, {}).get("labels", ())]
                if field.column_type != "Filter":
                    column = _column(
                        field, values[: request.most_rows], levels * (field.name != facts.weights), strings
                    )
                    columns.append(column.changed(label=field.description))
    filters = [field.name for field in facts.fields if field.column_type == "Filter"]
    notes = [f"Every row was read: jamovi's filters ({words.quoted_listing(filters)}) were not."] if filters else []
    notes += [JASP_FILTERED] * (not all(facts.filter_vector))
    return Reading(table_from_stored(columns, request.choices, notes, facts.weights or ""), request.choices)


def _column(field: _Field, values: Array, levels: list[_Level], strings: _Strings) -> Column:
    if field.type == "string":
        cells = strings.at(values)
        if field.missing_values:
            texts = np.array(as_list(cells), object)
            cells = blanked(cells, _missing_as_text(field, texts) | _missing_as_number(field, numbers_in(texts)))
        return column_from_arrow(field.name, cells) or Column.of_text(field.name, cells)
    names, imported = (np.array([str(level[part] or level.label) for level in levels], object) for part in (1, 2))
    codes, is_text = np.array([level.code for level in levels], float), "Text" in field.data_type + field.measure_type
    dropped = _missing_as_text(field, names, imported) | _missing_as_number(
        field, numbers_in(imported) if is_text else codes
    )
    blank = (values == _BLANK_INTEGER) | np.isin(values, codes[dropped])
    if is_text:
        positions = pc.index_in(pa.array(values.astype(float), mask=blank), pa.array(codes[~dropped]))
        column = with_levels(field.name, positions.fill_null(-1).to_numpy(), pa.array(names[~dropped], pa.string()))
        return column.changed(ordered=field.measure_type == "Ordinal" and is_scale(column.levels, True))
    blank |= _missing_as_number(field, values) | ~np.isfinite(values)
    # A number in quotation marks is compared with how each cell is written.
    quoted = [rule["text"] for rule in _rules(field) if rule["test"] == "==" and rule["text"] is not None]
    blank |= np.isin(values, numbers_in(np.array(quoted, object)))
    column = Column(field.name, Kind.NUMBER, np.where(blank, np.nan, values.astype(float)))
    # jamovi calls any few whole numbers nominal, and labels each with itself.
    if all(level.label == str(level.code) for level in levels):
        return column
    labels = {level.code: level.label for level in compress(levels, ~dropped)}
    column = labelled(column, labels, field.measure_type == "Ordinal")
    by_code = {code: label for label, code in column.level_codes}
    order = [by_code[level.code] for level in levels if level.code in by_code]
    return with_level_order(column, order) if column.kind is Kind.CATEGORY else column


def _rules(field: _Field) -> list[re.Match[str]]:
    """jamovi writes them as tests, such as `>= 99` or `== 'refused'`."""
    return list(filter(None, map(_MISSING_RULE.fullmatch, field.missing_values)))


def numbers_in(texts: Array) -> Array:
    cells = pa.array(texts, pa.string())
    plain = pc.if_else(pc.match_substring_regex(cells, r"^-?\d*\.?\d+$"), cells, None)
    return plain.cast(pa.float64()).to_numpy(zero_copy_only=False)


def _missing_as_number(field: _Field, numbers: Array) -> Bools:
    tests = (_TESTS[rule["test"]](numbers, float(rule["number"])) for rule in _rules(field) if rule["number"])
    return reduce(np.logical_or, tests, np.zeros(len(numbers), bool)) & ~np.isnan(numbers)


def _missing_as_text(field: _Field, texts: Array, imported: Array | None = None) -> Bools:
    missing = np.zeros(len(texts), bool)
    for rule in (rule for rule in _rules(field) if rule["text"] is not None):
        missing |= _TESTS[rule["test"]](texts, rule["text"])
        if rule["test"] == "==" and imported is not None:
            missing |= imported == rule["text"]
    return missing
