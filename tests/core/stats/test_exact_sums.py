from fractions import Fraction

import numpy as np

from core.stats.exact_sums import exact_means, exact_sums


def test_they_are_the_exact_values_rounded_once():
    random = np.random.default_rng(1)
    lines = (
        random.normal(size=(300, 57)) * 10.0 ** random.integers(-3, 6, (300, 1)) + random.normal(size=(300, 1))
    ).round(3)
    sums = [sum(map(Fraction, line.tolist())) for line in lines]
    assert exact_sums(lines).tolist() == [float(total) for total in sums]
    assert exact_means(lines).tolist() == [float(total / 57) for total in sums]
