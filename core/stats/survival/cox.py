"""The partial likelihood of Cox (1972), with Efron's (1977) handling of tied times."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from core.arrays import Floats
from core.stats.linear.blocks import repeated
from core.stats.survival.risk_sets import RiskSets
from core.stats.survival.ties import Ties

_CELLS_A_BLOCK, _MANY_TIES = 2**15, 40


@dataclass(frozen=True, eq=False)
class Hazards:
    """
    The fit's quantities at some coefficients. Each event has a term, in which the share `gone` of its risk set's events
    has left the set, so that the mean of x is (`at_risk` − `gone` × `dying`) × its increment of the baseline hazard.
    """

    linear: Floats
    # Of each row: exp(`linear`), times its frequency.
    risks: Floats
    # Of each set: the sums of risk times x, over its rows and over its events.
    at_risk: Floats
    dying: Floats
    # Of each term, in the order of the sets.
    increments: Floats
    ties: Ties

    def total(self, of_gone: int, of_increment: int) -> Floats:
        """For each set, the sum over its terms of these powers."""
        terms = self.ties.weights * self.ties.gone**of_gone * self.increments**of_increment
        return np.add.reduceat(terms, self.ties.starts)

    def means(self, of_gone: int, of_increment: int) -> Floats:
        """As `total`, with each term times its mean of x."""
        own, tied = (self.total(power, of_increment + 1)[:, None] for power in (of_gone, of_gone + 1))
        return own * self.at_risk - tied * self.dying


@dataclass(frozen=True, eq=False)
class PartialLikelihood:
    # Rows × columns, a constant first.
    x: Floats
    sets: RiskSets
    # Whether the sets' frequencies are a sample's weights, and not numbers of cases that are tied with each other.
    sampled: bool = False

    @cached_property
    def _ties(self) -> Ties:
        sets = self.sets
        if self.sampled:
            return Ties.of(np.bincount(sets.event_sets), sets.deaths)
        is_short = sets.frequencies is None and sets.deaths.mean() < _MANY_TIES
        return Ties.of(sets.deaths) if is_short else Ties.of_cases(sets.deaths.astype(int))

    @cached_property
    def _events(self) -> Floats:
        return repeated(self.sets.events.astype(float), self.sets.frequencies)

    @cached_property
    def _event_totals(self) -> Floats:
        return self.sets.over_rows_and_events(self.x, self._events)[1]

    def hazards(self, values: Floats, with_means: bool = True) -> Hazards:
        linear, ties = self.x @ np.append(0, values), self._ties
        risks = repeated(np.exp(linear), self.sets.frequencies)
        at_risk, dying = self.sets.over_rows_and_events(*((self.x, risks) if with_means else (risks[:, None],)))
        increments = 1 / (at_risk[:, 0].repeat(ties.sizes) - ties.gone * dying[:, 0].repeat(ties.sizes))
        return Hazards(linear, risks, at_risk[:, 1:], dying[:, 1:], increments, ties)

    def _expected(self, found: Hazards, weights: Floats | float = 1) -> Floats:
        return found.risks * self.sets.over_sets(weights * found.total(0, 1), weights * found.total(1, 1))

    def _weighted(self, found: Hazards, weights: Floats) -> tuple[Floats, Floats]:
        """The score and the information, with a weight on each risk set."""
        score = weights @ (self._event_totals[:, 1:] - found.means(0, 0))
        squares = (found.at_risk.T * weights) @ found.means(0, 1) - (found.dying.T * weights) @ found.means(1, 1)
        return score, _products(self.x, self._expected(found, weights))[1:, 1:] - squares

    def derivatives(self, values: Floats) -> tuple[float, Floats, Floats]:
        found = self.hazards(values)
        return self._log_likelihood(found), *self._weighted(found, np.ones(len(self.sets.times)))

    def _log_likelihood(self, found: Hazards) -> float:
        return float(found.linear @ self._events + np.sum(found.ties.weights * np.log(found.increments)))

    def gradient(self, values: Floats) -> tuple[float, Floats]:
        """The log-likelihood and the score alone."""
        found = self.hazards(values, with_means=False)
        return self._log_likelihood(found), ((self._events - self._expected(found)) @ self.x)[1:]

    def varying_derivatives(self, values: Floats, g: Floats) -> tuple[Floats, Floats]:
        """The score and information for β(t) = β + γ g(t) at γ = 0 (Grambsch and Therneau, 1994). β comes first."""
        return self._tilted(values, g - np.average(g, weights=self.sets.deaths))

    def _tilted(self, values: Floats, g: Floats) -> tuple[Floats, Floats]:
        found = self.hazards(values)
        (score, own), (tilted, across), (_, other) = (self._weighted(found, g**power) for power in range(3))
        return np.append(0 * score, tilted), np.block([[own, across], [across, other]])

    def residuals(self, values: Floats) -> Floats:
        """Martingale residuals: a case's events, less those expected of it."""
        expected, times = self._expected(self.hazards(values, with_means=False)), self.sets.frequencies
        return self.sets.events - (expected if times is None else expected / times)

    def schoenfeld(self, values: Floats) -> Floats:
        """Events × columns, in the order of the rows."""
        means = self.hazards(values).means(0, 0) / self.sets.deaths[:, None]
        return self.x[self.sets.events, 1:] - means[self.sets.event_sets]

    def scores(self, values: Floats) -> Floats:
        """Score residuals, of all of a row's cases: rows × columns."""
        found = self.hazards(values)
        scores = self.sets.over_sets(found.means(0, 1), found.means(1, 1))
        means, residuals = found.means(0, 0) / self.sets.deaths[:, None], self._events - self._expected(found)
        for rows in _blocks(self.x):
            scores[rows] *= found.risks[rows, None]
            scores[rows] += self.x[rows, 1:] * residuals[rows, None]
            scores[rows] -= means[self.sets.end[rows] - 1] * self._events[rows, None]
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


@dataclass(frozen=True, eq=False, kw_only=True)
class SplitLikelihood(PartialLikelihood):
    """A sum over periods of follow-up, each with its own events and with slopes that it may share with the others."""

    periods: Sequence[PartialLikelihood]
    # Periods × slopes × parameters.
    maps: Floats

    def _each(self) -> Iterator[tuple[PartialLikelihood, Floats]]:
        return zip(self.periods, self.maps, strict=True)

    def derivatives(self, values: Floats) -> tuple[float, Floats, Floats]:
        found = [(*period.derivatives(to @ values), to) for period, to in self._each()]
        log_likelihood, score, information = zip(*((a, b @ to, to.T @ c @ to) for a, b, c, to in found), strict=True)
        return sum(log_likelihood), np.sum(score, axis=0), np.sum(information, axis=0)

    def _tilted(self, values: Floats, g: Floats) -> tuple[Floats, Floats]:
        score, information = np.zeros(2 * len(values)), np.zeros((2 * len(values),) * 2)
        for period, to in self._each():
            own, both = (
                period._tilted(to @ values, g[np.isin(self.sets.times, period.sets.times)]),
                np.kron(np.eye(2), to),
            )
            score, information = score + own[0] @ both, information + both.T @ own[1] @ both
        return score, information

    def scores(self, values: Floats) -> Floats:
        return sum((period.scores(to @ values) @ to for period, to in self._each()), np.zeros((1, len(values))))


def _blocks(x: Floats) -> list[slice]:
    """Of rows, each small enough to stay in the cache."""
    size = max(_CELLS_A_BLOCK // max(x.shape[1], 1), 256)
    return [slice(start, start + size) for start in range(0, len(x), size)]


def _products(x: Floats, weights: Floats) -> Floats:
    """XᵀWX."""
    return sum(((x[rows].T * weights[rows]) @ x[rows] for rows in _blocks(x)), np.zeros((x.shape[1],) * 2))
