"""The power of common tests, as R's `pwr` package works it out."""

import math
from dataclasses import dataclass

import numpy as np
from scipy import optimize, special, stats

from core.arrays import Floats, Ints
from core.stats.significance.noncentral import noncentral_t_cdf

LARGEST_N, MOST_EXACT_EVENTS = 1_000_000_000, 100
_LARGEST_EFFECTS = {"correlation": 1 - 1e-9, "proportions": math.pi}


def arcsine(share: float) -> float:
    return 2 * math.asin(math.sqrt(share))


@dataclass(frozen=True)
class Study:
    """`n` is per group throughout, and `effect` is d, f, r, f² or h, in the direction tested."""

    test: str
    alpha: float
    one_sided: bool
    groups: int
    predictors: int
    # For a rare outcome, whose power is that of Fisher's exact test: one group's share, and the effect's sign.
    rare: tuple[float, int] | None = None

    @property
    def least_n(self) -> int:
        """The fewest with which the test can be made at all."""
        return {"correlation": 4, "regression": self.predictors + 2}.get(self.test, 2)

    @property
    def least_n_advised(self) -> int:
        return 4 + self.predictors

    def power(self, n: float, effect: float) -> float:
        if self.test == "anova":
            return self._f_power(self.groups - 1, self.groups * (n - 1), self.groups * n * effect**2)
        if self.test == "regression":
            return self._f_power(self.predictors, n - self.predictors - 1, n * effect)
        tail, signs = (self.alpha, [1]) if self.one_sided else (self.alpha / 2, [1, -1])
        if self.rare:
            angle = arcsine(self.rare[0]) + self.rare[1] * effect
            low, high = sorted([self.rare[0], math.sin(min(max(angle, 0), math.pi) / 2) ** 2])
            low, high = (low, high) if low <= 1 - high else (1 - high, 1 - low)
            if n * low <= MOST_EXACT_EVENTS:
                return _fisher_power(int(n), low, high, tail)
        if self.test == "proportions":
            return float(sum(special.ndtr(sign * effect * math.sqrt(n / 2) + special.ndtri(tail)) for sign in signs))
        if self.test == "correlation":
            critical = math.asinh(-special.stdtrit(n - 2, tail) / math.sqrt(n - 2))
            z = math.atanh(effect) + effect / (2 * (n - 1))
            return float(sum(special.ndtr((sign * z - critical) * math.sqrt(n - 3)) for sign in signs))
        df, shift = self.groups * (n - 1), effect * math.sqrt(n / self.groups)
        return min(sum(noncentral_t_cdf(special.stdtrit(df, tail), df, -sign * shift) for sign in signs), 1)

    def _f_power(self, df: float, df_denominator: float, shift: float) -> float:
        below = float(special.ncfdtr(df, df_denominator, shift, stats.f.isf(self.alpha, df, df_denominator)))
        return 1.0 if math.isnan(below) else 1 - below

    def n_for(self, effect: float, power: float) -> int | None:
        """The least whole `n` with at least this power, or None if that is past LARGEST_N."""
        short, enough = self.least_n_advised - 1, self.least_n_advised
        while self.power(enough, effect) < power:
            if enough == LARGEST_N:
                return None
            short, enough = enough, min(2 * enough, LARGEST_N)
        while enough - short > 1:
            middle = (short + enough) // 2
            short, enough = (middle, enough) if self.power(middle, effect) < power else (short, middle)
        return enough

    def effect_for(self, n: int, power: float) -> float | None:
        """The effect that has this power, which is above that of no effect. None if even the largest falls short."""
        largest, high = _LARGEST_EFFECTS.get(self.test, 1e4), 1 / math.sqrt(n)
        while self.power(n, high) < power:
            if high == largest:
                return None
            high = min(2 * high, largest)
        return float(optimize.brentq(lambda effect: self.power(n, effect) - power, 0, high, xtol=1e-15))


def _fisher_power(n: int, low: float, high: float, tail: float) -> float:
    """For each count in the rarer group, bisection finds the least count in the other that is significant."""
    few = np.arange(min(n, int(n * low + 7 * math.sqrt(n * low) + 10)) + 1)

    def ways(total: int, chosen: Ints) -> Floats:
        return -math.log(total + 1) - special.betaln(total - chosen + 1, chosen + 1)

    short, enough = few, np.full(len(few), n + 1)
    while np.any(enough - short > 1):
        middle = (short + enough) // 2
        both = (few + middle)[:, None]
        possible = (few <= few[:, None]) & (both - few <= n)
        logs = ways(n, few) + ways(n, (both - few).clip(0, n)) - ways(2 * n, both)
        significant = (np.exp(np.where(possible, logs, -np.inf)).sum(axis=1) <= tail * (1 + 1e-9)) & (middle > short)
        short, enough = np.where(significant, short, middle), np.where(significant, middle, enough)
    return float(stats.binom.pmf(few, n, low) @ stats.binom.sf(enough - 1, n, high))
