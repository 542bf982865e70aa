"""
Sums and means that are rounded only once, as R's are where it has 80-bit floats, but the same on every machine. Each
value is split into a part that adds up exactly and a small rest (Rump, Ogita and Oishi 2008, "Accurate floating-point
summation, part I").
"""

import numpy as np

from core.arrays import Floats


def _split_sums(lines: Floats) -> tuple[Floats, Floats, Floats]:
    """For each line: the power of two that splits it, the exact sum of the high parts, and the sum of the rest."""
    power = np.ldexp(1.0, np.frexp(np.abs(lines).max(axis=1) * (lines.shape[1] + 2))[1])
    high = (lines + power[:, None]) - power[:, None]
    return power, high.sum(axis=1), (lines - high).sum(axis=1)


def exact_sums(lines: Floats) -> Floats:
    _, high, low = _split_sums(lines)
    return high + low


def exact_means(lines: Floats) -> Floats:
    (power, high, low), count = _split_sums(lines), lines.shape[1]
    rough = (high / count + power) - power
    return rough + ((high - rough * count) + low) / count
