"""
Sums and means that are rounded only once, as R's are where it has 80-bit floats, but the same on every machine. Each
value is split into a part that adds up exactly and a small rest (Rump, Ogita and Oishi 2008, "Accurate floating-point
summation, part I").
"""

import numpy as np

from core.arrays import Floats


def _split_sums(xt: Floats) -> tuple[Floats, Floats, Floats]:
    """For each: the power of two that splits it, the exact sum of the high parts, and the sum of the rest."""
    power = np.ldexp(1.0, np.frexp(np.abs(xt).max(axis=1) * (xt.shape[1] + 2))[1])
    high = (xt + power[:, None]) - power[:, None]
    return power, high.sum(axis=1), (xt - high).sum(axis=1)


def exact_sums(xt: Floats) -> Floats:
    """The sum of each row of `xt`."""
    _, high, low = _split_sums(xt)
    return high + low


def exact_means(xt: Floats) -> Floats:
    """The mean of each row of `xt`."""
    (power, high, low), count = _split_sums(xt), xt.shape[1]
    rough = (high / count + power) - power
    return rough + ((high - rough * count) + low) / count
