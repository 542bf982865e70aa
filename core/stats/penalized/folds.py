"""Dealing rows into folds, and reading the errors that cross-validation finds."""

from dataclasses import dataclass

import numpy as np

from core.arrays import Array, Floats, Ints

_MOST_DEALT_SINGLY = 2_000_000


@dataclass(frozen=True, eq=False)
class Deal:
    """Rows in folds. A row that stands for several cases comes once for each fold that has any of them."""

    places: Ints
    folds: Ints
    counts: Floats | None = None

    @classmethod
    def of(
        cls, rows: int, counts: Floats | None, folds: int, seed: int, groups: Ints | None, strata: Array | None
    ) -> "Deal":
        """As `dealt` would deal the rows repeated, unless there are too many cases to list."""
        if counts is None or groups is not None:
            return cls(np.arange(rows), dealt(rows, folds, seed, groups, strata, counts), counts)
        if counts.sum() > _MOST_DEALT_SINGLY:
            shares = np.random.default_rng(seed).multinomial(counts.astype(np.int64), np.full(folds, 1 / folds))
            places, their_folds = shares.nonzero()
            return cls(places, their_folds, shares[shares > 0].astype(float))
        owners = np.repeat(np.arange(rows), counts.astype(np.int64))
        each = dealt(len(owners), folds, seed, None, None if strata is None else strata[owners])
        pairs, sizes = np.unique(owners * folds + each, return_counts=True)
        return cls(pairs // folds, pairs % folds, sizes.astype(float))


def dealt(
    count: int,
    folds: int,
    seed: int,
    groups: Ints | None = None,
    strata: Array | None = None,
    counts: Floats | None = None,
) -> Ints:
    """Each row's fold. A group's rows stay together; without groups, each stratum is spread evenly."""
    random = np.random.default_rng(seed)
    if groups is not None:
        codes = np.unique(groups, return_inverse=True)[1]
        sizes = np.bincount(codes, counts)
        order = random.permutation(len(sizes))
        order = order[np.argsort(-sizes[order], kind="stable")]
        # Largest first, there and back, which keeps the folds about equal.
        turn = np.arange(len(sizes)) % (2 * folds)
        return np.minimum(turn, 2 * folds - 1 - turn)[np.argsort(order)][codes]
    order = random.permutation(count)
    if strata is not None:
        order = order[np.argsort(strata[order], kind="stable")]
    fold = np.empty(count, np.int64)
    fold[order] = np.arange(count) % folds
    return fold


@dataclass(frozen=True, eq=False)
class ValidationCurve:
    """The mean loss on held-out rows of each of some models, the simplest first."""

    mean: Floats
    se: Floats
    folds: int

    @classmethod
    def of(cls, totals: Floats, sizes: Array) -> "ValidationCurve":
        """`totals` is folds × settings."""
        mean = totals.sum(axis=0) / sizes.sum()
        unit = np.abs(mean) + np.finfo(float).tiny
        variance = np.average(((totals / sizes[:, None] - mean) / unit) ** 2, axis=0, weights=sizes)
        return cls(mean, unit * np.sqrt(variance / (len(sizes) - 1)), len(sizes))

    def choice(self, within_one_se: bool, first: int = 0) -> int:
        best = first + int(self.mean[first:].argmin())
        allowed = self.mean[best] + within_one_se * self.se[best] + 1e-12 * self.mean[0]
        return first + int(np.argmax(self.mean[first:] <= allowed))
