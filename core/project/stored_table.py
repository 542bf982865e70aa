"""A table as Parquet bytes, exactly as it is in memory: nothing is worked out again on reading."""

from dataclasses import replace
from typing import IO, Any

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from core.data.codebook import Codebook
from core.data.column import Clock, Column, Kind
from core.data.dataset import Dataset, StepNote
from core.data.doubt import Suspicion
from core.data.study import Study
from core.task import Task

_METADATA_KEY = b"plainfit"
_ROWS_A_GROUP, _ROWS_A_BATCH = 200_000, 2**15
# Parquet's own count of bytes includes its bookkeeping, which must not tip a table that was saved over the limit.
_LEAST_KEPT = 0.9


class TooLarge(Exception):
    """It would take more memory than is allowed."""


class _StoredColumn(msgspec.Struct, omit_defaults=True):
    name: str
    kind: Kind
    version: str
    levels: tuple[str, ...] = ()
    label: str = ""
    unit: str = ""
    level_codes: tuple[tuple[str, float], ...] = ()
    suspicion: Suspicion | None = None
    codebook: Codebook | None = None
    ordered: bool = False
    clock: Clock | None = None


class _StoredTable(msgspec.Struct, omit_defaults=True):
    version: str
    columns: list[_StoredColumn]
    label_column: str | None = None
    notes: tuple[StepNote, ...] = ()
    study: Study = Study()


def write_table(data: Dataset, sink: IO[bytes], task: Task) -> None:
    arrays = {"id": pa.array(data.row_ids)}
    for i, column in enumerate(data.columns):
        arrays[f"values{i}"] = pa.array(column.values)
        if column.text is not None:
            arrays[f"text{i}"] = column.text
    facts = msgspec.json.encode(msgspec.convert(data, _StoredTable, from_attributes=True))
    table = pa.table(arrays, metadata={_METADATA_KEY: facts})
    with pq.ParquetWriter(sink, table.schema, compression="zstd", use_dictionary=False) as writer:
        for start in task.each(range(0, len(data), _ROWS_A_GROUP)):
            writer.write_table(table.slice(start, _ROWS_A_GROUP))


def size_of(data: Dataset) -> int:
    """The bytes that it takes in memory."""
    texts = sum(column.text.nbytes for column in data.columns if column.text is not None)
    return data.row_ids.nbytes + sum(column.values.nbytes for column in data.columns) + texts


def read_table(content: bytes, most_bytes: int, task: Task) -> Dataset:
    file = pq.ParquetFile(pa.BufferReader(content), pre_buffer=False)
    facts, schema = file.metadata, file.schema_arrow
    groups = range(facts.num_row_groups)
    # Two reckonings, since a column of one repeated value is stored in next to nothing.
    fixed_bytes = facts.num_rows * sum(kind.byte_width for kind in schema.types if pa.types.is_primitive(kind))
    if max(fixed_bytes, sum(facts.row_group(i).total_byte_size for i in groups) * _LEAST_KEPT) > most_bytes:
        raise TooLarge
    stored = msgspec.json.decode((schema.metadata or {})[_METADATA_KEY], type=_StoredTable)
    arrays = _arrays_in(file, task)
    columns = [
        Column(values=arrays[f"values{i}"], text=arrays.get(f"text{i}"), **msgspec.structs.asdict(column))
        for i, column in enumerate(stored.columns)
    ]
    data = Dataset.of(columns, arrays["id"].astype(np.int64, copy=False), stored.version)
    if len(data.names) < len(columns) or not all(map(_is_sound, columns)):
        raise ValueError("The columns are not as described")
    return replace(data, label_column=stored.label_column, notes=stored.notes, study=stored.study)


def _arrays_in(file: pq.ParquetFile, task: Task) -> dict[str, Any]:
    """By name. Numbers go to their place a few rows at a time, so that the table is never held twice."""
    rows, start = file.metadata.num_rows, 0
    texts = {field.name: [pa.nulls(0, field.type)] for field in file.schema_arrow if field.name.startswith("text")}
    others = [field for field in file.schema_arrow if field.name not in texts]
    numbers = {field.name: np.empty(rows, pa.nulls(0, field.type).to_numpy().dtype) for field in others}
    for batch in file.iter_batches(_ROWS_A_BATCH):
        task.progress(start / rows)
        for name, cells in zip(batch.schema.names, batch.columns, strict=True):
            if name in texts:
                texts[name].append(cells)
            else:
                numbers[name][start : start + len(batch)] = cells.to_numpy()
        start += len(batch)
    if start != rows:
        raise ValueError("Rows are missing")
    return numbers | {name: pa.concat_arrays(texts.pop(name)) for name in list(texts)}


def _is_sound(column: Column) -> bool:
    if column.is_measured:
        return column.values.dtype.kind == "f"
    if column.kind is Kind.TEXT:
        return column.values.dtype.kind == "i" and column.text is not None
    return column.values.dtype.kind == "i" and column.values.max(initial=-1) < len(column.levels)
