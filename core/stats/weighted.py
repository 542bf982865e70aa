"""Values with the weights of their rows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from core.arrays import Floats, Ints
from core.stats.summary import quantiles


@dataclass(frozen=True, eq=False)
class Weighted:
    """Without `weights`, each value counts once. They are frequencies, unless the values are `sampled`."""

    values: Floats
    weights: Floats | None = None
    sampled: bool = False

    def take(self, some: Ints) -> "Weighted":
        return replace(self, values=self.values[some], weights=None if self.weights is None else self.weights[some])

    @property
    def n(self) -> float:
        """How many were observed, which sampling weights do not change."""
        return len(self.values) if self.weights is None or self.sampled else float(self.weights.sum())

    @property
    def counts(self) -> Floats | None:
        """The weights, scaled to add up to `n`."""
        return self.weights / self.weights.mean() if self.sampled and self.weights is not None else self.weights

    @property
    def mean(self) -> float:
        return float(np.average(self.values, weights=self.weights))

    @property
    def sd(self) -> float:
        if (n := self.n) < 2:
            return np.nan
        return float(np.sqrt(np.average((self.values - self.mean) ** 2, weights=self.weights) * n / (n - 1)))

    def quantiles(self, shares: Sequence[float]) -> Floats:
        """R's type 7, or for a sample those of `svyquantile`."""
        if self.sampled:
            return np.quantile(self.values, shares, weights=self.weights, method="inverted_cdf")
        return quantiles(self.values, shares, self.weights)

    @property
    def interquartile_range(self) -> float:
        return float(np.subtract(*self.quantiles([0.75, 0.25])))
