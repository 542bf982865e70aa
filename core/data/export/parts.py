"""A table a few rows at a time."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
import pyarrow as pa

from core.arrays import Ints
from core.data.cells.categories import spelt_out
from core.data.column import Column, Kind
from core.task import Task

_CELLS_A_PART, _FEWEST_ROWS = 200_000, 500


def parts_of(
    columns: Sequence[Column], task: Task, rewrite: Callable[[pa.Array], pa.Array] = lambda cells: cells
) -> Iterator[list[Column]]:
    """Words come as text, after `rewrite`, which sees each level of a category only once."""
    rows, step = len(columns[0]), max(_FEWEST_ROWS, _CELLS_A_PART // len(columns))
    levels = {column: rewrite(_levels_in_use(column)) for column in columns if column.kind is Kind.CATEGORY}

    def part_of(column: Column, part: Ints) -> Column:
        if column.is_measured:
            return Column(column.name, column.kind, column.values[part], clock=column.clock)
        cells = spelt_out(levels[column], column.values[part]) if column in levels else rewrite(column.take(part).text)
        return Column.of_text(column.name, cells)

    for start in task.each(range(0, rows, step)):
        part = np.arange(start, min(start + step, rows))
        yield [part_of(column, part) for column in columns]


def _levels_in_use(column: Column) -> pa.Array:
    """The others are blank, so that `rewrite` cannot object to them."""
    counts = column.level_counts()
    return pa.array(column.levels, pa.string(), mask=counts == 0)
