"""Tests that several measurements of the same cases share one centre. Arrays have a line for each measurement."""

import numpy as np
from scipy import special

from core.arrays import Floats
from core.late import late
from core.stats.significance.one_way import Test


def repeated_f(means: Floats, covariance: Floats, n: int) -> tuple[Test, Test]:
    """With Greenhouse and Geisser's (1959) correction, and assuming sphericity."""
    df = len(means) - 1
    centred = covariance - covariance.mean(axis=0) - covariance.mean(axis=1)[:, None] + covariance.mean()
    error = float(np.trace(centred))
    statistic, corrected = n * float(means.var(ddof=1)) * df / error, error**2 / float(np.sum(centred**2))
    return Test.of_f(statistic, corrected, corrected * (n - 1)), Test.of_f(statistic, df, df * (n - 1))


def friedman(values: Floats, counts: Floats | None) -> Test:
    """Friedman's (1937) test, allowing for ties."""
    df, n = len(values) - 1, values.shape[1] if counts is None else counts.sum()
    ranks = late("scipy.stats").rankdata(values, axis=0) - (df + 2) / 2
    means, squares = (np.average(each, axis=1, weights=counts) for each in (ranks, ranks**2))
    statistic = float(df * n * (means @ means) / squares.sum())
    return Test(statistic, df, np.nan, float(special.chdtrc(df, statistic)))
