"""
Design-based errors for a weighted sample, by Taylor linearisation (Binder 1983, "On the variances of asymptotically
normal estimators from complex surveys"). Clusters are taken as drawn with replacement, as in R's survey package.
"""

from dataclasses import dataclass

import numpy as np

from core.arrays import Floats, Ints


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
        present = np.flatnonzero(np.bincount(self.cluster))
        return len(present) - int(np.count_nonzero(np.bincount(self.stratum_of_cluster[present])))

    def covariance(self, influence: Floats) -> Floats:
        """Of estimates that are the column sums of `influence`, which has a row for each row, weight included."""
        strata = self.stratum_of_cluster
        sizes = np.bincount(strata)
        totals = np.array([np.bincount(self.cluster, column, len(strata)) for column in influence.T])
        totals = totals - np.array([np.bincount(strata, line) / sizes for line in totals])[:, strata]
        return (totals * (sizes / (sizes - 1))[strata]) @ totals.T
