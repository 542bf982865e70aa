"""The exact solution of a penalised quadratic, from a nearby one: an active-set method (Osborne and others, 2000)."""

import numpy as np

from core.arrays import Floats, Ints
from core.stats.penalized.products import Products, Solve
from core.task import Task

# With this much ridge, dependent columns give a long step that ends where one of them reaches zero.
LEAST_RIDGE = 1e-12
_MOST_ROUNDS = 1000


class Quadratic:
    """Keeps its last factoring, since one problem mostly starts with the columns that the last ended with."""

    def __init__(self, products: Products) -> None:
        self.products = products
        self._last: tuple[tuple[bytes, float], Solve] | None = None

    def _solve(self, places: Ints, ridge: float, right: Floats) -> Floats:
        key = places.tobytes(), ridge
        if not self._last or self._last[0] != key:
            self._last = key, self.products.solver(places, ridge)
        return self._last[1](right)

    def minimum(self, score: Floats, l1: float, l2: float, start: Floats, task: Task) -> Floats:
        """Of b·Gb/2 − score·b + l1·Σ|b| + l2·b·b/2. Each move lowers it, as in Osborne, Presnell and Turlach."""
        ridge = max(l2, LEAST_RIDGE)
        if not l1:
            return self._solve(np.arange(len(score)), ridge, score)
        solution, signs, limit = start.copy(), np.sign(start), l1 + 1e-10 * np.abs(score).max(initial=0)
        # The first round only moves the columns already in to this penalty: judged before that, too many would enter.
        for _ in range(_MOST_ROUNDS):
            while len(active := signs.nonzero()[0]):
                task.check()
                target = self._solve(active, ridge, score[active] - l1 * (own := signs[active]))
                if not len(crossing := (target * own < 0).nonzero()[0]):
                    solution[active] = target
                    break
                values = solution[active]
                shares = values[crossing] / (values[crossing] - target[crossing])
                solution[active] = values + (share := shares.min()) * (target - values)
                leaving = active[crossing[shares == share]]
                solution[leaving] = signs[leaving] = 0
            slope = score - self.products.times(active, solution[active])
            slope[active] = 0
            if not len(entering := (np.abs(slope) > limit).nonzero()[0]):
                break
            if len(entering) > (most := 4 + len(active) // 4):
                entering = entering[np.argsort(-np.abs(slope[entering]))[:most]]
            signs[entering] = np.sign(slope[entering])
        return solution


def minima(curvatures: Floats, scores: Floats, l1: Floats, starts: Floats, task: Task) -> Floats:
    """`Quadratic.minimum` for a stack of small problems. Each coefficient has its own `l1`; the curvatures hold l2."""
    if not l1.any():
        return np.linalg.solve(curvatures, scores[..., None])[..., 0]
    found, left, every = starts.copy(), np.arange(len(starts)), np.arange(starts.shape[1])
    values, signs = starts, np.sign(starts) * (l1 > 0)
    limits = l1 + 1e-10 * np.abs(scores * (l1 > 0)).max(axis=1, keepdims=True)
    for _ in range(_MOST_ROUNDS):
        task.check()
        active = (signs != 0) | (l1 == 0)
        system = curvatures * active[:, None]
        system[:, every, every] += ~active
        # With the others' columns swapped for the identity's, their part of the solution is their score.
        solved = np.linalg.solve(system, (scores - l1 * signs)[..., None])[..., 0]
        target = solved * active
        crossing = target * signs < 0
        shares = np.divide(values, values - target, out=np.ones_like(values), where=crossing)
        share, crossed = shares.min(axis=1, keepdims=True), crossing.any(axis=1)
        staying = ~crossing | (shares > share)
        found[left] = values = (values * (1 - share) + target * share) * staying
        entering = ~active & (np.abs(solved) > limits) & ~crossed[:, None]
        signs = np.where(entering, np.sign(solved), signs * staying)
        if not len(on := (crossed | entering.any(axis=1)).nonzero()[0]):
            break
        left, curvatures, scores, l1, limits, values, signs = (
            each[on] for each in (left, curvatures, scores, l1, limits, values, signs)
        )
    return found
