"""Pooling studies' estimates with random effects: REML (Viechtbauer, 2005), with Knapp and Hartung's (2003) errors."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import optimize, special

from core.arrays import Floats
from core.stats.estimates import Estimates

_GRID = np.append(0, np.geomspace(1e-8, 1e2, 60))


@dataclass(frozen=True, eq=False)
class Pool:
    y: Floats
    # Each study's own variance.
    v: Floats

    def _at(self, tau2: float) -> tuple[Floats, Floats]:
        """The weights, and the residuals."""
        w = 1 / (self.v + tau2)
        return w, self.y - w @ self.y / w.sum()

    def q(self, tau2: float = 0) -> float:
        w, residuals = self._at(tau2)
        return float(w @ residuals**2)

    def _root(self, function: Callable[[float], float], low: float, high: float) -> float:
        return float(optimize.brentq(function, low, high, xtol=1e-14 * self.v.min()))

    @cached_property
    def tau2(self) -> float:
        """The likelihood can have several peaks, so each is found."""

        def score(tau2: float) -> float:
            w, residuals = self._at(tau2)
            return float(np.sum((w * residuals) ** 2) - w.sum() + w @ w / w.sum())

        def deviance(tau2: float) -> float:
            return float(np.log(self.v + tau2).sum() + np.log(self._at(tau2)[0].sum()) + self.q(tau2))

        grid = _GRID * (np.ptp(self.y) ** 2 + self.v.min())
        rises = np.array([score(each) > 0 for each in grid])
        peaks = [self._root(score, grid[i], grid[i + 1]) for i in np.flatnonzero(rises[:-1] & ~rises[1:])]
        return min([0.0, *peaks], key=deviance)

    @property
    def df(self) -> int:
        return len(self.y) - 1

    @property
    def weights(self) -> Floats:
        w = self._at(self.tau2)[0]
        return w / w.sum()

    @cached_property
    def random(self) -> Estimates:
        variance = self.q(self.tau2) / self.df / self._at(self.tau2)[0].sum()
        return Estimates(np.array(self.weights @ self.y), np.sqrt(np.array(variance)), self.df)

    @property
    def common(self) -> Estimates:
        return Estimates(np.array(np.average(self.y, weights=1 / self.v)), np.array(np.sum(1 / self.v) ** -0.5), np.inf)

    @property
    def prediction(self) -> Estimates:
        """Of the true effect in a new study."""
        return Estimates(self.random.value, np.sqrt(self.random.se**2 + self.tau2), self.df)

    def tau2_interval(self, confidence: float) -> list[float]:
        """By the profile of Q (Viechtbauer, 2007)."""

        def where(q: float) -> float:
            most = 2 * len(self.y) * np.var(self.y) / q
            return self._root(lambda tau2: self.q(tau2) - q, 0, float(most)) if self.q() > q else 0

        return [where(special.chdtri(self.df, tail)) for tail in ((1 - confidence) / 2, (1 + confidence) / 2)]

    def i2(self, tau2: Floats) -> Floats:
        """Higgins and Thompson's (2002), as a percentage."""
        w = 1 / self.v
        return 100 * tau2 / (tau2 + self.df / (w.sum() - w @ w / w.sum()))

    def egger(self) -> Estimates:
        """The slope of the estimates on their standard errors, weighted by precision (Egger and others, 1997)."""
        w, residuals = self._at(0)
        x = np.sqrt(self.v) - np.average(np.sqrt(self.v), weights=w)
        if self.df < 2 or w @ x**2 < 1e-20:
            return Estimates(np.array(np.nan), np.array(np.nan), 1)
        slope = w @ (x * residuals) / (w @ x**2)
        return Estimates(slope, np.sqrt(w @ (residuals - slope * x) ** 2 / (self.df - 1) / (w @ x**2)), self.df - 1)

    def without(self, study: int) -> "Pool":
        return Pool(np.delete(self.y, study), np.delete(self.v, study))


def of_counts(measure: str, a: Floats, n: Floats, c: Floats, m: Floats) -> tuple[Floats, Floats]:
    """Estimates and variances from events and totals. A table with an empty cell has a half added to each."""
    half = 0.5 * (np.min([a, n - a, c, m - c], axis=0) == 0)
    a, c, n, m = a + half, c + half, n + 2 * half, m + 2 * half
    if measure == "risk_difference":
        return a / n - c / m, a * (n - a) / n**3 + c * (m - c) / m**3
    if measure == "odds_ratio":
        return np.log(a / (n - a) * (m - c) / c), 1 / a + 1 / (n - a) + 1 / c + 1 / (m - c)
    return np.log(a / n * m / c), 1 / a - 1 / n + 1 / c - 1 / m


def of_means(standardised: bool, one: Floats, other: Floats) -> tuple[Floats, Floats]:
    """From each arm's lines of means, SDs and sizes: the difference, or Hedges's g; and its variance."""
    (gap, _, _), (_, s, n), (_, t, m) = one - other, one, other
    if not standardised:
        return gap, s**2 / n + t**2 / m
    df = n + m - 2
    unbiased = np.exp(special.gammaln(df / 2) - special.gammaln((df - 1) / 2)) / np.sqrt(df / 2)
    g = unbiased * gap / np.sqrt(((n - 1) * s**2 + (m - 1) * t**2) / df)
    return g, 1 / n + 1 / m + g**2 / 2 / (n + m)
