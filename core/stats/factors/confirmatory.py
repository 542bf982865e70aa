"""
Confirmatory factor models by maximum likelihood (Jöreskog 1969), with Fisher scoring. Factors have variance 1.

Each parameter moves the implied covariances by abᵀ + baᵀ for two vectors, so scores and information need no Jacobian.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import special

from core.arrays import Floats, Ints
from core.stats.factors.extraction import discrepancy
from core.task import Task

_MOST_STEPS, _RUNAWAY, _UNIDENTIFIED = 500, 30, 1e-9


def pairs_of(pairs: object) -> Ints:
    return np.array(pairs, np.intp).reshape(-1, 2)


@dataclass(frozen=True, eq=False)
class Pattern:
    """The free parameters, in this order, each as a pair of places."""

    # An item and a factor.
    loadings: Ints
    # Two factors.
    correlations: Ints
    # Two items, or one item twice for its variance.
    residuals: Ints

    @classmethod
    def of(cls, items: int, loadings: Ints, correlated: Ints) -> "Pattern":
        between = np.column_stack(np.triu_indices(int(loadings[:, 1].max(initial=-1)) + 1, 1))
        return cls(loadings, between, np.vstack([np.arange(items).repeat(2).reshape(-1, 2), correlated]))

    def split(self, values: Floats) -> list[Floats]:
        return np.split(values, np.cumsum([len(self.loadings), len(self.correlations)]))


@dataclass(frozen=True, eq=False)
class Solution:
    """Of the correlations `r`."""

    r: Floats
    pattern: Pattern
    values: Floats
    converged: bool = True
    # Residual variances were kept from going below zero, since there was otherwise no solution.
    bounded: bool = False

    @cached_property
    def matrices(self) -> tuple[Floats, Floats, Floats]:
        """Λ, Φ and Θ."""
        pattern, p, k = self.pattern, len(self.r), int(self.pattern.loadings[:, 1].max(initial=-1)) + 1
        lam, phi, theta = np.zeros((p, k)), np.eye(k), np.zeros((p, p))
        lam[*pattern.loadings.T], between, residuals = pattern.split(self.values)
        phi[*pattern.correlations.T] = phi.T[*pattern.correlations.T] = between
        theta[*pattern.residuals.T] = theta.T[*pattern.residuals.T] = residuals
        return lam, phi, theta

    @cached_property
    def implied(self) -> Floats:
        lam, phi, theta = self.matrices
        return lam @ phi @ lam.T + theta

    @cached_property
    def weight(self) -> Floats:
        return np.linalg.inv(self.implied)

    @cached_property
    def misfit(self) -> float:
        return discrepancy(self.r, self.implied) if np.linalg.eigvalsh(self.implied)[0] > 1e-12 else np.inf

    @property
    def df(self) -> int:
        return len(self.r) * (len(self.r) + 1) // 2 - len(self.values)

    def directions(self, pattern: Pattern) -> tuple[Floats, Floats]:
        """The vectors a and b, a line for each parameter."""
        (lam, phi, _), unit = self.matrices, np.eye(len(self.r))
        (item, factor), (one, other), (i, j) = pattern.loadings.T, pattern.correlations.T, pattern.residuals.T
        a = np.vstack([unit[item], lam.T[one], unit[i] / (1 + (i == j))[:, None]])
        return a, np.vstack([(lam @ phi).T[factor], lam.T[other], unit[j]])

    def score(self, pattern: Pattern) -> Floats:
        a, b = self.directions(pattern)
        return np.sum(a @ (self.weight @ (self.r - self.implied) @ self.weight) * b, axis=1)

    def information_with(self, pattern: Pattern) -> Floats:
        """Expected, for one case: a line for each parameter of that pattern, and a column for each of its own."""
        (a, b), (c, d) = self.directions(pattern), (self.weight @ each.T for each in self.directions(self.pattern))
        return (a @ c) * (b @ d) + (a @ d) * (b @ c)

    @cached_property
    def information(self) -> Floats:
        return self.information_with(self.pattern)

    @cached_property
    def inverse_information(self) -> Floats:
        return np.linalg.pinv(self.information, rcond=1e-14, hermitian=True)

    def unidentified(self) -> Floats:
        """How much each parameter takes part in a change that no covariance would show."""
        scale = np.sqrt(np.diag(self.information)).clip(1e-6)
        values, vectors = np.linalg.eigh(self.information / np.outer(scale, scale))
        return np.linalg.norm(vectors[:, values < _UNIDENTIFIED], axis=1)

    def standardized(self) -> tuple[Floats, Floats]:
        """Every parameter with the items at variance 1 and residuals as correlations, and the Jacobian of that."""
        pattern, (a, b), p = self.pattern, self.directions(self.pattern), len(self.r)
        # The logs of the variances that are divided by, and their slopes: none, the items', and the residuals'.
        first = len(pattern.loadings) + len(pattern.correlations)
        residual = self.values[first : first + p]
        variances = np.concatenate([[1], np.diag(self.implied), np.where(residual > 0, residual, np.nan)])
        slopes = np.vstack([np.zeros(len(a)), 2 * (a * b).T, np.eye(len(a))[first : first + p]]) / variances[:, None]
        (i, j), none = pattern.residuals.T, np.zeros(len(pattern.correlations), int)
        one = np.concatenate([1 + pattern.loadings[:, 0], none, 1 + i + p * (i != j)])
        other = np.concatenate([0 * pattern.loadings[:, 0], none, 1 + j + p * (i != j)])
        scale = 1 / np.sqrt(variances[one] * variances[other])
        values = self.values * scale
        return values, np.diag(scale) - values[:, None] * (slopes[one] + slopes[other]) / 2

    def modifications(self, fixed: Pattern) -> tuple[Floats, Floats]:
        """For each fixed parameter, the score statistic for one case and the expected change (Sörbom 1989)."""
        (a, b), shared = self.directions(fixed), self.information_with(fixed)
        aw, bw = a @ self.weight, b @ self.weight
        own = np.sum(aw * a, axis=1) * np.sum(bw * b, axis=1) + np.sum(aw * b, axis=1) ** 2
        left, score = own - np.sum(shared @ self.inverse_information * shared, axis=1), self.score(fixed)
        change = score / np.where(left > 1e-7 * own, left, np.nan)
        return score * change, change

    def kurtosis(self, z: Floats, counts: Floats | None) -> float:
        """The variance of the cases' fit, by which the scaled χ² starts. `z` are the standardised rows."""
        distances = np.einsum("ij,ij->i", z @ self.weight, z)
        return float(np.average(distances**2, weights=counts) - np.sum((own := self.weight @ self.r) * own.T)) / 2

    def satorra_bentler(self, z: Floats, counts: Floats | None) -> tuple[float, Floats]:
        """The scaling factor of χ², and the sandwich covariance for one case (Satorra and Bentler 1994)."""
        a, b = (self.weight @ each.T for each in self.directions(self.pattern))
        mean, meat = np.sum(self.r @ a * b, axis=0), np.zeros_like(self.information)
        shares = np.full(len(z), 1 / len(z)) if counts is None else counts / counts.sum()
        for some in (slice(start, start + 5000) for start in range(0, len(z), 5000)):
            scores = ((z[some] @ a) * (z[some] @ b) - mean) * np.sqrt(shares[some, None])
            meat += scores.T @ scores
        bread = self.inverse_information
        return (self.kurtosis(z, counts) - np.sum(bread * meat)) / self.df if self.df else 1, bread @ meat @ bread


def _start(r: Floats, pattern: Pattern) -> Floats:
    """Each factor's first component, shrunk."""
    (item, factor), p = pattern.loadings.T, len(r)
    lam = np.zeros((p, factor.max() + 1))
    for f in range(lam.shape[1]):
        values, vectors = np.linalg.eigh(r[np.ix_(own := item[factor == f], own)])
        lam[own, f] = vectors[:, -1] * np.sqrt(max(values[-1] - (len(own) - values[-1]) / max(len(own) - 1, 1), 0.1))
    lam *= 0.95 / np.count_nonzero(lam, axis=1).clip(1)[:, None]
    sums = lam.T @ r @ lam
    between = sums / np.sqrt(np.outer(np.diag(sums), np.diag(sums)))
    residuals = np.diag((1 - np.diag(lam @ between @ lam.T)).clip(0.05))
    return np.concatenate([lam[item, factor], between[*pattern.correlations.T], residuals[*pattern.residuals.T]])


def _scored(fit: Solution, floor: Floats, task: Task) -> Solution:
    for _ in range(_MOST_STEPS):
        task.check()
        score = fit.score(fit.pattern)
        free, step = (fit.values > floor) | (score > 0), np.zeros(len(score))
        step[free] = np.linalg.solve(fit.information[np.ix_(free, free)] + 1e-10 * np.eye(free.sum()), score[free])
        if step @ score < 1e-14:
            return fit
        tried = (replace(fit, values=np.maximum(fit.values + step / 2**half, floor)) for half in range(30))
        better = next((each for each in tried if each.misfit < fit.misfit), None)
        if better is None or np.abs(better.values).max() > _RUNAWAY:
            break
        fit = better
    return replace(fit, converged=bool(step @ score < 1e-10))


def fit_factors(r: Floats, pattern: Pattern, task: Task) -> Solution:
    """Each factor's first item loads positively."""
    start = Solution(r, pattern, _start(r, pattern))
    floor = np.full(len(start.values), -np.inf)
    fit = _scored(start, floor, task)
    if not fit.converged:
        pattern.split(floor)[2][: len(r)] = 0
        fit = _scored(replace(start, bounded=True), floor, task)
    (loadings, between, residuals), factor = pattern.split(fit.values), pattern.loadings[:, 1]
    signs = np.where(loadings[np.unique(factor, return_index=True)[1]] < 0, -1, 1)
    turned = [loadings * signs[factor], between * signs[pattern.correlations].prod(axis=1), residuals]
    return replace(fit, values=np.concatenate(turned))


def independence(r: Floats) -> Solution:
    """The baseline of CFI and TLI."""
    return Solution(r, Pattern.of(len(r), pairs_of([]), pairs_of([])), np.ones(len(r)))


def rmsea(statistic: float, df: int, n: int, scaling: float = 1) -> tuple[float, float, float]:
    """With its 90% interval (Browne and Cudeck 1992). `statistic` has been divided by `scaling`."""
    if df <= 0:
        return np.nan, np.nan, np.nan

    def end(chance: float) -> float:
        if statistic > 1e6:
            return statistic - df - special.ndtri(chance) * np.sqrt(4 * statistic - 2 * df)
        return special.chndtrinc(statistic, df, chance) if special.chdtr(df, statistic) > chance else 0

    middle, low, high = np.sqrt(np.clip([statistic - df, end(0.95), end(0.05)], 0, None) * scaling / (df * n)).tolist()
    return middle, low, high
