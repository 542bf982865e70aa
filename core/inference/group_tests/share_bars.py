"""Bars of shares, with their intervals over them."""

from dataclasses import replace

import numpy as np

from core import words
from core.arrays import Floats
from core.data.dataset import Dataset
from core.plots.shown import LEVEL_WIDTH, dodge, tip
from core.results.plot import Axis, Bars, Intervals, Members, PlotSpec
from core.stats.significance.proportions import clopper_pearson

_MOST_INTERVALS = 200


def share_bars(
    data: Dataset,
    counts: Floats,
    members: Members,
    x: Axis,
    y_label: str,
    legend: tuple[str, tuple[str, ...]] | None,
    confidence: float,
    ends: tuple[Floats, Floats] | None = None,
    totals: Floats | None = None,
) -> PlotSpec:
    """
    Each line of `counts` is one cluster of bars, and makes 100% unless `totals` say what each count is out of. Without
    a legend, the one line spreads along x. The intervals are exact, unless their `ends` are given.
    """
    line, place = np.divmod(np.arange(counts.size), counts.shape[1])
    flat, totals = counts.ravel(), counts.sum(axis=1)[line] if totals is None else totals.ravel()
    width = LEVEL_WIDTH / counts.shape[1] if legend else LEVEL_WIDTH
    middle = line + dodge(place, counts.shape[1]) if legend else 1.0 * place
    names = [
        f"{x.categories[i]}, {legend[1][j]}" if legend else x.categories[j] for i, j in zip(line, place, strict=True)
    ]
    tips = tuple(
        tip(name, f"{words.whole(count)} of {words.whole(total)} ({words.percent(float(count / total), 3)})")
        for name, count, total in zip(names, flat, totals, strict=True)
    )
    edges = middle - width / 2, middle + width / 2, 0 * flat, 100 * flat / totals
    bars = Bars(*edges, members=members, groups=place if legend else None, tips=tips)
    spec = PlotSpec(x, Axis(y_label), (bars,), data.row_ids, *(legend or ("", ())))
    if counts.size > _MOST_INTERVALS:
        return spec
    low, high = (end.ravel() for end in ends or clopper_pearson(flat, totals, confidence)[1:])
    caption = f"With {'exact ' * (ends is None)}{words.percent(confidence, 6)} confidence intervals."
    return replace(spec.adding(Intervals(middle, 100 * flat / totals, 100 * low, 100 * high)), caption=caption)
