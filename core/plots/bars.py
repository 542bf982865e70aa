"""Bars that stand for named things, and not for counts of rows."""

import numpy as np

from core.arrays import Floats
from core.plots.shown import LEVEL_WIDTH
from core.results.plot import Bars, Members


def lying_bars(sizes: Floats, tips: tuple[str, ...] = (), members: Members | None = None) -> Bars:
    """From zero, one for each category of the upright axis."""
    at, half = np.arange(len(sizes)), LEVEL_WIDTH / 2
    return Bars(sizes.clip(max=0), sizes.clip(0), at - half, at + half, lying=True, tips=tips, members=members)
