"""
The deviances of a model's submodels. All start from the full fit and share each pass over the rows, which needs only
their scores: the curvature is the full fit's, corrected as they go (BFGS). One that strays is fitted by itself.
"""

import numpy as np

from core.arrays import Floats
from core.stats.glm.irls import FLAT, Optimum, Problem
from core.task import Task

_MOST_PASSES, _MOST_AT_ONCE, _MOST_CELLS = 15, 32, 2e7
# A submodel is done when what is left to gain, which is then allowed for, is this share of its test statistic.
_SETTLED = 1e-7


def submodel_objectives(problem: Problem, full: Optimum, null: Floats, removed: list[Floats], task: Task) -> Floats:
    """
    For each set of orthonormal directions, the least objective without them, or NaN. `null` lies in every
    submodel.
    """
    point, size = full.point, len(null)
    covariance = np.linalg.inv(
        point.information + FLAT * problem.bounded * np.eye(size) + 1e-14 * np.diag(np.diag(point.information))
    )
    afresh = full.at_boundary or (full.status == "separated" and problem.likelihood.levels_off)
    at_once, found = int(np.clip(_MOST_CELLS / size**2, 1, _MOST_AT_ONCE)), np.full(len(removed), np.nan)
    at_null = None
    for first in range(0, len(removed), at_once):
        batch = removed[first : first + at_once]
        part = task.part(first / len(removed), (first + len(batch)) / len(removed))
        restricted = (_restricted(point.effects, covariance, each) for each in batch)
        effects, inverses = map(np.array, zip(*restricted, strict=True))
        if not (problem.firth or afresh):
            found[first : first + len(batch)] = _together(
                problem, point.deviance, effects, inverses, batch, part.part(0, 0.8)
            )
        for i in np.flatnonzero(np.isnan(found[first : first + len(batch)])):
            own = part.part(0.8 + 0.2 * i / len(batch), 0.8 + 0.2 * (i + 1) / len(batch))
            at_null = at_null or problem.at(null, own.part(0, 0))
            starts = [at_null] if afresh else [problem.at(effects[i], own.part(0, 0)), at_null]
            for start in sorted(starts, key=lambda start: start.objective):
                if (optimum := problem.minimise(start, own, batch[i])).status != "not_converged":
                    found[first + i] = optimum.point.objective
                    break
    return found


def _restricted(effects: Floats, covariance: Floats, without: Floats) -> tuple[Floats, Floats]:
    """Where a quadratic deviance would be least, and the covariance there."""
    across = covariance @ without
    gain = np.linalg.solve(without.T @ across, across.T).T
    moved = effects - gain @ (without.T @ effects)
    return moved - without @ (without.T @ moved), covariance - gain @ across.T


def _together(
    problem: Problem, least: float, effects: Floats, inverses: Floats, removed: list[Floats], task: Task
) -> Floats:
    """Moves `effects` as far as it safely can. NaN marks those that did not settle."""
    found, best = np.full(len(effects), np.nan), np.full(len(effects), np.inf)
    steps, scores, active = np.zeros_like(effects), np.zeros_like(effects), list(range(len(effects)))
    for done in range(_MOST_PASSES):
        tried = effects[active] + steps[active]
        evaluated = problem.slopes_at(tried, task.part(1 - 0.6**done, 1 - 0.6 ** (done + 1)))
        going = []
        for i, moved, deviance, score in zip(active, tried, *evaluated, strict=True):
            if not (deviance < best[i] and np.isfinite(score).all()):
                continue
            score = score - removed[i] @ (removed[i].T @ score)
            change = scores[i] - score
            if (bend := steps[i] @ change) > 0:
                back, step = inverses[i] @ change, steps[i] / bend
                inverses[i] += (
                    (bend + change @ back) * np.outer(step, step) - np.outer(back, step) - np.outer(step, back)
                )
            step = inverses[i] @ score
            effects[i], scores[i], best[i], steps[i] = moved, score, deviance, step - removed[i] @ (removed[i].T @ step)
            if abs(gain := steps[i] @ score) < _SETTLED * max(deviance - least, 0) + 1e-10 * problem.unit:
                found[i] = deviance - gain
            else:
                going.append(i)
        if not (active := going):
            break
    return found
