"""X and y in the form that loses fewest digits: X orthonormal, and y its least-squares residual in units of its SD."""

import numpy as np

from core.arrays import Floats, Ints
from core.stats.linear.blocks import repeated
from core.stats.linear.least_squares import LeastSquares
from core.stats.linear.pieces import shifted_pieces
from core.stats.linear.triangle import Triangle
from core.task import Task


def orthonormal_columns(ordinary: LeastSquares, y: Floats, task: Task) -> Floats:
    """[X y], as rows × columns."""
    columns = np.empty((len(y), ordinary.rank + 1))
    for piece in shifted_pieces(ordinary, task):
        columns[piece.rows, :-1] = piece.xt.T @ piece.for_xt(ordinary.inverse.T).T
        residuals = y[piece.rows] - ordinary.triangle.shift[-1] - piece.combined(ordinary.slopes)
        columns[piece.rows, -1] = residuals / ordinary.sigma
    return columns


def criterion_offset(ordinary: LeastSquares, weights: Floats | None, reml: bool) -> float:
    """What turns the criterion of those columns into that of X and y as they were."""
    volume = -2 * np.log(np.abs(np.diag(ordinary.inverse[ordinary.kept]))).sum()
    matrix = ordinary.triangle.matrix
    log_weights = 0 if weights is None else repeated(np.log(weights), matrix.frequencies).sum()
    return float(reml * volume + 2 * (ordinary.df if reml else matrix.cases) * np.log(ordinary.sigma) - log_weights)


def hypothesis(triangle: Triangle, tested: Ints, beyond: Ints, task: Task) -> tuple[Floats, Ints]:
    """
    Directions, among the triangle's rows, that the columns `tested` add to all others but those `beyond`, and the
    columns that added them.
    """
    rest = np.setdiff1d(np.arange(triangle.matrix.width), np.concatenate([tested, beyond]))
    basis, kept = triangle.basis(np.concatenate([rest, tested]), task)
    own = np.isin(kept, tested)
    return basis[:, own], kept[own]
