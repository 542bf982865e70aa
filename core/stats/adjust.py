"""p-values adjusted for being one of several, as R's `p.adjust`."""

import numpy as np

from core.arrays import Floats
from core.late import late

ADJUSTMENTS = {
    "holm": "Holm",
    "bonferroni": "Bonferroni",
    "bh": "Benjamini-Hochberg",
    "by": "Benjamini-Yekutieli",
}
_THEIRS = {"bonferroni": "bonferroni", "bh": "fdr_bh", "by": "fdr_by"}


def adjusted(p: Floats, method: str) -> Floats:
    """NaN stays NaN and does not count as a test."""
    result, known = np.full(len(p), np.nan), ~np.isnan(p)
    if known.any() and method == "holm":
        # statsmodels' runs the cycle collector, which on a worker's thread could destroy the window's objects.
        order = np.argsort(p)[: known.sum()]
        result[order] = np.maximum.accumulate(p[order] * np.arange(len(order), 0, -1)).clip(max=1)
    elif known.any():
        result[known] = late("statsmodels.stats.multitest").multipletests(p[known], method=_THEIRS[method])[1]
    return result
