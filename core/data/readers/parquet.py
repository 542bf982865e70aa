"""Reads Parquet files."""

from pathlib import Path
from typing import get_args

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from core.data.column import Clock, Column, Kind
from core.data.kinds import converted
from core.data.readers.base import Reading, Request
from core.data.readers.limits import check_bytes, check_shape
from core.data.readers.stored import column_from_arrow, table_from_stored
from core.errors import Damaged
from core.late import late
from core.parallel import mapped

_ROWS_A_BATCH, _BYTES_A_BATCH = 2**17, 2**27
_ROWS_SAMPLED, _SAMPLING_ERROR = 200, 2
_MARK = b"PAR1"


def read(path: Path, request: Request) -> Reading:
    with path.open("rb") as raw:
        raw.seek(max(path.stat().st_size - len(_MARK), 0))
        if raw.read() not in (_MARK, b"PARE"):
            raise Damaged
    with pq.ParquetFile(path) as file:
        stored = _stored_columns(file, request)
        fields = list(file.schema_arrow)
    # Each is let go once it is converted.
    columns = mapped(lambda field: _column(field, stored.pop(0)), fields, request.task.part(0.5, 1), False)
    is_ours = all(b"kind" in (field.metadata or {}) for field in fields)
    return Reading(table_from_stored(columns, request.choices, is_ours=is_ours), request.choices)


def _stored_columns(file: pq.ParquetFile, request: Request) -> list[pa.ChunkedArray]:
    facts, batches, rows, size = file.metadata, [], 0, 0
    check_shape(facts.num_rows, facts.num_columns)
    check_bytes(sum(facts.row_group(i).total_byte_size for i in range(facts.num_row_groups)), "unpacks to")
    # A long text that repeats is stored once, so only reading shows what it takes.
    sample = next(file.iter_batches(_ROWS_SAMPLED), None)
    bytes_a_row = max(1, _bytes_of(sample) // len(sample) if sample else 0)
    check_bytes(bytes_a_row * facts.num_rows // _SAMPLING_ERROR, "unpacks to")
    for batch in file.iter_batches(request.most_rows or min(_ROWS_A_BATCH, _BYTES_A_BATCH // bytes_a_row + 1)):
        batches.append(batch)
        rows += len(batch)
        check_bytes(size := size + _bytes_of(batch), "unpacks to")
        request.task.progress(0.5 * rows / facts.num_rows)
        if request.most_rows:
            break
    return pa.Table.from_batches(batches, file.schema_arrow).columns


def _bytes_of(batch: pa.RecordBatch) -> int:
    """Without the levels of categories, which all batches share."""
    return sum(getattr(cells, "indices", cells).nbytes for cells in batch.columns)


def _period_starts(field: pa.Field, cells: pa.ChunkedArray) -> pa.ChunkedArray:
    """pandas stores a month or a quarter as its count since 1970. Arrow knows the type only once pandas has told it."""
    facts = field.metadata or {}
    if getattr(field.type, "extension_name", "") == "pandas.period":
        frequency, cells = field.type.freq, cells.cast(pa.int64())
    elif facts.get(b"ARROW:extension:name") == b"pandas.period":
        frequency = msgspec.json.decode(facts[b"ARROW:extension:metadata"])["freq"]
    else:
        return cells
    counts = cells.fill_null(np.iinfo(np.int64).min).to_numpy()
    return pa.chunked_array([late("pandas").PeriodIndex.from_ordinals(counts, freq=frequency).to_timestamp()])


def _column(field: pa.Field, cells: pa.ChunkedArray) -> Column | str:
    cells = _period_starts(field, cells)
    # pandas' name for an index that has none.
    column = column_from_arrow("" if field.name.startswith("__index_level_") else field.name, cells)
    if column is None:
        return field.name
    facts = {key: value.decode(errors="replace") for key, value in (field.metadata or {}).items()}
    if facts.get(b"kind") == Kind.TEXT:
        column = converted(column, Kind.TEXT)
    if column.kind is Kind.NUMBER and facts.get(b"clock") in get_args(Clock):
        column = column.changed(clock=facts[b"clock"])
    if column.ordered and b"scores" in facts:
        column = column.changed(level_codes=tuple(msgspec.json.decode(facts[b"scores"], type=dict[str, float]).items()))
    return column.changed(label=facts.get(b"label", ""), unit=facts.get(b"unit", column.unit))
