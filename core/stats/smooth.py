"""Curves through points and over values: smoothers, straight lines and kernel densities. Weights are frequencies."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy import special

from core.arrays import Array, Bools, Floats
from core.stats.weighted import Weighted

_MOST_POINTS, _GRID = 500, 80
# The share of the points that each local line is fitted to.
_SPAN = 0.75
# A smooth breaks at a gap that is this share of the range, and this many times the usual gap.
_WIDE_GAP, _UNUSUAL_GAP = 0.2, 6
_DENSITY_GRID, _MOST_DENSITY_GRID = 512, 8192

# Each has a standard deviation of one, as in R's `density`, so a bandwidth means the same for all.
KERNELS: dict[str, Callable[[Floats], Floats]] = {
    "gaussian": lambda u: np.exp(-u * u / 2),
    "epanechnikov": lambda u: np.maximum(1 - u * u / 5, 0),
    "triangular": lambda u: np.maximum(1 - np.abs(u) / 6**0.5, 0),
    "biweight": lambda u: np.maximum(1 - u * u / 7, 0) ** 2,
    "rectangular": lambda u: (np.abs(u) < 3**0.5).astype(float),
}


@dataclass(frozen=True, eq=False)
class FittedCurve:
    """A fitted mean with its confidence band."""

    x: Floats
    y: Floats
    low: Floats
    high: Floats

    @classmethod
    def around(cls, x: Floats, y: Floats, se: Floats, df: float, confidence: float) -> "FittedCurve":
        reach = se * special.stdtrit(df, (1 + confidence) / 2)
        return cls(x, y, y - reach, y + reach)


def least_squares_line(x: Floats, y: Floats, confidence: float, weights: Floats | None = None) -> FittedCurve | None:
    """With the confidence band of the mean."""
    n, mean = Weighted(x, weights).n, partial(np.average, weights=weights)
    if n < 3 or not np.ptp(x):
        return None
    across, up = x - mean(x), y - mean(y)
    spread = mean(across * across)
    slope = mean(across * up) / spread
    grid = np.linspace(x.min(), x.max(), _GRID)
    se = np.sqrt(mean((up - slope * across) ** 2) / (n - 2) * (1 + (grid - mean(x)) ** 2 / spread))
    return FittedCurve.around(grid, mean(y) + slope * (grid - mean(x)), se, n - 2, confidence)


def _gathered(x: Floats, y: Floats, weights: Floats | None) -> tuple[Floats, Floats, Floats, float] | None:
    """Many points as narrow bins: their x, y and counts, and the sum of squares within them. None if too few."""
    counts: Array = np.ones(len(x)) if weights is None else weights
    within = 0.0
    if counts.sum() < 10 - 1e-9 or not np.ptp(x):
        return None
    if len(x) > _MOST_POINTS:
        # Both even steps and quantiles, so that neither a long tail nor a dense middle is lumped together.
        steps = np.linspace(0, 1, _MOST_POINTS // 2)[1:-1]
        cuts = np.union1d(x.min() + steps * np.ptp(x), np.quantile(x[:: len(x) // 20_000 + 1], steps))
        bins = np.searchsorted(cuts, x)
        totals = np.bincount(bins, counts)
        x, means = (np.bincount(bins, each * counts) / np.where(totals > 0, totals, 1) for each in (x, y))
        within = float(counts @ (y - means[bins]) ** 2)
        x, y, counts = x[totals > 0], means[totals > 0], totals[totals > 0]
    return (x, y, counts, within) if len(np.unique(np.round((x - x[0]) / (np.ptp(x) or 1), 6))) >= 5 else None


def _grid(x: Floats) -> tuple[Floats, Bools]:
    """Even steps over each stretch that has points, and between two stretches a place that is marked as empty."""
    x = np.unique(x)
    gaps = np.diff(x)
    wide = gaps > _WIDE_GAP * np.ptp(x)
    wide &= wide.all() or gaps > _UNUSUAL_GAP * gaps[~wide].mean()
    stretches = [some for some in np.split(x, np.flatnonzero(wide) + 1) if len(some) > 1] or [x]
    steps = np.array([np.linspace(some[0], some[-1], _GRID)[[*range(_GRID), -1]] for some in stretches]).ravel()[:-1]
    return steps, np.arange(len(steps)) % (_GRID + 1) == _GRID


def loess(x: Floats, y: Floats, confidence: float, weights: Floats | None = None) -> FittedCurve | None:
    """R's `loess` of degree 1 (Cleveland and Devlin 1988), with its exact statistics. NaN marks a wide gap."""
    if (gathered := _gathered(x, y, weights)) is None:
        return None
    x, y, counts, within = gathered
    (grid, empty), root = _grid(x), np.sqrt(counts)
    on_grid, on_points = _local_weights(grid, x, counts), _local_weights(x, x, counts)
    to_residuals = np.eye(len(x)) - on_points * root[:, None] / root
    products, lumped = to_residuals @ to_residuals.T, counts.sum() - len(x)
    trace, squares = np.trace(products) + lumped, np.sum(products**2) + lumped
    variance = (within + counts @ (y - on_points @ y) ** 2) / trace
    se = np.sqrt(variance * (on_grid**2 @ (1 / counts)))
    return FittedCurve.around(grid, np.where(empty, np.nan, on_grid @ y), se, trace**2 / squares, confidence)


def _local_weights(at: Floats, x: Floats, counts: Floats) -> Floats:
    """For each of `at`, what each y counts for in a tricube-weighted straight line there."""
    gaps = (x - at[:, None]) / np.ptp(x)
    share = np.floor(_SPAN * counts.sum() + 1e-9) / counts.sum() - 1e-12
    spread = np.broadcast_to(counts, gaps.shape)
    reach = np.quantile(np.abs(gaps), share, axis=1, weights=spread, method="inverted_cdf", keepdims=True)
    weights = counts * (1 - np.minimum(np.abs(gaps) / (reach + 1e-9), 1) ** 3) ** 3
    weights /= weights.sum(axis=1, keepdims=True)
    centre = np.sum(weights * gaps, axis=1, keepdims=True)
    moment = np.sum(weights * (gaps - centre) ** 2, axis=1, keepdims=True)
    return weights * (1 - centre * (gaps - centre) / (moment + 1e-12 * reach**2 + 1e-300))


def trend(x: Floats, y: Floats, weights: Floats | None = None) -> tuple[Floats, Floats]:
    """The smooth curve alone, through the points that are known. Empty if there are too few distinct x."""
    known = np.isfinite(x) & np.isfinite(y)
    if (gathered := _gathered(x[known], y[known], None if weights is None else weights[known])) is None:
        return np.empty(0), np.empty(0)
    x, y, counts, _ = gathered
    (grid, empty), places = _grid(x), np.unique(x)
    # With no band to warn of it, a local line must not run on into a narrow gap either: it is taken only at points.
    grid = places[np.searchsorted((places[1:] + places[:-1]) / 2, grid)]
    return grid, np.where(empty, np.nan, _local_weights(grid, x, counts) @ y)


def usual_bandwidth(sample: Weighted) -> float:
    """R's `bw.nrd0`."""
    sd = sample.sd if np.ptp(sample.values) else 0
    spread = min(sd, sample.interquartile_range / 1.34) or sd or abs(sample.values[0]) or 1
    return 0.9 * spread * sample.n**-0.2


def density(
    sample: Weighted, kernel: str = "gaussian", bandwidth: float | None = None, trimmed: bool = False
) -> tuple[Floats, Floats]:
    """A grid and the density there. It runs three bandwidths past the values unless `trimmed`."""
    values, counts = sample.values, 1 if sample.weights is None else sample.weights
    width = bandwidth or usual_bandwidth(sample)
    width = max(width, 1e-12 * float(np.abs(values).max()))
    rim = 0 if trimmed else 3 * width
    low, high = values.min() - rim, values.max() + rim
    size = int(np.clip(8 * (high - low) / width, _DENSITY_GRID, _MOST_DENSITY_GRID))
    grid, step = np.linspace(low, high, size, retstep=True)
    places = (values - low) / step
    left = np.minimum(places.astype(np.intp), size - 2)
    beyond = counts * (places - left)
    mass = np.bincount(left, counts - beyond, size) + np.bincount(left + 1, beyond, size)
    reach = int(min(5 * width / step + 1, size))
    weights = KERNELS[kernel](np.arange(-reach, reach + 1) * (step / width))
    # The kernel's whole area, of which the grid may hold only a part.
    area = weights.sum() * step if reach < size else width * KERNELS[kernel](np.linspace(-5, 5, 1001)).sum() / 100
    return grid, np.convolve(mass, weights)[reach : reach + size] / (area * mass.sum())


def correlation_of(x: Floats, y: Floats, weights: Floats | None = None) -> float:
    """Pearson's r, or NaN if either is constant."""
    if Weighted(x, weights).n < 3 or not np.ptp(x) or not np.ptp(y):
        return np.nan
    (across, both), (_, up) = np.cov(x, y, ddof=0, aweights=weights)
    return float(np.clip(both / np.sqrt(across) / np.sqrt(up), -1, 1))
