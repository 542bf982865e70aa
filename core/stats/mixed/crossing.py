"""A tier's sparse products B with a large tail, and the two things that are done with them at every step."""

from dataclasses import dataclass
from functools import reduce
from itertools import combinations_with_replacement, pairwise
from operator import add
from typing import Any

import numpy as np
from scipy import sparse

from core.arrays import Floats
from core.parallel import mapped
from core.task import Task

_MOST_PAIRS, _PAIRS_A_RUN, _CELLS_A_BLOCK = 3e7, 2**19, 2**18


@dataclass(frozen=True, eq=False)
class Crossing:
    # For each effect, a sparse [group, column].
    zt: list[Any]
    # For each effect with itself and each later one, every group's outer product as one sparse vector. Much quicker,
    # but empty unless there is room.
    pairs: dict[tuple[int, int], Any]

    @classmethod
    def of(cls, zt: list[Any], task: Task) -> "Crossing":
        both = list(combinations_with_replacement(range(len(zt)), 2))
        counts = [np.diff(line.indptr).astype(float) for line in zt]
        if (cells := np.cumsum(sum(counts[i] * counts[j] for i, j in both)))[-1] > _MOST_PAIRS:
            return cls(zt, {})
        # In runs of groups, since repeating holds the GIL.
        ends = [0, *(np.flatnonzero(np.diff(cells // _PAIRS_A_RUN)) + 1), len(cells)]
        runs = [slice(*each) for each in pairwise(ends)]
        return cls(zt, {(i, j): _outers(zt[i], zt[j], runs, task) for i, j in both})

    def subtract(self, k: Floats, tail: Floats, task: Task) -> None:
        """Takes every group's BᵀKB from the tail."""
        for (i, j), pairs in self.pairs.items():
            task.check()
            tail -= (lost := (k[i, j] @ pairs).reshape(tail.shape))
            if i != j:
                tail -= lost.T
        for own, left in zip(k, () if self.pairs else self.zt, strict=False):
            task.check()
            pulled = reduce(add, (sparse.diags_array(each) @ right for each, right in zip(own, self.zt, strict=True)))
            tail -= (left.T @ pulled).toarray()

    def forms(self, matrix: Floats, task: Task) -> Floats:
        """B M Bᵀ for each group, where M is symmetric."""
        width, count = len(self.zt), self.zt[0].shape[0]
        forms, size = np.empty((width, width, count)), max(_CELLS_A_BLOCK // len(matrix), 1)
        if self.pairs:
            for (i, j), pairs in self.pairs.items():
                task.check()
                forms[i, j] = forms[j, i] = pairs @ matrix.ravel()
            return forms
        for span in (slice(start, start + size) for start in range(0, count, size)):
            task.check()
            zt = [line[span] for line in self.zt]
            for i, line in enumerate(zt):
                pulled = line @ matrix
                for j in range(i + 1):
                    forms[i, j, span] = forms[j, i, span] = zt[j].multiply(pulled).sum(axis=1)
        return forms


def _outers(left: Any, right: Any, runs: list[slice], task: Task) -> Any:
    return sparse.vstack(mapped(lambda run: _outer(left[run], right[run]), runs, task.part(0, 0), False), "csr")


def _outer(left: Any, right: Any) -> Any:
    counts, size = np.diff(left.indptr), left.shape[1]
    # A copy of the right vector for each cell of the left one.
    copies = right[np.repeat(np.arange(len(counts)), counts)]
    lengths = np.diff(copies.indptr)
    copies.data *= np.repeat(left.data, lengths)
    columns = copies.indices + np.repeat(left.indices * size, lengths)
    return sparse.csr_array((copies.data, columns, copies.indptr[left.indptr]), shape=(len(counts), size * size))
