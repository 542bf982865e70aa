"""
Linear models whose errors are correlated within blocks of rows, by Newton's method on the REML or ML criterion
(Jennrich and Schluchter, 1986). Blocks that share a covariance matrix are reduced to a few made-up ones first.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy import sparse

from core.arrays import Array, Floats, Ints
from core.stats.mixed.products import Grouping
from core.stats.mixed.satterthwaite import Satterthwaite
from core.task import Task

_MOST_STEPS, _MOST_HALVINGS, _CONVERGED, _FLAT = 60, 25, 1e-10, 1e-9
_CELLS_A_BATCH = 4_000_000
# Derivatives of the covariance are by complex step, which is exact; the second ones are differences of those.
_TINY, _NUDGE = 1e-30, 1e-5
# The residual variance is not profiled out here, so it has no share of its own in Satterthwaite's df.
_NOT_PROFILED = 10**18


@dataclass(frozen=True, eq=False)
class Structure:
    """
    V = ZΛΛᵀZᵀ + R. The parameters are R's entries if it is unstructured, or else the log of each SD and, for AR(1), the
    inverse tanh of the correlation; and then the entries of each Λ.
    """

    # "independent", "ar1" or "unstructured".
    kind: str
    # For each row: its block, its unit within which errors are correlated, its visit, and which SD it has.
    blocks: Ints
    units: Ints
    visits: Ints
    spreads: Ints
    groupings: Sequence[Grouping]

    @cached_property
    def visit_count(self) -> int:
        return int(self.visits.max()) + 1

    @cached_property
    def spread_count(self) -> int:
        return int(self.spreads.max()) + 1

    @cached_property
    def own_count(self) -> int:
        """Of R's parameters."""
        t = self.visit_count
        return t * (t + 1) // 2 if self.kind == "unstructured" else self.spread_count + (self.kind == "ar1")

    @cached_property
    def _free(self) -> list[Array]:
        return [(np.tri if each.correlated else np.eye)(each.width, dtype=bool) for each in self.groupings]

    @cached_property
    def count(self) -> int:
        return self.own_count + sum(int(each.sum()) for each in self._free)

    def factors(self, theta: Array) -> list[Array]:
        found, start = [], self.own_count
        for free in self._free:
            found.append(np.zeros(free.shape, theta.dtype))
            found[-1][free] = theta[start : (start := start + free.sum())]
        return found

    @cached_property
    def _entries(self) -> Ints:
        places = np.zeros((self.visit_count,) * 2, int)
        places[np.tril_indices(self.visit_count)] = np.arange(self.own_count)
        return np.maximum(places, places.T)

    def between_visits(self, theta: Array) -> Array:
        """The covariance if it is unstructured, and else the correlation."""
        if self.kind == "unstructured":
            return theta[self._entries]
        lags = np.abs(np.subtract.outer(*[np.arange(self.visit_count)] * 2))
        rho = np.tanh(theta[self.spread_count]) if self.kind == "ar1" else 0
        return np.cumprod(np.where(lags[0], rho, 1))[lags]

    def covariances(self, theta: Array, rows: Ints) -> Array:
        """One matrix for each line of `rows`."""
        one, other = rows[:, :, None], rows[:, None]
        together = one == other if self.kind == "independent" else self.units[one] == self.units[other]
        v = together * self.between_visits(theta)[self.visits[one], self.visits[other]]
        if self.kind != "unstructured":
            sds = np.exp(theta[: self.spread_count])
            v = v * sds[self.spreads[one]] * sds[self.spreads[other]]
        for each, factor in zip(self.groupings, self.factors(theta), strict=True):
            u = np.moveaxis(each.zt[:, rows], 0, 2) @ factor
            v = v + (each.codes[one] == each.codes[other]) * (u @ u.mT)
        return v

    def slope(self, theta: Floats, rows: Ints, place: int) -> Floats:
        return self.covariances(theta + 1j * _TINY * (np.arange(len(theta)) == place), rows).imag / _TINY

    def start(self, residuals: Floats) -> Floats:
        share = 1 / (1 + len(self.groupings))
        codes = self.visits if self.kind == "unstructured" else self.spreads
        variances = share * np.maximum(np.bincount(codes, residuals**2) / np.bincount(codes), 1e-6)
        own = np.append(np.log(variances) / 2, [0.3] * (self.kind == "ar1"))
        if self.kind == "unstructured":
            seen = sparse.csr_array((residuals / np.sqrt(variances[codes] / share), (self.units, codes)))
            pairs = (seen.T @ seen).toarray() / np.maximum(((seen != 0).T @ (1.0 * (seen != 0))).toarray(), 1)
            sizes, directions = np.linalg.eigh(pairs)
            pairs = directions * np.maximum(sizes, max(1e-3, -2 * sizes[0])) @ directions.T
            own = (pairs * np.sqrt(np.outer(variances, variances)))[np.tril_indices(len(pairs))]
        return np.concatenate([own, *(np.sqrt(share / len(free)) * np.eye(len(free))[free] for free in self._free)])

    @cached_property
    def by_size(self) -> list[Ints]:
        """For each size of block, a line of rows for each block."""
        order, sizes = np.lexsort((self.spreads, self.visits, self.units, self.blocks)), np.bincount(self.blocks)
        starts = np.cumsum(sizes) - sizes
        return [order[starts[sizes == size, None] + np.arange(size)] for size in np.unique(sizes)]

    def patterns(self, rows: Ints) -> Ints:
        """Numbers alike the lines of `rows` that have one covariance matrix."""
        traits: list[Array] = [self.visits[rows], self.spreads[rows]]
        for codes in (self.units, *(each.codes for each in self.groupings)):
            firsts, places = np.unique(codes[rows], return_index=True, return_inverse=True)[1:]
            traits.append(firsts[places].reshape(rows.shape) % rows.shape[1])
        lines = np.hstack([*traits, *(z[rows] for each in self.groupings for z in each.zt[1:])], dtype=float)
        whole = np.ascontiguousarray(lines).view(f"V{8 * lines.shape[1]}")[:, 0]
        return np.unique(whole, return_inverse=True)[1]


@dataclass(frozen=True, eq=False)
class _Batch:
    # For each pattern: the rows of one block that has it, and how many blocks do.
    rows: Ints
    counts: Floats
    # [block, row, column] of [X y] for made-up blocks with the same cross-products, in order of their patterns.
    columns: Floats
    patterns: Ints


def _batches(structure: Structure, columns: Floats, frequencies: Floats | None, task: Task) -> Iterator[_Batch]:
    for rows in structure.by_size:
        patterns, size = structure.patterns(rows), rows.shape[1]
        alike = np.split(rows[np.argsort(patterns, kind="stable")], np.cumsum(np.bincount(patterns))[:-1])
        step = max(_CELLS_A_BATCH // (size * max(size * structure.count, columns.shape[1])), 1)
        for start in range(0, len(alike), step):
            some, made, counts = alike[start : start + step], [], []
            for own in some:
                task.check()
                weights = np.ones(len(own)) if frequencies is None else frequencies[own[:, 0]]
                flat = columns[own].reshape(len(own), -1) * np.sqrt(weights)[:, None]
                if len(own) > 2 * size and flat.shape[1] < 2000:
                    sizes, directions = np.linalg.eigh(min(flat, flat.T, key=len) @ min(flat, flat.T, key=len).T)
                    kept = sizes > 1e-14 * sizes[-1]
                    is_short = len(flat) <= flat.shape[1]
                    flat = directions[:, kept].T @ flat if is_short else (directions[:, kept] * sizes[kept] ** 0.5).T
                made.append(flat.reshape(len(flat), size, columns.shape[1]) if len(flat) else columns[own[:1]] * 0)
                counts.append(weights.sum())
            places = np.repeat(np.arange(len(some)), [len(each) for each in made])
            yield _Batch(np.array([own[0] for own in some]), np.array(counts), np.concatenate(made), places)


@dataclass(frozen=True, eq=False)
class Correlated:
    """The model at `theta`. It has the names of a mixed model's `Solution` and of that one's `best`."""

    structure: Structure
    batches: Sequence[_Batch]
    # [X y], as `orthonormal_columns` gives them.
    columns: Floats
    reml: bool
    theta: Floats
    task: Task

    @cached_property
    def _whitenings(self) -> list[Floats]:
        return [
            np.linalg.inv(np.linalg.cholesky(self.structure.covariances(self.theta, each.rows)))
            for each in self.batches
        ]

    def _whitened(self) -> Iterator[tuple[_Batch, Floats, Floats]]:
        for batch, whitening in zip(self.batches, self._whitenings, strict=True):
            self.task.check()
            yield batch, whitening, whitening[batch.patterns] @ batch.columns

    @cached_property
    def _triangle(self) -> Floats:
        products = [np.tensordot(own, own, ((0, 1), (0, 1))) for _, _, own in self._whitened()]
        return np.linalg.cholesky(np.sum(products, axis=0)).T

    @cached_property
    def fixed_root(self) -> Floats:
        return np.linalg.inv(self._triangle[:-1, :-1])

    @cached_property
    def fixed(self) -> Floats:
        return self.fixed_root @ self._triangle[:-1, -1]

    @cached_property
    def criterion(self) -> float:
        """−2 log likelihood, which is infinite where V is no covariance matrix."""
        try:
            diagonal = np.diag(self._triangle)
        except np.linalg.LinAlgError:
            return np.inf
        found = diagonal[-1] ** 2 + self.reml * np.sum(2 * np.log(diagonal[:-1]) - np.log(2 * np.pi))
        for batch, whitening in zip(self.batches, self._whitenings, strict=True):
            found += batch.counts @ np.sum(np.log(2 * np.pi) - 2 * np.log(np.diagonal(whitening, 0, 1, 2)), axis=1)
        return float(found) if np.isfinite(found) else np.inf

    @cached_property
    def _derivatives(self) -> tuple[Floats, Floats, Floats, Floats]:
        """The gradient, the Hessian, a stand-in for it that curves upwards, and the slopes of XᵀV⁻¹X once whitened."""
        structure, theta, count, rank = self.structure, self.theta, len(self.theta), len(self.fixed)
        to_own = np.block([[self.fixed_root, -self.fixed[:, None]], [np.eye(1, rank + 1, rank)]])
        gradient, slopes = np.zeros(count), np.zeros((count, rank + 1, rank + 1))
        expected, observed, bend = np.zeros((3, count, count))
        curved = range(structure.own_count * (structure.kind == "unstructured"), count)
        for batch, whitening, own in self._whitened():
            own, moves = own @ to_own, []
            left, identities = own if self.reml else own[:, :, -1:], np.eye(own.shape[1]) * batch.counts[:, None, None]
            scatter = np.add.reduceat(left @ left.mT, np.flatnonzero(np.diff(batch.patterns, prepend=-1)))
            pull = whitening.mT @ (identities - scatter) @ whitening
            for k in range(count):
                self.task.check()
                slope = structure.slope(theta, batch.rows, k)
                moves.append(whitening @ slope @ whitening.mT)
                gradient[k] += np.vdot(pull, slope)
                slopes[k] += np.tensordot(own, moves[k][batch.patterns] @ own, ((0, 1), (0, 1)))
                for j in (j for j in curved if j <= k):
                    nudged = structure.slope(theta + _NUDGE * (np.arange(count) == j), batch.rows, k)
                    bend[j, k] = bend[k, j] = bend[j, k] + np.vdot(pull, nudged - slope) / _NUDGE
            d = np.array(moves)
            expected += (d * batch.counts[:, None, None]).reshape(count, -1) @ d.reshape(count, -1).T
            observed += 2 * (scatter @ d).reshape(count, -1) @ d.reshape(count, -1).T
        of_x, across = slopes[:, :-1, :-1].reshape(count, -1), slopes[:, :-1, -1]
        hessian = observed - expected - self.reml * of_x @ of_x.T - 2 * across @ across.T + bend
        sizes, directions = np.linalg.eigh(bend)
        return gradient, hessian, expected + directions * np.abs(sizes) @ directions.T, slopes[:, :-1, :-1]

    def _directions(self, hessian: Floats) -> tuple[Floats, bool]:
        """A root of its inverse, without the directions in which it is flat; and whether it never curves down."""
        scale = np.sqrt(np.maximum(np.diag(self._derivatives[2]), 1e-30))
        scale = np.maximum(scale, 1e-6 * np.median(scale))
        sizes, directions = np.linalg.eigh(hessian / np.outer(scale, scale))
        return directions[:, sizes > _FLAT] / np.sqrt(sizes[sizes > _FLAT]) / scale[:, None], sizes[0] > -1e-5

    @cached_property
    def _step(self) -> Floats:
        gradient, hessian, safe, _ = self._derivatives
        root, is_bowl = self._directions(hessian)
        root = root if is_bowl else self._directions(safe)[0]
        return -root @ (gradient @ root)

    @property
    def converged(self) -> bool:
        return bool(-self._derivatives[0] @ self._step < _CONVERGED * max(1e3, len(self.columns)) / 10)

    @classmethod
    @np.errstate(all="ignore")
    def fit(cls, structure: Structure, columns: Floats, frequencies: Floats | None, reml: bool, task: Task) -> Self:
        """All the rows of a block have one frequency, which counts whole blocks."""
        batches = list(_batches(structure, columns, frequencies, task))
        best = cls(structure, batches, columns, reml, structure.start(columns[:, -1]), task)
        for done in range(_MOST_STEPS):
            task.progress(1 - 0.8**done)
            settled = best.converged
            steps = (best._step / 2**halved for halved in range(1 if settled else _MOST_HALVINGS))
            tries = (cls(structure, batches, columns, reml, best.theta + step, task) for step in steps)
            if not (better := next((each for each in tries if each.criterion <= best.criterion), None)):
                break
            best = better
            if settled:
                break
        best.satterthwaite  # noqa: B018  While the task is still the one that is running.
        return best

    @cached_property
    def satterthwaite(self) -> Satterthwaite:
        _, hessian, _, slopes = self._derivatives
        return Satterthwaite(np.tensordot(self._directions(hessian)[0].T, slopes, 1), _NOT_PROFILED)

    @property
    def best(self) -> Self:
        return self

    @cached_property
    def sds(self) -> Floats:
        """Of the errors, for each visit if they are unstructured, and else for each of `spreads`."""
        if self.structure.kind == "unstructured":
            return np.sqrt(np.abs(np.diag(self.structure.between_visits(self.theta))))
        return np.exp(self.theta[: self.structure.spread_count])

    @cached_property
    def row_sds(self) -> Floats:
        return self.sds[self.structure.visits if self.structure.kind == "unstructured" else self.structure.spreads]

    @cached_property
    def variance(self) -> float:
        return float(np.mean(self.row_sds**2))

    @cached_property
    def factors(self) -> list[Floats]:
        """With unstructured errors, the units come last and have no effects."""
        units = [np.zeros((1, 1))] * (self.structure.kind == "unstructured")
        return [each / np.sqrt(self.variance) for each in self.structure.factors(self.theta)] + units

    def _blocks(self) -> Iterator[tuple[Ints, Floats]]:
        """Lines of rows, and the inverse of the Cholesky factor of each one's covariance."""
        for rows in self.structure.by_size:
            for some in np.array_split(rows, min(rows.size * rows.shape[1] // _CELLS_A_BATCH + 1, len(rows))):
                firsts, places = np.unique(self.structure.patterns(some), return_index=True, return_inverse=True)[1:]
                yield (
                    some,
                    np.linalg.inv(np.linalg.cholesky(self.structure.covariances(self.theta, some[firsts])))[places],
                )

    def weighed(self, values: Floats) -> tuple[Floats, Floats, Floats]:
        """V⁻¹ times the values; that over its SD; and the values made uncorrelated, each given those before it."""
        weighed, scaled, whitened = np.empty((3, len(values)))
        for rows, whitening in self._blocks():
            whitened[rows] = np.einsum("bij,bj->bi", whitening, values[rows])
            weighed[rows] = np.einsum("bij,bi->bj", whitening, whitened[rows])
            scaled[rows] = weighed[rows] / np.linalg.norm(whitening, axis=1)
        return weighed, scaled, whitened

    @cached_property
    def residuals(self) -> tuple[Floats, Floats, Floats]:
        return self.weighed(self.columns @ np.append(-self.fixed, 1))

    @cached_property
    def blups(self) -> list[Floats]:
        return [
            factor @ factor.T @ np.array([np.bincount(each.codes, z * self.residuals[0]) for z in each.zt])
            for each, factor in zip(self.structure.groupings, self.structure.factors(self.theta), strict=True)
        ] + [np.zeros((1, self.structure.units.max() + 1))] * (self.structure.kind == "unstructured")
