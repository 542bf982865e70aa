"""Satterthwaite's degrees of freedom, as in lmerTest (Kuznetsova, Brockhoff and Christensen, 2017)."""

from dataclasses import dataclass

import numpy as np

from core.arrays import Floats
from core.stats.mixed.criterion import Factored
from core.stats.mixed.search import Curvature


@dataclass(frozen=True, eq=False)
class Satterthwaite:
    """Combinations are given in units in which the coefficients are uncorrelated and have a variance of one."""

    # How the coefficients' covariance moves along each of some uncorrelated directions among the variances.
    slopes: Floats
    residual_df: int

    @classmethod
    def of(cls, best: Factored, curvature: Curvature) -> "Satterthwaite":
        curved = curvature.values > curvature.flat
        directions = curvature.vectors[:, curved] / np.sqrt(curvature.values[curved])
        whitening = np.linalg.inv(best.fixed_root)
        return cls(whitening @ np.tensordot(directions.T, curvature.covariance_slopes, 1) @ whitening.T, best.df)

    def df(self, combinations: Floats) -> Floats:
        """2v² / Var(v) for the variance v of each. With σ² profiled out, its own share of that is 1 / `residual_df`."""
        sizes = np.linalg.norm(combinations, axis=1, keepdims=True)
        units = combinations / np.where(sizes > 0, sizes, 1)
        shares = (np.einsum("ij,ij->i", units @ slope, units) ** 2 for slope in self.slopes)
        return 1 / sum(shares, np.full(len(units), 1 / self.residual_df))

    def denominator_df(self, combinations: Floats) -> float:
        """Of the F that tests them together: Fai and Cornelius's match to the mean of a sum of squared ts."""
        each = self.df(np.linalg.svd(combinations, full_matrices=False)[2])
        if np.ptp(each) < 1e-4 * each.min():
            return float(each.mean())
        if each.min() <= 2:
            return 2.0
        mean = np.sum(each / (each - 2))
        return float(2 * mean / (mean - len(each)))
