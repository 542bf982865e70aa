"""Polychoric correlations in two steps (Olsson 1979): thresholds from the margins, then each pair's likelihood."""

import numpy as np
from scipy import special

from core.arrays import Floats, Ints
from core.task import Task

_FAR, _LARGEST, _STEPS = 9, 0.999, 40
_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(20)


def polychoric(codes: Ints, counts: Floats | None, task: Task) -> Floats:
    """`codes` has a line for each item, of ranks from 0."""
    size, r = int(codes.max()) + 1, np.eye(len(codes))
    for i in range(1, len(codes)):
        task.progress((i / len(codes)) ** 2)
        lines = codes[i] * size
        tables = np.array([np.bincount(lines + other, counts, size**2) for other in codes[:i]], float)
        r[i, :i] = r[:i, i] = _correlations(tables.reshape(i, size, size))
    return r


def _cells(corners: Floats) -> Floats:
    return np.diff(np.diff(corners, axis=1), axis=2)


def _correlations(tables: Floats) -> Floats:
    for table in tables:
        # As in lavaan: an empty cell of a two-by-two table would give ±1, so it gets half a case from its neighbours.
        if not table[2:].any() and not table[:, 2:].any() and not (own := table[:2, :2]).all():
            own += np.array([[0.5, -0.5], [-0.5, 0.5]]) * (1 if own.diagonal().min() == 0 else -1)
    shares = tables / tables.sum(axis=(1, 2), keepdims=True)
    rows, columns = (
        special.ndtri(np.pad(shares.sum(axis=axis).cumsum(axis=1), ((0, 0), (1, 0))).clip(0, 1)).clip(-_FAR, _FAR)
        for axis in (2, 1)
    )
    h, k = rows[:, :, None], columns[:, None, :]
    squares, products, unrelated = (h**2 + k**2) / 2, h * k, special.ndtr(h) * special.ndtr(k)

    def slope(angle: Floats) -> Floats:
        """Of the bivariate normal distribution function, in arcsin ρ (Drezner and Wesolowsky 1990)."""
        angle = angle[:, None, None]
        return np.exp((products * np.sin(angle) - squares) / np.cos(angle) ** 2) / (2 * np.pi)

    angle, edge = np.zeros(len(tables)), np.arcsin(_LARGEST)
    low, high = angle - edge, angle + edge
    for _ in range(_STEPS):
        integral = sum(weight * slope(angle * (1 + node) / 2) for node, weight in zip(_NODES, _WEIGHTS, strict=True))
        chances = _cells(unrelated + integral * angle[:, None, None] / 2).clip(1e-15)
        slopes = _cells(slope(angle))
        score = (shares * slopes / chances).sum(axis=(1, 2))
        # Fisher scoring, which falls back on halving when it would overshoot.
        low, high = np.where(score > 0, angle, low), np.where(score > 0, high, angle)
        step = score / (slopes**2 / chances).sum(axis=(1, 2)).clip(1e-12)
        step = np.where(np.abs(step) <= np.maximum((high - low) * 0.7, 1e-8), step, (low + high) / 2 - angle)
        angle = angle + step
        if np.abs(step).max() < 1e-7:
            break
    return np.sin(angle)


def smoothed(r: Floats, least: float = 1e-4) -> Floats:
    """Correlations found pair by pair need not fit together. This raises the eigenvalues that show it."""
    values, vectors = np.linalg.eigh(r)
    if values[0] > least:
        return r
    raised = vectors * values.clip(least) @ vectors.T
    return raised / np.sqrt(np.outer(np.diag(raised), np.diag(raised)))
