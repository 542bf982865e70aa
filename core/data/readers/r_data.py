"""Reads a data frame or a matrix from an R file. The file is only parsed: no function in it is ever made or run."""

import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from rdata.parser import CharFlags, RObject, RObjectType

from core import words
from core.data.cells.text import as_list, blanked
from core.data.cells.times import clock_for
from core.data.column import Column, Kind
from core.data.readers.base import Reading, Request, chosen_table
from core.data.readers.limits import check_shape
from core.data.readers.r_parsing import LongText, parsed
from core.data.readers.stored import (
    array_of,
    column_from_arrow,
    labelled,
    on_local_clock,
    table_from_stored,
    with_levels,
)
from core.errors import Undecided, Unreadable

_PLAIN_TYPES = (RObjectType.LGL, RObjectType.INT, RObjectType.REAL, RObjectType.STR)
_UTF8, _LATIN1 = CharFlags.UTF8.value, CharFlags.LATIN1.value
_MISSING_INTEGER64 = -(2**63)
# The seconds in each part of one of lubridate's periods, as its period_to_seconds counts them.
_PERIOD = {"minute": 60, "hour": 3600, "day": 86_400, "month": 2_629_800, "year": 31_557_600}
# No zone changes its clocks at any other time than on the quarter hour.
_QUARTER_HOUR = 900


def read(path: Path, request: Request) -> Reading:
    tree, is_workspace = parsed(path, request.task.part(0, 0.6))
    file = _RFile(request.choices.encoding or tree.extra.encoding or "utf-8")
    objects = file.named(tree.object) if is_workspace else {path.stem: tree.object}
    tables = {name: table for pair in objects.items() for name, table in file.tables_in(*pair)}
    if not tables:
        raise Unreadable("holds no data frame or matrix. In R, save one with saveRDS.")
    names = tuple(tables)
    name, notes = chosen_table(names, request)
    columns = []
    for fraction, column in file.columns_of(tables[name]):
        request.task.progress(0.6 + 0.4 * fraction)
        shown = request.most_rows
        columns.append(column.take(np.arange(len(column))[:shown]) if shown and isinstance(column, Column) else column)
    if file.local_times:
        notes.append(
            f"No time zone is named for {words.quoted_listing(file.local_times)}, so this computer's is used, as in R."
        )
    data = table_from_stored(columns, request.choices, notes)
    return Reading(data, msgspec.structs.replace(request.choices, sheet=name), names)


class _RFile:
    """Walks rdata's parse tree. Its converter would drop labels, dates and time zones, and fail on unusual objects."""

    def __init__(self, encoding: str) -> None:
        self._encoding = encoding
        # The columns whose times were put on this computer's clock.
        self.local_times: list[str] = []

    def named(self, pairs: RObject | None) -> dict[str, RObject]:
        """One of R's pair lists, such as a workspace or an object's attributes."""
        found = {}
        while pairs is not None and pairs.info.type is RObjectType.LIST:
            if pairs.tag is not None:
                found[self._string((pairs.tag.referenced_object or pairs.tag).value) or ""] = pairs.value[0]
            pairs = pairs.value[1]
        return found

    def tables_in(self, name: str, thing: RObject) -> Iterator[tuple[str, RObject]]:
        attributes = self.named(thing.attributes)
        is_matrix = thing.info.type in _PLAIN_TYPES and len(self._values(attributes.get("dim"))) == 2
        if is_matrix or "data.frame" in self._values(attributes.get("class")):
            yield name, thing
        elif thing.info.type is RObjectType.VEC and "class" not in attributes:
            names = self._values(attributes.get("names"))
            for i, member in enumerate(thing.value):
                yield from self.tables_in(f"{name}${names[i] if len(names) else i + 1}", member)

    def columns_of(self, table: RObject) -> Iterator[tuple[float, Column | str]]:
        """Each with how far along the table it is."""
        attributes = self.named(table.attributes)
        if table.info.type is RObjectType.VEC:
            row_names, members = attributes.get("row.names"), table.value
            names = self._values(attributes.get("names"))
        else:
            row_names, members, names = self._dimension_names(table)[0], [table], [""]
        if row_names is not None and row_names.info.type is RObjectType.STR:
            yield 0, self._column("Row name", row_names, self._contents(row_names))
        for i, (name, member) in enumerate(zip(names, members, strict=True)):
            for column in self._spread(name or "", member, len(members)):
                yield i / len(members), column

    def _spread(self, name: str, vector: RObject, siblings: int) -> Iterator[Column | str]:
        """A matrix gives several columns, as does the result of `scale` inside a data frame."""
        shape = self._values(self.named(vector.attributes).get("dim"))
        if vector.info.type not in _PLAIN_TYPES or len(shape) > 2:
            yield name
            return
        values = self._contents(vector)
        rows, width = map(int, shape) if len(shape) == 2 else (len(values), 1)
        check_shape(rows, max(width, siblings))
        names = self._values(self._dimension_names(vector)[1]) if len(shape) == 2 else []
        for i in range(width):
            own = (names[i] or "") if len(names) else ""
            full = own if not name else name if width == 1 else f"{name} {own or i + 1}"
            yield self._column(full, vector, values[i * rows : (i + 1) * rows])

    def _dimension_names(self, matrix: RObject) -> list[RObject | None]:
        names = self.named(matrix.attributes).get("dimnames")
        return names.value if names is not None else [None, None]

    def _column(self, name: str, vector: RObject, values: Any) -> Column | str:
        attributes = self.named(vector.attributes)

        def attribute(key: str) -> Any:
            return self._values(attributes.get(key))

        classes, is_text = attribute("class"), vector.info.type is RObjectType.STR
        cells = values if is_text else pa.array(np.ma.getdata(values), mask=np.ma.getmaskarray(values))
        if "integer64" in classes:
            integers = np.ascontiguousarray(values, float).view(np.int64)
            cells = pa.array(integers, mask=integers == _MISSING_INTEGER64)
        elif "POSIXct" in classes:
            zone = next(iter(attribute("tzone")), None)
            cells = _moments(values, zone)
            self.local_times += [name] * (not zone)
        elif "Period" in classes:
            larger_parts = sum(np.ma.filled(attribute(part), np.nan) * each for part, each in _PERIOD.items())
            cells = pa.array(values + larger_parts)
        elif is_text and "na_values" in attributes:
            cells = blanked(cells, pc.is_in(cells, pa.array(attribute("na_values"), pa.string())))
        if "factor" in classes:
            levels = self._text(attributes.get("levels"))
            column = with_levels(name, cells.fill_null(0).to_numpy() - 1, levels, "ordered" in classes)
        elif (made := column_from_arrow(name, cells)) is None:
            return name
        else:
            column = made.changed(kind=Kind.DATE) if "Date" in classes and made.kind is Kind.NUMBER else made
        # As the haven package keeps SPSS's missing values.
        low, high = attribute("na_range") if "na_range" in attributes else (np.inf, -np.inf)

        def is_missing(codes: Any) -> Any:
            return np.isin(codes, attribute("na_values")) | ((low <= codes) & (codes <= high))

        if column.kind is Kind.NUMBER:
            column = column.changed(values=np.where(is_missing(column.values), np.nan, column.values))
        if "labels" in attributes:
            labels = self._values(self.named(attributes["labels"].attributes).get("names"))
            pairs = zip(attribute("labels"), labels, strict=False)
            labels = {c: text for c, text in pairs if isinstance(c, str) or (c == c and not is_missing(c))}
            column = labelled(column, labels)
        label, unit = (str(next(iter(attribute(key)), None) or "") for key in ("label", "units"))
        if {"Period", "Duration", "Interval"} & set(classes) or ("difftime" in classes and unit == "secs"):
            unit, column = "s", column.changed(clock=clock_for(column.values) if "hms" in classes else "duration")
        return column.changed(label=label, unit=unit)

    def _contents(self, vector: RObject) -> Any:
        return self._text(vector) if vector.info.type is RObjectType.STR else vector.value

    def _text(self, vector: RObject | None) -> pa.ChunkedArray:
        text, is_utf8 = vector and vector.value, self._encoding.lower() in ("utf-8", "utf8")
        if isinstance(text, LongText) and is_utf8 and not (text.marks & _LATIN1).any():
            with suppress(pa.ArrowInvalid):
                return text.undecoded.cast(pa.string())
        return array_of(self._values(vector), pa.string())

    def _values(self, vector: RObject | None) -> Any:
        if vector is None or vector.info.type not in _PLAIN_TYPES:
            return []
        if vector.info.type is not RObjectType.STR:
            return vector.value
        if isinstance(text := vector.value, LongText):
            return list(map(self._decoded, as_list(text.undecoded), text.marks.tolist()))
        return list(map(self._string, vector.value))

    def _string(self, string: RObject) -> str | None:
        return self._decoded(string.value, string.info.gp)

    def _decoded(self, text: Any, marks: int) -> str | None:
        if text is None:
            return None
        encoding = "utf-8" if marks & _UTF8 else "cp1252" if marks & _LATIN1 else self._encoding
        try:
            return text.decode(encoding)
        except (UnicodeError, LookupError):
            raise Undecided(f"has text that is not {encoding}. Choose its encoding.") from None


def _ahead_of_utc(moment: float) -> int:
    try:
        return time.localtime(moment).tm_gmtoff
    except (OSError, OverflowError):  # Windows knows no time before 1970.
        return -time.timezone


def _moments(seconds: Any, zone: str | None) -> pa.Array:
    """On the clock of the column's own time zone: this computer's if it names none, and UTC's if that is unknown."""
    seconds = np.ma.filled(np.ma.asarray(seconds, float), np.nan)
    blank = ~np.isfinite(seconds)
    seconds = np.where(blank, 0, seconds)
    if not zone:
        quarters, places = np.unique(seconds // _QUARTER_HOUR, return_inverse=True)
        seconds = seconds + np.array([_ahead_of_utc(each * _QUARTER_HOUR) for each in quarters.tolist()])[places]
    moments = pa.array(np.rint(seconds * 1000).astype(np.int64), pa.timestamp("ms"), mask=blank)
    with suppress(pa.ArrowInvalid):
        return on_local_clock(moments.cast(pa.timestamp("ms", zone))) if zone else moments
    return moments
