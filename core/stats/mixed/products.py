"""
The cross-products [Z X y]ᵀ[Z X y], laid out to follow their sparsity.

The largest grouping and those that it is nested in form a chain of tiers, each holding one small block for each
group. The groupings crossed with these join X and y in one dense block, the tail.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from core.arrays import Floats, Ints
from core.stats.linear.blocks import repeated
from core.stats.mixed.crossing import Crossing
from core.task import Task

MOST_CROSSED = 8000
# A tier's products with the tail are held dense when few effects are crossed, and always in a longer chain.
_FEW_CROSSED, _MOST_DENSE_CELLS = 64, 2e7
_CELLS_A_BLOCK = 2**21


@dataclass(frozen=True, eq=False)
class Grouping:
    # For each row, its group. Every one of the `count` groups occurs.
    codes: Ints
    count: int
    # Effects × rows: ones for its level, then the values that it has slopes for.
    zt: Floats
    correlated: bool = True

    @property
    def width(self) -> int:
        return len(self.zt)

    @property
    def size(self) -> int:
        return self.width * self.count

    def matrix(self, root_weights: Floats | float) -> Any:
        """Its part of Z, with the columns effect by effect."""
        columns = self.codes[:, None] + self.count * np.arange(self.width)
        cells = ((self.zt * root_weights).T.ravel(), columns.ravel(), np.arange(0, columns.size + 1, self.width))
        return sparse.csr_array(cells, shape=(len(self.codes), self.size))

    def share_of(self, residuals: Floats, frequencies: Floats | None) -> float:
        """Roughly how much of their variance, which is one, lies between the groups."""
        sizes = np.bincount(self.codes, frequencies)
        between = np.sum(np.bincount(self.codes, repeated(residuals, frequencies)) ** 2 / sizes)
        return float((between - self.count) / (sizes.sum() - self.count))

    def within(self, outer: "Grouping") -> Ints | None:
        """For each group, the one of `outer` that holds all its rows. None unless it is nested."""
        parents = np.empty(self.count, np.intp)
        parents[self.codes] = outer.codes
        return parents if np.array_equal(parents[self.codes], outer.codes) else None


@dataclass(frozen=True, eq=False)
class Tier:
    # Its position among the groupings.
    place: int
    # [effect, column, group]. The columns are its own effects, those of each later tier, and the tail if dense.
    products: Floats
    # For each later tier, the group there that each group here is in.
    parents: list[Ints]
    # Its products with the tail, if they are sparse.
    crossing: Crossing | None


@dataclass(frozen=True, eq=False)
class Products:
    groupings: Sequence[Grouping]
    tiers: list[Tier]
    # The positions of the groupings in the tail.
    crossed: list[int]
    tail: Floats
    rows: int
    # The number of columns of X.
    rank: int

    @cached_property
    def spans(self) -> dict[int, slice]:
        """Where each crossed grouping's columns are in the tail."""
        ends = np.cumsum([self.groupings[place].size for place in self.crossed], dtype=int).tolist()
        return {p: slice(end - self.groupings[p].size, end) for p, end in zip(self.crossed, ends, strict=True)}

    @property
    def fixed(self) -> slice:
        """Where X's columns are in the tail."""
        return slice(len(self.tail) - 1 - self.rank, len(self.tail) - 1)


def arranged(groupings: Sequence[Grouping]) -> tuple[list[int], list[int]]:
    """The positions of the groupings in the chain, innermost first, and of the rest."""
    order = sorted(range(len(groupings)), key=lambda place: -groupings[place].count)
    chain = order[:1]
    for place in order[1:]:
        if groupings[chain[-1]].within(groupings[place]) is not None:
            chain.append(place)
    sizes = [each.size for each in groupings]
    chained = sum(sizes[place] for place in chain)
    crossed = sum(sizes) - chained
    # The other way is to absorb only the largest grouping, and leave all the rest to the tail.
    if crossed > _FEW_CROSSED and (
        chained * crossed > _MOST_DENSE_CELLS or chained * crossed**2 > (sum(sizes) - max(sizes)) ** 3
    ):
        chain = [sizes.index(max(sizes))]
    return chain, [place for place in order if place not in chain]


def products_of(groupings: Sequence[Grouping], columns: Floats, weights: Floats | None, task: Task) -> Products:
    """`columns` is [X y], as rows × columns."""
    root = 1.0 if weights is None else np.sqrt(weights)
    columns = columns if weights is None else columns * np.sqrt(weights)[:, None]
    chain, crossed = arranged(groupings)
    tail, z_crossed = np.zeros((columns.shape[1],) * 2), None
    for some in np.array_split(columns, 1 + columns.size // _CELLS_A_BLOCK):
        task.check()
        tail += np.dot(some.T, some)
    if crossed:
        z_crossed = sparse.hstack([groupings[place].matrix(root) for place in crossed], "csr")
        beside = z_crossed.T @ columns
        task.check()
        tail = np.block([[(z_crossed.T @ z_crossed).toarray(), beside], [beside.T, tail]])
    tiers = []
    for depth, place in enumerate(chain):
        task.check()
        own, outer = groupings[place], [groupings[later] for later in chain[depth + 1 :]]
        z = own.matrix(root).T
        parts, crossing = [z @ (each.zt * root).T for each in (own, *outer)], None
        if z_crossed is None:
            parts.append(z @ columns)
        elif len(chain) > 1 or z_crossed.shape[1] <= _FEW_CROSSED:
            parts += [(z @ z_crossed).toarray(), z @ columns]
        else:
            whole = sparse.hstack([z @ z_crossed, sparse.csr_array(z @ columns)], "csr")
            crossing = Crossing.of([whole[start : start + own.count] for start in range(0, own.size, own.count)], task)
        products = np.hstack(parts).reshape(own.width, own.count, -1).transpose(0, 2, 1).copy()
        parents = [found for each in outer if (found := own.within(each)) is not None]
        tiers.append(Tier(place, products, parents, crossing))
    return Products(groupings, tiers, crossed, tail, len(columns), columns.shape[1] - 1)
