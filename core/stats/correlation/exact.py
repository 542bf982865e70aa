"""Two-sided p-values of rank correlations in few rows, from every order that the rows could have."""

import math
from functools import cache, reduce
from itertools import permutations

import numpy as np

from core.arrays import Floats, Ints
from core.stats.ranks import ranked

MOST_WITH_TIES = 8
# Without ties, as in R's `cor.test`.
MOST_UNTIED = {"spearman": 9, "kendall": 49}


@cache
def _orders(n: int) -> Ints:
    return np.array(list(permutations(range(n))), np.int8)


def p_by_permutation(x: Floats, y: Floats, method: str) -> float:
    a, b, orders = ranked(x).values - (len(x) + 1) / 2, ranked(y).values, _orders(len(x))
    if method == "spearman":
        scores = b[orders] @ a
    else:
        (i, j), shuffled = np.triu_indices(len(x), 1), (2 * b).astype(np.int8)[orders]
        scores = np.sign(shuffled[:, i] - shuffled[:, j]) @ np.sign(a[i] - a[j])
    return float(np.mean(np.abs(scores) >= abs(scores[0]) - 1e-9))


def p_untied(r: Floats, n: int, method: str) -> Floats:
    if method == "kendall":
        chances = reduce(np.convolve, (np.full(size, 1 / size) for size in range(1, n + 1)))
    else:
        chances = np.bincount(((_orders(n) - np.arange(n)) ** 2).sum(axis=1)) / math.factorial(n)
    return (2 * np.cumsum(chances)[np.rint((1 - np.abs(r)) / 2 * (len(chances) - 1)).astype(int)]).clip(max=1)
