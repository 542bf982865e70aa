"""Average ranks, with values that are equal but for rounding error counted as ties."""

from dataclasses import dataclass

import numpy as np

from core.arrays import Floats, Ints

# Relative. It covers arithmetic, and numbers that were written out to 15 digits and read back.
ROUNDING = 1e-14


@dataclass(frozen=True, eq=False)
class Ranks:
    # From 1, in the order of the values given.
    values: Floats
    # The size of each group of two or more equal values.
    ties: Ints

    @property
    def tie_sum(self) -> float:
        return tie_sum(self.ties)


def tie_sum(sizes: Ints) -> float:
    """Σ(t³ − t), by which ties lower the variance of a rank statistic."""
    ties = sizes[sizes > 1].astype(float)
    return float(np.sum(ties * (ties * ties - 1)))


def ranked(values: Floats, made_from: Floats | float = 0, counts: Floats | None = None) -> Ranks:
    """
    `values` are finite. For differences, `made_from` is the size of what was subtracted, whose error they carry.
    With `counts`, each value gets the rank that it would have if all were repeated that many times.
    """
    order = np.argsort(values)
    lengths = run_lengths(values[order], made_from[order] if isinstance(made_from, np.ndarray) else made_from)
    sizes = lengths if counts is None else np.add.reduceat(counts[order], np.cumsum(lengths) - lengths).astype(np.int64)
    ranks = np.empty(len(values))
    ranks[order] = np.repeat(middle_ranks(sizes), lengths)
    return Ranks(ranks, sizes[sizes > 1])


def middle_ranks(sizes: Ints) -> Floats:
    """The average rank in each of some runs of equal values, lowest first."""
    return np.cumsum(sizes) - (sizes - 1) / 2


def run_lengths(ordered: Floats, made_from: Floats | float) -> Ints:
    """For sorted values, the length of each run of equal ones."""
    slack = np.abs(ordered[1:])
    for size in (made_from[1:], made_from[:-1]) if isinstance(made_from, np.ndarray) else (made_from,):
        np.maximum(slack, size, out=slack)
    slack *= ROUNDING
    slack += ordered[:-1]
    apart = np.ones(len(ordered) + 1, bool)
    np.greater(ordered[1:], slack, out=apart[1:-1])
    return np.diff(np.flatnonzero(apart))
