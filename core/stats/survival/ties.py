"""The terms of Efron's (1977) sum over tied events, in each of which a share of them has left the risk set."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from core.arrays import Floats, Ints

_NODES = 10


@dataclass(frozen=True, eq=False)
class Ties:
    # Of each risk set: how many terms it has.
    sizes: Ints
    # Of each term, in the order of the sets: that share, and how many times the term counts.
    gone: Floats
    weights: Floats | float

    @cached_property
    def starts(self) -> Ints:
        return np.cumsum(self.sizes) - self.sizes

    @classmethod
    def of(cls, rows: Ints, totals: Floats | None = None) -> "Ties":
        """From each set's number of events. If they are weighted, each term has their average weight, as in R."""
        gone = (np.arange(rows.sum()) - (np.cumsum(rows) - rows).repeat(rows)) / rows.repeat(rows)
        return cls(rows, gone, 1.0 if totals is None else (totals / rows).repeat(rows))

    @classmethod
    def of_cases(cls, deaths: Ints) -> "Ties":
        """The same sums, to rounding error, from a few hundred terms however many events there are."""
        counts, places = np.unique(deaths, return_inverse=True)
        rules = [_rule(count) for count in counts.tolist()]
        gone, weights = np.hstack([rules[place] for place in places.tolist()])
        return cls(np.array([rule.shape[1] for rule in rules])[places], gone, weights)


def _rule(count: int) -> Floats:
    """A term has a pole where no event is left, so each stretch is no longer than its distance from there."""
    stretches, done = [], 0
    while done < count:
        length = min(max(done, _NODES), count - done)
        nodes, weights = _gauss(length)
        stretches.append([(count - done - 1 - nodes) / count, weights])
        done += length
    return np.hstack(stretches)


@lru_cache(1024)
def _gauss(length: int) -> tuple[Floats, Floats]:
    """Gauss's rule for a sum over 0, 1, … `length` − 1, from Gram's polynomials (Golub and Welsch, 1969)."""
    if length <= _NODES:
        return np.arange(float(length)), np.ones(length)
    j = np.arange(1.0, _NODES)
    nodes, vectors = np.linalg.eigh(np.diag(j / 2 * np.sqrt((length**2 - j**2) / (4 * j**2 - 1)), -1))
    return nodes + (length - 1) / 2, length * vectors[0] ** 2
