"""A pass over the rows of a least-squares fit, a piece at a time."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import scipy.linalg

from core.arrays import Floats
from core.stats.linear.blocks import Selection
from core.stats.linear.least_squares import LeastSquares
from core.stats.linear.triangle import upper_of
from core.task import Task

_MOST_CELLS = 2**18


@dataclass(frozen=True, eq=False)
class Piece:
    """Some rows. With several equations, a square has a run of lines and of columns for each."""

    rows: Selection
    lines: Floats
    # If there are fewer lines than columns, how much of each line is in every column.
    axes: Floats | None = None

    def combined(self, slopes: Floats) -> Floats:
        """The columns times each line of slopes."""
        return self.for_lines(slopes) @ self.lines

    def for_lines(self, slopes: Floats) -> Floats:
        """From slopes for the columns."""
        return slopes if self.axes is None else slopes @ self.axes.T

    def for_columns(self, sums: Floats) -> Floats:
        """From sums with the lines."""
        return sums if self.axes is None else sums @ self.axes

    def square_for_columns(self, square: Floats) -> Floats:
        return square if self.axes is None else turned(square, self.axes)

    def square_for_lines(self, square: Floats) -> Floats:
        return square if self.axes is None else turned(square, self.axes.T)


def turned(square: Floats, turn: Floats) -> Floats:
    """`turn.T @ part @ turn`, for each part of the square that is as wide as `turn` is long."""
    count = len(square) // len(turn)
    right = (square.reshape(-1, len(turn)) @ turn).reshape(count, len(turn), -1)
    return (turn.T @ right).reshape(count * turn.shape[1], -1)


def spans_of(solution: LeastSquares, task: Task) -> Iterator[slice]:
    matrix = solution.triangle.matrix
    return matrix.spans(task, matrix.compact)


def shifted_piece(solution: LeastSquares, span: slice) -> Piece:
    """Of the shifted columns, which are quicker to have than the orthonormal ones but magnify rounding in products."""
    triangle = solution.triangle
    if not (compact := triangle.matrix.compact):
        return Piece(span, triangle.shifted_block(span))
    rows, lines, spread = compact.block(span)
    spread[:, 0] -= triangle.shift[:-1]
    return Piece(rows, lines, spread.T)


def orthonormal(solution: LeastSquares, shifted: Piece) -> Piece:
    """Its axes are orthonormal too, so a row's lines have the same sum of squares as its columns."""
    if shifted.axes is None:
        return Piece(shifted.rows, solution.inverse.T @ shifted.lines)
    axes, sizes = scipy.linalg.qr((shifted.axes @ solution.inverse).T, mode="economic", check_finite=False)
    return Piece(shifted.rows, sizes @ shifted.lines, axes.T)


def shifted_pieces(solution: LeastSquares, task: Task) -> Iterator[Piece]:
    return (shifted_piece(solution, span) for span in spans_of(solution, task))


def orthonormal_pieces(solution: LeastSquares, task: Task) -> Iterator[Piece]:
    return (orthonormal(solution, piece) for piece in shifted_pieces(solution, task))


def row_covariances(solution: LeastSquares, root: Floats, task: Task) -> Iterator[tuple[Piece, Floats]]:
    """
    `root` times its transpose is the covariance of every equation's effects. Gives a few rows at a time, of the shifted
    columns, and the covariance of each one's linear predictors: rows × equations × equations.
    """
    equations = len(root) // solution.rank
    whole: Floats = solution.inverse @ root.reshape(equations, solution.rank, -1)
    for piece in shifted_pieces(solution, task):
        own, count = whole, piece.lines.shape[1]
        if piece.axes is not None:
            stacked = (piece.axes @ whole).reshape(equations * len(piece.axes), -1)
            own = upper_of(stacked).T.reshape(equations, len(piece.axes), -1)
        rows = piece.rows.start + np.arange(count) if isinstance(piece.rows, slice) else piece.rows
        size = max(_MOST_CELLS // (equations * max(own.shape[2], equations)), 20)
        for some in (slice(start, start + size) for start in range(0, count, size)):
            task.check()
            spread = (piece.lines[:, some].T @ own).transpose(1, 0, 2)
            yield Piece(rows[some], piece.lines[:, some], piece.axes), spread @ spread.transpose(0, 2, 1)
