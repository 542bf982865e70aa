"""Bars that stand for named things, and not for counts of rows."""

from collections.abc import Sequence

import numpy as np

from core import words
from core.arrays import Floats
from core.plots.shown import LEVEL_WIDTH
from core.results.plot import Axis, Bars, Members, PlotSpec, Rule


def lying_bars(sizes: Floats, tips: tuple[str, ...] = (), members: Members | None = None) -> Bars:
    """From zero, one for each category of the upright axis."""
    at, half = np.arange(len(sizes)), LEVEL_WIDTH / 2
    return Bars(sizes.clip(max=0), sizes.clip(0), at - half, at + half, lying=True, tips=tips, members=members)


def ranking_plot(axis: Axis, names: Sequence[str], sizes: Floats, caption: str = "") -> PlotSpec:
    """The highest first."""
    order = np.argsort(-sizes, kind="stable")
    bars = lying_bars(sizes[order], tuple(f"{names[i]}\n{words.number(sizes[i])}" for i in order))
    side = Axis("", tuple(names[i] for i in order), inverted=True)
    return PlotSpec(axis, side, (bars, *[Rule(0, upright=True)] * bool(sizes.min() < 0)), caption=caption)
