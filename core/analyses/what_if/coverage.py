"""Whether a combination of values is one that the data cover: column by column, pair by pair, and all together."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from core.arrays import Array, Bools, Ints
from core.design.design import Design, Frame
from core.design.variable import Variable
from core.stats.estimates import Coefficients
from core.stats.linear.influence import Influence
from core.stats.linear.least_squares import LeastSquares
from core.task import Task

# A number's range is cut into this many cells, which is also how near to the rows a value must be.
_CELLS = 30
# With more numbers than this, or few rows for each, nearly every row is at the edge and distance tells nothing.
_MOST_TOGETHER, _ROWS_FOR_EACH = 100, 3


@dataclass(frozen=True, eq=False)
class _Cloud:
    """The numbers all together. A point is beyond it if its Mahalanobis distance is greater than any row's."""

    design: Design
    distances: Coefficients
    furthest: float

    @classmethod
    def of(cls, design: Design, task: Task) -> "_Cloud":
        nothing = np.zeros(len(design.rows))
        solution = LeastSquares.solve(design.matrix, nothing, None, task.part(0, 0.5))
        leverage = Influence.of(solution, nothing, None, task.part(0.5, 1)).leverage
        return cls(design, solution.coefficients(np.eye(solution.rank)), float(np.sqrt(leverage.max())))

    def beyond(self, frame: Frame, length: int) -> Bools:
        distances = self.distances.combine(self.design.model_matrix(frame, length).T, ~self.distances.kept).se
        return distances > self.furthest * (1 + 1e-6)


@dataclass(frozen=True, eq=False)
class Coverage:
    variables: dict[str, Variable]
    # For two columns, which of their cells the rows surround.
    pairs: dict[tuple[str, str], Bools]
    cloud: _Cloud | None

    @classmethod
    def of(cls, design: Design, variables: list[Variable], paired: list[Variable], task: Task) -> "Coverage":
        cells, pairs = {each.name: _cells(each, design.by_row(each)) for each in paired}, {}
        every = list(combinations(paired, 2))
        for one, other in task.part(0, 0.6).each(every):
            shape = _size(one), _size(other)
            counts = np.bincount(cells[one.name] * shape[1] + cells[other.name], minlength=shape[0] * shape[1])
            pairs[one.name, other.name] = _surrounded(counts.reshape(shape) > 0, one.is_category, other.is_category)
        numbers = tuple((each.name,) for each in variables if not each.is_category)
        cloud = None
        rows = design.rows
        for gappy in (each.column for each in variables if len(each.values) < len(design.rows)):
            rows = rows[~gappy.blank[rows]]
        if 2 < len(numbers) <= min(_MOST_TOGETHER, design.data.cases_in(rows) / _ROWS_FOR_EACH):
            cloud = _Cloud.of(Design(design.data, rows, numbers), task.part(0.6, 1))
        return cls({each.name: each for each in variables}, pairs, cloud)

    def only(self, names: list[str]) -> "Coverage":
        """For frames in which no other column is set."""
        return replace(self, variables={name: self.variables[name] for name in names})

    def breaches(self, frame: Frame, length: int) -> Iterator[tuple[tuple[str, ...], Bools]]:
        """Each test's columns (none for the last, which is of them all), and the frame's rows that fail it."""
        cells = {}
        for name, variable in self.variables.items():
            cells[name] = _cells(variable, frame[name])
            low, high = variable.extent
            if not variable.is_category:
                slack = 1e-9 * (high - low or abs(high))
                yield (name,), (frame[name] < low - slack) | (frame[name] > high + slack)
        for (one, other), surrounded in self.pairs.items():
            yield (one, other), ~surrounded[cells[one], cells[other]]
        if self.cloud:
            yield (), self.cloud.beyond(self.cloud.design.typical_frame(length, frame), length)

    def outside(self, frame: Frame, length: int) -> Bools:
        return np.any([np.zeros(length, bool), *(failed for _, failed in self.breaches(frame, length))], axis=0)


def _size(variable: Variable) -> int:
    return len(variable.codes) if variable.is_category else _CELLS


def _cells(variable: Variable, values: Array) -> Ints:
    if variable.is_category:
        return (np.cumsum(variable.counts > 0) - 1)[values]
    low, high = variable.extent
    return np.clip((values - low) * (_CELLS / (high - low or 1)), 0, _CELLS - 1).astype(np.intp)


def _surrounded(held: Bools, lines_are_levels: bool, columns_are_levels: bool) -> Bools:
    """For two numbers, the convex hull of the cells that hold rows. For a level, the range of its own rows."""
    if lines_are_levels and columns_are_levels:
        return held
    if lines_are_levels or columns_are_levels:
        along = int(lines_are_levels)
        after = np.flip(np.logical_or.accumulate(np.flip(held, along), along), along)
        return np.logical_or.accumulate(held, along) & after
    angles = np.linspace(0, 2 * np.pi, 48, endpoint=False)
    reach = np.indices(held.shape).reshape(2, -1).T @ np.array([np.cos(angles), np.sin(angles)])
    return np.all(reach <= reach[held.ravel()].max(axis=0) + 0.75, axis=1).reshape(held.shape)
