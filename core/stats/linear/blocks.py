"""A design matrix that is never held whole: it is made a block of rows at a time, so that it stays in the cache."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

from core.arrays import Bools, Floats, Ints
from core.task import Task

_CELLS_A_BLOCK = 2**17
Selection = slice | Ints


def repeated(values: Floats, frequencies: Floats | None) -> Floats:
    """What each row adds to a sum of the values over all cases."""
    return values if frequencies is None else values * frequencies


@dataclass(frozen=True, eq=False)
class Compact:
    """The rows in an order that leaves each block few of the categories' levels, and so few columns."""

    # For a span: its rows, a compact `xt` that starts with ones, and what takes it to the model's columns.
    block: Callable[[slice], tuple[Ints, Floats, Floats]]
    size: int


@dataclass(frozen=True, eq=False)
class BlockedMatrix:
    # Gives a fresh array for some rows, as columns × rows.
    block: Callable[[Selection], Floats]
    rows: int
    # If so, it is the first column.
    intercept: bool
    # Marks powers of a measured column. They add no rounding of their own, so less of them needs to be new.
    powers: Bools
    # Only where it saves much.
    compact: Compact | None = None
    # How many times each row counts. Every fit to the matrix allows for it, on top of any weights of its own.
    frequencies: Floats | None = None

    @cached_property
    def cases(self) -> int:
        return self.rows if self.frequencies is None else round(self.frequencies.sum())

    @property
    def width(self) -> int:
        return len(self.powers)

    def spans(self, task: Task, compact: Compact | None = None) -> Iterator[slice]:
        size = compact.size if compact else max(_CELLS_A_BLOCK // (self.width + 1), 2 * self.width)
        for start in task.each(range(0, self.rows, size)):
            yield slice(start, start + size)
