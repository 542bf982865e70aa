"""
Uneven spread in few rows, where a trend in the squared residuals wastes much of the evidence. Each pattern of spread is
weighed by its restricted likelihood, and their weighted mean is set against that of simulated bell-shaped errors.
"""

from collections.abc import Sequence

import numpy as np

from core.arrays import Floats
from core.stats.ranks import ranked

_DRAWS = 2000
# The patterns tried: the SD grows or shrinks this many times over the ranks. Growth is by far the commoner.
_RATIO, _SHRINKING = 4, 0.25


def widening(basis: Floats, residuals: Floats, numbers: Sequence[Floats], fitted: Floats) -> tuple[float, int]:
    """
    One p-value for all of `numbers` and the fitted values, and the place of the likeliest of them, the fitted values
    being last. `basis` is rows × the model's columns.
    """
    draws = np.vstack([residuals, np.random.default_rng(0).standard_normal((_DRAWS, len(residuals)))])
    even = _log_likelihoods(basis, draws, np.ones(len(residuals)))
    odds = []
    for values, weight in [*((number, 1 / len(numbers)) for number in numbers), (fitted, 1)]:
        place = ranked(values).values / (len(values) + 1)
        growing, shrinking = (_log_likelihoods(basis, draws, 1 + (_RATIO - 1) * each) for each in (place, 1 - place))
        odds.append(weight * (np.exp(growing - even) + _SHRINKING * np.exp(shrinking - even)))
    total = np.sum(odds, axis=0)
    return float(np.mean(total >= total[0] * (1 - 1e-9))), int(np.argmax([each[0] for each in odds]))


def _log_likelihoods(basis: Floats, draws: Floats, sds: Floats) -> Floats:
    axes, sizes, _ = np.linalg.svd(basis / sds[:, None], full_matrices=False)
    kept, scaled = sizes > 1e-9 * sizes[0], draws / sds
    left = scaled - scaled @ axes[:, kept] @ axes[:, kept].T
    rss = np.maximum(np.einsum("ij,ij->i", left, left), 1e-300)
    return -np.log(sds).sum() - np.log(sizes[kept]).sum() - (len(sds) - kept.sum()) / 2 * np.log(rss)
