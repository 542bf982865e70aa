"""Maximum likelihood by Newton and Raphson's method, for a concave log-likelihood with a dense information matrix."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import scipy.linalg

from core.arrays import Floats
from core.task import Task

_MOST_STEPS, _MOST_HALVINGS = 100, 30
# Newton's decrement, for rows of weight 1: about twice what the log-likelihood has still to gain.
_CONVERGED = 1e-11
# Enough for the log-likelihood alone, once that gain is added.
_NEAR = 1e-4
# Directions with less information than this, for rows of weight 1, may have none; and this much is rounding error.
_LITTLE, _ROUNDING = 1e-6, 3e-15

# From the parameters: the log-likelihood, the score and the observed information.
Derivatives = Callable[[Floats], tuple[float, Floats, Floats]]


@dataclass(frozen=True, eq=False)
class Maximum:
    values: Floats
    log_likelihood: float
    information: Floats
    converged: bool
    # A root of the covariance, and the directions in which the estimates are infinite or not identified.
    root_and_separation: tuple[Floats, Floats]

    def without(self, derivatives: Derivatives, removed: Floats, start: Floats, unit: float, task: Task) -> float:
        """The greatest log-likelihood among parameters orthogonal to `removed`, as `start` is."""
        free = scipy.linalg.null_space(removed.T)

        def restricted(values: Floats) -> tuple[float, Floats, Floats]:
            log_likelihood, score, information = derivatives(free @ values)
            return log_likelihood, score @ free, free.T @ information @ free

        # The quadratic approximation is nearly always the better start.
        near = np.linalg.lstsq(free.T @ self.information @ free, free.T @ self.information @ self.values)[0]
        is_usable = not self.root_and_separation[1].size
        found = maximise(restricted, near, unit, task, _NEAR) if is_usable else None
        found = found if found and found.converged else maximise(restricted, start @ free, unit, task)
        return found.log_likelihood


@np.errstate(all="ignore")
def maximise(derivatives: Derivatives, start: Floats, unit: float, task: Task, within: float = _CONVERGED) -> Maximum:
    """`unit` is a typical row's weight. Parameters should be on like scales. A step that loses is halved."""
    values, (log_likelihood, score, information) = start, derivatives(start)
    converged, step = False, 0 * start
    for done in range(_MOST_STEPS * bool(np.isfinite(log_likelihood + information.sum()))):
        task.progress(1 - 0.7**done)
        step = np.linalg.lstsq(information, score, rcond=_ROUNDING)[0]
        if converged := bool(score @ step < within * unit):
            break
        tries = ((moved := values + step / 2**halved, *derivatives(moved)) for halved in range(_MOST_HALVINGS))
        least = log_likelihood - 1e-12 * abs(log_likelihood)
        if not (better := next((each for each in tries if each[1] >= least and np.isfinite(each[3].sum())), None)):
            break
        values, log_likelihood, score, information = better
    if not converged:
        return Maximum(values, np.nan, np.eye(len(start)), False, (np.zeros((len(start), 0)), np.eye(len(start))))
    sizes, directions = np.linalg.eigh(information)
    flat = sizes < _LITTLE * unit
    if (
        flat.any()
    ):  # Towards an infinite estimate each step loses most of the information. Beside a far row it does not.
        later = np.sum(directions * (derivatives(values + step)[2] @ directions), axis=0)
        flat &= ~(later > 0.8 * sizes) | (sizes < _ROUNDING * max(sizes.max(), unit))
    root = directions[:, ~flat] / np.sqrt(sizes[~flat])
    return Maximum(
        values + step, log_likelihood + float(score @ step) / 2, information, True, (root, directions[:, flat])
    )


def score_statistic(score: Floats, information: Floats, fitted: Floats, tested: Floats) -> tuple[float, int]:
    """Rao's chi-square and its df, for adding the directions `tested` to a model that has those `fitted`."""
    across = fitted.T @ information @ tested
    own = tested.T @ information @ tested
    left = own - across.T @ np.linalg.lstsq(fitted.T @ information @ fitted, across)[0]
    sizes, directions = np.linalg.eigh(left)
    known = sizes > 1e-9 * np.trace(own)
    return float(np.sum((score @ tested @ directions[:, known]) ** 2 / sizes[known])), int(known.sum())
