"""How one estimate moves when independent units, such as groups of rows, are left out or resampled."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from core.arrays import Floats, Ints
from core.task import Task

RESAMPLES, MOST_UNITS = 2000, 1000
_AT_A_TIME = 100
# Against an information of 1 in every direction. An estimate whose variance grows past the second cannot be told.
RIDGE, UNTOLD = 1e-11, 1e7


@dataclass(frozen=True, eq=False)
class Dfbeta:
    """What leaving out each row would do, to first order. NaN marks a row without which there is no estimate."""

    # The estimate less the estimate without the row.
    change: Floats
    # The share by which the estimate's variance would grow.
    variance_change: Floats


class EffectInfluence(ABC):
    """How each row bears on one estimate."""

    # What the sandwich variance is called that the squares of DFBETA add up to.
    sandwich: ClassVar[str] = "HC3"

    @abstractmethod
    def dfbeta(self, task: Task) -> Dfbeta: ...

    def of_cases(self, cases: Floats) -> Self:
        """For a model with `case_counts`: one case, and not a row, is then left out or resampled."""
        raise NotImplementedError

    @property
    def refits_resamples(self) -> bool:
        """Whether `bootstrap` fits each resample to the end, rather than take one step from the fit."""
        return False

    def bootstrap(self, seed: int, task: Task) -> Floats:
        """How far the estimate moves in each resample of the rows; NaN where it cannot be told."""
        change = self.dfbeta(task.part(0, 0.5)).change
        units, random = np.bincount(bundles(len(change), seed), change), np.random.default_rng(abs(seed))
        return (resampled(random, RESAMPLES, len(units)) - 1) @ units


@dataclass(frozen=True, eq=False)
class UnitSums:
    """Each unit's information and score, in coordinates where the information of all is the identity."""

    information: Floats
    scores: Floats
    # The estimate's weights on those coordinates.
    weights: Floats

    def _moves(self, information: Floats, scores: Floats) -> Floats:
        wanted = np.broadcast_to(self.weights[:, None], (*scores.shape, 1))
        along = np.linalg.solve(information + RIDGE * np.eye(len(self.weights)), wanted)[:, :, 0]
        told = along @ self.weights < UNTOLD * (self.weights @ self.weights)
        return np.where(told, np.einsum("ij,ij->i", along, scores), np.nan)

    def changes(self) -> Floats:
        """The estimate less the estimate without each unit."""
        return self._moves(self.information.sum(axis=0) - self.information, self.scores)

    def bootstrap(self, seed: int, task: Task) -> Floats:
        """How far the estimate moves in each resample, by one Newton step. For least squares that is exact."""
        random, moves = np.random.default_rng(abs(seed)), []
        for _ in task.each(range(0, RESAMPLES, _AT_A_TIME)):
            counts = resampled(random, _AT_A_TIME, len(self.scores))
            moves.append(self._moves(np.tensordot(counts, self.information, 1), counts @ self.scores))
        return np.concatenate(moves)


def resampled(random: np.random.Generator, resamples: int, units: int) -> Floats:
    """How often each unit is drawn in each resample."""
    drawn = random.integers(units, size=(resamples, units)) + units * np.arange(resamples)[:, None]
    return np.bincount(drawn.ravel(), minlength=drawn.size).reshape(drawn.shape).astype(float)


def bundles(count: int, seed: int) -> Ints:
    """Deals many units at random into few. The bundles are as independent as the units, so either can be resampled."""
    if count <= MOST_UNITS:
        return np.arange(count)
    return np.random.default_rng([abs(seed), 1]).permutation(count) % MOST_UNITS
