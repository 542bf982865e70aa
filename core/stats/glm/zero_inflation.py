"""Zero-inflated Poisson and negative binomial likelihoods (Lambert 1992). statsmodels' take no weights."""

import numpy as np
from scipy import special

from core.arrays import Floats

_STEP = 1e-5


def _log_and_slopes(y: Floats, lines: Floats) -> tuple[Floats, Floats]:
    """`lines` are the log mean, the log odds of an excess zero and any log shape, for each row."""
    mean, excess, zero = np.exp(lines[0]), special.expit(lines[1]), y == 0
    if len(lines) > 2:
        shape = np.exp(lines[2])
        rest = -np.log1p(mean / shape)
        count = shape * rest + y * (lines[0] - lines[2] + rest) - special.betaln(y + 1, shape) - np.log(y + shape)
        by_shape = special.digamma(y + shape) - special.digamma(shape) + rest + (mean - y) / (shape + mean)
        slopes = [shape * (y - mean) / (shape + mean), shape * by_shape]
    else:
        count, slopes = y * lines[0] - mean - special.gammaln(y + 1), [y - mean]
    own = np.where(zero, special.expit(count - lines[1]), 1)
    log = np.where(zero, np.logaddexp(lines[1], count), count) - np.logaddexp(0, lines[1])
    return log, np.array([own * slopes[0], 1 - own - excess, *(own * each for each in slopes[1:])])


def _linear_predictors(offset: Floats, parts: list[Floats], values: Floats) -> Floats:
    pieces = np.split(values, np.cumsum([len(each) for each in parts])[:-1])
    lines = np.array([piece @ part for piece, part in zip(pieces, parts, strict=True)])
    lines[0] += offset
    return lines


def derivatives(
    y: Floats, weights: Floats, offset: Floats, parts: list[Floats], values: Floats
) -> tuple[float, Floats, Floats]:
    """Each of `parts` is a model matrix, as columns × rows. The information is made positive, for Newton's steps."""
    lines = _linear_predictors(offset, parts, values)
    log, slopes = _log_and_slopes(y, lines)
    nudges = _STEP * np.eye(len(parts))[:, :, None]
    bends = [(_log_and_slopes(y, lines - at)[1] - _log_and_slopes(y, lines + at)[1]) / (2 * _STEP) for at in nudges]
    information = np.block(
        [[one * (weights * bends[i][j]) @ other.T for j, other in enumerate(parts)] for i, one in enumerate(parts)]
    )
    if np.isfinite(information).all():
        sizes, directions = np.linalg.eigh((information + information.T) / 2)
        information = directions * np.abs(sizes) @ directions.T
    score = np.concatenate([part @ (weights * slope) for part, slope in zip(parts, slopes, strict=True)])
    return float(weights @ log), score, information


def spread_score(y: Floats, weights: Floats, offset: Floats, parts: list[Floats], values: Floats) -> float:
    """The Poisson fit's slope towards the negative binomial, in 1 / shape (Ridout, Hinde and Demétrio 2001)."""
    lines = _linear_predictors(offset, parts, values)
    mean = np.exp(lines[0])
    own = np.where(y == 0, special.expit(-mean - lines[1]), 1)
    return float(weights @ (own * ((y - mean) ** 2 - y))) / 2
