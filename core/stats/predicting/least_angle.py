"""Least-angle regression and its relatives (Efron, Hastie, Johnstone and Tibshirani, 2004)."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from core.arrays import Floats, Ints
from core.stats.predicting.products import Products
from core.stats.predicting.training import Moments
from core.task import Task

MOST_STEPS = 1000
_TINY, _LEAST_NEW, _NEGLIGIBLE = 1e-12, 1e-10, 1e-3


@dataclass(frozen=True, eq=False)
class Steps:
    """From step 0, which has no predictor."""

    # For scaled predictors, a line for each step.
    slopes: Floats
    rss: Floats
    # The predictors on the move during each step.
    moving: list[Ints]
    # Whether it got as far as least squares.
    complete: bool

    def cp(self, count: int) -> Floats:
        """Mallows's Cp. It is NaN if the last step leaves nothing to estimate the noise from."""
        df = 1 + np.count_nonzero(self.slopes, axis=1)
        if not self.complete or df[-1] >= count or self.rss[-1] <= _TINY * self.rss[0]:
            return np.full(len(df), np.nan)
        return self.rss / self.rss[-1] * (count - df[-1]) - count + 2 * df


def least_angle(moments: Moments, method: str, task: Task, held_out: Callable[[Floats], float] | None = None) -> Steps:
    """
    `method` is lasso, lar, stagewise or stepwise. Given the mean squared error of slopes on `held_out` rows, a long
    path stops once what is left to fit is too little to change that.
    """
    products, unit = moments.products, np.sqrt(moments.y_variance[0]) or 1.0
    xy = moments.xy[0] / unit
    pull, slopes, usable = xy.copy(), np.zeros(len(xy)), np.isfinite(moments.spread)
    active: Ints = np.empty(0, np.int64)
    dropped, rank = False, min(len(xy), moments.count - 1)
    path, unexplained, moving, complete = [slopes.copy()], [float(moments.y_variance[0] > 0)], [active], False
    while len(path) <= min(8 * rank, MOST_STEPS):
        due = len(path) > 2 * rank and not len(path) % 20
        if held_out and due and unexplained[-1] * unit**2 < _NEGLIGIBLE * held_out(slopes * unit):
            break
        task.progress(len(active) / rank)
        waiting = usable.copy()
        waiting[active] = False
        top = np.abs(pull[waiting]).max(initial=0)
        if complete := bool(top < _TINY or len(active) >= rank):
            break
        if not dropped:
            before = len(active)
            for new in np.flatnonzero(waiting & (np.abs(pull) >= top - _TINY)).tolist():
                usable[new] = len(active) < rank and _is_new(products, active, new)
                active = np.append(active, new) if usable[new] else active
            if len(active) == before and method == "stepwise":
                continue
        if method == "stagewise":
            active = _with_their_pull(products, active, np.sign(pull[active]))
        # A whole step reaches least squares on the active predictors, whose pulls fall in proportion on the way.
        direction = products.solve(active, 0, pull[active])
        fall, share = products.times(active, direction), 1.0
        waiting = usable.copy()
        waiting[active] = False
        with np.errstate(divide="ignore", invalid="ignore"):
            if method != "stepwise" and len(active) < rank:
                ties = np.concatenate([(top - s * pull[waiting]) / (top - s * fall[waiting]) for s in (1, -1)])
                share = ties[(ties > _LEAST_NEW) & (ties < 1 - _LEAST_NEW)].min(initial=1)
            zeros = -slopes[active] / direction
        first_zero = zeros[zeros > _TINY].min(initial=np.inf)
        dropped = bool(method == "lasso" and first_zero < share)
        share = first_zero if dropped else share
        slopes[active] += share * direction
        pull -= share * fall
        moving.append(active)
        if dropped:
            slopes[active[zeros == share]] = 0
            active = active[zeros != share]
        path.append(slopes.copy())
        unexplained.append(max(1 - slopes @ (xy + pull), 0))
        if complete := bool(share == 1 and method != "stepwise"):
            break
    return Steps(np.array(path) * unit, np.array(unexplained) * unit**2 * moments.count, moving, complete)


def _is_new(products: Products, active: Ints, new: int) -> bool:
    shared = products.only(np.append(new, active)).times(np.zeros(1, int), np.ones(1))[1:]
    return bool(1 - shared @ products.solve(active, 0, shared) > _LEAST_NEW)


def _with_their_pull(products: Products, active: Ints, signs: Floats) -> Ints:
    """Those that keep moving when none may move against its pull."""
    if np.all(products.solve(active, 0, signs) * signs > 0):
        return active
    from scipy.optimize import nnls

    root = np.linalg.cholesky(products.only(active).times(np.arange(len(active)), np.diag(signs)) * signs)
    return active[nnls(root.T, np.linalg.solve(root, np.ones(len(active))), maxiter=30 * len(active))[0] > 0]
