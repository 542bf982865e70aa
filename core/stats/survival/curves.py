"""The curves of Kaplan and Meier (1958) and of Aalen and Johansen (1978), and what is read from them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import special

from core.arrays import Bools, Floats, Ints

CENSORED, EVENT, COMPETING = range(3)
_ROUNDING = 1.5e-8


@dataclass(frozen=True, eq=False)
class Curve:
    """One group's counts at each of its distinct times."""

    times: Floats
    # A line each for `CENSORED`, `EVENT` and `COMPETING`.
    endings: Floats
    # Whether it rises as the cumulative incidence of the event, rather than falls as survival.
    rises: bool

    @classmethod
    def of(cls, times: Floats, endings: Ints, counts: Floats | None, rises: bool) -> "Curve":
        distinct, places = np.unique(times, return_inverse=True)
        tally = np.bincount(endings * len(distinct) + places, counts, 3 * len(distinct))
        return cls(distinct, tally.reshape(3, -1).astype(float), rises)

    @cached_property
    def at_risk(self) -> Floats:
        return np.cumsum(self.endings.sum(axis=0)[::-1])[::-1]

    @cached_property
    def survival(self) -> Floats:
        """Free of every kind of event."""
        return np.cumprod(1 - self.endings[EVENT:].sum(axis=0) / self.at_risk)

    @cached_property
    def _greenwood(self) -> Floats:
        ended = self.endings[EVENT:].sum(axis=0)
        return ended / self.at_risk / np.where(ended < self.at_risk, self.at_risk - ended, np.inf)

    @cached_property
    def _estimate(self) -> tuple[Floats, Floats]:
        """With its variance, by the delta method (Marubini and Valsecchi, 1995)."""
        if not self.rises:
            return self.survival, self.survival**2 * np.cumsum(self._greenwood)
        before, n, g = np.append(1, self.survival[:-1]), self.at_risk, self._greenwood
        steps = before * self.endings[EVENT] / n
        f, cross = np.cumsum(steps), steps / n
        variance = f**2 * np.cumsum(g) - 2 * f * np.cumsum(f * g + cross) + np.cumsum(f * (f * g + 2 * cross))
        return f, np.maximum(variance + np.cumsum(cross * (before - steps)), 0)

    @property
    def heights(self) -> Floats:
        return self._estimate[0]

    def with_interval(self, confidence: float) -> Floats:
        """The estimate and its two ends, on the log scale as in R's `survfit`. At zero there is no interval."""
        value, variance = self._estimate
        factor = np.exp(special.ndtri((1 + confidence) / 2) * np.sqrt(variance) / np.where(value > 0, value, np.nan))
        return np.array([value, value / factor, np.minimum(value * factor, 1)])

    def at(self, times: Floats, confidence: float) -> Floats:
        """The number at risk, the estimate and its ends. Past follow-up, a curve is known only if it is over."""
        start = np.array([[0], [np.nan], [np.nan]]) if self.rises else np.ones((3, 1))
        found = np.hstack([start, self.with_interval(confidence)])[:, np.searchsorted(self.times, times, "right")]
        found[:, (times > self.times[-1]) & (self.survival[-1] > 0)] = np.nan
        return np.vstack([np.append(self.at_risk, 0)[np.searchsorted(self.times, times)], found])

    def median(self, confidence: float) -> list[float]:
        """Where the curve and its band's edges reach a half, or the middle of a stretch at just that height."""

        def crossing(heights: Floats) -> float:
            if not len(reached := np.flatnonzero(heights < 0.5 + _ROUNDING)):
                return np.nan
            first, below = reached[0], reached[heights[reached] < heights[reached[0]]]
            is_level = abs(heights[first] - 0.5) < _ROUNDING and len(below)
            return float((self.times[first] + self.times[below[0] if is_level else first]) / 2)

        return [crossing(each) for each in self.with_interval(confidence)]

    def restricted_mean(self, until: float) -> tuple[float, float]:
        """The area under the curve, and its standard error."""
        areas = np.diff(np.minimum(np.append(self.times, until), until)) * self.survival
        later = np.cumsum(areas[::-1])[::-1]
        return float(min(self.times[0], until) + later[0]), float(np.sqrt(later**2 @ self._greenwood))


def median_follow_up(times: Floats, censored: Bools, counts: Floats | None) -> float:
    """By reverse Kaplan-Meier (Schemper and Smith, 1996), in which censoring is the event. NaN if not reached."""
    return Curve.of(times, np.where(censored, EVENT, CENSORED), counts, False).median(0.95)[0]
