"""Least-angle regression and its relatives (Efron, Hastie, Johnstone and Tibshirani, 2004)."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from core.arrays import Bools, Floats, Ints
from core.stats.penalized.products import Products
from core.stats.penalized.training import GramMoments
from core.task import Task

MOST_STEPS, _MOST_ROUNDS = 1000, 10_000
_TINY, _LEAST_NEW, _NEGLIGIBLE = 1e-12, 1e-10, 1e-3


@dataclass(frozen=True, eq=False)
class LarsPath:
    """From step 0, which has no predictor."""

    # Steps × scaled predictors.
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


def least_angle(
    moments: GramMoments, method: str, task: Task, held_out: Callable[[Floats], float] | None = None
) -> LarsPath:
    """
    `method` is lasso, lar, stagewise or stepwise. Given the mean squared error of slopes on `held_out` rows, a long
    path stops once what is left to fit is too little to change that.
    """
    products, unit = moments.products, np.sqrt(moments.y_variance[0]) or 1.0
    xy = moments.xy[0] / unit
    score, slopes, usable = xy.copy(), np.zeros(len(xy)), np.isfinite(moments.spread)
    dropped, rank = False, min(len(xy), moments.count - 1)
    active = _Active(products, rank)
    path, unexplained, moving, complete = [slopes.copy()], [float(moments.y_variance[0] > 0)], [active.places], False
    while len(path) <= min(8 * rank, MOST_STEPS):
        due = len(path) > 2 * rank and not len(path) % 20
        if held_out and due and unexplained[-1] * unit**2 < _NEGLIGIBLE * held_out(slopes * unit):
            break
        task.progress(len(active) / rank)
        sizes = np.abs(score) * usable
        sizes[active.places] = 0
        top = sizes.max()
        if complete := bool(top < _TINY or len(active) >= rank):
            break
        if not dropped:
            before = len(active)
            for new in (sizes > max(top - _TINY, 0)).nonzero()[0].tolist():
                usable[new] = len(active) < rank and active.add(new)
            if len(active) == before and method == "stepwise":
                continue
        resting = active.keep_with_their_pull(score) if method == "stagewise" else []
        # A whole step reaches least squares on the active predictors, whose correlations fall in proportion.
        direction = active.solve(score[places := active.places])
        fall, share = products.times(places, direction), 1.0
        with np.errstate(divide="ignore", invalid="ignore"):
            if method != "stepwise" and len(active) < rank:
                ties = np.array([(top - score) / (top - fall), (top + score) / (top + fall)])
                ties[:, places] = 1
                for each in resting:  # It is falling behind, though rounding may say that it ties again at once.
                    ties[int(score[each] < 0), each] = 1
                ties[~((ties > _LEAST_NEW) & usable)] = 1
                share = first if (first := ties.min()) < 1 - _LEAST_NEW else 1.0
            zeros = -slopes[places] / direction
        first_zero = zeros[zeros > _TINY].min(initial=np.inf)
        dropped = bool(method == "lasso" and first_zero < share)
        share = first_zero if dropped else share
        slopes[places] += share * direction
        score -= share * fall
        moving.append(places)
        if dropped:
            slopes[places[zeros == share]] = 0
            active.drop(zeros == share)
        path.append(slopes.copy())
        unexplained.append(max(1 - slopes @ (xy + score), 0))
        if complete := bool(share == 1 and method != "stepwise"):
            break
    return LarsPath(np.array(path) * unit, np.array(unexplained) * unit**2 * moments.count, moving, complete)


class _Active:
    """The predictors on the move, and a root of their products' inverse, kept up as they come and go."""

    def __init__(self, products: Products, most: int) -> None:
        self._products, self._room = products, np.zeros((most, most))
        self.places: Ints = np.empty(0, np.int64)
        # For forward stagewise, how fast each predictor last moved in the direction of its correlation.
        self._rates: dict[int, float] = {}

    def __len__(self) -> int:
        return len(self.places)

    @property
    def _root(self) -> Floats:
        """Predictors × the directions kept."""
        return self._room[: len(self), : len(self)]

    def solve(self, right: Floats) -> Floats:
        return self._root @ (right @ self._root)

    def add(self, new: int) -> bool:
        """Unless the others already span it."""
        shared, count = self._products.between(self.places, new) @ self._root, len(self)
        if (left := 1 - shared @ shared) <= _LEAST_NEW:
            return False
        self._room[count, :count] = 0
        self._room[: count + 1, count] = np.append(-(self._root @ shared), 1) / np.sqrt(left)
        self.places = np.append(self.places, new)
        return True

    def drop(self, which: Bools) -> None:
        for at in which.nonzero()[0][::-1]:
            # A reflection leaves this predictor's row in the last column alone, and then both can go.
            root = self._root
            mirror = root[at].copy()
            mirror[-1] += np.copysign(np.sqrt(mirror @ mirror), mirror[-1])
            root[at:-1] = root[at + 1 :]
            root -= (root @ mirror)[:, None] * (mirror * (2 / (mirror @ mirror)))
            self.places = np.delete(self.places, at)

    def keep_with_their_pull(self, score: Floats) -> list[int]:
        """Drops and gives those that would move against their correlation, by Lawson and Hanson's method."""
        rates, resting = np.array([self._rates.get(place, 0) for place in self.places.tolist()]), list[int]()
        for _ in range(_MOST_ROUNDS):
            signs = np.sign(score[self.places])
            target = self.solve(signs) * signs
            if (against := target <= 0).any():
                shares = np.divide(rates, rates - target, out=np.ones(len(rates)), where=against & (rates > target))
                stopped = against & (shares == shares[against].min())
                rates = (rates + shares[against].min() * (target - rates))[~stopped]
                resting += self.places[stopped].tolist()
                self.drop(stopped)
                continue
            rates = target
            falls = [
                np.sign(score[each]) * self._products.between(self.places, each) @ (rates * signs) for each in resting
            ]
            if min(falls, default=1) > 1 - _LEAST_NEW:
                break
            if self.add(resting.pop(int(np.argmin(falls)))):
                rates = np.append(rates, 0)
        self._rates = dict(zip(self.places.tolist(), rates.tolist(), strict=True))
        return resting
