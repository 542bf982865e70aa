"""Plots of a number's whole distribution: densities and Q-Q plots."""

from dataclasses import replace

import numpy as np
from scipy import special

from core import words
from core.arrays import Floats
from core.plots.shown import Shown, parts
from core.results.plot import Area, Axis, Layer, Line, PlotSpec, Points
from core.stats.smooth import KERNELS, density, usual_bandwidth
from core.stats.weighted import Weighted

_MOST_RUNS = 2000
_MOST_BUMPS = 200


def density_plot(
    shown: Shown,
    name: str,
    colour: str | None = None,
    kernel: str = "gaussian",
    bandwidth: float | None = None,
    bumps: bool = False,
) -> PlotSpec:
    sample, layers, widths = shown.weighted(name), list[Layer](), set()
    for code, own in parts(shown.levels(colour).codes):
        some = sample.take(own)
        widths.add(width := bandwidth or usual_bandwidth(some))
        x, y = density(some, kernel, width)
        outline = np.concatenate([x[:1], x, x[-1:]]), np.concatenate([[0], y, [0]])
        layers.append(Area(*outline, shown.rows[own], some.values, group=code if colour else None))
        if bumps and len(own) <= _MOST_BUMPS:
            reach = np.append(np.linspace(-3, 3, 41), np.nan)
            shape = KERNELS[kernel](reach) / (width * KERNELS[kernel](np.linspace(-5, 5, 1001)).sum() / 100)
            shares = (np.ones(len(own)) if some.counts is None else some.counts) / some.n
            x, y = (some.values[:, None] + width * reach).ravel(), np.outer(shares, shape).ravel()
            layers.append(Line(x, y, "member", group=code if colour else None))
    alike = bandwidth or (len(widths) == 1 and shown.parent is None)
    how = f"bandwidth {words.number(widths.pop())}" if alike else "a bandwidth to suit each curve"
    caption = f"{words.capitalised(kernel)} kernel, {how}. Each curve has an area of one."
    return shown.spec(shown.axis(name), Axis("Density"), layers, colour, caption)


def normal_scores(sample: Weighted) -> tuple[Floats, Floats, Floats]:
    """R's `qnorm(ppoints(n))` for the first, the middle and the last of each value's cases."""
    order, n, counts = np.argsort(sample.values), sample.n, sample.counts
    offset, last = 0.375 if n <= 10 else 0.5, np.empty(len(order))
    last[order] = np.arange(1, n + 1) if counts is None else np.cumsum(counts[order])

    def score(rank: Floats) -> Floats:
        return special.ndtri((rank - offset) / (n + 1 - 2 * offset))

    if counts is None:
        return (scores := score(last)), scores, scores
    if sample.sampled:
        return (scores := special.ndtri((last - counts / 2) / n)), scores, scores
    return score(last - counts + 1), score(last - (counts - 1) / 2), score(last)


def runs_of_cases(first: Floats, last: Floats, values: Floats) -> list[Layer]:
    """On a Q-Q plot, a stroke over the points that a row's cases would make."""
    some = np.flatnonzero(first < last)
    breaks = np.full(len(some), np.nan)
    x, y = np.array([[first[some], last[some], breaks], [values[some], values[some], breaks]]).transpose(0, 2, 1)
    return [Line(x.ravel(), y.ravel(), role="member")] if 0 < len(some) <= _MOST_RUNS else []


def qq_plot(shown: Shown, name: str, colour: str | None = None) -> PlotSpec:
    """As R's `qqnorm`, with `qqline` through the quartiles."""
    sample, codes = shown.weighted(name), shown.levels(colour).codes
    (first, x, last), layers = np.empty((3, len(codes))), list[Layer]()
    for code, own in parts(codes):
        first[own], x[own], last[own] = normal_scores(some := sample.take(own))
        lower, upper = some.quantiles([0.25, 0.75])
        ends = np.array([first[own].min(), last[own].max()])
        line = Line(ends, (lower + upper) / 2 + ends * (upper - lower) / (2 * special.ndtri(0.75)), role="guide")
        layers.append(replace(line, role="estimate", group=code) if colour else line)
    runs = runs_of_cases(first, last, sample.values)
    layers += [*runs, Points(x, sample.values, shown.rows, codes if colour else None)]
    caption = "Bell-shaped values follow the line." + " A stroke spans the cases of a row." * bool(runs)
    return shown.spec(Axis("Normal quantile"), shown.axis(name), layers, colour, caption)
