"""Reduces the rows of a least-squares problem to one small triangular matrix."""

import operator
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, reduce

import numpy as np
import scipy.linalg

from core.arrays import Floats, Ints
from core.stats.linear.blocks import BlockedMatrix, Selection, repeated
from core.stats.one_thread import one_thread
from core.task import Task

# Cross-products square the condition number: below this, ten digits survive.
_MOST_CONDITION = 1e3
# Below this many operations, QR is too quick to be worth avoiding.
_CHEAP_QR = 1e7
_ROWS_FOR_SHIFT, _COLUMNS_A_PANEL = 1000, 64
# A column is redundant when what is new in it falls below these shares of its spread, or is rounding error.
_NEW_SHARE, _NEW_SHARE_OF_POWER, _ROUNDING = 1e-7, 1e-11, 1e-14


@dataclass(frozen=True, eq=False)
class Triangle:
    """RᵀR = AᵀA, where A is [X y] less `shift`, each row times the root of its weight and frequency."""

    r: Floats
    # Roughly the columns' means, and zero without an intercept. The intercept absorbs it.
    shift: Floats
    matrix: BlockedMatrix

    @cached_property
    def norms(self) -> Floats:
        return np.linalg.norm(self.r, axis=0)

    @cached_property
    def unshifted_norms(self) -> Floats:
        return self.norms + np.abs(self.shift) * self.norms[0]

    @cached_property
    def tolerances(self) -> Floats:
        shares = np.where(self.matrix.powers, _NEW_SHARE_OF_POWER, _NEW_SHARE)
        return shares * self.norms[:-1] + _ROUNDING * self.unshifted_norms[:-1]

    @cached_property
    def full_rank(self) -> bool:
        return bool(np.all(np.abs(np.diag(self.r))[:-1] > self.tolerances))

    @cached_property
    def inverse(self) -> Floats:
        """Of the part for X, which must have full rank."""
        return upper_inverse(self.r[:-1, :-1])

    def shifted_block(self, rows: Selection) -> Floats:
        xt = self.matrix.block(rows)
        xt -= self.shift[:-1, None]
        return xt

    def basis(self, columns: Ints, task: Task) -> tuple[Floats, Ints]:
        """Orthonormal columns that span the given ones in turn, and which of those added something new."""
        basis, kept = np.empty((len(columns), len(self.r))), list[int]()
        for start in range(0, len(columns), _COLUMNS_A_PANEL):
            task.check()
            panel, earlier = columns[start : start + _COLUMNS_A_PANEL], len(kept)
            for column, rest in zip(panel, _beside(self.r.T[panel], basis[:earlier]), strict=True):
                new = _beside(rest, basis[earlier : len(kept)])
                # Where little is left, rounding error along the earlier panels' directions looms large in it.
                if earlier and self.tolerances[column] < np.linalg.norm(new) < np.linalg.norm(rest) / 10:
                    new = _beside(new, basis[: len(kept)])
                if (size := np.linalg.norm(new)) > self.tolerances[column]:
                    basis[len(kept)] = new / size
                    kept.append(column)
        return basis[: len(kept)].T, np.array(kept, int)


def _beside(lines: Floats, known: Floats) -> Floats:
    """What orthonormal lines leave of these. Gram-Schmidt is orthogonal to rounding error only when done twice."""
    for _ in range(2):
        lines = lines - (lines @ known.T) @ known
    return lines


def triangle_of(matrix: BlockedMatrix, y: Floats, weights: Floats | None, task: Task) -> Triangle:
    """R of [X y]: by Cholesky where that is safe, or else by blocked QR (TSQR; Demmel and others, 2012)."""
    shift = np.zeros(matrix.width + 1)
    weights = matrix.frequencies if weights is None else repeated(weights, matrix.frequencies)
    if matrix.intercept:
        some = slice(0, None, max(1, matrix.rows // _ROWS_FOR_SHIFT))
        xt = np.vstack([matrix.block(some)[1:], y[some]])
        shift[1:] = np.average(
            xt, axis=1, weights=weights[some] if weights is not None and weights[some].any() else None
        )

    def block(span: slice) -> Floats:
        xt = np.empty((matrix.width + 1, len(y[span])))
        np.subtract(matrix.block(span), shift[:-1, None], out=xt[:-1])
        xt[-1] = y[span] - shift[-1]
        if weights is not None:
            xt *= np.sqrt(weights[span])
        return xt

    def blocks(task: Task) -> Iterator[Floats]:
        return map(block, matrix.spans(task)) if matrix.compact is None else _reduced(matrix, y, weights, shift, task)

    if matrix.rows * matrix.width**2 > _CHEAP_QR:
        gram = reduce(operator.iadd, (xt @ xt.T for xt in blocks(task.part(0, 0.6))))
        if triangle := _cholesky_if_safe(gram, shift, matrix):
            return triangle
    r: Floats = np.zeros((len(shift), len(shift)))
    for xt in blocks(task.part(0.6, 1)):
        r = upper_of(np.hstack([r.T, xt]))
    return Triangle(r, shift, matrix)


def upper_of(fresh: Floats) -> Floats:
    """R of the QR decomposition. SciPy's lets other threads run; NumPy's does not."""
    return scipy.linalg.qr(fresh.T, overwrite_a=True, mode="raw", check_finite=False)[1]


def upper_inverse(r: Floats) -> Floats:
    """Of the upper triangle."""
    return scipy.linalg.lapack.dtrtri(np.triu(r).T, lower=True, overwrite_c=True)[0].T if len(r) else r


def inverse_form(correlations: Floats, z: Floats) -> float:
    """zᵀC⁻¹z, with the pseudo-inverse if C is nearly singular."""
    with suppress(np.linalg.LinAlgError):
        if np.all(np.diag(lower := np.linalg.cholesky(correlations)) > 1 / _MOST_CONDITION):
            return float(np.sum(scipy.linalg.solve_triangular(lower, z, lower=True, check_finite=False) ** 2))
    return float(z @ np.linalg.pinv(correlations, hermitian=True) @ z)


def _reduced(matrix: BlockedMatrix, y: Floats, weights: Floats | None, shift: Floats, task: Task) -> Iterator[Floats]:
    """For a compact matrix, a few made-up rows that have the same cross-products as its own."""
    assert matrix.compact
    waiting: list[Floats] = []
    for span in matrix.spans(task, matrix.compact):
        rows, xt, spread = matrix.compact.block(span)
        spread[:, 0] -= shift[:-1]
        xt = np.vstack([xt, y[rows] - shift[-1]])
        if weights is not None:
            xt *= np.sqrt(weights[rows])
        with one_thread():
            few = upper_of(xt).T
        waiting.append(np.vstack([spread @ few[:-1], few[-1]]))
        if span.stop >= matrix.rows or sum(each.shape[1] for each in waiting) > matrix.width:
            yield np.hstack(waiting)
            waiting = []


def _cholesky_if_safe(gram: Floats, shift: Floats, matrix: BlockedMatrix) -> Triangle | None:
    squares = np.diag(gram)
    if not np.all((squares > 0) & np.isfinite(squares)):
        return None
    try:
        triangle = Triangle(np.linalg.cholesky(gram.T).T, shift, matrix)
    except np.linalg.LinAlgError:
        return None
    # With columns of length 1, the inverse's Frobenius norm bounds its largest singular value, without an SVD.
    r, inverse = triangle.r, triangle.inverse
    last = np.append(inverse @ r[:-1, -1], 1) / r[-1, -1]
    size = squares[:-1] @ np.einsum("ij,ij->i", inverse, inverse) + squares @ last**2
    return triangle if size < _MOST_CONDITION**2 else None
