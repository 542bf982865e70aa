"""The exact solution of a penalised quadratic, from a nearby one."""

import numpy as np

from core.arrays import Floats
from core.stats.predicting.products import Products
from core.task import Task

# With this much ridge, dependent columns give a long step that ends where one of them reaches zero.
LEAST_RIDGE = 1e-12
_MOST_ROUNDS = 1000


def minimum(products: Products, pull: Floats, l1: float, l2: float, start: Floats, task: Task) -> Floats:
    """Minimises b·Gb/2 − pull·b + l1·Σ|b| + l2·b·b/2. Each move lowers it, as in Osborne, Presnell and Turlach."""
    ridge = max(l2, LEAST_RIDGE)
    if not l1:
        return products.solve(np.arange(len(pull)), ridge, pull)
    active = start.nonzero()[0]
    values, limit = start[active], l1 + 1e-10 * np.abs(pull).max(initial=0)
    for done in range(_MOST_ROUNDS):
        task.check()
        # The first round only moves the columns already in to this penalty: judged before that, too many would enter.
        slope = pull - products.times(active, values) if done else np.zeros(len(pull))
        slope[active] = 0
        entering = (np.abs(slope) > limit).nonzero()[0]
        if done and not len(entering):
            break
        if len(entering) > (most := 4 + len(active) // 4):
            entering = entering[np.argsort(-np.abs(slope[entering]))[:most]]
        signs = np.sign(np.concatenate([values, slope[entering]]))
        active, values = np.concatenate([active, entering]), np.concatenate([values, np.zeros(len(entering))])
        while len(active):
            target = products.solve(active, ridge, pull[active] - l1 * signs)
            crossing = (target * signs < 0).nonzero()[0]
            if not len(crossing):
                values = target
                break
            task.check()
            shares = values[crossing] / (values[crossing] - target[crossing])
            share, staying = shares.min(), np.ones(len(active), bool)
            staying[crossing[shares == share]] = False
            active, signs, values = active[staying], signs[staying], (values + share * (target - values))[staying]
    solution = np.zeros(len(pull))
    solution[active] = values
    return solution


def minima(curvatures: Floats, pulls: Floats, l1: Floats, starts: Floats, task: Task) -> Floats:
    """The same for a stack of small problems. Each coefficient has its own `l1`, and the curvatures hold the ridge."""
    if not l1.any():
        return np.linalg.solve(curvatures, pulls[..., None])[..., 0]
    found, left, every = starts.copy(), np.arange(len(starts)), np.arange(starts.shape[1])
    values, signs = starts, np.sign(starts) * (l1 > 0)
    limits = l1 + 1e-10 * np.abs(pulls * (l1 > 0)).max(axis=1, keepdims=True)
    for _ in range(_MOST_ROUNDS):
        task.check()
        active = (signs != 0) | (l1 == 0)
        system = curvatures * active[:, None]
        system[:, every, every] += ~active
        # With the others' columns swapped for the identity's, their part of the solution is how hard they pull.
        solved = np.linalg.solve(system, (pulls - l1 * signs)[..., None])[..., 0]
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
        left, curvatures, pulls, l1, limits, values, signs = (
            each[on] for each in (left, curvatures, pulls, l1, limits, values, signs)
        )
    return found
