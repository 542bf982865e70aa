"""The predictors' cross-products: held whole when there are more rows than predictors, and implied otherwise."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.linalg import lapack

from core.arrays import Floats, Ints

# SciPy's Cholesky is the quicker, but holds the GIL.
_MOST_FOR_SCIPY = 400
_NEGLIGIBLE = 1e-12
Solve = Callable[[Floats], Floats]


@dataclass(frozen=True, eq=False)
class ExplicitGram:
    matrix: Floats

    def only(self, places: Ints) -> "ExplicitGram":
        return ExplicitGram(self.matrix.take(places, 0).take(places, 1))

    def times(self, places: Ints, values: Floats) -> Floats:
        """Times a vector, or each row of a matrix, that is zero except at these places."""
        return values @ self.matrix.take(places, 0)

    def between(self, places: Ints, other: int) -> Floats:
        return self.matrix[other].take(places)

    def solver(self, places: Ints, ridge: float) -> Solve:
        return _solver(self.only(places).matrix, ridge)

    def axes(self) -> tuple[Floats, Floats]:
        """The eigenvalues above zero, largest first, and the eigenvectors as rows."""
        values, vectors = np.linalg.eigh(self.matrix)
        kept = np.flatnonzero(values > _NEGLIGIBLE * values[-1])[::-1]
        return values[kept], vectors.T[kept]


@dataclass(frozen=True, eq=False)
class ImplicitGram:
    """`xt @ xt.T / count`."""

    xt: Floats
    count: int

    def only(self, places: Ints) -> "ImplicitGram":
        return ImplicitGram(self.xt.take(places, 0), self.count)

    def times(self, places: Ints, values: Floats) -> Floats:
        some = self.xt if len(places) == len(self.xt) and _in_order(places) else self.xt.take(places, 0)
        return (values @ some / self.count) @ self.xt.T

    def between(self, places: Ints, other: int) -> Floats:
        return self.xt.take(places, 0) @ self.xt[other] / self.count

    def solver(self, places: Ints, ridge: float) -> Solve:
        some, count = self.xt.take(places, 0), self.count
        if len(places) <= some.shape[1] or ridge < 1e-5:
            direct = _solver(np.dot(some, some.T), ridge * count)
            return lambda right: direct(right * count)
        by_rows = _solver(np.dot(some.T, some), ridge * count)
        return lambda right: (right - some @ by_rows(right @ some)) / ridge

    def axes(self) -> tuple[Floats, Floats]:
        values, vectors = ExplicitGram(self.xt.T @ self.xt / self.count).axes()
        return values, (vectors / np.sqrt(values * self.count)[:, None]) @ self.xt.T


Products = ExplicitGram | ImplicitGram


def products_of(xt: Floats, counts: Floats | None = None) -> Products:
    """XᵀX over the number of cases, in whichever form is smaller."""
    width, count = xt.shape
    xt = xt if counts is None else xt * np.sqrt(counts / counts.mean())
    return ExplicitGram(np.dot(xt, xt.T) / count) if width < count else ImplicitGram(xt, count)


def _in_order(places: Ints) -> bool:
    return bool(np.all(places[1:] > places[:-1]))


def _solver(fresh: Floats, ridge: float) -> Solve:
    fresh.flat[:: len(fresh) + 1] += ridge
    try:
        if len(fresh) > _MOST_FOR_SCIPY:
            upper = np.linalg.cholesky(fresh).T
            return lambda right: lapack.dpotrs(upper, right)[0]
    except np.linalg.LinAlgError:
        return partial(np.linalg.solve, fresh)
    lower, failed = lapack.dpotrf(fresh.T, lower=True, clean=False)
    if failed or not len(fresh):
        return partial(np.linalg.solve, fresh)
    return lambda right: lapack.dpotrs(lower, right, lower=True)[0]
