"""Which rows are at risk at each time when an event happens, and sums over them."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
from scipy import sparse

from core.arrays import Array, Bools, Floats, Ints
from core.stats.linear.blocks import repeated


@dataclass(frozen=True, eq=False)
class RiskSets:
    """There is one set for each stratum and each of its event times, in that order."""

    times: Floats
    # Where each stratum's sets start, and then where the last one's end.
    bounds: Ints
    # A row is in the sets from its `first` up to, but without, its `end`. An event is in the last of them.
    first: Ints
    end: Ints
    events: Bools
    # How many times each row counts.
    frequencies: Floats | None = None

    @classmethod
    def of(
        cls, start: Floats | None, stop: Floats, events: Bools, strata: Ints, frequencies: Floats | None = None
    ) -> "RiskSets":
        """A row is at risk after `start`, up to and including `stop`. `strata` count from 0."""
        moments = np.unique(stop[events])
        if not strata.any():
            first = np.zeros(len(stop), np.intp) if start is None else np.searchsorted(moments, start, "right")
            bounds, end = np.array([0, len(moments)]), np.searchsorted(moments, stop, "right")
            return cls(moments, bounds, first, end, events, frequencies)
        base = strata.astype(np.int64) * (len(moments) + 1)
        leaving = base + np.searchsorted(moments, stop, "right")
        keys = np.unique(leaving[events])
        entering = base if start is None else base + np.searchsorted(moments, start, "right")
        bounds = np.searchsorted(keys, np.arange(strata.max() + 2) * (len(moments) + 1))
        first, end = (np.searchsorted(keys, each, "right") for each in (entering, leaving))
        return cls(moments[keys % (len(moments) + 1) - 1], bounds, first, end, events, frequencies)

    @cached_property
    def event_sets(self) -> Ints:
        return self.end[self.events] - 1

    @cached_property
    def deaths(self) -> Array:
        weights = None if self.frequencies is None else self.frequencies[self.events]
        return np.bincount(self.event_sets, weights, len(self.times))

    @cached_property
    def _steps(self) -> sparse.csc_array:
        """
        Twice the sets × rows: +1 at a row's last set, in the second half if it is an event, and −1 before its first if
        that is in the same stratum. By columns, so that a product reads the rows in their order.
        """
        rows = np.flatnonzero(self.first < self.end)
        late = rows[~np.isin(self.first[rows], self.bounds, kind="table")]
        last = self.end[rows] + len(self.times) * self.events[rows]
        at = np.append(last, self.first[late]) - 1, np.append(rows, late)
        signs = np.repeat([1.0, -1], [len(rows), len(late)])
        return sparse.csc_array((signs, at), (2 * len(self.times), len(self.end)))

    def _weighted(self, weights: Floats) -> sparse.csc_array:
        steps = self._steps
        return sparse.csc_array((steps.data * weights[self._step_rows], steps.indices, steps.indptr), steps.shape)

    @cached_property
    def _step_rows(self) -> Ints:
        return np.arange(len(self.end)).repeat(np.diff(self._steps.indptr))

    def _accumulated(self, values: Floats, backwards: bool) -> Floats:
        """Within each stratum, so that no stratum's sums are lost beside another's."""
        starts, sizes, found = self.bounds[:-1], np.diff(self.bounds), values.copy()
        if len(sizes) <= sizes.max():
            for start, end in pairwise(self.bounds):
                part = found[start:end][:: -1 if backwards else 1]
                np.cumsum(part, axis=0, out=part)
            return found
        for place in range(1, sizes.max()):
            at = (starts + (sizes - 1 - place if backwards else place))[sizes > place]
            found[at] += found[at + (1 if backwards else -1)]
        return found

    def over_rows(self, values: Floats, weights: Floats | None = None) -> Floats:
        """For each set, the weighted sum of its rows' values."""
        return self.over_rows_and_events(values, weights)[0]

    def over_rows_and_events(self, values: Floats, weights: Floats | None = None) -> tuple[Floats, Floats]:
        others, events = np.split((self._steps if weights is None else self._weighted(weights)) @ values, 2)
        return self._accumulated(others + events, backwards=True), events

    def over_sets(self, values: Floats, tied: Floats) -> Floats:
        """For each row, the sum of its sets' values, less the `tied` part of that in which it has its event."""
        totals = self._accumulated(values, backwards=False)
        return self._steps.T @ np.concatenate([totals, totals - tied])

    def kaplan_meier(self) -> Floats:
        """Just after each time. For a single stratum."""
        return np.cumprod(1 - self.deaths / self.over_rows(repeated(np.ones(len(self.end)), self.frequencies)))

    def concordant(self, risk: Floats) -> tuple[float, float]:
        """Of the pairs of an event and a row that outlasted it, those where it had more risk; and all."""
        ranks = np.unique(risk, return_inverse=True)[1]
        late = np.flatnonzero(self.first > 0)
        # Going back in time, a row joins as it leaves and goes as it enters. An event looks at those then present.
        when = np.concatenate([2 * self.end - self.events, 2 * self.first[late], 2 * self.event_sets + 1.5])
        times = np.ones(len(risk), np.int32) if self.frequencies is None else self.frequencies
        joins, asks = np.zeros((2, len(when)), times.dtype)
        joins[: len(risk) + len(late)], asks[len(risk) + len(late) :] = (
            np.append(times, -times[late]),
            times[self.events],
        )
        order = np.argsort(-when)
        ranks = np.concatenate([ranks, ranks[late], ranks[self.events]])
        lower, tied, pairs = _lower_before(ranks[order], joins[order], asks[order])
        return lower + tied / 2, pairs


def _lower_before(ranks: Ints, joins: Array, asks: Array) -> tuple[float, float, float]:
    """Totals, over the items that ask, of the earlier items' joins: those of lower rank, of equal rank, and all."""

    def before(counted: Array, groups: Ints) -> Array:
        """Within each run of equal `groups`."""
        sums, starts = np.cumsum(counted) - counted, np.flatnonzero(np.diff(groups, prepend=-1))
        return sums - np.repeat(sums[starts], np.diff(starts, append=len(groups)))

    lower, pairs, ranks = 0.0, float(np.cumsum(joins) @ asks), ranks.astype(np.int32)
    # A wavelet tree: splitting by one bit after another keeps items that agree on the higher bits together, in order.
    for bit in reversed(range(int(ranks.max()).bit_length())):
        high = (ranks >> bit & 1).astype(bool)
        lower += float(before(joins * ~high, ranks >> bit + 1) @ (asks * high))
        order = np.argsort(high, kind="stable")
        ranks, joins, asks = ranks[order], joins[order], asks[order]
    return lower, float(before(joins, ranks) @ asks), pairs
