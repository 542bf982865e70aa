"""Shapiro and Wilk's test by Royston's approximations (1992), as in R. SciPy's takes half a second to import."""

import numpy as np
from scipy import special

from core.arrays import Floats

# Highest power first. In 1/√n, what is added to the largest weight and to the next.
_LARGEST = (-2.706056, 4.434685, -2.071190, -0.147981, 0.221157, 0)
_NEXT = (-3.582633, 5.682633, -1.752461, -0.293762, 0.042981, 0)
# The mean and log SD of a transformed W: in n for few values, and in log n for more.
_MOST_FEW = 11
_OF_FEW = (-0.0006714, 0.025054, -0.39978, 0.5440), (-0.0020322, 0.062767, -0.77857, 1.3822)
_OF_MORE = (0.0038915, -0.083751, -0.31082, -1.5861), (0.0030302, -0.082676, -0.4803)


def shapiro(values: Floats) -> tuple[float, float]:
    """W and its p-value, for 3 to 5,000 values that are not all the same."""
    n, centred = len(values), np.sort(values) - values.mean()
    weights = _weights(n)
    shortfall = float(np.sum((centred - (weights @ centred) * weights) ** 2) / (centred @ centred))
    return 1 - shortfall, _p(shortfall, n)


def _weights(n: int) -> Floats:
    scores = special.ndtri((np.arange(1, n + 1) - 0.375) / (n + 0.25))
    weights = scores / np.linalg.norm(scores)
    if n == 3:
        return weights
    added = [np.polyval(terms, n**-0.5) for terms in (_LARGEST, _NEXT)[: 1 + (n > 5)]]
    ends, inner = weights[: len(added)] - added, weights[len(added) : -len(added)]
    return np.concatenate([ends, inner * np.sqrt((1 - 2 * ends @ ends) / (inner @ inner)), -ends[::-1]])


def _p(shortfall: float, n: int) -> float:
    if not shortfall:
        return 1.0
    if n == 3:
        return float(np.clip(1 - 6 / np.pi * np.arcsin(np.sqrt(shortfall)), 0, 1))
    transformed = np.log(shortfall)
    if n <= _MOST_FEW:
        transformed = -np.log(0.459 * n - 2.273 - transformed)
        mean, log_sd = (np.polyval(terms, n) for terms in _OF_FEW)
    else:
        mean, log_sd = (np.polyval(terms, np.log(n)) for terms in _OF_MORE)
    return float(special.ndtr((mean - transformed) / np.exp(log_sd)))
