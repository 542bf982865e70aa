"""Independent components by symmetric FastICA with the log cosh contrast (Hyvärinen 1999)."""

import numpy as np

from core.arrays import Floats
from core.stats.sampling import at_most
from core.task import Task

_FIRST_ROWS, _FULL_STEPS, _MOST_ROUNDS, _TOLERANCE = 50_000, 15, 400, 1e-9


def unmixing(white: Floats, seed: int, task: Task) -> tuple[Floats, bool]:
    """The rotation that makes `white @ rotation` least like normal data, and whether the search settled."""
    # The contrast is for a mean square of 1, as in R's fastICA and scikit-learn.
    white = white * np.sqrt(len(white) / (len(white) - 1))
    rotation = _orthogonal(np.random.default_rng(abs(seed)).normal(size=(white.shape[1],) * 2))
    rotation, settled = _searched(white[at_most(_FIRST_ROWS, len(white), seed)], rotation, task.part(0, 0.5))
    if settled and len(white) > _FIRST_ROWS:
        return _searched(white, rotation, task.part(0.5, 1))
    return rotation, settled


def _searched(white: Floats, rotation: Floats, task: Task) -> tuple[Floats, bool]:
    for done in range(_MOST_ROUNDS):
        task.progress(done / _MOST_ROUNDS)
        bent = white @ rotation
        np.tanh(bent, out=bent)
        slopes = len(white) - np.einsum("ij,ij->j", bent, bent)
        better = _orthogonal(white.T @ bent - rotation * slopes)
        cosines = np.sum(better * rotation, axis=0)
        if np.abs(cosines).min() > 1 - _TOLERANCE:
            return better, True
        # Full steps can swing to and fro on few rows, until rounding error decides the answer; half steps end that.
        rotation = better if done < _FULL_STEPS else _orthogonal(rotation + better * np.sign(cosines))
    return rotation, False


def _orthogonal(matrix: Floats) -> Floats:
    left, _, right = np.linalg.svd(matrix)
    return left @ right
