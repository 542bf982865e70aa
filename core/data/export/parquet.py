"""Writes Parquet, with each column's kind, label, unit and scores in its metadata."""

from collections.abc import Sequence
from pathlib import Path

import msgspec
import pyarrow as pa
import pyarrow.parquet as pq

from core.data.column import Column
from core.task import Task

_ROWS_A_GROUP = 2**18


def write(columns: Sequence[Column], path: Path, task: Task) -> list[str]:
    arrays = [column.to_plain_arrow() for column in columns]
    schema = pa.schema(
        pa.field(column.name, array.type, metadata=_facts(column))
        for column, array in zip(columns, arrays, strict=True)
    )
    table = pa.table(arrays, schema=schema)
    with pq.ParquetWriter(path, schema) as writer:
        for start in task.each(range(0, len(table), _ROWS_A_GROUP)):
            writer.write_table(table.slice(start, _ROWS_A_GROUP))
    return []


def _facts(column: Column) -> dict[str, str | bytes]:
    facts = {"kind": column.kind, "label": column.label, "unit": column.unit, "clock": column.clock or ""}
    scores = dict(zip(column.levels, column.scores.tolist(), strict=True)) if column.ordered else None
    return {**facts, "scores": msgspec.json.encode(scores)} if scores else {**facts}
