"""Writes CSV: UTF-8, commas, decimal points, ISO dates, and quotes around all text."""

import codecs
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from core.data.cells.text import in_quotes, offsets_and_bytes
from core.data.column import Column
from core.data.export.parts import parts_of
from core.task import Task


def write(columns: Sequence[Column], path: Path, task: Task) -> list[str]:
    with path.open("wb") as file:
        # Without this mark, Excel takes the file to be in the system's code page.
        file.write(codecs.BOM_UTF8)
        names = in_quotes(pa.array([column.name for column in columns])).to_pylist()
        file.write(f"{','.join(names)}\r\n".encode())
        for part in parts_of(columns, task, in_quotes):
            cells = [column.as_text() for column in part]
            # A row with nothing in it would be passed over on reading.
            if (measured := next((i for i, column in enumerate(part) if column.is_measured), None)) is not None:
                cells[measured] = pc.if_else(np.all([column.blank for column in part], axis=0), "NA", cells[measured])
            lines = pc.binary_join_element_wise(*cells, ",", null_handling="replace")
            file.write(offsets_and_bytes(pc.binary_join_element_wise(lines, "", "\r\n"))[1].data)
    return []
