"""A table as Parquet bytes, exactly as it is in memory: nothing is worked out again on reading."""

from dataclasses import replace
from typing import IO

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from core.data.column import Column, Kind
from core.data.dataset import Dataset, StepNote
from core.data.doubt import Suspicion
from core.parallel import mapped
from core.task import Task

_METADATA_KEY = b"plainfit"
_ROWS_A_GROUP = 200_000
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


class _StoredTable(msgspec.Struct, omit_defaults=True):
    version: str
    columns: list[_StoredColumn]
    label_column: str | None = None
    notes: tuple[StepNote, ...] = ()


def write_table(data: Dataset, sink: IO[bytes], task: Task) -> None:
    arrays = {"id": pa.array(data.row_ids)}
    for i, column in enumerate(data.columns):
        arrays[f"values{i}"] = pa.array(column.values)
        if column.text is not None:
            arrays[f"text{i}"] = column.text
    facts = msgspec.json.encode(msgspec.convert(data, _StoredTable, from_attributes=True))
    table = pa.table(arrays, metadata={_METADATA_KEY: facts})
    with pq.ParquetWriter(sink, table.schema, compression="zstd", use_dictionary=False) as writer:
        for start in range(0, len(data), _ROWS_A_GROUP):
            task.progress(start / len(data))
            writer.write_table(table.slice(start, _ROWS_A_GROUP))


def size_of(data: Dataset) -> int:
    """The bytes that it takes in memory."""
    texts = sum(column.text.nbytes for column in data.columns if column.text is not None)
    return data.row_ids.nbytes + sum(column.values.nbytes for column in data.columns) + texts


def read_table(content: bytes, most_bytes: int, task: Task) -> Dataset:
    file = pq.ParquetFile(pa.BufferReader(content))
    facts, schema = file.metadata, file.schema_arrow
    groups = range(facts.num_row_groups)
    # Two reckonings, since a column of one repeated value is stored in next to nothing.
    fixed_bytes = facts.num_rows * sum(kind.byte_width for kind in schema.types if pa.types.is_primitive(kind))
    if max(fixed_bytes, sum(facts.row_group(i).total_byte_size for i in groups) * _LEAST_KEPT) > most_bytes:
        raise TooLarge
    parts = mapped(file.read_row_group, groups, task.part(0, 0.8), in_parallel=False)
    table = pa.concat_tables(parts) if parts else schema.empty_table()
    stored = msgspec.json.decode((schema.metadata or {})[_METADATA_KEY], type=_StoredTable)
    names = set(table.column_names)

    def column(i: int) -> Column:
        text = table[f"text{i}"].combine_chunks() if f"text{i}" in names else None
        return Column(values=table[f"values{i}"].to_numpy(), text=text, **msgspec.structs.asdict(stored.columns[i]))

    columns = mapped(column, range(len(stored.columns)), task.part(0.8, 1), in_parallel=False)
    data = Dataset.of(columns, table["id"].to_numpy().astype(np.int64), stored.version)
    if len(data.names) < len(columns) or not all(map(_is_sound, columns)):
        raise ValueError("The columns are not as described")
    return replace(data, label_column=stored.label_column, notes=stored.notes)


def _is_sound(column: Column) -> bool:
    if column.is_measured:
        return column.values.dtype.kind == "f"
    if column.kind is Kind.TEXT:
        return column.values.dtype.kind == "i" and column.text is not None
    return column.values.dtype.kind == "i" and column.values.max(initial=-1) < len(column.levels)
