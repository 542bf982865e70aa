"""The partial likelihood of Cox (1972), with Efron's (1977) handling of tied times."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from core.arrays import Floats, Ints
from core.stats.survival.risk_sets import RiskSets

_CELLS_A_BLOCK = 2**17


@dataclass(frozen=True, eq=False)
class Hazards:
    """
    The fit's quantities at some coefficients. Each event has a term, in which the share `gone` of its risk set's events
    has left the set, so that the mean of x is (`at_risk` − `gone` × `dying`) × its increment of the baseline hazard.
    """

    linear: Floats
    # Of each row: exp(`linear`).
    risks: Floats
    # Of each set: the sums of risk times x, over its rows and over its events.
    at_risk: Floats
    dying: Floats
    # Of each term, in the order of the sets; and where each set's start.
    increments: Floats
    gone: Floats
    starts: Ints

    def total(self, of_gone: int, of_increment: int) -> Floats:
        """For each set, the sum over its terms of these powers."""
        return np.add.reduceat(self.gone**of_gone * self.increments**of_increment, self.starts)

    def means(self, of_gone: int, of_increment: int) -> Floats:
        """As `total`, with each term times its mean of x."""
        own, tied = (self.total(power, of_increment + 1)[:, None] for power in (of_gone, of_gone + 1))
        return own * self.at_risk - tied * self.dying


@dataclass(frozen=True, eq=False)
class PartialLikelihood:
    # Rows × columns, a constant first.
    x: Floats
    sets: RiskSets

    @cached_property
    def _terms(self) -> tuple[Floats, Ints]:
        deaths = self.sets.deaths
        starts = np.cumsum(deaths) - deaths
        return (np.arange(deaths.sum()) - starts.repeat(deaths)) / deaths.repeat(deaths), starts

    @cached_property
    def _dying(self) -> sparse.csr_array:
        """Sets × rows."""
        at = self.sets.event_sets, np.flatnonzero(self.sets.events)
        return sparse.csr_array((np.ones(len(at[0])), at), (len(self.sets.times), len(self.x)))

    @cached_property
    def _event_totals(self) -> Floats:
        return self._dying @ self.x

    def hazards(self, values: Floats) -> Hazards:
        linear, deaths, events = self.x @ np.append(0, values), self.sets.deaths, self._dying
        risks, (gone, starts) = np.exp(linear), self._terms
        at_risk = self.sets.over_rows(self.x, risks)
        dying = sparse.csr_array((risks[events.indices], events.indices, events.indptr), events.shape) @ self.x
        increments = 1 / (at_risk[:, 0].repeat(deaths) - gone * dying[:, 0].repeat(deaths))
        return Hazards(linear, risks, at_risk[:, 1:], dying[:, 1:], increments, gone, starts)

    def _exposure(self, totals: Floats, tied: Floats) -> Floats:
        """For each row, the sum of the `totals` of its sets, less the `tied` part of that in which it has its event."""
        return self.sets.over_sets(totals) - self._dying.T @ tied

    def _expected(self, found: Hazards, weights: Floats | float = 1) -> Floats:
        return found.risks * self._exposure(weights * found.total(0, 1), weights * found.total(1, 1))

    def _weighted(self, found: Hazards, weights: Floats) -> tuple[Floats, Floats]:
        """The score and the information, with a weight on each risk set."""
        score = weights @ (self._event_totals[:, 1:] - found.means(0, 0))
        squares = (found.at_risk.T * weights) @ found.means(0, 1) - (found.dying.T * weights) @ found.means(1, 1)
        return score, _products(self.x, self._expected(found, weights))[1:, 1:] - squares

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
        return self.sets.events - self._expected(self.hazards(values))

    def schoenfeld(self, values: Floats) -> Floats:
        """Events × columns, in the order of the rows."""
        means = self.hazards(values).means(0, 0) / self.sets.deaths[:, None]
        return self.x[self.sets.events, 1:] - means[self.sets.event_sets]

    def scores(self, values: Floats) -> Floats:
        """Score residuals: rows × columns."""
        found = self.hazards(values)
        scores = self._exposure(found.means(0, 1), found.means(1, 1))
        scores *= found.risks[:, None]
        scores -= self.x[:, 1:] * self._expected(found)[:, None]
        scores[self.sets.events] += self.schoenfeld(values)
        return scores

    def baseline(self, values: Floats, stratum: int, until: float) -> tuple[float, float, Floats]:
        """
        The log of the cumulative hazard at x = 0; its variance were β known; and the x at which β's error adds nothing
        to that (Tsiatis, 1981).
        """
        found, (start, end) = self.hazards(values), self.sets.bounds[stratum : stratum + 2]
        own = slice(start, start + np.searchsorted(self.sets.times[start:end], until, "right"))
        total = found.total(0, 1)[own].sum()
        return np.log(total), found.total(0, 2)[own].sum() / total**2, found.means(0, 1)[own].sum(axis=0) / total


def _products(x: Floats, weights: Floats) -> Floats:
    """XᵀWX, in blocks that stay in the cache."""
    size = _CELLS_A_BLOCK // max(x.shape[1], 1) + 1
    blocks = (slice(start, start + size) for start in range(0, len(x), size))
    return sum(((x[rows].T * weights[rows]) @ x[rows] for rows in blocks), np.zeros((x.shape[1],) * 2))
