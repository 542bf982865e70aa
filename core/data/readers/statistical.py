"""Reads the files of SPSS, Stata and SAS."""

import io
import re
from collections.abc import Callable
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyreadstat

from core.data.cells.dates import SPSS_EPOCH, STATA_AND_SAS_EPOCH
from core.data.column import SECONDS_A_DAY, Column, Kind
from core.data.readers.base import Reading, Request
from core.data.readers.limits import check_shape
from core.data.readers.stored import array_of, column_from_arrow, labelled, table_from_stored
from core.task import Task

_BYTES_BETWEEN_REPORTS = 2**18
# pyreadstat makes a Python object of every cell, so a large file is read in parts. They are few, since to reach a
# part it goes through all the rows before it.
_MOST_PARTS, _FEWEST_CELLS_A_PART = 5, 2_000_000


@dataclass(frozen=True)
class _Program:
    epoch: int
    # Patterns of display formats, each with how many of the stored units make a day.
    dates: dict[str, int]
    # The formats of a length of time, and how many of its units make a second.
    durations: str
    units_a_second: int = 1


_SPSS = _Program(SPSS_EPOCH, {"[AEJS]?DATE|YMDHMS|QYR|MOYR|WKYR": SECONDS_A_DAY}, "[DM]?TIME")
_STATA = _Program(STATA_AND_SAS_EPOCH, {"%-?t[cC](?!HH|hh)": SECONDS_A_DAY * 1000, "%-?t?d": 1}, "%-?t[cC]", 1000)
_SAS = _Program(
    STATA_AND_SAS_EPOCH,
    {
        "DATETIME|DATEAMPM|MDYAMPM|DT(DATE|MONYY|WKDATX|YEAR|YYQC)|NLDATM|(E|B|IS)8601D[TNZX]": SECONDS_A_DAY,
        r"(DATE|(DDMMYY|MMDDYY|YYMMDD|MMYY|YYMM|YYQ)[BCDNPS]?|MONYY|YYMON|(WEEK|WORD)DAT[EX]|JULIAN|NLDATE[A-Z]*"
        r"|(E|B|IS)8601DA|YEAR|QTR|MONTH|MONNAME|WEEKDAY|DOWNAME|DAY)[\d.]*$": 1,
    },
    r"(TIME|TIMEAMPM|HHMM|MMSS|TOD|(E|B|IS)8601TM)[\d.]*$",
)
_READERS = {
    ".sav": (pyreadstat.read_sav, _SPSS),
    ".zsav": (pyreadstat.read_sav, _SPSS),
    ".por": (pyreadstat.read_por, _SPSS),
    ".dta": (pyreadstat.read_dta, _STATA),
    ".sas7bdat": (pyreadstat.read_sas7bdat, _SAS),
    ".xpt": (pyreadstat.read_xport, _SAS),
}


class _WatchedFile(io.FileIO):
    """pyreadstat holds the GIL throughout. Each read through Python lets the window run, and can cancel."""

    def __init__(self, path: Path, task: Task) -> None:
        super().__init__(path)
        self._task, self._size = task, path.stat().st_size

    def readinto(self, buffer: Any, /) -> int | None:
        self._task.progress(self.tell() / self._size)
        return super().readinto(buffer)


class _EveryName:
    """Nothing is read while pyreadstat compares each name with all before it. Its asking this lets the window run."""

    def __eq__(self, _: object) -> bool:
        return True


def read(path: Path, request: Request) -> Reading:
    reader, program = _READERS[path.suffix.lower()]
    options: dict[str, Any] = {"output_format": "dict", "disable_datetime_conversion": True, "usecols": [_EveryName()]}
    if request.choices.encoding and reader is not pyreadstat.read_por:
        options["encoding"] = request.choices.encoding

    def parsed(task: Task, **extent: Any) -> tuple[Any, Any]:
        try:
            with io.BufferedReader(_WatchedFile(path, task), _BYTES_BETWEEN_REPORTS) as file:
                return reader(file, **options, **extent)
        finally:
            task.check()  # pyreadstat turns a cancellation into a failure to read.

    facts = parsed(request.task.part(0, 0), metadataonly=True)[1]
    check_shape(facts.number_rows or 0, facts.number_columns)
    cells = _cells(parsed, facts, path.stat().st_size, request.part(0, 0.8))
    value_labels = {**_catalogue_labels(path, facts), **facts.variable_value_labels}
    columns = []
    for i, name in enumerate(facts.column_names):
        request.task.progress(0.8 + 0.2 * i / len(facts.column_names))
        column = column_from_arrow(name, cells.pop(name))
        assert column is not None
        column = _as_displayed(column, facts.original_variable_types.get(name) or "", program)
        columns.append(labelled(column, value_labels.get(name, {})).changed(label=facts.column_labels[i] or ""))
    return Reading(table_from_stored(columns, request.choices), request.choices)


def _cells(parsed: Callable[..., Any], facts: Any, file_size: int, request: Request) -> dict[str, pa.ChunkedArray]:
    types = facts.readstat_variable_types
    kinds = {name: pa.string() if types[name] == "string" else pa.float64() for name in facts.column_names}
    # Some formats do not say.
    expected = facts.number_rows or file_size // max(1, sum(facts.variable_storage_width.values()))
    step = request.most_rows or max(expected // _MOST_PARTS, _FEWEST_CELLS_A_PART // max(1, len(kinds))) + 1
    chunks: dict[str, list[pa.Array]] = {name: [] for name in kinds}
    for start in count(0, step):
        # Progress is counted in the file, of which each part reads what the last one did and then some more.
        done, reach = (min(1, rows / max(1, expected)) for rows in (start, start + step))
        task = request.task.part(done, done + (reach - done) / reach)
        values, part = parsed(task, row_offset=start, row_limit=step)
        for name, kind in kinds.items():
            request.task.check()
            chunks[name] += array_of(values.pop(name), kind).chunks
        if request.most_rows or part.number_rows < step or start + step == facts.number_rows:
            break
    return {name: pa.chunked_array(chunks[name], kind) for name, kind in kinds.items()}


def _as_displayed(column: Column, display_format: str, program: _Program) -> Column:
    """These programs store dates as numbers, and only the display format says so."""
    if column.kind is Kind.NUMBER:
        for pattern, units_a_day in program.dates.items():
            if re.match(pattern, display_format):
                since_1970 = column.values + program.epoch * units_a_day
                return column.changed(kind=Kind.DATE, values=since_1970 / units_a_day)
        if re.match(program.durations, display_format):
            return column.changed(values=column.values / program.units_a_second, unit="s")
    return column


def _catalogue_labels(path: Path, facts: Any) -> dict[str, dict[Any, str]]:
    """SAS keeps value labels in a file of their own."""
    beside = (path.with_suffix(".sas7bcat"), path.with_name("formats.sas7bcat"))
    catalogue = next(filter(Path.is_file, beside), None) if path.suffix.lower() == ".sas7bdat" else None
    if catalogue is None:
        return {}
    formats = pyreadstat.read_sas7bcat(catalogue, output_format="dict")[1].value_labels
    return {name: formats[used] for name, used in facts.variable_to_label.items() if used in formats}
