"""Canonical correlations, and Rao's F test of Wilks's lambda."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from core.arrays import Floats


@dataclass(frozen=True, eq=False)
class CanonicalCorrelations:
    r: Floats
    # For each side, a column for each pair: the rotation of its whitened scores.
    rotations: tuple[Floats, Floats]
    # Each tests that this correlation and all later ones are zero.
    wilks: Floats
    f: Floats
    df: Floats
    df_error: Floats
    p: Floats


def canonical_correlations(left: Floats, right: Floats, counts: Floats | None) -> CanonicalCorrelations:
    """Each side is centred, with uncorrelated columns of variance 1."""
    rows, weighted = (len(left), left.T) if counts is None else (counts.sum(), left.T * counts)
    one, r, other = np.linalg.svd(weighted @ right / (rows - 1), full_matrices=False)
    r = np.where(r > 1 - 1e-12, 1, r)
    wilks = np.cumprod((1 - r**2)[::-1])[::-1]
    p, q = (side.shape[1] - np.arange(len(r), dtype=float) for side in (left, right))
    df = p * q
    power = np.sqrt(np.divide(df**2 - 4, p**2 + q**2 - 5, out=np.ones(len(r)), where=df > 2))
    df_error = (rows - 1.5 - (left.shape[1] + right.shape[1]) / 2) * power - df / 2 + 1
    with np.errstate(divide="ignore"):
        f = (wilks ** (-1 / power) - 1) * df_error / df
    return CanonicalCorrelations(r, (one, other.T), wilks, f, df, df_error, special.fdtrc(df, df_error, f))
