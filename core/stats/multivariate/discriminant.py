"""Linear and quadratic discriminants, with each row left out in closed form (Ripley 1996, section 2.7)."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import special

from core.arrays import Floats, Ints
from core.stats.multivariate.pca import largest_signs

_SINGULAR = 1e-10


def is_singular(products: Floats) -> bool:
    """For cross-products of standardised columns."""
    values = np.linalg.eigvalsh(products)
    return bool(values[0] <= _SINGULAR * max(values[-1], 1))


@dataclass(frozen=True, eq=False)
class Discriminant:
    sizes: Floats
    means: Floats
    # Each group's sums of squares and products about its mean.
    products: Floats
    priors: Floats
    quadratic: bool

    @classmethod
    def of(cls, x: Floats, groups: Ints, counts: Floats, priors: Floats, quadratic: bool) -> "Discriminant":
        sizes = np.bincount(groups, counts, len(priors)).astype(float)
        means, products = np.zeros((len(priors), x.shape[1])), np.zeros((len(priors), x.shape[1], x.shape[1]))
        for group in np.flatnonzero(sizes):
            own, weights = x[groups == group], counts[groups == group]
            means[group] = weights @ own / sizes[group]
            products[group] = (own - means[group]).T * weights @ (own - means[group])
        return cls(sizes, means, products, np.where(sizes > 0, priors, 0), quadratic)

    @property
    def df(self) -> float:
        return float(self.sizes.sum() - np.count_nonzero(self.sizes))

    @cached_property
    def pooled(self) -> Floats:
        return self.products.sum(axis=0)

    def log_chances(self, x: Floats, left_out_of: Ints | None = None) -> Floats:
        """Up to a constant for each row. Given the rows' own groups, each is judged by a fit without one case of it."""
        found = np.full((len(x), len(self.sizes)), -np.inf)
        for group in np.flatnonzero(self.sizes):
            root = np.linalg.cholesky(self.products[group] if self.quadratic else self.pooled)
            whitening, df = np.linalg.inv(root).T, self.sizes[group] - 1 if self.quadratic else self.df
            gaps = (x - self.means[group]) @ whitening
            distances, log_det, lost = np.vecdot(gaps, gaps), 2 * np.log(np.diag(root)).sum(), 0.0
            if left_out_of is not None:
                is_own, grows = left_out_of == group, (self.sizes / (self.sizes - 1))[left_out_of]
                pulls = (x - self.means[left_out_of]) @ whitening
                lost = is_own if self.quadratic else 1.0
                room = np.clip(1 - lost * grows * np.vecdot(pulls, pulls), 1e-12, 1)
                distances = (distances + lost * grows * np.vecdot(gaps, pulls) ** 2 / room) * np.where(
                    is_own, grows**2, 1
                )
                log_det = log_det + np.log(room)
            spread = (log_det - x.shape[1] * np.log(df - lost)) * self.quadratic
            found[:, group] = np.log(self.priors[group]) - ((df - lost) * distances + spread) / 2
        return found

    def directions(self) -> tuple[Floats, Floats]:
        """Weights that give scores an SD of 1 within groups, and each one's share of the separation."""
        whitening = np.linalg.inv(np.linalg.cholesky(self.pooled / self.df)).T
        between = np.sqrt(self.priors)[:, None] * (self.means - self.priors @ self.means) @ whitening
        _, lengths, turns = np.linalg.svd(between, full_matrices=False)
        count = min(len(self.sizes) - 1, len(whitening))
        weights = whitening @ turns[:count].T
        return weights * largest_signs(weights), lengths[:count] ** 2 / (np.sum(lengths**2) or 1)

    def box_m(self) -> float:
        """The p of Box's test that the groups have one covariance matrix, or NaN if any group's is singular."""
        if any(map(is_singular, self.products)):
            return np.nan
        width, dfs, others = len(self.pooled), self.sizes - 1, len(self.sizes) - 1
        each = np.linalg.slogdet(self.products / dfs[:, None, None])[1]
        m = self.df * np.linalg.slogdet(self.pooled / self.df)[1] - dfs @ each
        cut = (np.sum(1 / dfs) - 1 / self.df) * (2 * width**2 + 3 * width - 1) / (6 * (width + 1) * others)
        return float(special.chdtrc(width * (width + 1) * others / 2, max(m * (1 - cut), 0)))
