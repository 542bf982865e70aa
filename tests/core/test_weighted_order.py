"""Ranks and quantiles with counts are those of the values repeated."""

import numpy as np
import pytest
from scipy import stats

from core.stats.ranks import ranked
from core.stats.summary import quantiles, some_cases

RANDOM = np.random.default_rng(1)
VALUES, COUNTS = RANDOM.integers(0, 30, 40) / 7, RANDOM.integers(1, 6, 40)
REPEATED = np.repeat(VALUES, COUNTS)


def test_ranks():
    ranks = ranked(VALUES, counts=1.0 * COUNTS)
    assert np.repeat(ranks.values, COUNTS) == pytest.approx(stats.rankdata(REPEATED))
    assert ranks.tie_sum == sum(size**3 - size for size in np.unique_counts(REPEATED).counts)


def test_quantiles():
    shares = np.linspace(0, 1, 41)
    assert quantiles(VALUES, shares, 1.0 * COUNTS) == pytest.approx(np.quantile(REPEATED, shares))
    assert quantiles(np.array([3.0, 1.0]), [0.5], np.array([1e11, 1e11])) == [2]


def test_a_sample_of_cases():
    assert list(VALUES[some_cases(30, 40, 1, 1.0 * COUNTS)]) == list(REPEATED[some_cases(30, len(REPEATED), 1)])
