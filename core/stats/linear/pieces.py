"""A pass over the rows of a least-squares fit, a piece at a time."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import scipy.linalg
import scipy.sparse

from core.arrays import Floats
from core.stats.linear.blocks import Selection
from core.stats.linear.least_squares import LeastSquares
from core.stats.linear.triangle import upper_of
from core.stats.one_thread import one_thread
from core.task import Task

_MOST_CELLS = 2**18


@dataclass(frozen=True, eq=False)
class Piece:
    """Some rows. With several equations, a square matrix has a block of rows and of columns for each."""

    rows: Selection
    xt: Floats
    # If `xt` is a compact form with fewer columns than the model matrix, what takes it to the model's.
    axes: Floats | None = None

    def combined(self, slopes: Floats) -> Floats:
        """The linear predictors: `slopes` times the model matrix."""
        return self.for_xt(slopes) @ self.xt

    def for_xt(self, slopes: Floats) -> Floats:
        """From slopes for the columns."""
        return slopes if self.axes is None else slopes @ self.axes.T

    def for_columns(self, sums: Floats) -> Floats:
        """Takes sums of products with `xt` to the sums with the model's own columns."""
        return sums if self.axes is None else sums @ self.axes

    def square_for_columns(self, square: Floats) -> Floats:
        return square if self.axes is None else turned(square, self.axes)

    def square_for_xt(self, square: Floats) -> Floats:
        return square if self.axes is None else turned(square, self.axes.T)


def turned(square: Floats, turn: Floats) -> Floats:
    """`turn.T @ part @ turn`, for each part of the square that is as wide as `turn` is long."""
    count = len(square) // len(turn)
    right = (square.reshape(-1, len(turn)) @ turn).reshape(count, len(turn), -1)
    return (turn.T @ right).reshape(count * turn.shape[1], -1)


def spans_of(solution: LeastSquares, task: Task) -> Iterator[slice]:
    """The blocks of rows in which to make a pass."""
    matrix = solution.triangle.matrix
    return matrix.spans(task, matrix.compact)


def shifted_piece(solution: LeastSquares, span: slice) -> Piece:
    """Of the shifted columns, which are quicker to have than the orthonormal ones but magnify rounding in products."""
    triangle = solution.triangle
    if not (compact := triangle.matrix.compact):
        return Piece(span, triangle.shifted_block(span))
    rows, xt, spread = compact.block(span)
    spread[:, 0] -= triangle.shift[:-1]
    return Piece(rows, xt, spread.T)


def orthonormal(solution: LeastSquares, shifted: Piece) -> Piece:
    """Its axes are orthonormal too, so a row has the same sum of squares in `xt` as in the model's columns."""
    if shifted.axes is None:
        return Piece(shifted.rows, solution.inverse.T @ shifted.xt)
    along = scipy.sparse.csr_array(shifted.axes) @ solution.inverse
    with one_thread():
        axes, sizes = scipy.linalg.qr(along.T, overwrite_a=True, mode="economic", check_finite=False)
    return Piece(shifted.rows, sizes @ shifted.xt, axes.T)


def shifted_pieces(solution: LeastSquares, task: Task) -> Iterator[Piece]:
    """The model matrix less its shift, a block at a time."""
    return (shifted_piece(solution, span) for span in spans_of(solution, task))


def orthonormal_pieces(solution: LeastSquares, task: Task) -> Iterator[Piece]:
    """Q of the QR decomposition, a block at a time."""
    return (orthonormal(solution, piece) for piece in shifted_pieces(solution, task))


def row_covariances(solution: LeastSquares, root: Floats, task: Task) -> Iterator[tuple[Piece, Floats]]:
    """
    `root` times its transpose is the covariance of every equation's effects. Gives a few rows at a time, of the shifted
    columns, and the covariance of each one's linear predictors: rows × equations × equations.
    """
    equations = len(root) // solution.rank
    whole: Floats = solution.inverse @ root.reshape(equations, solution.rank, -1)
    for piece in shifted_pieces(solution, task):
        own, count = whole, piece.xt.shape[1]
        if piece.axes is not None:
            stacked = (piece.axes @ whole).reshape(equations * len(piece.axes), -1)
            own = upper_of(stacked).T.reshape(equations, len(piece.axes), -1)
        rows = piece.rows.start + np.arange(count) if isinstance(piece.rows, slice) else piece.rows
        has_many = equations > len(piece.xt)
        size = max(_MOST_CELLS // (equations * max(own.shape[2] * (not has_many), equations)), 20)
        # With more equations than columns, it is quicker to multiply out the roots first.
        by_pairs = np.einsum("aik,bjk->ijab", own, own, optimize=True).copy() if has_many else None
        for some in (slice(start, start + size) for start in range(0, count, size)):
            task.check()
            xt = piece.xt[:, some]
            if by_pairs is None:
                spread = (xt.T @ own).transpose(1, 0, 2)
                covariances = spread @ spread.transpose(0, 2, 1)
            else:
                covariances = np.tensordot(xt.T[:, :, None] * xt.T[:, None], by_pairs)
            yield Piece(rows[some], xt, piece.axes), covariances
