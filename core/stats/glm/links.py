"""Links: the scales on which a generalized linear model is a straight line."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import special

from core.arrays import Floats

# Keeps a mean that has run away, and its cube, within what a float holds.
FURTHEST_LOG = 230


@dataclass(frozen=True)
class Link:
    key: str
    name: str
    linear: Callable[[Floats], Floats]
    mean: Callable[[Floats], Floats]
    # Of the mean, given the linear predictor and the mean.
    slope: Callable[[Floats, Floats], Floats]
    # For a link made for probabilities: one less the mean, without the loss of subtracting.
    complement: Callable[[Floats], Floats] | None = None
    # The linear predictor has a mean only above this.
    least: float = -np.inf

    def back(self, linear: Floats) -> Floats:
        """The mean, or its limit where there is none."""
        with np.errstate(divide="ignore", over="ignore"):
            return self.mean(np.maximum(linear, self.least))


def _exp(linear: Floats) -> Floats:
    return np.exp(np.clip(linear, -FURTHEST_LOG, FURTHEST_LOG))


LINKS = {
    link.key: link
    for link in (
        Link(
            "logit",
            "logit",
            special.logit,
            special.expit,
            lambda x, m: m * special.expit(-x),
            lambda x: special.expit(-x),
        ),
        Link(
            "probit",
            "probit",
            special.ndtri,
            special.ndtr,
            lambda x, m: np.exp(-x * x / 2) / np.sqrt(2 * np.pi),
            lambda x: special.ndtr(-x),
        ),
        Link(
            "cauchit",
            "cauchit",
            lambda m: np.tan(np.pi * (m - 0.5)),
            lambda x: np.arctan2(1, -x) / np.pi,
            lambda x, m: 1 / (np.pi * (1 + x * x)),
            lambda x: np.arctan2(1, x) / np.pi,
        ),
        Link(
            "cloglog",
            "complementary log-log",
            lambda m: np.log(-np.log1p(-m)),
            lambda x: -np.expm1(-_exp(x)),
            lambda x, m: np.exp(x - _exp(x)),
            lambda x: np.exp(-_exp(x)),
        ),
        Link("log", "log", np.log, _exp, lambda x, m: m),
        Link("identity", "identity", np.asarray, np.asarray, lambda x, m: np.ones_like(x)),
        Link("sqrt", "square root", np.sqrt, np.square, lambda x, m: 2 * x, least=0),
        Link("inverse", "inverse", np.reciprocal, np.reciprocal, lambda x, m: -m * m, least=0),
        Link(
            "inverse_square",
            "inverse square",
            lambda m: m**-2.0,
            lambda x: 1 / np.sqrt(x),
            lambda x, m: -m * m * m / 2,
            least=0,
        ),
    )
}
