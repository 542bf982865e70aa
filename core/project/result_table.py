"""A table of results as data, to be analysed in its turn."""

import numpy as np
import pyarrow as pa

from core import words
from core.data.column import Column, Kind
from core.data.dataset import Dataset
from core.data.kinds import converted
from core.results.table import Cell, Table


def as_data(table: Table) -> Dataset:
    """The numbers are not rounded."""
    cells: dict[str, tuple[Cell, ...]] = {table.row_heading or "Row": table.row_labels}
    for place, heading in enumerate(table.headings):
        name = heading.label
        if low := next((at for at in (place, place - 1) if at > 0 and table.headings[at].interval), None):
            name = f"{table.headings[low - 1].label} {'low' if low == place else 'high'}"
        cells[words.unused_name(name, cells)] = table.columns[place]
    return Dataset.of(_column(words.settled(name), each) for name, each in cells.items())


def _column(name: str, cells: tuple[Cell, ...]) -> Column:
    if not any(isinstance(cell, str) for cell in cells):
        return Column(name, Kind.NUMBER, np.array(cells, float))
    texts = [None if cell in (None, "") else words.settled(str(cell)).strip() for cell in cells]
    return converted(Column.of_text(name, pa.array(texts, pa.string())), Kind.CATEGORY)
