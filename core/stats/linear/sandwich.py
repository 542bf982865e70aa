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
