"""Natural cubic splines, with the knots and the basis of R's `splines::ns` (Hastie 1992, Statistical Models in S)."""

import numpy as np

from core.arrays import Floats
from core.late import late


def natural_knots(values: Floats, df: int, counts: Floats | None = None) -> tuple[float, ...]:
    """The two ends, and df − 1 quantiles between. `counts` are as if rows were repeated. It needs df + 1 values."""
    shares = np.linspace(0, 1, df + 1)
    if counts is None:
        knots = np.quantile(values, shares)
    else:
        order = np.argsort(values)
        ends = np.cumsum(counts[order])
        whole, part = np.divmod((ends[-1] - 1) * shares, 1)
        below, above = (values[order[np.searchsorted(ends[:-1], whole + i, "right")]] for i in (0, 1))
        knots = below + part * (above - below)
    low, inner, high = knots[0], knots[1:-1], knots[-1]
    if len(inside := inner[(low < inner) & (inner < high)]):  # As R does, those on an end move a little inwards.
        inner = np.clip(inner, low + (inside[0] - low) / 8, high - (high - inside[-1]) / 8)
    if not len(inside) or np.unique(inner, return_counts=True)[1].max() > 3:  # R stops, or its curve has a gap.
        inner = np.quantile(np.unique(values), shares[1:-1])
    return tuple(map(float, (low, *inner, high)))


def natural_basis(values: Floats, knots: tuple[float, ...]) -> Floats:
    """Columns × rows. Beyond the end knots it goes on in a straight line."""
    padded, ends = np.pad(knots, 3, "edge"), [knots[0], knots[-1]]
    b_spline, free = late("scipy.interpolate").BSpline, np.eye(len(knots) + 2)[:, 1:]
    natural = np.linalg.qr(b_spline(padded, free, 3)(ends, 2).T, "complete")[0][:, 2:]
    curve, inside = b_spline(padded, free @ natural, 3), np.clip(values, knots[0], knots[-1])
    found, beyond = curve(inside), np.flatnonzero(inside != values)
    found[beyond] += (values - inside)[beyond, None] * curve(inside[beyond], 1)
    return found.T
