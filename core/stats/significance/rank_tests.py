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


def signed_rank(values: Floats, made_from: Floats, alternative: str) -> RankTest:
    """Against zero, with zeros left out. `made_from` is the size of what was subtracted to give each value."""
    kept = np.abs(values) > ROUNDING * made_from
    whole = bool(kept.all())
    values, made_from = (values, made_from) if whole else (values[kept], made_from[kept])
    n, ranks = len(values), ranked(np.abs(values), made_from)
    statistic, most = float(np.sum(ranks.values * (values > 0))), n * (n + 1) // 2
    if n < EXACT_BELOW and whole and not len(ranks.ties):
        ways = np.zeros(most + 1)
        ways[0] = 1
        for rank in range(1, n + 1):
            ways[rank:] = ways[rank:] + ways[:-rank]
        return _exact(statistic, ways, alternative)
    return _normal(statistic, most, most * (2 * n + 1) / 12 - ranks.tie_sum / 48, alternative)


def rank_sum(a: Floats, b: Floats, shift: float, alternative: str) -> RankTest:
    """The Mann-Whitney test of `a` less `shift` against `b`. Both are sorted, so that they need only merging."""
    m, n = len(a), len(b)
    pooled = np.concatenate([a - shift, b])
    order = np.argsort(pooled, kind="stable")
    sizes = run_lengths(pooled[order], abs(shift))
    ranks = np.arange(1.0, m + n + 1) if len(sizes) == m + n else np.repeat(middle_ranks(sizes), sizes)
    statistic, ties = float(np.dot(ranks, order < m)) - m * (m + 1) / 2, tie_sum(sizes)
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
