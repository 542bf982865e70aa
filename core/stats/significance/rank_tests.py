"""Wilcoxon's two tests, as R 4.5 does them: exact under 50 values without ties, and otherwise normal and corrected."""

import math
from dataclasses import dataclass

import numpy as np
from scipy import special

from core.arrays import Floats
from core.stats.ranks import ROUNDING, middle_ranks, ranked, run_lengths, tie_sum
from core.stats.significance.tails import sided_p

EXACT_BELOW = 50


@dataclass(frozen=True)
class RankTest:
    statistic: float
    p: float
    exact: bool
    # From −1, when every comparison comes out lower, to 1.
    rank_biserial: float


def signed_rank(values: Floats, made_from: Floats, alternative: str, counts: Floats | None = None) -> RankTest:
    """Against zero, with zeros left out. `made_from` is the size of what was subtracted to give each value."""
    kept = np.abs(values) > ROUNDING * made_from
    whole = bool(kept.all())
    values, made_from = (values, made_from) if whole else (values[kept], made_from[kept])
    counts = None if counts is None else counts[kept]
    n, ranks = len(values) if counts is None else int(counts.sum()), ranked(np.abs(values), made_from, counts)
    statistic, most = float(ranks.values @ ((values > 0) * (1.0 if counts is None else counts))), n * (n + 1) // 2
    if n < EXACT_BELOW and whole and not len(ranks.ties):
        ways = np.zeros(most + 1)
        ways[0] = 1
        for rank in range(1, n + 1):
            ways[rank:] = ways[rank:] + ways[:-rank]
        return _exact(statistic, ways, alternative)
    return _normal(statistic, most, most * (2 * n + 1) / 12 - ranks.tie_sum / 48, alternative)


def rank_sum(a: Floats, b: Floats, shift: float, alternative: str, counts: Floats | None = None) -> RankTest:
    """The Mann-Whitney test of `a` less `shift` against `b`. Sorted values are quickest. `counts` are for both."""
    m, n = (len(a), len(b)) if counts is None else (int(counts[: len(a)].sum()), int(counts[len(a) :].sum()))
    pooled = np.concatenate([a - shift, b])
    order = np.argsort(pooled, kind="stable")
    sizes = run_lengths(pooled[order], abs(shift))
    cases = sizes if counts is None else np.add.reduceat(counts[order], np.cumsum(sizes) - sizes)
    ranks = np.arange(1.0, m + n + 1) if len(sizes) == m + n else np.repeat(middle_ranks(cases), sizes)
    in_first = order < len(a) if counts is None else (order < len(a)) * counts[order]
    statistic, ties = float(np.dot(ranks, in_first)) - m * (m + 1) / 2, tie_sum(cases)
    if max(m, n) < EXACT_BELOW and not ties:
        # Row k counts, by their statistic, the orderings of k values of `a` among the values of `b` so far.
        ways = np.zeros((m + 1, m * n + 1))
        ways[:, 0] = 1
        for _ in range(n):
            for k in range(1, m + 1):
                ways[k, k:] = ways[k, :-k]
                ways[k, :k] = 0
                ways[k] += ways[k - 1]
        return _exact(statistic, ways[m], alternative)
    variance = m * n / 12 * (m + n + 1 - ties / ((m + n) * (m + n - 1)))
    return _normal(statistic, m * n, variance, alternative)


def _exact(statistic: float, ways: Floats, alternative: str) -> RankTest:
    at, total = round(statistic), ways.sum()
    p = sided_p(ways[: at + 1].sum() / total, ways[at:].sum() / total, alternative)
    return RankTest(statistic, p, True, 2 * statistic / (len(ways) - 1) - 1)


def _normal(statistic: float, most: int, variance: float, alternative: str) -> RankTest:
    if variance <= 0:
        return RankTest(statistic, math.nan, False, math.nan)
    excess, sd = statistic - most / 2, math.sqrt(variance)
    p = sided_p(special.ndtr((excess + 0.5) / sd), special.ndtr((0.5 - excess) / sd), alternative)
    return RankTest(statistic, p, False, 2 * statistic / most - 1)
