"""Exploratory factors of a correlation matrix `r`, and how many there are."""

from dataclasses import dataclass

import numpy as np
from scipy import optimize

from core.arrays import Bools, Floats
from core.task import Task

# As in R's `factanal`.
LEAST_UNIQUENESS = 0.005
SIMULATIONS, CHANCE_QUANTILE = 100, 0.95
_MOST_STEPS = 2000


@dataclass(frozen=True, eq=False)
class Extraction:
    loadings: Floats
    uniquenesses: Floats
    converged: bool

    @property
    def heywood(self) -> Bools:
        return self.uniquenesses <= LEAST_UNIQUENESS * 1.001

    def residuals(self, r: Floats) -> Floats:
        """Of the correlations between different items."""
        return (r - self.loadings @ self.loadings.T) * (1 - np.eye(len(r)))

    def bartlett(self, r: Floats, n: int) -> float:
        """The likelihood-ratio statistic, with Bartlett's (1950) correction."""
        (p, k), implied = self.loadings.shape, self.loadings @ self.loadings.T + np.diag(self.uniquenesses)
        return max(n - 1 - (2 * p + 5) / 6 - 2 * k / 3, 0) * discrepancy(r, implied)


def discrepancy(observed: Floats, implied: Floats) -> float:
    """The maximum likelihood fit function."""
    ratio = np.linalg.solve(implied, observed)
    return max(float(np.trace(ratio) - np.linalg.slogdet(ratio)[1] - len(ratio)), 0)


def degrees_of_freedom(items: int, factors: int) -> int:
    return ((items - factors) ** 2 - items - factors) // 2


def _axes(matrix: Floats, k: int, less: float = 0) -> Floats:
    values, vectors = np.linalg.eigh(matrix)
    return vectors[:, : -k - 1 : -1] * np.sqrt((values[: -k - 1 : -1] - less).clip(0))


def extract(r: Floats, k: int, method: str, task: Task) -> Extraction:
    """By maximum likelihood (Jöreskog 1967), minimum residual (Harman and Jones 1966) or iterated principal axes."""
    unexplained = 1 / np.diag(np.linalg.inv(r))

    def loadings(psi: Floats) -> Floats:
        task.check()
        sd = np.sqrt(psi)
        return sd[:, None] * _axes(r / np.outer(sd, sd), k, 1) if method == "ml" else _axes(r - np.diag(psi), k)

    def criterion(psi: Floats) -> tuple[float, Floats]:
        own = loadings(psi)
        if method == "ml":
            sizes, gap = (own**2).T @ (1 / psi), (own**2).sum(axis=1) + psi - 1
            return np.sum(np.log(psi) + 1 / psi) + np.sum(np.log1p(sizes) - sizes), gap / psi**2
        residuals = r - np.diag(psi) - own @ own.T
        return np.sum(residuals**2) / 2, -np.diag(residuals)

    psi = unexplained.clip(LEAST_UNIQUENESS)
    if method == "pa":
        for _ in range(_MOST_STEPS):
            last, psi = psi, (1 - (loadings(psi) ** 2).sum(axis=1)).clip(LEAST_UNIQUENESS)
            if np.abs(psi - last).max() < 1e-8:
                break
        return Extraction(loadings(psi), psi, bool(np.abs(psi - last).max() < 1e-4))
    start, bounds = (1 - k / len(r) / 2) * psi, optimize.Bounds(LEAST_UNIQUENESS, 1)
    limits = {"ftol": 1e-15, "gtol": 1e-7, "maxiter": _MOST_STEPS}
    found = optimize.minimize(criterion, start, jac=True, method="L-BFGS-B", bounds=bounds, options=limits)
    slope = found.x - (found.x - found.jac).clip(LEAST_UNIQUENESS, 1)
    return Extraction(loadings(found.x), found.x, bool(np.abs(slope * found.x).max() < 1e-3))


def chance_eigenvalues(p: int, n: int, seed: int, task: Task) -> Floats:
    """What `p` unrelated normal items seldom exceed, largest first. Bartlett's decomposition spares making the rows."""
    random, found = np.random.default_rng(seed), []
    for _ in range(SIMULATIONS):
        task.check()
        root = np.tril(random.normal(size=(p, p)), -1) + np.diag(np.sqrt(random.chisquare(n - 1 - np.arange(p))))
        root /= np.linalg.norm(root, axis=1, keepdims=True)
        found.append(np.linalg.eigvalsh(root @ root.T)[::-1])
    return np.quantile(found, CHANCE_QUANTILE, axis=0)


def parallel_analysis(r: Floats, n: int, seed: int, task: Task) -> int:
    """How many leading eigenvalues exceed chance (Horn 1965; Glorfeld 1995). Needs more rows than items."""
    values, reach = np.linalg.eigvalsh(r)[::-1], (np.sqrt(len(r)) + 3) / np.sqrt(n - 1)
    # Chance stays within these bounds (Davidson and Szarek 2001), so a clear gap needs no simulation.
    above = values > (1 + reach) ** 2
    if reach >= 1 or values[above.argmin()] > (1 - reach) ** 2:
        above = values > chance_eigenvalues(len(r), n, seed, task)
    return int(above.argmin())


def kmo(r: Floats) -> tuple[float, Floats]:
    """Kaiser and Rice's (1974) measure of sampling adequacy, overall and for each item."""
    inverse = np.linalg.inv(r)
    plain = (r**2).sum(axis=0) - 1
    partial = (inverse**2 / np.outer(np.diag(inverse), np.diag(inverse))).sum(axis=0) - 1
    with np.errstate(invalid="ignore"):
        return plain.sum() / (plain + partial).sum(), plain / (plain + partial)
