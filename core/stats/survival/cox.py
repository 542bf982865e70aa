"""The partial likelihood of Cox (1972), with Efron's (1977) handling of tied times."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from core.arrays import Floats
from core.stats.survival.risk_sets import RiskSets

_CELLS_A_BLOCK = 2**17


@dataclass(frozen=True, eq=False)
class Hazards:
    """The fit's quantities at some coefficients. Each event has a term, in the order of the risk sets."""

    linear: Floats
    # Of each row: exp(`linear`).
    risks: Floats
    # Of each term: the baseline hazard's increment, and the mean of x among those at risk.
    increments: Floats
    means: Floats


@dataclass(frozen=True, eq=False)
class PartialLikelihood:
    # Rows × columns, a constant first.
    x: Floats
    sets: RiskSets

    @cached_property
    def _terms(self) -> tuple[np.ndarray, Floats]:
        """Each term's risk set, and the share of that set's events that Efron takes to have gone before it."""
        deaths = self.sets.deaths
        own = np.repeat(np.arange(len(deaths)), deaths)
        return own, (np.arange(len(own)) - (np.cumsum(deaths) - deaths)[own]) / deaths[own]

    @cached_property
    def _dying(self) -> sparse.csr_array:
        """Sets × rows."""
        at = self.sets.event_sets, np.flatnonzero(self.sets.events)
        return sparse.csr_array((np.ones(len(at[0])), at), (len(self.sets.times), len(self.x)))

    @cached_property
    def _event_totals(self) -> Floats:
        return self._dying @ self.x

    def hazards(self, values: Floats) -> Hazards:
        linear = self.x @ np.append(0, values)
        risks, (own, gone) = np.exp(linear), self._terms
        sums = self.sets.over_rows(self.x, risks)
        if gone.any():
            sums = sums[own] - gone[:, None] * (self._dying.multiply(risks).tocsr() @ self.x)[own]
        increments = 1 / sums[:, 0]
        return Hazards(linear, risks, increments, sums[:, 1:] * increments[:, None])

    def _exposure(self, terms: Floats) -> Floats:
        """For each row, the sum of the terms at which it is at risk, less Efron's share of its own tied ones."""
        starts, gone = np.cumsum(self.sets.deaths) - self.sets.deaths, self._terms[1]
        tied = np.add.reduceat((terms.T * gone).T, starts)
        return self.sets.over_sets(np.add.reduceat(terms, starts)) - self._dying.T @ tied

    def _weighted(self, found: Hazards, weights: Floats) -> tuple[Floats, Floats]:
        """The score and the information, with a weight on each risk set."""
        each = weights[self._terms[0]]
        expected = found.risks * self._exposure(found.increments * each)
        score = weights @ self._event_totals[:, 1:] - each @ found.means
        return score, _products(self.x, expected)[1:, 1:] - _products(found.means, each)

    def derivatives(self, values: Floats) -> tuple[float, Floats, Floats]:
        found = self.hazards(values)
        log_likelihood = float(found.linear @ self.sets.events + np.log(found.increments).sum())
        return log_likelihood, *self._weighted(found, np.ones(len(self.sets.times)))

    def varying_derivatives(self, values: Floats, g: Floats) -> tuple[Floats, Floats]:
        """The score and information for β(t) = β + γ g(t) at γ = 0 (Grambsch and Therneau, 1994). β comes first."""
        found, g = self.hazards(values), g - np.average(g, weights=self.sets.deaths)
        (score, own), (tilted, across), (_, other) = (self._weighted(found, g**power) for power in range(3))
        return np.append(0 * score, tilted), np.block([[own, across], [across, other]])

    def residuals(self, values: Floats) -> Floats:
        """Martingale residuals: a row's events, less those expected of it."""
        found = self.hazards(values)
        return self.sets.events - found.risks * self._exposure(found.increments)

    def schoenfeld(self, values: Floats) -> Floats:
        """Events × columns, in the order of the rows."""
        deaths = self.sets.deaths
        means = np.add.reduceat(self.hazards(values).means, np.cumsum(deaths) - deaths) / deaths[:, None]
        return self.x[self.sets.events, 1:] - means[self.sets.event_sets]

    def scores(self, values: Floats) -> Floats:
        """Score residuals: rows × columns."""
        found = self.hazards(values)
        scores = self._exposure(found.means * found.increments[:, None])
        scores -= self.x[:, 1:] * self._exposure(found.increments)[:, None]
        scores *= found.risks[:, None]
        scores[self.sets.events] += self.schoenfeld(values)
        return scores

    def baseline(self, values: Floats, stratum: int, until: float) -> tuple[float, float, Floats]:
        """
        The log of the cumulative hazard at x = 0; its variance were β known; and the x at which β's error adds nothing
        to that (Tsiatis, 1981).
        """
        found, own, (start, end) = self.hazards(values), self._terms[0], self.sets.bounds[stratum : stratum + 2]
        counted = (own >= start) & (own < end) & (self.sets.times[own] <= until)
        shares = found.increments[counted] / (total := found.increments[counted].sum())
        return float(np.log(total)), float(shares @ shares), shares @ found.means[counted]


def _products(x: Floats, weights: Floats) -> Floats:
    """XᵀWX, in blocks that stay in the cache."""
    size = _CELLS_A_BLOCK // max(x.shape[1], 1) + 1
    blocks = (slice(start, start + size) for start in range(0, len(x), size))
    return sum(((x[rows].T * weights[rows]) @ x[rows] for rows in blocks), np.zeros((x.shape[1],) * 2))
