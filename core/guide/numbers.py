"""What the guide needs to know of the values in columns of numbers or dates."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from core.arrays import Ints
from core.data.column import Column, Kind
from core.stats.cluster.partitions import spans
from core.task import Task

_ROWS_GLANCED_AT = 5000


class Numbers(NamedTuple):
    """With fractions in many rows, all but `filled` and `smallest` are of a sample."""

    filled: int
    distinct: int
    whole: bool
    smallest: float
    largest: float
    mean: float
    median: float
    # Each is one more than the one before.
    counts_up: bool


def numbers_in(columns: Sequence[Column], rows: Ints, few: int, task: Task) -> list[Numbers]:
    """A column with no more than `few` values at a glance is read in full, as is one of whole numbers or dates."""
    glance = rows[:: len(rows) // _ROWS_GLANCED_AT + 1]
    # Many at once, since thousands of short calls to NumPy would keep the window's thread from its turn.
    found = [each for span in spans(len(columns), len(glance) + 1) for each in _together(columns[span], glance)]
    for place, column in enumerate(columns if len(glance) < len(rows) else ()):
        task.progress(place / len(columns))
        if (seen := found[place]).whole or column.kind is Kind.DATE or seen.distinct <= few:
            (found[place],) = _together([column], rows)
        else:
            values = column.values[rows[~column.blank[rows]] if column.blank_count else rows]
            found[place] = seen._replace(filled=len(values), smallest=float(values.min()))
    return found


def _together(columns: Sequence[Column], rows: Ints) -> list[Numbers]:
    lines = np.array([column.values[rows] for column in columns])
    present = np.isfinite(lines)
    filled, lines = present.sum(axis=1), np.where(present, lines, np.nan)
    # Blanks sort last, and one more of them gives a column with no values something to index.
    ordered = np.sort(np.pad(lines, ((0, 0), (0, 1)), constant_values=np.nan), axis=1)
    places = np.column_stack([0 * filled, (filled - 1) // 2, filled // 2, filled - 1])
    smallest, below, above, largest = np.take_along_axis(ordered, places, axis=1).T
    distinct = (filled > 0) + np.count_nonzero(ordered[:, 1:] > ordered[:, :-1], axis=1)
    whole = ~np.any(np.rint(lines) != lines, axis=1, where=present)
    with np.errstate(all="ignore"):
        mean = lines.sum(axis=1, where=present) / filled
        median, counts_up = (below + above) / 2, whole & (distinct == filled) & (largest - smallest == filled - 1)
    counts_up[counts_up] = ~np.any(lines[counts_up] < np.fmax.accumulate(lines[counts_up], axis=1), axis=1)
    facts = filled, distinct, whole, smallest, largest, mean, median, counts_up
    return [Numbers(*each) for each in zip(*(fact.tolist() for fact in facts), strict=True)]
