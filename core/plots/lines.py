"""Lines over time."""

from dataclasses import replace

import numpy as np

from core.arrays import Floats
from core.plots.scatter import scatter_plot
from core.plots.shown import Shown, parts
from core.results.plot import Layer, Line, PlotSpec, Points

_MOST_BOLD_POINTS = 100


def _broken(x: Floats, y: Floats) -> tuple[Floats, Floats]:
    """In a series with mostly even steps, a missing step breaks the line. Months count as even."""
    steps = np.diff(x)
    usual = np.median(steps) if len(steps) else 0
    if len(steps) < 3 or np.mean(np.abs(steps - usual) < 0.15 * usual) < 0.6:
        return x, y
    gaps = np.flatnonzero(steps > 1.5 * usual) + 1
    return np.insert(x, gaps, x[gaps - 1]), np.insert(y, gaps, np.nan)


def line_plot(shown: Shown, x: str, y: str, colour: str | None = None) -> PlotSpec:
    """Where rows share an x, the line goes through their mean."""
    across, up, lines, notes = shown.values(x), shown.values(y), list[Layer](), {}
    weights = np.ones(len(up)) if shown.weights is None else shown.weights
    for code, own in parts(shown.levels(colour).codes):
        times, which = np.unique(across[own], return_inverse=True)
        means = np.bincount(which, up[own] * weights[own]) / np.bincount(which, weights[own])
        lines.append(line := Line(*_broken(times, means), group=code if colour else None))
        if len(times) < len(own):
            notes["mean"] = f"The line joins the means of rows with the same {shown.data[x].noun}."
        if len(line.x) > len(times):
            notes["gap"] = "A break marks a gap in the series."
    spec = scatter_plot(shown, x, y)
    points = spec.layers[0]
    assert isinstance(points, Points)
    groups = shown.with_excluded.levels(colour).codes if colour else None
    points = replace(points, groups=groups, faint="mean" in notes or len(across) > _MOST_BOLD_POINTS)
    return shown.spec(spec.x, spec.y, [points, *lines], colour, " ".join(notes.values()))
