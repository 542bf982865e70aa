"""Rotating loadings towards a simple structure."""

from dataclasses import dataclass

import numpy as np

from core.arrays import Floats, Ints
from core.late import late
from core.stats.multivariate.pca import largest_signs

SALIENT, _PROMAX_POWER = 0.3, 4


@dataclass(frozen=True, eq=False)
class Rotated:
    """Factors come largest first, and each one's largest loading is positive."""

    pattern: Floats
    correlations: Floats

    @property
    def variances(self) -> Floats:
        """Of the items, that each factor accounts for."""
        return np.diag(self.correlations @ self.pattern.T @ self.pattern)

    @property
    def homes(self) -> Ints:
        """Each item's factor: of those that it loads on saliently, the one that it correlates with most; or −1."""
        salient = np.abs(self.pattern) >= SALIENT
        return np.where(salient.any(axis=1), (np.abs(self.pattern @ self.correlations) * salient).argmax(axis=1), -1)

    @property
    def order(self) -> Ints:
        """Of the items: by their factor, and then by their loading on it. Those with none come last."""
        sizes, homes = np.abs(self.pattern), self.homes
        own = np.where(homes < 0, sizes.max(axis=1), sizes[np.arange(len(sizes)), homes])
        return np.lexsort((-own.round(9), homes, homes < 0))


def rotate(loadings: Floats, method: str) -> Rotated:
    """As R's `varimax` and `promax`, which normalise by Kaiser's rule, and GPArotation's `oblimin`, which does not."""
    # A factor with no loadings has no direction to turn.
    live, turn = np.flatnonzero(np.abs(loadings).max(axis=0) > 1e-6), np.eye(loadings.shape[1])
    if method != "none" and len(live) > 1:
        turn[np.ix_(live, live)] = _turn(loadings[:, live] / np.abs(loadings).max(), method)
    found = Rotated(loadings @ turn, np.linalg.inv(turn.T @ turn))
    order = np.argsort(-found.variances, kind="stable")
    signs = largest_signs(found.pattern[:, order])
    return Rotated(found.pattern[:, order] * signs, found.correlations[np.ix_(order, order)] * np.outer(signs, signs))


def _turn(loadings: Floats, method: str) -> Floats:
    """The matrix that turns them, by gradient projection (Bernaards and Jennrich 2005)."""
    rotate_factors = late("statsmodels.multivariate.factor_rotation").rotate_factors
    if method == "oblimin":
        return np.linalg.inv(rotate_factors(loadings, "quartimin", max_tries=5000, tol=1e-6)[1]).T
    normalised = loadings / np.linalg.norm(loadings, axis=1, keepdims=True).clip(1e-12)
    # Unrotated axes can sit on a saddle, as they do for two items.
    nudge = np.linalg.qr(np.eye(loadings.shape[1]) + 0.01 * np.tri(loadings.shape[1]))[0]
    turn = nudge @ rotate_factors(normalised @ nudge, "varimax", max_tries=5000, tol=1e-6)[1]
    if method == "promax":
        simple = loadings @ turn
        oblique = np.linalg.lstsq(simple, simple * np.abs(simple) ** (_PROMAX_POWER - 1))[0]
        turn = turn @ oblique * np.sqrt(np.diag(np.linalg.inv(oblique.T @ oblique)))
    return turn
