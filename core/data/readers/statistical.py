"""Reads the files of SPSS, Stata and SAS."""

import io
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyreadstat

from core.data.cells.dates import SPSS_EPOCH, STATA_AND_SAS_EPOCH
from core.data.column import SECONDS_A_DAY, Column, Kind
from core.data.readers.base import Reading, Request
from core.data.readers.limits import check_shape
from core.data.readers.stored import array_of, column_from_arrow, labelled, table_from_stored
from core.task import Task

_BYTES_BETWEEN_REPORTS, _FREED_AT_ONCE = 2**16, 50_000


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


class _WatchedFile(io.BufferedReader):
    """pyreadstat holds the GIL throughout. Each read through Python lets the window run, and can cancel."""

    def __init__(self, path: Path, task: Task) -> None:
        super().__init__(io.FileIO(path))
        self._task, self._size, self._unreported = task, path.stat().st_size, 0

    def read(self, size: int | None = -1, /) -> bytes:
        self._unreported += size or 0
        if self._unreported > _BYTES_BETWEEN_REPORTS:
            self._task.progress(self.tell() / self._size)
            self._unreported = 0
        return super().read(size)


class _EveryName:
    """Nothing is read while pyreadstat compares each name with all before it. Its asking this lets the window run."""

    def __eq__(self, _: object) -> bool:
        return True


def read(path: Path, request: Request) -> Reading:
    reader, program = _READERS[path.suffix.lower()]
    options: dict[str, Any] = {"disable_datetime_conversion": True, "usecols": [_EveryName()]}
    if request.choices.encoding and reader is not pyreadstat.read_por:
        options["encoding"] = request.choices.encoding

    def parsed(task: Task, **extent: Any) -> tuple[Any, Any]:
        try:
            # pandas would hold the GIL while it made an Arrow array of each whole column of text.
            with _WatchedFile(path, task) as file, pd.option_context("future.infer_string", False):
                return reader(file, **options, **extent)
        finally:
            task.check()  # pyreadstat turns a cancellation into a failure to read.

    facts = parsed(request.task.part(0, 0), metadataonly=True)[1]
    check_shape(facts.number_rows or 0, facts.number_columns)
    values, facts = parsed(request.task.part(0, 0.7), row_limit=request.most_rows or 0)
    value_labels = {**_catalogue_labels(path, facts), **facts.variable_value_labels}
    columns = []
    for i, name in enumerate(facts.column_names):
        request.task.progress(0.7 + 0.3 * i / len(facts.column_names))
        kind = pa.string() if facts.readstat_variable_types[name] == "string" else pa.float64()
        column = column_from_arrow(name, _cells(values[name], kind))
        assert column is not None
        column = _as_displayed(column, facts.original_variable_types.get(name) or "", program)
        columns.append(labelled(column, value_labels.get(name, {})).changed(label=facts.column_labels[i] or ""))
    return Reading(table_from_stored(columns, request.choices), request.choices)


def _cells(series: Any, kind: pa.DataType) -> Any:
    if series.dtype != object:
        return pa.array(series, from_pandas=True).cast(kind)
    texts: Any = np.asarray(series.array)
    cells = array_of(texts, kind)
    for start in range(0, len(texts), _FREED_AT_ONCE):  # Freeing them holds the GIL too.
        texts[start : start + _FREED_AT_ONCE] = None
    return cells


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
