"""Reads the files of SPSS, Stata and SAS."""

import io
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyreadstat

from core import words
from core.arrays import Floats
from core.data.cells.categories import encoded
from core.data.cells.dates import SPSS_EPOCH, STATA_AND_SAS_EPOCH
from core.data.cells.text import flags
from core.data.cells.times import clock_for
from core.data.codebook import Code, Codebook
from core.data.column import SECONDS_A_DAY, Column, Kind
from core.data.decimals import as_decimals, from_single_precision
from core.data.readers.base import Reading, Request, chosen_table
from core.data.readers.limits import check_shape
from core.data.readers.stored import array_of, column_from_arrow, labelled, table_from_stored
from core.data.readers.transport import members_of
from core.data.spss_weight import weight_in
from core.errors import Damaged, Undecided
from core.task import Task

_BYTES_BETWEEN_REPORTS = 2**18
# ReadStat's errors come only as text. These are the ones for a file that ends early or contradicts itself.
_BROKEN = re.compile("Unable to read from file|Unable to seek|expected number|expected length")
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

_STARTS = {".sav": rb"\$FL|\x5b\xc6", ".zsav": rb"\$FL", ".dta": b"<stata_dta>|[f-s]", ".sas7bdat": rb".{12}\xc2\xea"}


class _Watched(io.RawIOBase):
    """pyreadstat holds the GIL throughout. Each read through Python lets the window run, and can cancel."""

    def __init__(self, file: io.FileIO | io.BytesIO, task: Task) -> None:
        self._file, self._task, self._size = file, task, file.seek(0, io.SEEK_END)
        file.seek(0)

    def readinto(self, buffer: Any, /) -> int | None:
        self._task.progress(self._file.tell() / self._size)
        return self._file.readinto(buffer)

    def seek(self, offset: int, whence: int = io.SEEK_SET, /) -> int:
        return self._file.seek(offset, whence)

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def close(self) -> None:
        self._file.close()
        super().close()


class _EveryName:
    """Nothing is read while pyreadstat compares each name with all before it. Its asking this lets the window run."""

    def __eq__(self, _: object) -> bool:
        return True


def read(path: Path, request: Request) -> Reading:
    with path.open("rb") as file:
        if not re.match(_STARTS.get(path.suffix.lower(), b""), file.read(16), re.DOTALL):
            raise Damaged
    try:
        return _read(path, request, request.choices.encoding)
    except (UnicodeDecodeError, pyreadstat.ReadstatError) as error:
        if isinstance(error, pyreadstat.ReadstatError) and "byte sequence" not in str(error):
            raise (Damaged if _BROKEN.search(str(error)) else error) from error
        if request.choices.encoding:
            raise Undecided(f"has text that is not {request.choices.encoding}. Choose another encoding.") from None
    # Transport files and older Stata files do not say what theirs is.
    western = replace(request, choices=msgspec.structs.replace(request.choices, encoding="cp1252"))
    return read(path, western).assuming("Western European (Windows)")


def _read(path: Path, request: Request, encoding: str | None) -> Reading:
    (reader, program), choices = _READERS[path.suffix.lower()], request.choices
    options: dict[str, Any] = {"output_format": "dict", "disable_datetime_conversion": True, "usecols": [_EveryName()]}
    if encoding and reader is not pyreadstat.read_por:
        options["encoding"] = encoding
    if reader is pyreadstat.read_sav:
        options["user_missing"] = True
    members = members_of(path, request.task.part(0, 0)) if reader is pyreadstat.read_xport else {}
    notes, content, tables = list[str](), None, tuple(members)
    if members:
        table, notes = chosen_table(tables, request)
        choices = msgspec.structs.replace(choices, sheet=table)
        content = members[table].alone(path) if len(members) > 1 else None

    def parsed(task: Task, **extent: Any) -> tuple[Any, Any]:
        source = io.BytesIO(content) if content else io.FileIO(path)
        try:
            with io.BufferedReader(_Watched(source, task), _BYTES_BETWEEN_REPORTS) as file:
                return reader(file, **options, **extent)
        finally:
            task.check()  # pyreadstat turns a cancellation into a failure to read.

    facts = parsed(request.task.part(0, 0), metadataonly=True)[1]
    check_shape(facts.number_rows or 0, facts.number_columns)
    if members:
        members[table].check_whole(path, sum(facts.variable_storage_width.values()))
    cells = _cells(parsed, facts, path.stat().st_size, request.part(0, 0.8))
    value_labels = {**_catalogue_labels(path, facts, notes), **facts.variable_value_labels}
    columns, weights = [], ""
    if reader is pyreadstat.read_sav and (place := weight_in(path)) is not None:
        weights = [name for name in facts.column_names if facts.readstat_variable_types[name] != "string"][place]
    for i, name in enumerate(request.task.part(0.8, 1).each(facts.column_names)):
        own, codebook = _without_missing(name, cells.pop(name), facts) if program is _SPSS else (cells.pop(name), None)
        column = column_from_arrow(name, own)
        assert column is not None
        if column.kind is Kind.NUMBER:
            column = column.changed(values=_as_written(column.values, name, facts, program))
        column = _as_displayed(column, facts.original_variable_types.get(name) or "", program)
        labels = value_labels.get(name, {}) if name != weights else {}
        labels = {code: label for code, label in labels.items() if not (codebook and codebook.is_missing(code))}
        column = labelled(column, labels, facts.variable_measure.get(name) == "ordinal")
        columns.append(column.changed(label=facts.column_labels[i] or "", codebook=codebook))
    return Reading(table_from_stored(columns, request.choices, notes, weights), choices, tables)


def _without_missing(name: str, cells: pa.ChunkedArray, facts: Any) -> tuple[pa.ChunkedArray, Codebook]:
    """With blanks for SPSS's declared missing codes, and all that it takes to put them back."""
    ranges = [(each["lo"], each["hi"]) for each in facts.missing_ranges.get(name, ())]
    codebook = Codebook(
        tuple(facts.variable_value_labels.get(name, {}).items()),
        tuple((_bounded(low), _bounded(high)) for low, high in ranges),
        facts.variable_measure.get(name, ""),
    )
    if not ranges:
        return cells, codebook
    within = (pc.and_(pc.greater_equal(cells, low), pc.less_equal(cells, high)) for low, high in ranges)
    declared = np.any([flags(each) for each in within], 0)
    codes, which = encoded(cells.filter(declared))
    codebook = msgspec.structs.replace(codebook, codes=tuple(codes.to_pylist()))
    return pc.if_else(declared, None, cells), codebook.with_cells(np.flatnonzero(declared) + 1, which)


def _bounded(end: Code) -> Code | None:
    return end if isinstance(end, str) or abs(end) < 1e308 else None


def _as_written(values: Floats, name: str, facts: Any, program: _Program) -> Floats:
    """Stata stores most numbers in single precision, and SAS can drop their last bytes."""
    if facts.readstat_variable_types[name] == "float":
        return from_single_precision(values)
    if program is _SAS and 2 < (width := facts.variable_storage_width.get(name, 8)) < 8:
        error = 2.0 ** (12 - 8 * width)
        return np.where(values % 1, as_decimals(values, 0, error, int(-np.log10(error))), values)
    return values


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
            seconds = column.values / program.units_a_second
            return column.changed(values=seconds, unit="s", clock=clock_for(seconds))
    return column


def _catalogue_labels(path: Path, facts: Any, notes: list[str]) -> dict[str, dict[Any, str]]:
    """SAS keeps value labels in a file of their own."""
    beside = (path.with_suffix(".sas7bcat"), path.with_name("formats.sas7bcat"))
    catalogue = next(filter(Path.is_file, beside), None) if path.suffix.lower() == ".sas7bdat" else None
    if catalogue is None:
        return {}
    try:
        with catalogue.open("rb") as file:
            labels = pyreadstat.read_sas7bcat(file, output_format="dict")[1].value_labels
    except (OSError, ValueError, pyreadstat.ReadstatError, pyreadstat.PyreadstatError):
        notes.append(f"{words.quoted(catalogue.name)} could not be read, so the values have no labels.")
        return {}
    # A column may name its format with a width, as in SEXF8.
    formats = {name.upper(): each for name, each in labels.items()}
    used = {name: used.upper().rstrip(".0123456789") for name, used in facts.variable_to_label.items()}
    return {name: formats[each] for name, each in used.items() if each in formats}
