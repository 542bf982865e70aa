"""Expected limits are roots of R's pt, pf and pchisq in `ncp`."""

import math

import numpy as np
import pytest
from scipy import stats

from core.stats.ranks import ranked
from core.stats.significance.noncentral import chi_square_limits, f_limits, t_limits


@pytest.mark.parametrize(
    ("limits", "arguments", "expected"),
    [
        (t_limits, (2.5, 10), (0.2145640239, 4.6912308835)),
        (t_limits, (-0.3, 3), (-2.2500091407, 1.6964978399)),
        (f_limits, (8, 3, 20), (4.1279631451, 51.5161213434)),
        (f_limits, (1, 2, 9), (0, 10.327421216)),
        (f_limits, (0, 2, 9), (0, 0)),
        (chi_square_limits, (65.8, 6), (33.496715459, 95.862167056)),
    ],
)
def test_limits_are_as_in_r(limits, arguments, expected):
    assert limits(*arguments, 0.95) == pytest.approx(expected, rel=1e-7)


@pytest.mark.parametrize("df", [1, 30, 1e6])
def test_the_approximation_for_huge_statistics_joins_the_exact_limits(df):
    before, after = 2999.9999, 3000.0001
    assert t_limits(-after, df, 0.95) == pytest.approx(t_limits(-before, df, 0.95), rel=1e-5)
    assert f_limits(after**2 + 1, 1, df, 0.95) == pytest.approx(f_limits(before**2 + 1, 1, df, 0.95), rel=1e-4)
    assert chi_square_limits(after**2 + 3, 3, 0.9) == pytest.approx(chi_square_limits(before**2 + 3, 3, 0.9))


def test_an_undefined_statistic_has_no_limits():
    assert np.isnan([*t_limits(math.nan, 3, 0.95), *f_limits(math.inf, 1, 3, 0.95)]).all()


def test_ranks_are_averaged_over_ties():
    values = np.random.default_rng(1).integers(-20, 20, 60).astype(float)
    counts = np.unique(values, return_counts=True)[1]
    assert np.array_equal(ranked(values).values, stats.rankdata(values))
    assert ranked(values).tie_sum == np.sum(counts**3 - counts)


def test_only_rounding_error_makes_a_tie():
    assert list(ranked(np.array([0.1 + 0.2, 0.3, 1e12 + 0.1, 1e12 + 0.2])).values) == [1.5, 1.5, 3, 4]
    assert list(ranked(np.array([1000.3 - 1000.2, 0.1, 0.2]), 1000).ties) == [2]
