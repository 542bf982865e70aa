"""What is read from a fitted curve: its bands, X for an outcome, its area and its peak."""

import numpy as np

from core.arrays import Floats
from core.inference.curves.estimates import t_value
from core.inference.curves.fit import Fit, quietly

_GRID, _HALVINGS, _NODES = 400, 60, 8


@quietly
def with_band(fit: Fit, curve: int, x: Floats, confidence: float, power: int | None = None) -> Floats:
    """The curve, and its band by the delta method: for a new point, if given the `power` of the weights."""
    value, gradient = fit.at(x[:, None], [curve])
    variance = fit.variance_of(gradient, [curve])
    if power is not None:
        variance = variance + np.broadcast_to(fit.variance, fit.curves)[curve] * np.abs(value) ** power
    reach = t_value(fit.df[curve], confidence) * np.sqrt(variance)
    return np.array([value, value - reach, value + reach])[..., 0]


def grid_of(fit: Fit, curve: int, count: int = _GRID) -> Floats:
    return np.unique(fit.cells.take([curve]).grid(count))


def is_monotone(fit: Fit, curve: int) -> bool:
    steps = np.diff(with_band(fit, curve, grid_of(fit, curve), 0.5)[0])
    return bool(min(steps.max(), -steps.min()) <= 1e-9 * np.abs(steps).max())


def calibrated(fit: Fit, curve: int, y: Floats, confidence: float, power: int) -> Floats:
    """
    Where a monotone curve meets each outcome, and where its prediction band does (the inversion interval of Graybill
    1976). It is −∞ or ∞ where that is below or above the range of X.
    """
    ends, found = fit.cells.x[[0, -1], curve], []
    at_ends = with_band(fit, curve, ends, confidence, power)
    way = 1 if at_ends[0, 1] > at_ends[0, 0] else -1
    for line in (0, 2, 1) if way > 0 else (0, 1, 2):
        low, high = np.full(len(y), ends[0]), np.full(len(y), ends[1])
        for _ in range(_HALVINGS):
            middle = (low + high) / 2
            is_short = way * with_band(fit, curve, middle, confidence, power)[line] < way * y
            low, high = np.where(is_short, middle, low), np.where(is_short, high, middle)
        outside = [way * y < way * at_ends[line, 0], way * y > way * at_ends[line, 1]]
        found.append(np.select(outside, [-np.inf, np.inf], middle))
    return np.array(found)


@quietly
def area_and_peak(fit: Fit, curve: int, confidence: float) -> tuple[float, ...]:
    """Over the range of X: the area and its interval, and the place and height of the highest point."""
    grid, (nodes, weights) = grid_of(fit, curve), np.polynomial.legendre.leggauss(_NODES)
    halves = np.diff(grid)[:, None] / 2
    value, gradient = fit.at((grid[:-1, None] + halves * (nodes + 1)).reshape(-1, 1), [curve])
    area, by = ((halves * weights).ravel() @ each for each in (value, gradient))
    reach = t_value(fit.df[curve], confidence) * np.sqrt(fit.variance_of(by, [curve]))
    for _ in range(4):
        heights = fit.at(grid[:, None], [curve], [])[0][:, 0]
        at, near = grid[top := int(heights.argmax())], grid[[max(top - 1, 0), min(top + 1, len(grid) - 1)]]
        grid = np.linspace(near[0], near[1], 101)
    return area[0], (area - reach)[0], (area + reach)[0], at, heights[top]
