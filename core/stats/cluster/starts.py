"""What hard and fuzzy k-means share. Starts run side by side as one array of centres: start × cluster × column."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from core.arrays import Floats, Ints
from core.stats.cluster.partitions import adjusted_rand, crossed
from core.task import Task

_SAMPLE_ROWS, _SAMPLE_ROWS_A_CLUSTER, _CELLS_A_BATCH = 4000, 100, 2**18
# A start fits about as well as the best if its sum of squares is at most this many times as large.
ABOUT_AS_GOOD = 1.01


@dataclass(frozen=True, eq=False)
class Split:
    labels: Ints
    centres: Floats
    objective: float
    converged: bool
    # The lowest adjusted Rand index between this split and another start's that fits about as well.
    rival_agreement: float
    # Clusters × rows, if fuzzy.
    memberships: Floats | None = None


@dataclass(frozen=True, eq=False)
class WeightedPoints:
    """Weighted rows, as columns × rows."""

    xt: Floats
    weights: Floats

    @classmethod
    def standing_for(cls, x: Floats, counts: Floats, clusters: int, random: np.random.Generator) -> "WeightedPoints":
        """All cases, or a sample that favours far ones so that no small cluster is missed (Bachem et al. 2018)."""
        size = max(_SAMPLE_ROWS, _SAMPLE_ROWS_A_CLUSTER * clusters)
        if (cases := int(counts.sum())) <= 1.25 * size:
            return cls(x.T.repeat(counts.astype(np.intp), axis=1), np.ones(cases))
        far = np.einsum("ij,ij->i", x, x)
        chances = (1 / cases + far / (far @ counts)) / 2
        rows, times = np.unique(random.choice(len(x), size, p=chances * counts), return_counts=True)
        return cls(x.T.take(rows, axis=1), times / (size * chances[rows]))

    def __len__(self) -> int:
        return len(self.weights)

    @cached_property
    def _padded(self) -> Floats:
        return np.vstack([self.xt, np.ones(len(self)), np.einsum("ij,ij->j", self.xt, self.xt)])

    @cached_property
    def _weighted(self) -> Floats:
        return (self._padded[:-1] * self.weights).T

    def gaps(self, centres: Floats) -> Floats:
        """Squared distances, with the rows along the last axis. Rounding can leave one a hair below zero."""
        flat = centres.reshape(-1, centres.shape[-1])
        padded = np.column_stack([-2 * flat, np.einsum("ij,ij->i", flat, flat), np.ones(len(flat))])
        return (padded @ self._padded).reshape(*centres.shape[:-1], len(self))

    def totals(self, shares: Floats) -> Floats:
        """Given each row's share in each cluster, the clusters' sums, and last their weights."""
        return (shares.reshape(-1, len(self)) @ self._weighted).reshape(*shares.shape[:-1], -1)

    def seeded(self, given: Floats, clusters: int, random: np.random.Generator) -> Floats:
        """Adds centres to those of each start by greedy k-means++."""
        starts, tries = len(given), 2 + int(np.log(clusters))
        if not given.shape[1]:
            given = self.xt.T[random.choice(len(self), (starts, 1), p=self.weights / self.weights.sum())]
        least, each = self.gaps(given).min(axis=1).clip(0), np.arange(starts)
        while given.shape[1] < clusters:
            running = np.cumsum(least * self.weights, axis=1)
            marks = random.random((starts, tries, 1)) * running[:, None, -1:]
            tried = self.xt.T[(running[:, None] >= marks).argmax(axis=2)]
            after = np.minimum(self.gaps(tried), least[:, None])
            best = (after @ self.weights).argmin(axis=1)
            least, given = after[each, best].clip(0), np.concatenate([given, tried[each, best, None]], axis=1)
        return given

    def batched(self, search: Callable[[Floats], Floats], given: Floats, clusters: int, task: Task) -> Floats:
        batches = np.array_split(given, min(len(given), -(-len(given) * clusters * len(self) // _CELLS_A_BATCH)))
        return np.concatenate([search(batch) for batch in task.each(batches)])

    def rival_agreement(self, centres: Floats, objectives: Floats) -> float:
        clusters, best = centres.shape[1], nearest(self.gaps(centres[objectives.argmin()]))
        rivals = (nearest(self.gaps(centres[start])) for start in distinct_best(objectives, ABOUT_AS_GOOD))
        return min(adjusted_rand(crossed(best, labels, clusters, clusters)) for labels in rivals)


def nearest(gaps: Floats) -> Ints:
    """`argmin` over the clusters, which NumPy is slow at along any axis but the last."""
    labels = np.arange(gaps.shape[-2], dtype=np.uint8)[:, None]
    return ((gaps == gaps.min(axis=-2, keepdims=True)) * labels).max(axis=-2)


def means_from(totals: Floats, old: Floats) -> Floats:
    """An empty cluster keeps its old centre."""
    return np.divide(totals[..., :-1], totals[..., -1:], out=old.copy(), where=totals[..., -1:] > 0)


def distinct_best(objectives: Floats, within: float = np.inf) -> Ints:
    """Best first, one start for each value reached, as far as `within` times the best."""
    order = np.argsort(objectives, kind="stable")
    ranked = objectives[order].clip(1e-300)
    return order[(np.diff(ranked, prepend=-1) > 1e-10 * ranked) & (ranked <= within * ranked[0])]
