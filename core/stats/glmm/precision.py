"""
The precision of the spherical effects, H = UᵀWU + I with U = ZΛ: its solves, its determinant, and those entries of its
inverse that some row touches.

U is held as lines × rows, with a line for each effect that a row has. The rows are sorted by the first grouping, which
has most groups. Nested groupings are eliminated one after another. Crossed ones form a dense Schur complement.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations_with_replacement, pairwise
from typing import Any

import numpy as np
from scipy import sparse

from core.arrays import Floats, Ints
from core.stats.mixed.inverses import inverse_cholesky, lower_gram, stack_inverse, times
from core.stats.mixed.products import Grouping
from core.task import Task

_CELLS_A_BLOCK, _MOST_DENSE_CELLS, _SPARSE = 2**21, 1e7, 25


@dataclass(frozen=True, eq=False)
class Layout:
    """The effects of all groups are one vector: grouping by grouping, and within that effect by effect."""

    groupings: Sequence[Grouping]
    # How many alike groups each of the first grouping's stands for. Their rows' weights count them all.
    copies: Floats

    @cached_property
    def zt(self) -> Floats:
        return np.vstack([each.zt for each in self.groupings])

    @cached_property
    def lines(self) -> list[slice]:
        return [slice(*ends) for ends in pairwise(np.cumsum([0, *(each.width for each in self.groupings)]).tolist())]

    @cached_property
    def sizes(self) -> Ints:
        return np.bincount(self.groupings[0].codes)

    @cached_property
    def starts(self) -> Ints:
        return np.cumsum(self.sizes) - self.sizes

    @cached_property
    def prior(self) -> Floats:
        """The diagonal that stands for I."""
        first, *rest = self.groupings
        return np.concatenate([np.tile(self.copies, first.width), np.ones(sum(each.size for each in rest))])

    @cached_property
    def parents(self) -> list[Ints] | None:
        """For each grouping but the last, its groups' places in the next. None unless all are nested."""
        found = [own for inner, outer in pairwise(self.groupings) if (own := inner.within(outer)) is not None]
        return found if len(found) == len(self.groupings) - 1 else None

    def split(self, effects: Floats) -> list[Floats]:
        """[effect, group] for each grouping."""
        parts, start = [], 0
        for each in self.groupings:
            parts.append(effects[start : (start := start + each.size)].reshape(each.width, each.count))
        return parts

    def by_first(self, values: Floats) -> Floats:
        return values if len(self.sizes) == values.shape[-1] else np.add.reduceat(values, self.starts, axis=-1)

    def summed(self, ut: Floats, values: Floats) -> Floats:
        """Uᵀ times the values."""
        parts = [self.by_first(line * values) for line in ut[self.lines[0]]]
        for each, lines in zip(self.groupings[1:], self.lines[1:], strict=True):
            parts += [
                np.bincount(each.codes, line * values, each.count).astype(float, copy=False) for line in ut[lines]
            ]
        return np.concatenate(parts)

    def gathered(self, effects: Floats) -> list[Floats]:
        """Each line's effect in every row."""
        first, *rest = self.split(effects)
        others = (own.take(each.codes) for each, part in zip(self.groupings[1:], rest, strict=True) for own in part)
        return [*(own.repeat(self.sizes) for own in first), *others]

    def combined(self, ut: Floats, effects: Floats) -> Floats:
        """U times the effects."""
        total, *rest = (np.multiply(own, line, out=own) for own, line in zip(self.gathered(effects), ut, strict=True))
        for own in rest:
            total += own
        return total

    @cached_property
    def cells(self) -> "_Cells":
        return _Cells(self)

    def factored(self, ut: Floats, weights: Floats, task: Task) -> "Precision":
        return _Crossed(self, ut, weights, task) if self.parents is None else _Nested(self, ut, weights)


class Precision(ABC):
    log_determinant: float

    @abstractmethod
    def solve(self, wanted: Floats) -> Floats: ...

    @abstractmethod
    def covariance(self, one: int, other: int) -> Floats:
        """For each row, of its effects in two lines, the earlier first."""


def _products(layout: Layout, ut: Floats, weights: Floats) -> Floats:
    """[line, line, group of the first grouping]."""
    products = np.empty((len(ut), len(ut), len(layout.sizes)))
    for i, line in enumerate(ut):
        weighted = line * weights
        for j in range(i + 1):
            products[i, j] = products[j, i] = layout.by_first(weighted * ut[j])
    return products


def _inverted(products: Floats, copies: Floats | float) -> tuple[Floats, float]:
    """The inverse of each block of H, and the sum of their copies' log determinants."""
    if len(products) == 1:
        return 1 / (products + copies), float(np.sum(copies * np.log1p(products / copies)))
    return stack_inverse(products + np.eye(len(products))[:, :, None])


def _onto(parents: Ints, stack: Floats) -> Floats:
    return np.reshape([np.bincount(parents, line) for line in stack.reshape(-1, len(parents))], (*stack.shape[:-1], -1))


class _Nested(Precision):
    def __init__(self, layout: Layout, ut: Floats, weights: Floats) -> None:
        self._layout, self._parents, self.log_determinant = layout, layout.parents or [], 0.0
        # For each grouping, the inverses of its blocks, and those times its products with the groupings around it.
        self._steps: list[tuple[Floats, Floats]] = []
        products = _products(layout, ut, weights)
        for depth, each in enumerate(layout.groupings):
            k = each.width
            inverse, log_determinant = _inverted(products[:k, :k], 1.0 if depth else layout.copies)
            self.log_determinant += log_determinant
            self._steps.append((inverse, reach := times(inverse, products[:k, k:])))
            if depth < len(self._parents):
                products = _onto(self._parents[depth], products[k:, k:] - times(products[k:, :k], reach))

    def solve(self, wanted: Floats) -> Floats:
        parts = self._layout.split(wanted)
        lost: Floats = np.zeros((len(self._layout.zt), 1))
        for depth, (inverse, reach) in enumerate(self._steps):
            own = parts[depth] - lost[: len(inverse)]
            parts[depth] = np.einsum("ijg,jg->ig", inverse, own)
            if depth < len(self._parents):
                lost = _onto(self._parents[depth], lost[len(inverse) :] + np.einsum("ijg,ig->jg", reach, own))
        path = parts[-1]
        for depth, parents in reversed(list(enumerate(self._parents))):
            path = path.take(parents, axis=1)
            parts[depth] -= np.einsum("ijg,jg->ig", self._steps[depth][1], path)
            path = np.vstack([parts[depth], path])
        return np.concatenate([part.ravel() for part in parts])

    @cached_property
    def _paths(self) -> Floats:
        """The covariance of each innermost group's effects and of those around it."""
        path = self._steps[-1][0]
        for depth, parents in reversed(list(enumerate(self._parents))):
            (inverse, reach), path = self._steps[depth], path.take(parents, axis=2)
            beside = -times(reach, path)
            own = inverse * (1 if depth else self._layout.copies) - times(beside, reach.swapaxes(0, 1))
            path = np.vstack([np.hstack([own, beside]), np.hstack([beside.swapaxes(0, 1), path])])
        return path

    def covariance(self, one: int, other: int) -> Floats:
        return self._paths[one, other].repeat(self._layout.sizes)


class _Cells:
    """Where a group of the first grouping meets an effect of the others, which make the tail."""

    def __init__(self, layout: Layout) -> None:
        first, *rest = layout.groupings
        self.size = sum(each.size for each in rest)
        places = np.arange(len(layout.prior), dtype=float) - first.size
        # For each later line and each row: its place in the tail, and its cell.
        self.places = np.array(layout.gathered(places)[first.width :], np.intp)
        self.keys, of_rows = np.unique(first.codes * self.size + self.places, return_inverse=True)
        self.of_rows = of_rows.reshape(self.places.shape)
        self.groups, self.columns = np.divmod(self.keys, self.size)
        self.starts = np.searchsorted(self.groups, np.arange(first.count + 1))
        self._shape = first.count, self.size

    def matrix(self, values: Floats) -> Any:
        if np.prod(self._shape) > min(_SPARSE * len(values), _MOST_DENSE_CELLS):
            return sparse.csr_array((values, self.columns, self.starts), self._shape)
        dense = np.zeros(self._shape)
        dense.ravel()[self.keys] = values
        return dense


class _Crossed(Precision):
    def __init__(self, layout: Layout, ut: Floats, weights: Floats, task: Task) -> None:
        cells, k, self._layout, self._task = layout.cells, layout.groupings[0].width, layout, task
        self._inverse, self.log_determinant = _inverted(_products(layout, ut[:k], weights), layout.copies)
        weighted, size = ut[k:] * weights, cells.size
        beside = np.array([np.bincount(cells.of_rows.ravel(), (line * weighted).ravel()) for line in ut[:k]])
        self._reach = np.einsum("ijc,jc->ic", self._inverse.take(cells.groups, axis=2), beside)
        self._matrices = [cells.matrix(own) for own in self._reach]
        tail = np.eye(size)
        # Later lines have later places, and only the upper triangle is read.
        for i, j in combinations_with_replacement(range(len(weighted)), 2):
            np.add.at(tail.ravel(), cells.places[i] * size + cells.places[j], weighted[i] * ut[k + j])
        for own, matrix in zip(beside, self._matrices, strict=True):
            task.check()
            lost = cells.matrix(own).T @ matrix
            tail -= lost.toarray() if sparse.issparse(lost) else lost
        self._root = inverse_cholesky(tail, task)
        self.log_determinant -= 2 * float(np.log(np.diag(self._root)).sum())

    def solve(self, wanted: Floats) -> Floats:
        own = self._layout.split(wanted)[0]
        left = wanted[own.size :] - sum(line @ matrix for line, matrix in zip(own, self._matrices, strict=True))
        tail = (self._root @ left) @ self._root
        first = np.einsum("ijg,jg->ig", self._inverse, own) - [matrix @ tail for matrix in self._matrices]
        return np.concatenate([first.ravel(), tail])

    @cached_property
    def _covariances(self) -> tuple[Floats, Floats, Floats]:
        """Within the first grouping's groups, in the cells, and in the tail."""
        cells, tail, beside = self._layout.cells, lower_gram(self._root, self._task), np.empty(self._reach.shape)
        count, step = len(cells.starts) - 1, _CELLS_A_BLOCK // len(tail)
        for start in range(0, count, step):
            self._task.check()
            span = slice(cells.starts[start], cells.starts[min(start + step, count)])
            for own, matrix in zip(beside, self._matrices, strict=True):
                own[span] = -(matrix[start : start + step] @ tail).take(cells.keys[span] - start * len(tail))
        shared = [np.add.reduceat(own * self._reach, cells.starts[:-1], axis=1) for own in beside]
        return self._inverse * self._layout.copies - shared, beside, tail

    def covariance(self, one: int, other: int) -> Floats:
        (own, beside, tail), cells, k = self._covariances, self._layout.cells, len(self._inverse)
        if other < k:
            return own[one, other].repeat(self._layout.sizes)
        if one < k:
            return beside[one].take(cells.of_rows[other - k])
        return tail[cells.places[one - k], cells.places[other - k]]
