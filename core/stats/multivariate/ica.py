"""Independent components by scikit-learn's symmetric FastICA, with the log cosh contrast (Hyvärinen, 1999)."""

import warnings
from itertools import count

import numpy as np

from core.arrays import Floats
from core.late import late
from core.stats.summary import some_cases
from core.task import Task

_FIRST_ROWS, _FULL_STEPS, _MOST_ROUNDS, _TOLERANCE = 50_000, 15, 400, 1e-9
warnings.filterwarnings("ignore", "FastICA did not converge")  # The result says so.


def unmixing(white: Floats, counts: Floats | None, seed: int, task: Task) -> tuple[Floats, bool]:
    """The rotation that makes `white @ rotation` least like normal data, and whether the search converged."""
    # The contrast is for a mean square of 1.
    cases = len(white) if counts is None else counts.sum()
    white = white * np.sqrt(cases / (cases - 1))
    start = np.random.default_rng(abs(seed)).normal(size=(white.shape[1],) * 2)
    first = white[some_cases(_FIRST_ROWS, len(white), seed, counts)]
    rotation, converged = _fastica(first, None, start, task.part(0, 0.5))
    if converged and cases > _FIRST_ROWS:
        return _fastica(white, None if counts is None else counts / counts.mean(), rotation, task.part(0.5, 1))
    return rotation, converged


def _fastica(white: Floats, weights: Floats | None, start: Floats, task: Task) -> tuple[Floats, bool]:
    rounds = count()

    def log_cosh(sources: Floats) -> tuple[Floats, Floats]:
        task.progress((done := next(rounds)) / _MOST_ROUNDS)
        plain = np.tanh(sources)
        bent = plain if weights is None else plain * weights
        slopes = 1 - np.einsum("ij,ij->i", bent, plain) / len(white)
        # Full steps can swing to and fro on few rows, until rounding error decides the answer. This halves them.
        return bent, slopes if done < _FULL_STEPS else 2 * slopes - np.einsum("ij,ij->i", bent, sources) / len(white)

    model = late("sklearn.decomposition").FastICA(
        whiten=False, fun=log_cosh, w_init=start.T, tol=_TOLERANCE, max_iter=_MOST_ROUNDS
    )
    return model.fit(white).components_.T, model.n_iter_ < _MOST_ROUNDS
