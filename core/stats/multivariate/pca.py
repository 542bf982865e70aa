"""Principal components of centred data. `x` is rows × columns, and `counts` are frequency weights."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from typing import Any

import numpy as np

from core.arrays import Floats
from core.late import late
from core.parallel import mapped, unstoppable
from core.stats.one_thread import one_thread
from core.task import Task

_MOST_QUICK = 2000
_CELLS_A_BLOCK, _FEWEST_ROWS_A_BLOCK = 2**20, 1000
_FEWEST_SHARED, _WIDEST_SHARED = 4, 500
# Cross-products square the condition number. A variance below this share of the largest needs the SVD.
_SMALLEST_FROM_PRODUCTS = 1e-8
_NEGLIGIBLE_SD = 1e-11
_OJA_STEPS = 50_000


@dataclass(frozen=True, eq=False)
class Components:
    # Of every component that the shape of the data allows, largest first.
    sds: Floats
    # A column for each of the first components. Its largest entry is positive.
    loadings: Floats

    @property
    def shares(self) -> Floats:
        return self.sds**2 / np.sum(self.sds**2)

    @property
    def rank(self) -> int:
        return int(np.count_nonzero(self.sds))

    def whitening(self) -> Floats:
        """Turns rows into uncorrelated scores of variance 1, leaving out components that have no spread."""
        kept = min(self.rank, self.loadings.shape[1])
        return self.loadings[:, :kept] / self.sds[:kept]


def principal_components(x: Floats, most: int, task: Task, counts: Floats | None = None) -> Components:
    """From the cross-products of the shorter side, unless accuracy needs the SVD."""
    (rows, width), cases = x.shape, len(x) if counts is None else counts.sum()
    x = x if counts is None else x * np.sqrt(counts)[:, None]
    possible, wide = min(rows - 1, width), width >= rows
    tall, is_long = x.T if wide else x, possible > _MOST_QUICK
    blocks = np.array_split(tall, -(-tall.size // max(_CELLS_A_BLOCK, 4 * min(x.shape) ** 2)))
    products = sum(_shared_out(lambda block: block.T @ block, blocks, min(x.shape), task.part(0, 0.8)))
    with unstoppable(task, is_long), _threads_for(min(x.shape)):
        squares, vectors = np.linalg.eigh(products)
    squares, vectors = squares[::-1][:possible], vectors[:, ::-1][:, : min(most, possible)]
    if squares[-1] > _SMALLEST_FROM_PRODUCTS * squares[0]:
        lengths = np.sqrt(squares)
        loadings = scores_of(tall, vectors / lengths[:most]).T if wide else vectors
    else:
        with unstoppable(task, is_long):
            _, lengths, directions = np.linalg.svd(x if wide else _triangle(blocks, task), full_matrices=False)
        lengths = np.where(lengths > _NEGLIGIBLE_SD * lengths[0], lengths, 0)[:possible]
        loadings = directions[: min(most, possible)].T
    return Components(lengths / np.sqrt(cases - 1), loadings * largest_signs(loadings))


def scores_of(x: Floats, weights: Floats) -> Floats:
    """`x @ weights`, transposed."""
    xt, size = np.empty((weights.shape[1], len(x))), max(_CELLS_A_BLOCK // x.shape[1], _FEWEST_ROWS_A_BLOCK)
    spans = [slice(start, start + size) for start in range(0, len(x), size)]
    _shared_out(lambda span: np.matmul(weights.T, x[span].T, out=xt[:, span]), spans, weights.shape[1], Task())
    return xt


def _threads_for(width: int) -> AbstractContextManager[object]:
    return nullcontext() if width > _WIDEST_SHARED else one_thread()


def _shared_out(product: Callable[[Any], Floats], blocks: Sequence[Any], width: int, task: Task) -> list[Floats]:
    """BLAS shares a product among cores by its result, which gains little if that is narrow. This shares out blocks."""
    with _threads_for(width):
        return mapped(product, blocks, task, in_parallel=width <= _WIDEST_SHARED and len(blocks) >= _FEWEST_SHARED)


def _triangle(blocks: list[Floats], task: Task) -> Floats:
    triangle, linalg = blocks[0][:0], late("scipy.linalg")
    for block in blocks:
        task.check()
        triangle = linalg.qr(np.vstack([triangle, block]), mode="raw", overwrite_a=True, check_finite=False)[1]
    return triangle


def largest_signs(loadings: Floats) -> Floats:
    """The sign of each column's largest entry. Of entries equal but for rounding, the first counts."""
    sizes = np.abs(loadings)
    leading = (sizes >= sizes.max(axis=0) * (1 - 1e-10)).argmax(axis=0)
    return np.where(loadings[leading, np.arange(loadings.shape[1])] < 0, -1.0, 1.0)


def above_noise(components: Components, rows: int, width: int) -> int:
    """How many pass the largest share that unrelated columns of equal spread give (the Marchenko-Pastur edge)."""
    return int(np.count_nonzero(components.shares > (1 + np.sqrt(width / (rows - 1))) ** 2 / width))


def compacted(x: Floats) -> Floats:
    """Rows as far apart as those of `x`, in no more columns than there are rows."""
    if x.shape[1] <= len(x):
        return x
    squares, vectors = np.linalg.eigh(x @ x.T)
    return vectors * np.sqrt(squares.clip(0))


def oja(covariance: Floats, count: int, seed: int, task: Task) -> Floats | None:
    """
    Loadings by Oja's (1982) rule, with each step averaged over the rows, and each component taken out before the next.
    None if two components are too alike in size for it to settle.
    """
    random, found = np.random.default_rng(seed), []
    for _ in range(count):
        task.check()
        weights = random.normal(size=len(covariance))
        weights, rate = weights / np.linalg.norm(weights), 0.5 / np.linalg.norm(covariance)
        for _ in range(_OJA_STEPS):
            pull = covariance @ weights
            weights = weights + (step := rate * (pull - (weights @ pull) * weights))
            if step @ step < 1e-24:
                break
        else:
            return None
        found.append(weights)
        covariance = covariance - (weights @ pull) * np.outer(weights, weights)
    return np.array(found).T * largest_signs(np.array(found).T)
