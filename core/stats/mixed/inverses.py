"""Inverses of positive definite matrices: very many small ones, or one large one."""

from collections.abc import Iterator

import numpy as np

from core.arrays import Floats
from core.task import Task

_SMALL, _BAND = 48, 128


def times(left: Floats, right: Floats) -> Floats:
    """Products of stacks of matrices. The stack is the last axis, which keeps NumPy's inner loops long."""
    return np.einsum("ijg,jkg->ikg", left, right)


def stack_inverse(stack: Floats) -> tuple[Floats, float]:
    """By the sweep operator. Also gives the sum of the log determinants."""
    swept, log_determinant = stack.copy(), 0.0
    for i in range(len(stack)):
        line = swept[i].copy()
        if not line[i].min() > 0:
            raise np.linalg.LinAlgError
        log_determinant += float(np.log(line[i]).sum())
        scaled = line / line[i]
        swept -= line[:, None] * scaled
        swept[i] = swept[:, i] = scaled
        swept[i, i] = -1 / line[i]
    return -swept, log_determinant


def inverse_cholesky(matrix: Floats, task: Task) -> Floats:
    """
    Overwrites the matrix with L⁻¹, where LLᵀ is the matrix. By halves, since products let other threads run and can be
    cancelled between, and LAPACK through SciPy does neither.
    """
    if len(matrix) <= _SMALL:
        matrix[:] = np.tril(np.linalg.inv(np.linalg.cholesky(matrix.T)))
        return matrix
    half = len(matrix) // 2
    first = inverse_cholesky(matrix[:half, :half], task)
    beside = _lower_times(first, matrix[:half, half:], task)
    second, back = matrix[half:, half:], np.empty(beside.shape)
    # Only the upper triangle of what is left is ever read.
    for start, end in _bands(len(second), task):
        second[start:end, start:] -= beside[:, start:end].T @ beside[:, start:]
    for start, end in _bands(half, task):
        np.matmul(first[start:, start:end].T, beside[start:], out=back[start:end])
    matrix[half:, :half], matrix[:half, half:] = -_lower_times(inverse_cholesky(second, task), back.T, task), 0
    return matrix


def _bands(count: int, task: Task) -> Iterator[tuple[int, int]]:
    for start in range(0, count, _BAND):
        task.check()
        yield start, start + _BAND


def _lower_times(lower: Floats, right: Floats, task: Task) -> Floats:
    """A product that skips most of the zeros."""
    product = np.empty(right.shape)
    for start, end in _bands(len(lower), task):
        np.matmul(lower[start:end, :end], right[:end], out=product[start:end])
    return product


def lower_gram(lower: Floats, task: Task) -> Floats:
    """LᵀL for a lower triangular L."""
    gram = np.empty(lower.shape)
    for start, end in _bands(len(lower), task):
        np.matmul(lower[start:, start:end].T, lower[start:, :end], out=gram[start:end, :end])
        gram[:start, start:end] = gram[start:end, :start].T
    return gram
