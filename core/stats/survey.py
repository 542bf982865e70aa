"""
Design-based errors for a weighted sample, by Taylor linearisation (Binder 1983, "On the variances of asymptotically
normal estimators from complex surveys"). Clusters are taken as drawn with replacement, as in R's survey package.
"""

from dataclasses import dataclass

import numpy as np

from core.arrays import Floats, Ints
from core.late import late
from core.stats.estimates import Estimates


@dataclass(frozen=True, eq=False)
class SampleDesign:
    """For the rows that an analysis uses. Clusters and strata are counted over the whole sample."""

    weights: Floats
    # Each row's cluster, and each cluster's stratum, from 0. Every stratum has at least two clusters.
    cluster: Ints
    stratum_of_cluster: Ints

    def take(self, rows: Ints) -> "SampleDesign":
        """A subpopulation, as R's `subset` of a design."""
        return SampleDesign(self.weights[rows], self.cluster[rows], self.stratum_of_cluster)

    @property
    def df(self) -> int:
        """Clusters less strata, of those that have rows: R's `degf`."""
        present = np.unique(self.cluster)
        return len(present) - len(np.unique(self.stratum_of_cluster[present]))

    def covariance(self, influence: Floats) -> Floats:
        """Of estimates that are the column sums of `influence`, which has a row for each row, weight included."""
        strata = self.stratum_of_cluster
        sizes = np.bincount(strata)
        totals = np.empty((influence.shape[1], len(strata)))
        for line, column in zip(totals, influence.T, strict=True):
            line[:] = np.bincount(self.cluster, column, len(strata))
            line -= (np.bincount(strata, line) / sizes)[strata]
        return (totals * (sizes / (sizes - 1))[strata]) @ totals.T

    def grouped_covariance(self, influence: Floats, codes: Ints, size: int) -> Floats:
        """As `covariance`, where each row bears only on the estimate that its code names."""
        strata, sparse = self.stratum_of_cluster, late("scipy.sparse").csr_array
        n = np.bincount(strata)
        own = strata[self.cluster]
        scaled = influence * np.sqrt(n / (n - 1))[own]
        clusters = sparse((scaled, (self.cluster, codes)), (len(strata), size))
        centres = sparse((scaled / np.sqrt(n)[own], (own, codes)), (len(n), size))
        return (clusters.T @ clusters - centres.T @ centres).toarray()

    def grouped_df(self, codes: Ints, size: int) -> Floats:
        """For each group as a subpopulation, and NaN where it has none."""
        pairs = np.unique(self.cluster * size + codes)
        strata = np.unique(self.stratum_of_cluster[pairs // size] * size + pairs % size)
        df = np.bincount(pairs % size, minlength=size) - np.bincount(strata % size, minlength=size)
        return np.where(df > 0, df, np.nan)

    def means(self, values: Floats, codes: Ints, size: int) -> tuple[Estimates, Floats]:
        """Of each group, as R's `svyby`, and their covariance."""
        totals = np.bincount(codes, self.weights, size)
        means = np.bincount(codes, self.weights * values, size) / np.where(totals > 0, totals, np.nan)
        covariance = self.grouped_covariance(self.weights * (values - means[codes]) / totals[codes], codes, size)
        df = self.grouped_df(codes, size)
        return Estimates(means, np.sqrt(np.diag(covariance).clip(0)) + 0 * df, df), covariance
