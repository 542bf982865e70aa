"""Covariances of a fit's effects that rest on each row's own score, and not on the model's account of the errors."""

import numpy as np

from core.arrays import Floats
from core.stats.linear.least_squares import LeastSquares
from core.stats.linear.pieces import orthonormal_pieces
from core.task import Task


def root_of(covariance: Floats) -> Floats:
    sizes, axes = np.linalg.eigh(covariance)
    return axes * np.sqrt(np.maximum(sizes, 0))


def white_covariance(solution: LeastSquares, residuals: Floats, task: Task) -> Floats:
    """For independent cases (White, 1980). `residuals` are times their weights, and inflated as HC3 needs."""
    frequencies, meat = solution.triangle.matrix.frequencies, np.zeros((solution.rank, solution.rank))
    scale = residuals if frequencies is None else residuals * np.sqrt(frequencies)
    for piece in orthonormal_pieces(solution, task):
        along = piece.xt * scale[piece.rows]
        meat += piece.square_for_columns(along @ along.T)
    return meat


def row_scores(solution: LeastSquares, residuals: Floats, task: Task) -> Floats:
    """Rows × every equation's effects. `residuals` are equations × rows, and times their weights."""
    scores = np.empty((residuals.shape[1], len(residuals), solution.rank))
    for piece in orthonormal_pieces(solution, task):
        scores[piece.rows] = piece.for_columns(piece.xt.T)[:, None] * residuals.T[piece.rows, :, None]
    return scores.reshape(len(scores), -1)


def newey_west_covariance(solution: LeastSquares, scores: Floats) -> tuple[Floats, int]:
    """
    For `row_scores` in the order of time, and the longest lag that it uses. As R's `sandwich::NeweyWest`: Bartlett's
    kernel, prewhitened by a VAR(1), with the automatic lag of Newey and West (1994).
    """
    rows, triangle = len(scores), solution.triangle
    carried = np.linalg.lstsq(scores[:-1], scores[1:])[0]
    fresh = scores[1:] - scores[:-1] @ carried
    # The lag is chosen for the sum of the scores of the columns as they were given, less any intercept.
    summed = np.zeros(triangle.matrix.width)
    summed[solution.kept[int(triangle.matrix.intercept and solution.rank > 1) :]] = 1
    summed[0] += summed @ triangle.shift[:-1]
    series, lags = fresh @ solution.effects_of(summed), np.arange(1, int(3 * (rows / 100) ** (2 / 9)) + 1)
    products = np.array([series[:-lag] @ series[lag:] for lag in lags])
    ratio = 2 * lags @ products / (series @ series + 2 * products.sum() or 1)
    longest = min(int(1.1447 * (ratio**2 * rows) ** (1 / 3)), rows - 2)
    # Bartlett's weights are those of the overlaps of moving sums.
    sums = np.cumsum(np.pad(fresh, ((longest + 1, longest), (0, 0))), axis=0)
    moving = np.linalg.solve(np.eye(len(carried)) - carried.T, (sums[longest + 1 :] - sums[: -longest - 1]).T)
    return moving @ moving.T / (longest + 1), longest
