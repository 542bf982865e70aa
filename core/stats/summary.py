"""Summary statistics of every group at once. One sort gives the quantiles, the mode and the fences."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from core.arrays import Array, Floats, Ints
from core.stats.estimates import Estimates
from core.stats.sampling import at_most

# Groups are taken together in about this many values, so that the work stays in the cache.
_VALUES_A_BLOCK = 2**15
QUARTILES = {"min": 0, "q1": 0.25, "median": 0.5, "q3": 0.75, "max": 1}


def quantiles(values: Floats, shares: Sequence[float] | Floats, counts: Floats | None = None) -> Floats:
    """R's type 7. With `counts`, of the values repeated that many times each."""
    if counts is None:
        return np.quantile(values, shares)
    order = np.argsort(values)
    return _Sorted(values[order], np.array([len(values)]), np.array([0]), counts[order]).quantile(np.asarray(shares))


def some_cases(most: int, length: int, seed: int, counts: Floats | None = None) -> Ints:
    """As `at_most`. With `counts`, the rows that it would pick if they were repeated, so a row may come often."""
    if counts is None:
        return at_most(most, length, seed)
    return np.searchsorted(np.cumsum(counts), at_most(most, int(counts.sum()), seed), "right")


@dataclass(frozen=True, eq=False)
class _Sorted:
    """Groups laid end to end, each sorted and none empty. `counts` says how many cases each value stands for."""

    values: Floats
    sizes: Ints
    starts: Ints
    counts: Floats | None

    @cached_property
    def cases(self) -> Array:
        return self.sizes if self.counts is None else np.add.reduceat(self.counts, self.starts)

    @cached_property
    def _cases_before(self) -> Floats:
        assert self.counts is not None
        return np.append(0, np.cumsum(self.counts))

    def mean(self, of: Floats) -> Floats:
        return np.add.reduceat(of if self.counts is None else of * self.counts, self.starts) / self.cases

    def spread_over_rows(self, each: Floats) -> Floats:
        return each if len(each) == 1 else np.repeat(each, self.sizes)

    def _nth(self, place: Floats) -> Floats:
        if self.counts is None:
            return self.values[self.starts + place.astype(int)]
        return self.values[np.searchsorted(self._cases_before, self._cases_before[self.starts] + place, "right") - 1]

    def quantile(self, share: float | Floats) -> Floats:
        """R's type 7."""
        below, part = np.divmod(share * (self.cases - 1), 1)
        low = self._nth(below)
        return low + part * (self._nth(below + (part > 0)) - low)

    def mode(self) -> tuple[Floats, Array]:
        """The smallest of the commonest values, and how often it comes."""
        new = np.ones(len(self.values) + 1, bool)
        np.not_equal(self.values[1:], self.values[:-1], out=new[1:-1])
        new[self.starts] = True
        edges = np.flatnonzero(new)
        lengths = np.diff(edges if self.counts is None else self._cases_before[edges].astype(np.int64))
        firsts = np.searchsorted(edges, self.starts)
        # One number ranks runs by length, and then by coming first.
        longest, from_end = np.divmod(np.maximum.reduceat(lengths * len(new) - edges[:-1], firsts) - 1, len(new))
        return self.values[len(new) - 1 - from_end], longest + 1

    def statistics(self, shares: dict[str, float]) -> dict[str, Floats]:
        found = {key: self.quantile(share) for key, share in shares.items()}
        # Measuring from the median keeps the digits of values that are large and close together.
        gaps = self.values - self.spread_over_rows(found["median"])
        offset = self.mean(gaps)
        gaps -= self.spread_over_rows(offset)
        squares = gaps * gaps
        found |= {"mean": found["median"] + offset, "m2": self.mean(squares)}
        found |= {"m3": self.mean(np.multiply(gaps, squares, out=gaps))}
        found |= {"m4": self.mean(np.multiply(squares, squares, out=gaps))}
        found["geometric_mean"] = found["harmonic_mean"] = np.full(len(self.sizes), np.nan)
        if (positive := found["min"] > 0).any():
            found["geometric_mean"] = np.where(positive, np.exp(self.mean(np.log(self.values, out=gaps))), np.nan)
            found["harmonic_mean"] = np.where(positive, 1 / self.mean(np.reciprocal(self.values, out=gaps)), np.nan)
        found["mode"], times = self.mode()
        return found | {"mode_count": times.astype(float), "n": self.cases.astype(float)}


def percentile_key(percentile: float) -> str:
    return f"p{percentile:.10g}"


def summarise(
    values: Floats, sizes: Ints, percentiles: Sequence[float], confidence: float, counts: Floats | None = None
) -> dict[str, Floats]:
    """
    `values` holds the groups end to end, and is sorted in place, along with any `counts`. Gives each statistic for
    each group, NaN where it is undefined. Skewness and kurtosis are SPSS's.
    """
    n, missing = sizes, np.zeros(len(sizes))
    if not (known := np.isfinite(values)).all():
        blanks = np.flatnonzero(~known)
        owners = np.searchsorted(np.cumsum(sizes), blanks, "right")
        n = sizes - np.bincount(owners, minlength=len(sizes))
        missing += np.bincount(owners, None if counts is None else counts[blanks], len(sizes))
        values, counts = values[known], None if counts is None else counts[known]
    shares = QUARTILES | {percentile_key(percentile): percentile / 100 for percentile in percentiles}
    filled = n > 0
    edges = np.append(0, np.cumsum(n[filled]))
    for start, end in pairwise(edges.tolist()):
        if counts is not None:
            counts[start:end] = counts[start:end][np.argsort(values[start:end])]
        values[start:end].sort()
    cuts = [*np.flatnonzero(np.diff(edges[:-1] // _VALUES_A_BLOCK, prepend=-1)), len(edges) - 1]
    blocks = [
        _Sorted(values[own], np.diff(edges[a : b + 1]), edges[a:b] - edges[a], None if counts is None else counts[own])
        for a, b in list(pairwise(cuts)) or [(0, 0)]
        for own in [slice(edges[a], edges[b])]
    ]
    with np.errstate(all="ignore"):
        parts = [block.statistics(shares) for block in blocks]
        found = {key: np.full(len(n), np.nan) for key in parts[0]}
        for key, each in found.items():
            each[filled] = np.concatenate([part[key] for part in parts])
        return found | {"missing": missing} | _derived(found, np.nan_to_num(found["n"]), confidence)


def _derived(found: dict[str, Floats], n: Floats, confidence: float) -> dict[str, Floats]:
    m2, m3, m4 = found["m2"], found["m3"], found["m4"]
    variance = m2 * n / (n - 1)
    se = np.sqrt(variance / n)
    low, high = Estimates(found["mean"], se, n - 1).interval(confidence)
    return {
        "n": n,
        "sum": found["mean"] * n,
        "variance": variance,
        "sd": np.sqrt(variance),
        "se": se,
        "ci_low": low,
        "ci_high": high,
        "iqr": found["q3"] - found["q1"],
        "range": found["max"] - found["min"],
        "midrange": (found["min"] + found["max"]) / 2,
        "skewness": np.where(n > 2, m3 / m2**1.5 * np.sqrt(n * (n - 1)) / (n - 2), np.nan),
        "kurtosis": np.where(n > 3, ((n + 1) * (m4 / m2**2 - 3) + 6) * (n - 1) / ((n - 2) * (n - 3)), np.nan),
    }
