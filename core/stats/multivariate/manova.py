"""The four multivariate tests, with F as R's summary.manova approximates it."""

import numpy as np

from core.arrays import Floats

TESTS = {"pillai": "Pillai's trace", "wilks": "Wilks's Λ", "hotelling": "Hotelling-Lawley trace", "roy": "Roy's root"}


def multivariate_tests(
    hypothesis: Floats, error: Floats, q: int, df: float
) -> dict[str, tuple[float, float, float, float]]:
    """For each test: its value, F, and F's two degrees of freedom."""
    whitening, p = np.linalg.inv(np.linalg.cholesky(error)), len(error)
    roots = np.linalg.eigvalsh(whitening @ hypothesis @ whitening.T).clip(0)
    s, m, n, larger = min(p, q), (abs(p - q) - 1) / 2, (df - p - 1) / 2, max(p, q)
    pillai, wilks = np.sum(roots / (1 + roots)), np.prod(1 / (1 + roots))
    power = np.sqrt(((p * q) ** 2 - 4) / (p * p + q * q - 5)) if p * p + q * q > 5 else 1
    # Each as its value, the ratio of explained to unexplained that it implies, and the degrees of freedom.
    found = {
        "pillai": (pillai, pillai / (s - pillai), s * (2 * m + s + 1), s * (2 * n + s + 1)),
        "wilks": (wilks, wilks ** (-1 / power) - 1, p * q, (df - (p - q + 1) / 2) * power - (p * q - 2) / 2),
        "hotelling": (roots.sum(), roots.sum() / s, s * (2 * m + s + 1), 2 * (s * n + 1)),
        "roy": (roots[-1], roots[-1], larger, df - larger + q),
    }
    return {key: (value, ratio * below / above, above, below) for key, (value, ratio, above, below) in found.items()}
