"""Against R's `shapiro.test`."""

import numpy as np
import pytest

from core.inference.checks.residuals import shapiro_wilk


@pytest.mark.parametrize(
    ("n", "w", "p"),
    [
        (3, 0.9967486096671, 0.8910388803),
        (4, 0.9873723111579, 0.9436527134),
        (5, 0.9785051042968, 0.9264676357),
        (6, 0.9688515552081, 0.8846328568),
        (11, 0.9395650895, 0.5153987995),
        (12, 0.9410725810753, 0.5120914185),
        (50, 0.929890077712, 0.00547323759),
        (5000, 0.9297713138425, 1.892904784e-43),
    ],
)
def test_each_range_of_sizes(n, w, p):
    i = np.arange(1, n + 1)
    assert shapiro_wilk((i * 7) ** 1.5 + np.sin(i) * n, 1) == pytest.approx((w, p), rel=1e-4, abs=0)


def test_three_evenly_spaced_values_fit_perfectly():
    assert shapiro_wilk(np.array([1.0, 2, 3]), 1) == pytest.approx((1, 1))
